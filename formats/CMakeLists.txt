add_library(sl_formats STATIC
  bundle.c detect.c dot_splat.c flat_scene.c ply.c ply_header.c reader.c sog.c streamed_sog.c
  survey.c tiler.c museum/layout.c museum/paint.c museum/sample.c museum/shapes.c)
target_link_libraries(sl_formats PUBLIC sl_base PRIVATE sl_cglm PkgConfig::WEBP PkgConfig::ZIP)
