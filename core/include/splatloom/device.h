/* A device: memory other than the host's, such as a GPU's, that holds a copy of the pool and some
 * lists. Plugins that work there join it through sl_host.device, and those of one session share
 * it. The core fills it and moves lists to and from it; other plugins need not know of it.
 *
 * Every slot is called on the session's thread. */
#ifndef SPLATLOOM_DEVICE_H
#define SPLATLOOM_DEVICE_H

#include <splatloom/raster.h>

/* Its lists by number: a raster's SL_LISTS, the visible slots behind the first two of those, and
 * the pages to cull. The device keeps each one's count, of which the host may know only a bound. */
enum { SL_VISIBLE_LISTS = SL_LISTS, SL_PAGE_LIST = SL_VISIBLE_LISTS + 2, SL_DEVICE_LISTS };

/* What one call of cull_on_device or sort_on_device came to. */
typedef struct sl_work_figures {
    double work_ms; /* NAN if it was not measured */
    uint32_t count; /* of the list that it made */
} sl_work_figures;

struct sl_device {
    const char *name; /* plugins that give the same one agree on what `self` is */

    /* It may outlive the plugin that brought it, so it has a host of its own. */
    void *(*create)(const sl_host *host, sl_error *error);
    void (*destroy)(void *self);

    /* As sl_raster.upload, for any of its lists. result->gpu_bytes is not read. */
    bool (*upload)(void *self, const sl_upload_request *request, sl_upload_result *result,
                   sl_error *error);

    /* Waits for a list and copies it. Fails if it has more than `room` slots. */
    bool (*download)(void *self, uint32_t list, uint32_t room, uint32_t *slots, uint32_t *count,
                     sl_error *error);

    /* As sl_raster.figures, for the culls and sorts that succeeded. */
    bool (*figures)(void *self, bool wait, sl_work_figures *figures);

    /* The most memory that it and its plugins have held there. */
    uint64_t (*peak_bytes)(void *self);
};

#endif
