# What a plugin builds against: the headers, and the libm that their inline functions call.
add_library(sl_plugin_api INTERFACE)
add_library(splatloom::plugin ALIAS sl_plugin_api)
target_include_directories(sl_plugin_api INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(sl_plugin_api INTERFACE m)
set_target_properties(sl_plugin_api PROPERTIES EXPORT_NAME plugin)

add_library(splatloom SHARED
  src/canvas.c src/context.c src/counters.c src/cover.c src/descriptor.c src/detail.c src/evict.c
  src/foresight.c src/frame.c src/inbox.c src/instance.c src/job.c src/job_thread.c src/jobs.c
  src/link.c src/loads.c src/memory.c src/pipeline.c src/plan.c src/pool.c src/pose.c src/proxy.c
  src/relay.c src/report.c src/residency.c src/scene.c src/select.c src/session.c src/settings.c
  src/show.c src/sink.c src/stage.c src/thinning.c src/view.c src/workers.c)
add_library(splatloom::splatloom ALIAS splatloom)
target_compile_definitions(splatloom PRIVATE SL_VERSION="${PROJECT_VERSION}")
target_link_libraries(splatloom PUBLIC sl_plugin_api
                                PRIVATE sl_base sl_cglm Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(splatloom PROPERTIES VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR})
