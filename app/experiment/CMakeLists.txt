# What needs neither the report nor the file formats, which use sl_app themselves.
target_sources(sl_app PRIVATE audit.c compare.c expect.c experience.c figures.c interval.c quality.c
                              summary.c verdicts.c)

add_library(sl_jobs STATIC
  conduct.c culprit.c export.c export_tables.c export_traces.c identity.c jobs.c log.c order.c references.c
  results.c runner.c seeds.c store.c trace.c)
target_link_libraries(sl_jobs PUBLIC sl_app sl_report sl_formats PRIVATE PkgConfig::XXHASH)
