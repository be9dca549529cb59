# ulplab_module(NAME [HOT] [USES MODULE...] [PRIVATE LIBRARY_OR_MODULE...])
#
# Builds the folder lib/ulplab/NAME as the target ulplab_NAME, and adds its objects to the library.
#
# A module can include its own headers, those of the modules that it USES and those that they use, and no others.
# Its include path is a folder with one link, to itself, so any other include fails to compile. What is named under
# PRIVATE is not passed on to the module's users.
#
# HOT modules run once for each input of a sweep, and keep the build type's full optimisation.
#
# A subfolder, such as ascendc/core, can be a module of its own (ascendc_core) if it is listed before its parent.
function(ulplab_module folder)
  cmake_parse_arguments(arg HOT "" "USES;PRIVATE" ${ARGN})
  string(REPLACE / _ name ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/ulplab/${folder}/*.cpp)
  get_property(taken GLOBAL PROPERTY ulplab_module_sources)
  list(REMOVE_ITEM sources ${taken})
  set_property(GLOBAL APPEND PROPERTY ulplab_module_sources ${sources})
  add_library(ulplab_${name} OBJECT ${sources})
  ulplab_compile_as_one(ulplab_${name})
  ulplab_expose(ulplab_${name} PUBLIC ulplab/${folder})
  list(TRANSFORM arg_USES PREPEND ulplab_)
  foreach(used IN LISTS arg_USES)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "The module ${name} uses ${used}, which is not listed before it")
    endif()
  endforeach()
  target_link_libraries(ulplab_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  # Position-independent code lets the same objects serve the command and the Python module.
  set_target_properties(ulplab_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(ulplab_${name} PRIVATE -fno-semantic-interposition)
  if(NOT arg_HOT)
    target_compile_options(ulplab_${name} PRIVATE ${ulplab_cold_flags})
  endif()
  target_sources(ulplab_library PRIVATE $<TARGET_OBJECTS:ulplab_${name}>)
endfunction()

# Adds a source that the build writes, outside the target's one translation unit. Such a source may change with every
# edit. Its path also names the build folder, which would keep ccache from sharing the unit with the wheel's build.
function(ulplab_add_generated target source)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Lets a target include these files and folders of lib/, by the same names.
function(ulplab_expose target scope)
  set(root ${PROJECT_BINARY_DIR}/modules/${target}/lib)
  foreach(path IN LISTS ARGN)
    get_filename_component(parent ${root}/${path} DIRECTORY)
    file(MAKE_DIRECTORY ${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/lib/${path} ${root}/${path} SYMBOLIC)
  endforeach()
  target_include_directories(${target} ${scope} ${root})
endfunction()

# Compiles a target's sources as one translation unit, so that the headers and templates that they share are
# compiled once. A source that Highway includes again for each instruction set must stay on its own.
function(ulplab_compile_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ULPLAB_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} repeated REGEX "^#define HWY_TARGET_INCLUDE")
    if(repeated)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  # GCC takes the included sources for headers, in which an unnamed namespace would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
