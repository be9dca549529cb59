# Gives the library a digest of its own sources and compiler, so that cached results do not outlive the code.
set(code_id_source ${PROJECT_BINARY_DIR}/generated/code_id.cpp)
set(code_id_list ${PROJECT_BINARY_DIR}/generated/code_id.txt)
file(GLOB_RECURSE code_id_files CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/lib/ulplab/*.cpp ${PROJECT_SOURCE_DIR}/lib/ulplab/*.h)
file(CONFIGURE OUTPUT ${code_id_list} CONTENT "@code_id_files@" @ONLY)
add_custom_command(OUTPUT ${code_id_source}
  COMMAND ${CMAKE_COMMAND} -DLIST=${code_id_list} -DOUTPUT=${code_id_source}
          "-DTOOLS=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${Boost_VERSION} ${Eigen3_VERSION}"
          -P ${PROJECT_SOURCE_DIR}/cmake/write_code_id.cmake
  DEPENDS ${code_id_files} ${code_id_list} ${PROJECT_SOURCE_DIR}/cmake/write_code_id.cmake
  COMMENT "Taking the digest of the sources"
  VERBATIM)
ulplab_add_generated(ulplab_experiment ${code_id_source})
