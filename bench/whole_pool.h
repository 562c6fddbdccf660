/* A pool that holds a whole scene, filled straight from an adapter. */
#ifndef SL_BENCH_WHOLE_POOL_H
#define SL_BENCH_WHOLE_POOL_H

#include <splatloom/splatloom.h>

typedef struct sl_whole_pool {
    sl_scene_info scene; /* without its pointers */
    sl_pool pool;
    uint32_t *pages; /* 0, 1, 2 and so on */
    uint32_t page_count;
} sl_whole_pool;

/* Lives until the process ends. */
bool sl_whole_pool_load(sl_context *context, const char *source, sl_whole_pool *whole,
                        sl_error *error);

/* Zeroed, and on huge pages as the session's memory is. Ends the process if there is none. */
void *sl_bench_array(size_t count, size_t size);

#endif
