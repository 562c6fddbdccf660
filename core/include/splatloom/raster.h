/* Raster: the committed list as a picture. docs/architecture.md gives the equations. */
#ifndef SPLATLOOM_RASTER_H
#define SPLATLOOM_RASTER_H

#include <splatloom/plugin.h>
#include <splatloom/view.h>

/* A raster that copies lists keeps this many: the active one, a staged one and the proxy. */
enum { SL_LISTS = 3 };

/* A raster that has joined the device finds the list there, under the number `copy`, and has no
 * `upload`. It must not read `slots`, and `count` is only a bound. */
typedef struct sl_list {
    uint32_t copy;         /* which of the SL_LISTS copies is its own */
    const uint32_t *slots; /* nearest first */
    uint32_t count;
} sl_list;

/* Pages, or a batch of a list. Batches come in order, the first starting at 0, and a list is drawn
 * only after its last. The other copies must stay as they are, even if the call fails. */
typedef struct sl_upload_request {
    const sl_pool *pool;
    const uint32_t *pages; /* those filled since the last upload */
    uint32_t page_count;
    sl_list list;
    uint32_t batch_first, batch_count;
} sl_upload_request;

typedef struct sl_upload_result {
    uint64_t uploaded_bytes; /* by this call */
    uint64_t gpu_bytes;      /* held for the copies of the pool and the lists */
} sl_upload_result;

typedef enum sl_shading {
    SL_SHADE_COLOUR,
    SL_SHADE_LEVEL,   /* (0.35 + 0.65 luma) times sl_level_tint of the splat's page */
    SL_SHADE_OVERDRAW /* sl_overdraw_heat of the splats blended into each pixel */
} sl_shading;

static inline float sl_level_tint(uint32_t level, uint32_t channel) {
    static const float tints[][3] = {{0.2F, 0.5F, 1}, {0.1F, 0.9F, 0.8F}, {0.3F, 0.9F, 0.2F},
                                     {1, 0.9F, 0.1F}, {1, 0.5F, 0.1F},    {1, 0.15F, 0.15F},
                                     {0.9F, 0.3F, 1}};
    const uint32_t last = sizeof tints / sizeof *tints - 1;
    return tints[level < last ? level : last][channel];
}

/* From black through red and yellow to white. Each layer adds the same share of what is left. */
static inline float sl_overdraw_heat(float layers, uint32_t channel) {
    return 1 - powf(1 - 1 / (float)(16U << 3 * channel), layers);
}

typedef struct sl_draw_request {
    const sl_view *view;
    const sl_pool *pool;
    sl_list list;
    float splat_scale; /* multiplies each sigma: above 1, it fills the gaps of a thinned list */
    float background[3];
    sl_shading shading; /* a raster may ignore it */
} sl_draw_request;

/* What one draw cost. NAN is a figure that was not measured. */
typedef struct sl_draw_figures {
    double draw_ms;  /* until the picture was finished */
    double overdraw; /* splats blended into a pixel, on average */
    double coverage; /* the share of the pixels that splats made at least half opaque */
} sl_draw_figures;

/* A raster that makes no picture leaves `draw` and `read` NULL. */
typedef struct sl_raster {
    /* Optional. Called once, before any upload: the place for work that no frame should be charged
     * with, such as compiling shaders. It may read no page. */
    bool (*prepare)(void *self, const sl_pool *pool, sl_error *error);

    /* Optional. Called when pages or a list have changed, whether the frame is drawn or not. */
    bool (*upload)(void *self, const sl_upload_request *request, sl_upload_result *result,
                   sl_error *error);

    /* Without `figures`, it returns when the picture is finished, and the call is what is timed. */
    bool (*draw)(void *self, const sl_draw_request *request, sl_error *error);

    /* Writes the last picture drawn: width * height RGB bytes, top row first. */
    bool (*read)(void *self, uint8_t *rgb, sl_error *error);

    /* Optional. Gives the figures of the oldest draw not yet told of. Returns false if they are not
     * there yet, which it may only without `wait`. At most SL_DRAWS_IN_FLIGHT draws are untold. */
    bool (*figures)(void *self, bool wait, sl_draw_figures *figures);

    /* Optional. The GL_TEXTURE_2D that holds the last picture, bottom row first. It spares a window
     * the way through `read`. */
    uint32_t (*texture)(void *self);
} sl_raster;

enum { SL_DRAWS_IN_FLIGHT = 8 };

#endif
