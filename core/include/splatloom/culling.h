/* Culling: which splats of the pages in use can colour a pixel. */
#ifndef SPLATLOOM_CULLING_H
#define SPLATLOOM_CULLING_H

#include <splatloom/plugin.h>
#include <splatloom/view.h>

typedef struct sl_cull_request {
    const sl_view *view; /* in the async pipeline, wider than the one that is drawn */
    const sl_pool *pool;
    const uint32_t *pages; /* by tile id, and within a tile by index */
    uint32_t page_count;
} sl_cull_request;

/* Lists are given by their numbers in device.h. */
typedef struct sl_device_cull_request {
    sl_cull_request cull; /* SL_PAGE_LIST holds its pages too, if there are any */
    uint32_t stride;      /* a power of two: only slots that are multiples of it are kept */
    uint32_t to;
} sl_device_cull_request;

/* It has one of the two slots. */
typedef struct sl_culling {
    /* Writes the visible slots in the order of `pages`, which is what breaks ties in depth, and
     * sets *count. `slots` has room for page_count * SL_PAGE_SPLATS. Keeping too many costs time;
     * dropping one that shows changes the picture. sl_view_keeps is a safe test. In the async
     * pipeline, it is called on the job thread. */
    bool (*cull)(void *self, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error);

    /* The same for a plugin that has joined the device. It is always called on the session's
     * thread, need not wait for the work, and changes no list but `to`. */
    bool (*cull_on_device)(void *self, const sl_device_cull_request *request, sl_error *error);
} sl_culling;

#endif
