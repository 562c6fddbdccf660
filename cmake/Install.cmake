# What is installed, other than the command and the plugins. No installed file names the prefix.

include(CMakePackageConfigHelpers)

install(TARGETS splatloom sl_plugin_api sl_embed sl_gl_culler EXPORT splatloom)
install(DIRECTORY core/include/splatloom TYPE INCLUDE)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/splatloom USE_SOURCE_PERMISSIONS)
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/splatloom)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs examples DESTINATION ${documents} PATTERN build EXCLUDE PATTERN results EXCLUDE)
install(FILES packaging/completion.bash RENAME splatloom
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# find_package(splatloom), with an install or the build folder as the prefix.
set(built ${PROJECT_BINARY_DIR}/lib/cmake/splatloom)
set(installed ${CMAKE_INSTALL_LIBDIR}/cmake/splatloom)
write_basic_package_version_file(${built}/splatloom-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
export(EXPORT splatloom NAMESPACE splatloom:: FILE ${built}/splatloom-config.cmake)
install(EXPORT splatloom NAMESPACE splatloom:: FILE splatloom-targets.cmake DESTINATION ${installed})
install(FILES packaging/splatloom-config.cmake ${built}/splatloom-config-version.cmake
        DESTINATION ${installed})

# sl_pkg_config(NAME DESCRIPTION [LIBRARY...])
function(sl_pkg_config name description)
  file(RELATIVE_PATH libdir_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(TRANSFORM ARGN PREPEND -l)
  list(JOIN ARGN " " libraries)
  configure_file(packaging/splatloom.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
sl_pkg_config(splatloom "Streams and draws Gaussian splat scenes" splatloom m)
sl_pkg_config(splatloom-plugin "For plugins of splatloom" m)
sl_pkg_config(splatloom-embed "Draws splats in an OpenGL program" splatloom-embed splatloom m)
sl_pkg_config(splatloom-gl-culler "For cullers in a compute shader" splatloom-gl-culler m)

# Making it runs the command, which under a sanitizer needs `setarch -R`.
if(NOT CMAKE_CROSSCOMPILING AND NOT SPLATLOOM_SANITIZE)
  add_custom_command(
    OUTPUT splatloom.1
    COMMAND ${PROJECT_SOURCE_DIR}/packaging/make-manual $<TARGET_FILE:sl_command> splatloom.1
    DEPENDS sl_command packaging/make-manual
    VERBATIM)
  add_custom_target(sl_manual ALL DEPENDS splatloom.1)
  install(FILES ${PROJECT_BINARY_DIR}/splatloom.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
