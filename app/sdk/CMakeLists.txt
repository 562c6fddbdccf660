add_library(sl_sdk STATIC bench.c case_adapter.c case_leaks.c case_run.c cases.c check.c trip.c judge.c
                          list.c new.c probe.c schema.c spy.c subject.c)
target_link_libraries(sl_sdk PUBLIC sl_app sl_formats)

set(templates ${PROJECT_SOURCE_DIR}/templates)
sl_embed(sl_sdk ${templates}/CMakeLists.txt.in)
foreach(kind eviction prefetch culling sorting raster adapter)
  sl_embed(sl_sdk ${templates}/${kind}.c ${templates}/${kind}.json)
endforeach()
