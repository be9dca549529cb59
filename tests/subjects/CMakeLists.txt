add_library(test_subjects MODULE subjects.cpp)
set_target_properties(test_subjects PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(ulplab_tests test_subjects)
