/* The pages themselves. The pool knows nothing of the budget or the ledger, so the pages that it
 * has handed out are an independent measure of both. */
#ifndef SL_POOL_H
#define SL_POOL_H

#include "memory.h"
#include "scene.h"

typedef struct sl_pages {
    sl_pool pool; /* what plugins see */
    uint8_t *base;
    sl_page_info *info;
    uint32_t *free_list;
    uint32_t free_count;
    uint32_t peak_count; /* pages are reused first, so this is also how many were ever touched */
} sl_pages;

/* Reserves address space only. `expected_pages` is a hint. */
bool sl_pages_init(sl_pages *pages, const sl_scene *scene, uint32_t limit, uint32_t expected_pages,
                   sl_memory *memory, sl_error *error);
void sl_pages_free(sl_pages *pages, sl_memory *memory);

static inline uint32_t sl_pages_in_use(const sl_pages *pages) {
    return pages->peak_count - pages->free_count;
}

/* There must be one left. */
uint32_t sl_pages_take(sl_pages *pages);
void sl_pages_give_back(sl_pages *pages, uint32_t page);

#endif
