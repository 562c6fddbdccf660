add_library(sl_app STATIC
  aim.c camera_path.c child.c config.c console.c experiment.c json.c keyframes.c metrics.c
  options.c output.c picture.c poses.c settings.c setup.c statistics.c)
target_link_libraries(sl_app PUBLIC splatloom sl_base sl_glad sl_headless PkgConfig::PNG)

add_library(sl_viewer STATIC
  view/controls.c view/frustum.c view/map.c view/opening.c view/overlay.c view/painter.c
  view/pane.c view/panel.c view/panes.c view/pick.c view/recorder.c view/reload.c view/rig.c
  view/viewer.c view/window.c)
target_link_libraries(sl_viewer PUBLIC sl_sdk sl_gpu PkgConfig::GLFW PkgConfig::STB)
target_compile_definitions(sl_viewer PRIVATE SL_FONT_PATH="${SPLATLOOM_FONT}")
sl_embed(sl_viewer ${PROJECT_SOURCE_DIR}/shaders/painter.vert ${PROJECT_SOURCE_DIR}/shaders/painter.frag)

add_executable(sl_command main.c cmd_info.c cmd_job.c cmd_pack.c cmd_plugin.c cmd_render.c
                          cmd_report.c cmd_run.c cmd_view.c)
target_link_libraries(sl_command PRIVATE sl_viewer sl_report sl_sdk)
add_dependencies(sl_command sl_plugins)
set_target_properties(sl_command PROPERTIES OUTPUT_NAME splatloom
                                            INSTALL_RPATH "$ORIGIN/${SL_BIN_TO_LIB}")
install(TARGETS sl_command)

add_subdirectory(experiment)
add_subdirectory(report)
add_subdirectory(sdk)
