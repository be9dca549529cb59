# Writes a source file that holds the text of data/targets/*.toml, so the library needs no file at run time.
function(ulplab_embed_targets output)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/targets/*.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(rows "")
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WLE)
    file(READ ${file} text)
    string(APPEND rows "    {\"${name}\", R\"toml(${text})toml\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "ulplab/target/embedded.h"

namespace ulplab::target {

std::span<const EmbeddedTarget> embedded_targets() {
  static constexpr EmbeddedTarget kTargets[] = {
@rows@  };
  return kTargets;
}

}  // namespace ulplab::target
]])
endfunction()

ulplab_embed_targets(${PROJECT_BINARY_DIR}/generated/embedded_targets.cpp)
ulplab_add_generated(ulplab_target ${PROJECT_BINARY_DIR}/generated/embedded_targets.cpp)
