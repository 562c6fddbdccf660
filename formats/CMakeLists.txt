add_library(sl_formats STATIC
  bundle.c detect.c dot_splat.c io_queue.c reader.c sog.c sog_meta.c streamed_sog.c
  streamed_tiles.c survey.c
  ksplat.c recognise.c spz.c transform.c gltf/document.c gltf/gltf.c gltf/primitive.c
  ply/body.c ply/compressed.c ply/header.c ply/plain.c
  lod/blob.c lod/buckets.c lod/merge.c lod/pack.c lod/points.c lod/tree.c
  loom/cache.c loom/draft.c loom/loom.c loom/packed_scene.c loom/stamp.c
  museum/layout.c museum/paint.c museum/sample.c museum/shapes.c
  fetch.c fetch_each.c remote/curl.c remote/files.c remote/http.c remote/transfer.c remote/url.c
  tileset/content.c tileset/nodes.c tileset/tiles.c tileset/tileset.c tileset/volume.c)
target_link_libraries(sl_formats PUBLIC sl_base Threads::Threads
                                 PRIVATE sl_cglm PkgConfig::WEBP PkgConfig::XXHASH PkgConfig::ZIP)
target_link_libraries(sl_formats PRIVATE PkgConfig::BASE64 PkgConfig::DEFLATE PkgConfig::ZLIB
                                         PkgConfig::ZSTD)
# Only the headers: remote/curl.c loads the library.
target_include_directories(sl_formats SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
target_link_libraries(sl_formats PRIVATE ${CMAKE_DL_LIBS})
