add_library(splatloom SHARED
  src/canvas.c src/context.c src/counters.c src/cover.c src/descriptor.c src/detail.c src/evict.c
  src/foresight.c src/frame.c
  src/inbox.c src/instance.c src/job.c src/job_thread.c src/jobs.c src/link.c src/loads.c
  src/memory.c src/pipeline.c src/plan.c src/pool.c src/pose.c src/proxy.c src/relay.c
  src/residency.c src/scene.c src/select.c src/session.c src/settings.c src/show.c src/sink.c
  src/stage.c
  src/thinning.c src/view.c src/workers.c)
target_compile_definitions(splatloom PRIVATE SL_VERSION="${PROJECT_VERSION}")
target_link_libraries(splatloom PRIVATE sl_base sl_cglm Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(splatloom PROPERTIES VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR})

install(TARGETS splatloom)
install(DIRECTORY include/splatloom TYPE INCLUDE)
