/* Raster: the committed list as a picture. docs/architecture.md gives the equations. */
#ifndef SPLATLOOM_RASTER_H
#define SPLATLOOM_RASTER_H

#include <splatloom/plugin.h>
#include <splatloom/view.h>

typedef struct sl_upload_request {
    const sl_pool *pool;
    const uint32_t *pages; /* those filled since the last upload */
    uint32_t page_count;
    bool list_changed;
    const uint32_t *slots; /* the list to draw from now on, nearest first */
    uint32_t count;
} sl_upload_request;

typedef struct sl_upload_result {
    uint64_t uploaded_bytes; /* by this call */
    uint64_t gpu_bytes;      /* held for the pool's copy and the list */
} sl_upload_result;

typedef struct sl_draw_request {
    const sl_view *view;
    const sl_pool *pool;
    const uint32_t *slots; /* the list of the last upload */
    uint32_t count;
    float background[3];
} sl_draw_request;

/* A raster that makes no picture leaves `draw` and `read` NULL. */
typedef struct sl_raster {
    /* Optional. Called once, with the empty pool: the place for work that no frame should be
     * charged with, such as compiling shaders. */
    bool (*prepare)(void *self, const sl_pool *pool, sl_error *error);

    /* Optional. Called when pages or the list have changed, whether the frame is drawn or not. */
    bool (*upload)(void *self, const sl_upload_request *request, sl_upload_result *result,
                   sl_error *error);

    /* Returns when the picture is finished, so that the call's time is the draw's. */
    bool (*draw)(void *self, const sl_draw_request *request, sl_error *error);

    /* Writes the last picture drawn: width * height RGB bytes, top row first. */
    bool (*read)(void *self, uint8_t *rgb, sl_error *error);
} sl_raster;

#endif
