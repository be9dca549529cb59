# pip builds this folder; see pyproject.toml.
find_package(nanobind CONFIG REQUIRED)

file(GLOB module_sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${module_sources})
ulplab_expose(_core PRIVATE python)
target_link_libraries(_core PRIVATE ulplab_front_end)
# nanobind's own sources are compiled here too, and are not held to this project's warnings.
target_compile_options(nanobind-static PRIVATE -w)
set_source_files_properties(call.cpp commands.cpp module.cpp notebook.cpp PROPERTIES COMPILE_OPTIONS "${ulplab_cold_flags}")
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

set_target_properties(_core ulplab PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION ulplab)
install(TARGETS ulplab RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION ${SKBUILD_DATA_DIR}/share/ulplab)
