/* Each splat's colour, kept until the direction to it leaves a cell about a degree wide, so that a
 * frame reads 8 bytes in place of its harmonics. shaders/colour_cache.glsl fills it. */
#ifndef SL_GPU_COLOUR_CACHE_H
#define SL_GPU_COLOUR_CACHE_H

#include "gpu/pool_copy.h"

#define SL_SH_CACHE_PARAM                                                                          \
    {                                                                                              \
        "sh_cache", SL_PARAM_BOOL, "false",                                                        \
            .help = "Keep a splat's view-dependent colour until the direction to it has turned "   \
                    "by about a degree. It takes 8 bytes a splat, and is not exact."               \
    }

/* Start it zeroed. The functions are for the one in the device's store. */
typedef struct sl_colour_cache {
    sl_gl_buffer entries, zeros;
} sl_colour_cache;

/* Makes room for the pool, or for as much of it as fits in `max_buffer`. Growing empties it. */
bool sl_colour_cache_fit(sl_gpu *gpu, size_t max_buffer, sl_error *error);

/* For pages that have been filled anew. */
void sl_colour_cache_forget(const sl_gpu *gpu, const uint32_t *pages, uint32_t count);
void sl_colour_cache_free(sl_gpu *gpu);

#endif
