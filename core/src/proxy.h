/* The proxy: a list that is small enough to make on the session's own thread, for the frames that
 * have no other. It is the coarsest level, which is pinned, or while that is not all there the
 * tiles in view, thinned to a fixed size. */
#ifndef SL_PROXY_H
#define SL_PROXY_H

#include "residency.h"

enum { SL_PROXY_SPLATS = 16384 };

/* Start it zeroed. */
typedef struct sl_proxy {
    sl_array pages, next_pages;
    sl_array slots, sorted;
    uint64_t *keys;
    uint32_t stride;
    sl_camera camera;
    uint64_t frame; /* the last that it was right for */
} sl_proxy;

/* Brings it up to date for the residency's frame, and says whether that changed it. */
bool sl_proxy_update(sl_proxy *proxy, const sl_residency *residency, const sl_view *view,
                     bool *changed, sl_error *error);
void sl_proxy_free(sl_proxy *proxy, sl_memory *memory);

#endif
