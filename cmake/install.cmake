# The command, the library, its public headers and the files that find_package(ulplab) reads.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(ulplab_library PROPERTIES EXPORT_NAME ulplab)
set_target_properties(ulplab PROPERTIES EXPORT_NAME command INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ulplab ulplab_library EXPORT ulplab INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# A header is public if it stands at the top of lib/ulplab.
file(GLOB public_headers CONFIGURE_DEPENDS lib/ulplab/*.h)
install(FILES ${public_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ulplab)

set_target_properties(ulplab_ascendc_sdk PROPERTIES EXPORT_NAME ascendc)
install(TARGETS ulplab_ascendc_sdk EXPORT ulplab INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ulplab/ascendc)
install(DIRECTORY lib/ulplab/ascendc/sdk/ ${ascendc_forwarding_folder}/
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ulplab/ascendc)

install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/ulplab)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ulplab)
install(EXPORT ulplab NAMESPACE ulplab:: FILE ulplab-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(generated/ulplab-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ulplab-config.cmake ${PROJECT_BINARY_DIR}/generated/ulplab-config-version.cmake
  DESTINATION ${package_folder})
