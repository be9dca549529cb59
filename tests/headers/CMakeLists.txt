# Two types of one name in different modules link without a word, and then share their templates' code. With every
# header in one source file, the compiler refuses them.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/lib
  ${PROJECT_SOURCE_DIR}/lib/ulplab/*.h ${PROJECT_SOURCE_DIR}/lib/cli/*.h)
list(FILTER headers EXCLUDE REGEX "/ascendc/sdk/")
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${includes}")
add_library(all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
target_link_libraries(all_headers PRIVATE ulplab_library Eigen3::Eigen hwy::hwy nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus GTest::gmock)
target_compile_options(all_headers PRIVATE -O0)
