/* The pages themselves. The pool knows nothing of the budget or the ledger, so the pages that it
 * has handed out are an independent measure of both. */
#ifndef SL_POOL_H
#define SL_POOL_H

#include "memory.h"
#include "scene.h"

typedef struct sl_pages {
    sl_pool pool; /* what plugins see */
    sl_memory *memory;
    uint8_t *base;
    sl_page_info *info;
    uint32_t *free_list;
    uint32_t free_count;
    uint32_t touched_count; /* pages are reused first, so no page from here up was ever used */
    uint32_t peak_count;    /* the most in use at once, since the caller last reset it */
    bool trimmed;           /* no free page is committed */
} sl_pages;

/* Reserves address space only. The budget is a hint. */
bool sl_pages_init(sl_pages *pages, const sl_scene *scene, uint64_t budget_bytes, sl_memory *memory,
                   sl_error *error);
void sl_pages_free(sl_pages *pages); /* and zeroes it */

static inline uint32_t sl_pages_in_use(const sl_pages *pages) {
    return pages->touched_count - pages->free_count;
}

/* Writes the numbers of `count` pages. False without memory. They must be within page_limit. */
bool sl_pages_take(sl_pages *pages, uint32_t count, uint32_t *taken);
void sl_pages_give_back(sl_pages *pages, uint32_t page);

/* Returns the free pages' memory to the system. */
void sl_pages_trim(sl_pages *pages);

#endif
