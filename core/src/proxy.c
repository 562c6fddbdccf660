#include "proxy.h"

#include "base/compare.h"
#include "pose.h"

#include <splatloom/sorting.h>
#include <stdlib.h>

enum { CANDIDATES = 9 };

static bool find_pages(sl_array *pages, const sl_residency *residency, sl_error *error) {
    const sl_scene *scene = residency->scene;
    bool is_pinned = sl_pins_base(residency);
    for (uint32_t i = 0; is_pinned && i < scene->base_count; i++) {
        is_pinned = residency->is_resident[scene->base[i]];
    }
    const sl_tile_list base = {scene->base, scene->base_count};
    pages->count = 0;
    return sl_residency_list_pages(residency, is_pinned ? &base : &residency->drawn, pages, error);
}

/* The splat of middling size among the first few of `count`. One of a scene's rare large ones would
 * be enlarged into a fog over all the rest. */
static uint32_t choose_typical(const sl_pool *pool, uint32_t first, uint32_t count) {
    uint64_t keys[CANDIDATES];
    count = count < CANDIDATES ? count : CANDIDATES;
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = sl_key_of(sl_slot_radius(pool, first + i), first + i);
    }
    qsort(keys, count, sizeof *keys, sl_compare_u64);
    return (uint32_t)keys[(count - 1) / 2];
}

static void sample(sl_proxy *proxy, const sl_pool *pool) {
    uint64_t splats = 0;
    for (uint32_t i = 0; i < proxy->pages.count; i++) {
        splats += pool->info[proxy->pages.items[i]].count;
    }
    proxy->stride = (uint32_t)(splats / (SL_PROXY_SPLATS + 1) + 1);
    proxy->slots.count = 0;
    for (uint32_t i = 0, index = 0; i < proxy->pages.count; i++) {
        const uint32_t page = proxy->pages.items[i];
        for (; index < pool->info[page].count; index += proxy->stride) {
            const uint32_t left = pool->info[page].count - index;
            proxy->slots.items[proxy->slots.count++] = choose_typical(
                pool, page * SL_PAGE_SPLATS + index, left < proxy->stride ? left : proxy->stride);
        }
        index -= pool->info[page].count;
    }
}

/* Not by the sorting plugin, which may be what is late. What lies behind the eye goes first. */
static void sort(sl_proxy *proxy, const sl_pool *pool, const sl_view *view) {
    const uint32_t count = proxy->sorted.count = proxy->slots.count;
    const float eye_key = sl_sort_key(view, SL_METRIC_DEPTH, view->eye);
    for (uint32_t i = 0; i < count; i++) {
        float centre[3];
        sl_slot_centre(pool, proxy->slots.items[i], centre);
        const float depth = sl_sort_key(view, SL_METRIC_DEPTH, centre) - eye_key;
        proxy->keys[i] = sl_key_of(depth > 0 ? depth : 0, i);
    }
    qsort(proxy->keys, count, sizeof *proxy->keys, sl_compare_u64);
    for (uint32_t i = 0; i < count; i++) {
        proxy->sorted.items[i] = proxy->slots.items[(uint32_t)proxy->keys[i]];
    }
}

bool sl_proxy_update(sl_proxy *proxy, const sl_residency *residency, const sl_view *view,
                     bool *changed, sl_error *error) {
    sl_memory *memory = residency->memory;
    proxy->keys = sl_memory_grow(memory, proxy->keys, SL_PROXY_SPLATS, sizeof *proxy->keys);
    if (!(proxy->keys || SL_NO_MEMORY(error)) ||
        !sl_array_reserve(&proxy->slots, memory, SL_PROXY_SPLATS, error) ||
        !sl_array_reserve(&proxy->sorted, memory, SL_PROXY_SPLATS, error) ||
        !find_pages(&proxy->next_pages, residency, error)) {
        return false;
    }
    /* After a frame without it, the same pages may hold other tiles. */
    const bool has_other_splats = proxy->frame == 0 || proxy->frame + 1 < residency->frame ||
                                  !sl_array_equals(&proxy->pages, &proxy->next_pages);
    if (has_other_splats) {
        sl_array_swap(&proxy->pages, &proxy->next_pages);
        sample(proxy, &residency->pages.pool);
    }
    *changed = has_other_splats || !sl_same_camera(&proxy->camera, &view->camera);
    if (*changed) {
        sort(proxy, &residency->pages.pool, view);
    }
    proxy->camera = view->camera;
    proxy->frame = residency->frame;
    return true;
}

void sl_proxy_free(sl_proxy *proxy, sl_memory *memory) {
    void *const blocks[] = {proxy->pages.items, proxy->next_pages.items, proxy->slots.items,
                            proxy->sorted.items, proxy->keys};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        sl_memory_put(memory, blocks[i]);
    }
}
