add_library(sl_base STATIC file.c json.c name.c params.c process.c suggest.c units.c)
target_link_libraries(sl_base PUBLIC PkgConfig::CJSON m)
