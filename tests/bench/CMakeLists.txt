find_package(benchmark REQUIRED)
add_executable(ulplab_bench main.cpp baselines.cpp sweeps.cpp ../support/files.cpp ../support/process.cpp)
target_include_directories(ulplab_bench PRIVATE ..)
target_link_libraries(ulplab_bench PRIVATE ulplab_library hwy::hwy nlohmann_json::nlohmann_json benchmark::benchmark GTest::gtest)
target_compile_definitions(ulplab_bench PRIVATE
  ULPLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ULPLAB_BINARY_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(ulplab_bench ulplab)
