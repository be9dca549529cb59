# Writes the source file that lists one recipe for each file of lib/ulplab/kernels/recipes.
function(ulplab_list_recipes output)
  # `ulplab list` gives these first, in this order, and then any others by name.
  set(names recip rsqrt sqrt div exp log sinh exp2 expm1 log2 cosh tanh sigmoid silu erf gelu sin cos)
  set(folder ${PROJECT_SOURCE_DIR}/lib/ulplab/kernels/recipes)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cpp)
  list(TRANSFORM files REPLACE "\\.cpp$" "")
  list(APPEND names ${files})
  list(REMOVE_DUPLICATES names)
  list(TRANSFORM names APPEND "_recipe()")
  list(JOIN names ", " calls)
  list(JOIN names ";\nRecipe " declarations)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {

Recipe @declarations@;

std::span<const Recipe> recipes() {
  static const std::vector<Recipe> all = {@calls@};
  return all;
}

}  // namespace ulplab::kernels
]])
endfunction()

ulplab_list_recipes(${PROJECT_BINARY_DIR}/generated/recipes.cpp)
ulplab_add_generated(ulplab_kernels ${PROJECT_BINARY_DIR}/generated/recipes.cpp)
