# From sl_app it takes only the default settings, and how a config is laid over them.
sl_public_library(embed embed.c state.c)
target_link_libraries(sl_embed PUBLIC splatloom PRIVATE sl_app sl_gpu)
set_target_properties(sl_embed PROPERTIES INSTALL_RPATH $ORIGIN)
sl_embed(sl_embed ${PROJECT_SOURCE_DIR}/shaders/screen.vert ${PROJECT_SOURCE_DIR}/shaders/present.frag)
