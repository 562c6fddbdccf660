# A config's `expect` is checked against the figures, so every command has those.
target_sources(sl_app PRIVATE audit.c expect.c experience.c figures.c quality.c)

add_library(sl_jobs STATIC
  conduct.c culprit.c detail.c group.c identity.c jobs.c log.c machine.c order.c references.c runner.c
  seeds.c store.c thumbnail.c tile_map.c)
target_link_libraries(sl_jobs PUBLIC sl_app sl_formats
                      PRIVATE PkgConfig::BASE64 PkgConfig::STB PkgConfig::WEBP PkgConfig::XXHASH)
