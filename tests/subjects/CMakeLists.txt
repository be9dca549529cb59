add_library(test_subjects MODULE subjects.cpp)
add_library(wrong_libm MODULE wrong_libm.cpp)
# Without this, the compiler would turn a call of expl back into one of exp.
target_compile_options(wrong_libm PRIVATE -fno-builtin)
set_target_properties(test_subjects wrong_libm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(ulplab_tests test_subjects wrong_libm)
