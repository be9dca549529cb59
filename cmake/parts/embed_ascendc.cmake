# Puts the text of the Ascend C headers into the library, so that operators compile wherever it is.
set(ascendc_source ${PROJECT_BINARY_DIR}/generated/embedded_ascendc.cpp)
set(ascendc_list ${PROJECT_BINARY_DIR}/generated/embedded_ascendc.txt)
file(GLOB_RECURSE ascendc_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/ulplab/ascendc/sdk/*)
list(FILTER ascendc_headers EXCLUDE REGEX "/\\.[^/]*$")
include(${PROJECT_SOURCE_DIR}/cmake/forward_ascendc_headers.cmake)
# The list is a dependency so that removing a header counts as a change.
file(CONFIGURE OUTPUT ${ascendc_list} CONTENT "@ascendc_headers@" @ONLY)
add_custom_command(OUTPUT ${ascendc_source}
  COMMAND ${CMAKE_COMMAND} -DLIST=${ascendc_list} -DOUTPUT=${ascendc_source}
          -P ${PROJECT_SOURCE_DIR}/cmake/write_ascendc_headers.cmake
  DEPENDS ${ascendc_headers} ${ascendc_list} ${PROJECT_SOURCE_DIR}/cmake/write_ascendc_headers.cmake
  COMMENT "Embedding the Ascend C headers"
  VERBATIM)
ulplab_add_generated(ulplab_ascendc ${ascendc_source})
cmake_language(DEFER CALL
  target_include_directories ulplab_ascendc_sdk SYSTEM INTERFACE $<BUILD_INTERFACE:${ascendc_forwarding_folder}>)
