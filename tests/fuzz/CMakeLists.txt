# scripts/fuzz builds these with libFuzzer. Here they are only compiled, so that they keep up with the library.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
add_library(fuzzers OBJECT ${fuzzers})
target_include_directories(fuzzers PRIVATE ..)
target_link_libraries(fuzzers PRIVATE ulplab_library)
target_compile_options(fuzzers PRIVATE -O0)
