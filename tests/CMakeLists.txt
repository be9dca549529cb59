include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_executable(ulplab_tests ${test_sources} ${support_sources})
ulplab_compile_as_one(ulplab_tests)
set_target_properties(ulplab_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 32)
target_include_directories(ulplab_tests PRIVATE .)
target_link_libraries(ulplab_tests PRIVATE ulplab_library hwy::hwy nlohmann_json::nlohmann_json GTest::gmock_main)
# The tests spend their time in the library, and compile far faster so.
target_compile_options(ulplab_tests PRIVATE -O0)
add_dependencies(ulplab_tests ulplab)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
  "ULPLAB_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";ULPLAB_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

# Suites named Full... sweep all 2^32 inputs, and only scripts/test --full runs them.
gtest_discover_tests(ulplab_tests TEST_FILTER "-Full*" DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
add_test(NAME full_sweeps COMMAND ulplab_tests --gtest_filter=Full*)
set_tests_properties(full_sweeps PROPERTIES LABELS full TIMEOUT 7200)

# Each folder here that has a CMakeLists.txt builds something of its own.
file(GLOB others CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(other IN LISTS others)
  get_filename_component(folder ${other} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
