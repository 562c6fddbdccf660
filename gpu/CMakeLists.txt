# --mx gives each plugin instance its own function table, where glad's default is global.
set(glad ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(
  OUTPUT ${glad}/src/gl.c ${glad}/include/glad/gl.h
  COMMAND ${GLAD} --quiet --reproducible --api gl:core=4.3,gles2=3.1 --merge --extensions=
          --out-path ${glad} c --mx
  VERBATIM)
add_library(sl_glad STATIC ${glad}/src/gl.c)
target_include_directories(sl_glad SYSTEM PUBLIC ${glad}/include)
target_compile_options(sl_glad PRIVATE -w -O0)

set(shaders ${PROJECT_SOURCE_DIR}/shaders)
add_library(sl_gpu STATIC colour_cache.c culler.c device.c gauge.c gl.c meter.c pool_copy.c
                          projector.c radix.c rehearsal.c scan.c target.c window.c)
target_link_libraries(sl_gpu PUBLIC sl_glad)
sl_embed(sl_gpu ${shaders}/coverage.frag ${shaders}/radix_count.comp ${shaders}/radix_scatter.comp
         ${shaders}/scan.comp ${shaders}/screen.vert ${shaders}/steps.comp
         ${shaders}/cull_pages.comp ${shaders}/cull_splats.comp ${shaders}/cull_list.comp)

# Shared, so that others' cullers always have the same device as the bundled plugins.
sl_public_library(gl_culler gl_culler.c)
target_link_libraries(sl_gl_culler PUBLIC sl_plugin_api PRIVATE sl_gpu)

add_library(sl_headless STATIC headless.c)
target_link_libraries(sl_headless PRIVATE sl_glad PkgConfig::EGL)
