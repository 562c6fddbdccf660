#ifndef SL_CULL_KERNEL_H
#define SL_CULL_KERNEL_H

#include "plugins/simd/isa.h"

#include <splatloom/culling.h>

typedef struct sl_page_verdict {
    uint32_t page;
    uint16_t count;    /* of visible splats */
    uint8_t straddled; /* a bit for each plane that cuts the page, and one for a floor; if 0, `kept`
                          is unset */
    uint16_t kept[SL_PAGE_SPLATS / 16]; /* a bit for each splat */
} sl_page_verdict;

/* Culling has two steps, so that threads know where in the list to write before they do. */
typedef struct sl_cull_kernel {
    /* Writes at most a verdict a page, and returns the sum of their counts. `least` is
     * sl_contribution_floor. */
    uint32_t (*judge)(const sl_cull_request *request, float least, sl_page_verdict *verdicts);
    /* Writes those slots, and nothing past them. */
    void (*list)(const sl_page_verdict *verdicts, uint32_t *slots, uint32_t slot_count);
} sl_cull_kernel;

SL_KERNEL_DECLARE(sl_cull_kernel, sl_cull);

#endif
