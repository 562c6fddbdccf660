# What is installed, other than the command and the plugins. No installed file names the prefix.

include(CMakePackageConfigHelpers)

install(TARGETS splatloom sl_plugin_api sl_embed sl_gl_culler EXPORT splatloom)
install(DIRECTORY core/include/splatloom TYPE INCLUDE)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/splatloom)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# find_package(splatloom), with an install or the build folder as the prefix.
set(built ${PROJECT_BINARY_DIR}/lib/cmake/splatloom)
set(installed ${CMAKE_INSTALL_LIBDIR}/cmake/splatloom)
write_basic_package_version_file(${built}/splatloom-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
export(EXPORT splatloom NAMESPACE splatloom:: FILE ${built}/splatloom-config.cmake)
install(EXPORT splatloom NAMESPACE splatloom:: FILE splatloom-targets.cmake DESTINATION ${installed})
install(FILES cmake/splatloom-config.cmake ${built}/splatloom-config-version.cmake
        DESTINATION ${installed})
