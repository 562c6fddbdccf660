# --mx gives each plugin instance its own function table, where glad's default is global.
set(glad ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(
  OUTPUT ${glad}/src/gl.c ${glad}/include/glad/gl.h
  COMMAND ${GLAD} --quiet --reproducible --api gl:core=4.3 --extensions= --out-path ${glad} c --mx
  VERBATIM)
add_library(sl_glad STATIC ${glad}/src/gl.c)
target_include_directories(sl_glad SYSTEM PUBLIC ${glad}/include)
target_compile_options(sl_glad PRIVATE -w -O0)

add_library(sl_gpu STATIC gl.c meter.c pool_copy.c target.c)
target_link_libraries(sl_gpu PUBLIC sl_glad)
sl_embed(sl_gpu ${PROJECT_SOURCE_DIR}/shaders/screen.vert ${PROJECT_SOURCE_DIR}/shaders/coverage.frag)

add_library(sl_headless STATIC headless.c)
target_link_libraries(sl_headless PRIVATE sl_glad PkgConfig::EGL)
