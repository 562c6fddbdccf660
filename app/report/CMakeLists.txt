add_library(sl_report STATIC detail.c html.c thumbnail.c tile_map.c)
target_link_libraries(sl_report PUBLIC sl_app PRIVATE PkgConfig::BASE64 PkgConfig::STB PkgConfig::WEBP)
sl_embed(sl_report ${CMAKE_CURRENT_SOURCE_DIR}/report.css)
