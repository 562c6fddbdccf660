#include "bench/whole_pool.h"

#include "base/file.h"

#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>

void *sl_bench_array(size_t count, size_t size) {
    const size_t bytes = count * size + (2 << 20);
    void *array = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (array == MAP_FAILED) {
        perror("splatloom-bench");
        exit(SL_FAILED);
    }
    (void)madvise(array, bytes, MADV_HUGEPAGE);
    return array;
}

typedef struct waiter {
    sl_port port;
    sem_t finished;
} waiter;

/* Nothing is ever released. */
static sl_lease open_lease(sl_port *port) { return port != NULL; }

static void finish(sl_port *port, sl_ticket ticket, sl_outcome outcome, sl_lease lease) {
    sem_post(&((waiter *)port)->finished);
    (void)ticket;
    (void)outcome;
    (void)lease;
}

static uint32_t finest_splats(const sl_tile *tile) {
    return tile->child_count ? 0 : tile->splat_count;
}

static void load_tiles(const sl_instance *instance, sl_whole_pool *whole) {
    const sl_scene_info *scene = &whole->scene;
    for (uint32_t tile = 0; tile < scene->tile_count; tile++) {
        whole->page_count += sl_pages_for(finest_splats(&scene->tiles[tile]));
    }
    const uint32_t page_bytes = sl_page_bytes(scene->sh_degree);
    uint8_t *base = sl_bench_array(whole->page_count, page_bytes);
    sl_page_info *info = sl_bench_array(whole->page_count, sizeof *info);
    whole->pool = (sl_pool){base, info, page_bytes, whole->page_count, scene->sh_degree};
    whole->pages = sl_bench_array(whole->page_count, sizeof *whole->pages);
    for (uint32_t page = 0; page < whole->page_count; page++) {
        whole->pages[page] = page;
    }
    waiter wait = {{.open_lease = open_lease, .finish = finish}};
    sem_init(&wait.finished, 0, 0);
    for (uint32_t tile = 0, page = 0; tile < scene->tile_count; tile++) {
        const uint32_t splats = finest_splats(&scene->tiles[tile]);
        const sl_load load = {&wait.port, {.tile = tile},      base,
                              page_bytes, whole->pages + page, sl_pages_for(splats)};
        if (splats > 0) {
            ((const sl_adapter *)instance->plugin->vtable)->load(instance->self, &load);
            sem_wait(&wait.finished);
        }
        for (uint32_t i = 0; i < load.page_count; i++, page++) {
            const uint32_t count = sl_splats_on_page(splats, i);
            info[page] = (sl_page_info){sl_page_bounds(sl_pool_page(&whole->pool, page), count),
                                        (uint16_t)count};
        }
    }
}

bool sl_whole_pool_load(sl_context *context, const char *source, sl_whole_pool *whole,
                        sl_error *error) {
    const char *json = sl_source_has_scheme(source)         ? "{\"adapter\": \"synthetic\"}"
                       : sl_text_ends_with(source, ".loom") ? "{\"adapter\": \"loom\"}"
                                                            : "{\"adapter\": \"files\"}";
    sl_settings *settings = sl_settings_parse(context, json, NULL, error);
    sl_instance *instance = settings ? sl_instance_create(settings, SL_ADAPTER, error) : NULL;
    *whole = (sl_whole_pool){0};
    const bool ok = instance && ((const sl_adapter *)instance->plugin->vtable)
                                    ->open(instance->self, source, false, &whole->scene, error);
    if (ok) {
        load_tiles(instance, whole);
    }
    sl_instance_destroy(instance);
    sl_settings_destroy(settings);
    return ok || SL_FAIL_IN(error, "%s: ", source);
}
