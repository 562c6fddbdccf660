/* cpu-simd and radix beside their peers, taking turns on the same views. Every result is checked
 * against the peer's. */
#include "base/compare.h"
#include "base/stopwatch.h"
#include "bench/bench.h"
#include "bench/peers.h"

#include <splatloom/culling.h>
#include <splatloom/sorting.h>
#include <stdlib.h>

enum { ROUNDS = 7, VIEW_TRIES = 5000, THREAD_COUNTS = 2, STAGGER = 256 };

typedef struct bench {
    const sl_scene_info *scene;
    sl_pool pool;    /* with the whole of the finest level */
    uint32_t *pages; /* 0, 1, 2 and so on */
    uint32_t splat_count;
    const sl_sweep *sweep;
    float *columns[4];
    uint32_t *slots; /* of each splat in the columns */
    uint32_t *visible, *list, *sorted;
    float *axes[3];
    uint64_t *words;
    sl_instance *cullers[THREAD_COUNTS], *sorters[THREAD_COUNTS];
} bench;

/* The times of one view. */
typedef struct rounds {
    double ours_ms[THREAD_COUNTS][ROUNDS], peer_ms[THREAD_COUNTS][ROUNDS];
} rounds;

static double median(double ms[ROUNDS]) {
    qsort(ms, ROUNDS, sizeof *ms, sl_compare_doubles);
    return ms[ROUNDS / 2];
}

static void add_view(sl_bench_row rows[THREAD_COUNTS], uint32_t view, uint32_t splats,
                     rounds *times) {
    for (uint32_t who = 0; who < THREAD_COUNTS; who++) {
        rows[who].splats += (double)splats / SL_BENCH_VIEWS;
        rows[who].ours_ms[view] = median(times->ours_ms[who]);
        rows[who].peer_ms[view] = median(times->peer_ms[who]);
    }
}

static void print_rows(sl_bench_row rows[THREAD_COUNTS], const char *work) {
    for (uint32_t who = 0; who < THREAD_COUNTS; who++) {
        char named[64];
        (void)snprintf(named, sizeof named, "%s, %s", work, who ? "2 threads" : "1 thread");
        rows[who].work = named;
        rows[who].threads = who + 1;
        sl_bench_print(&rows[who]);
    }
}

static uint32_t cull(const bench *self, uint32_t who, const sl_view *view, sl_error *error) {
    const sl_instance *culler = self->cullers[who];
    const sl_cull_request request = {view, &self->pool, self->pages, self->pool.page_limit};
    uint32_t count;
    return ((const sl_culling *)culler->plugin->vtable)
                   ->cull(culler->self, &request, self->list, &count, error)
               ? count
               : UINT32_MAX;
}

/* Seeded cameras inside the scene that see from 20 to 30% of it. */
static bool find_views(const bench *self, sl_view views[SL_BENCH_VIEWS], sl_error *error) {
    unsigned short seed[3] = {1, 2, 3};
    uint32_t found = 0;
    for (uint32_t i = 0; i < VIEW_TRIES && found < SL_BENCH_VIEWS; i++) {
        sl_camera camera = sl_bench_camera(self->scene, seed);
        if (sl_view_make(&camera, self->scene->origin, &views[found], error)) {
            const double share = (double)cull(self, 0, &views[found], error) / self->splat_count;
            found += share >= 0.2 && share <= 0.3;
        }
    }
    return found == SL_BENCH_VIEWS ||
           SL_FAIL(error, "found too few views that see a quarter of the scene");
}

static bool time_cull(const bench *self, const sl_view *view, uint32_t index,
                      sl_bench_row rows[THREAD_COUNTS], sl_error *error) {
    rounds times;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t who = 0; who < THREAD_COUNTS; who++) {
            double start_ms = sl_now_ms();
            const uint32_t count =
                self->sweep->cull(view, self->columns, self->splat_count, self->visible);
            times.peer_ms[who][round] = sl_now_ms() - start_ms;
            start_ms = sl_now_ms();
            bool same = cull(self, who, view, error) == count;
            times.ours_ms[who][round] = sl_now_ms() - start_ms;
            for (uint32_t i = 0; same && i < count; i++) {
                same = self->list[i] == self->slots[self->visible[i]];
            }
            if (!same) {
                return SL_FAIL(error, "cpu-simd and the sweep keep different splats");
            }
        }
    }
    add_view(rows, index, self->splat_count, &times);
    return true;
}

static bool time_sort(const bench *self, const sl_sort_request *request, uint32_t index,
                      sl_bench_row rows[THREAD_COUNTS], sl_error *error) {
    for (uint32_t i = 0; i < request->count; i++) {
        float centre[3];
        sl_slot_centre(request->pool, request->slots[i], centre);
        for (uint32_t axis = 0; axis < 3; axis++) {
            self->axes[axis][i] = centre[axis];
        }
    }
    rounds times;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t who = 0; who < THREAD_COUNTS; who++) {
            const sl_instance *sorter = self->sorters[who];
            double start_ms = sl_now_ms();
            sl_vqsort_by_depth(request->view, self->axes, request->count, self->words);
            times.peer_ms[who][round] = sl_now_ms() - start_ms;
            start_ms = sl_now_ms();
            bool same = ((const sl_sorting *)sorter->plugin->vtable)
                            ->sort(sorter->self, request, self->sorted, error);
            times.ours_ms[who][round] = sl_now_ms() - start_ms;
            for (uint32_t i = 0; same && i < request->count; i++) {
                same = self->sorted[i] == request->slots[(uint32_t)self->words[i]];
            }
            if (!same) {
                return SL_FAIL(error, "radix and VQSort give different orders");
            }
        }
    }
    add_view(rows, index, request->count, &times);
    return true;
}

static uint32_t finest_splats(const sl_tile *tile) {
    return tile->child_count ? 0 : tile->splat_count;
}

static bool fill_pool(bench *self, const sl_bench_source *source, sl_error *error) {
    const sl_scene_info *scene = &source->scene;
    uint32_t page_count = 0;
    for (uint32_t tile = 0; tile < scene->tile_count; tile++) {
        page_count += sl_pages_for(finest_splats(&scene->tiles[tile]));
    }
    const uint32_t page_bytes = sl_page_bytes(scene->sh_degree);
    uint8_t *base = sl_bench_array(page_count, page_bytes);
    sl_page_info *info = sl_bench_array(page_count, sizeof *info);
    self->pool = (sl_pool){base, info, page_bytes, page_count, scene->sh_degree};
    self->pages = sl_bench_array(page_count, sizeof *self->pages);
    for (uint32_t page = 0; page < page_count; page++) {
        self->pages[page] = page;
    }
    for (uint32_t tile = 0, page = 0; tile < scene->tile_count; tile++) {
        const uint32_t splats = finest_splats(&scene->tiles[tile]);
        const sl_load load = {NULL,       {.tile = tile},     base,
                              page_bytes, self->pages + page, sl_pages_for(splats)};
        if (splats > 0 && !sl_bench_load(source, load)) {
            return SL_FAIL(error, "tile %u did not load", tile);
        }
        for (uint32_t i = 0; i < load.page_count; i++, page++) {
            const uint32_t count = sl_splats_on_page(splats, i);
            info[page] = (sl_page_info){sl_page_bounds(sl_pool_page(&self->pool, page), count),
                                        (uint16_t)count};
        }
    }
    return true;
}

static void make_arrays(bench *self) {
    const sl_pool *pool = &self->pool;
    const size_t room = (size_t)pool->page_limit * SL_PAGE_SPLATS;
    self->slots = sl_bench_array(room, sizeof(uint32_t));
    self->visible = sl_bench_array(room, sizeof(uint32_t));
    self->list = sl_bench_array(room, sizeof(uint32_t));
    self->sorted = sl_bench_array(room, sizeof(uint32_t));
    self->words = sl_bench_array(room, sizeof(uint64_t));
    for (uint32_t axis = 0; axis < 3; axis++) {
        self->axes[axis] = sl_bench_array(room, sizeof(float));
    }
    for (uint32_t i = 0; i < 4; i++) {
        /* Columns that start alike within a page of memory would fight over the cache's sets. */
        self->columns[i] = (float *)sl_bench_array(room + 4 * STAGGER, sizeof(float)) + i * STAGGER;
    }
    for (uint32_t slot = 0; slot < room; slot++) {
        if (slot % SL_PAGE_SPLATS < pool->info[slot / SL_PAGE_SPLATS].count) {
            float sphere[4] = {[3] = sl_slot_radius(pool, slot)};
            sl_slot_centre(pool, slot, sphere);
            for (uint32_t i = 0; i < 4; i++) {
                self->columns[i][self->splat_count] = sphere[i];
            }
            self->slots[self->splat_count++] = slot;
        }
    }
    for (uint32_t i = 0; i < STAGGER; i++) {
        self->columns[3][self->splat_count + i] = -1;
    }
}

static bool measure(bench *self, sl_kind kind, sl_error *error) {
    sl_view views[SL_BENCH_VIEWS];
    sl_bench_row rows[2][THREAD_COUNTS] = {0};
    make_arrays(self);
    bool ok = find_views(self, views, error);
    for (uint32_t i = 0; ok && i < SL_BENCH_VIEWS; i++) {
        const sl_sort_request visible = {&views[i], &self->pool, self->list,
                                         cull(self, 0, &views[i], error)};
        const sl_sort_request all = {&views[i], &self->pool, self->slots, self->splat_count};
        ok = kind == SL_CULLING ? time_cull(self, &views[i], i, rows[0], error)
                                : time_sort(self, &visible, i, rows[0], error) &&
                                      time_sort(self, &all, i, rows[1], error);
    }
    if (ok && kind == SL_CULLING) {
        print_rows(rows[0], "Cull");
    } else if (ok) {
        print_rows(rows[0], "Sort the visible splats");
        print_rows(rows[1], "Sort all splats");
    }
    return ok;
}

bool sl_bench_kernels(sl_context *context, const sl_bench_source *source, sl_kind kind,
                      const char *isa, sl_error *error) {
    bench self = {&source->scene};
    sl_settings *settings[THREAD_COUNTS] = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < THREAD_COUNTS; i++) {
        char json[256];
        (void)snprintf(
            json, sizeof json,
            "{\"threads\": %u, \"culling\": {\"plugin\": \"cpu-simd\", \"isa\": \"%.20s\"},"
            " \"sorting\": {\"plugin\": \"radix\", \"isa\": \"%.20s\"}}",
            i + 1, isa, isa);
        settings[i] = sl_settings_parse(context, json, NULL, error);
        self.cullers[i] = settings[i] ? sl_instance_create(settings[i], SL_CULLING, error) : NULL;
        self.sorters[i] = settings[i] ? sl_instance_create(settings[i], SL_SORTING, error) : NULL;
        ok = self.cullers[i] && self.sorters[i];
    }
    sl_value asked = {0};
    while (ok && strcmp(sl_isa_names[asked.integer], isa) != 0) {
        asked.integer++;
    }
    sl_isa chosen;
    ok = ok && sl_isa_choose(&asked, &chosen, error);
    self.sweep = ok ? SL_KERNEL_FOR(sl_sweep, chosen) : NULL;
    ok = ok && fill_pool(&self, source, error) && measure(&self, kind, error);
    for (uint32_t i = 0; i < THREAD_COUNTS; i++) {
        sl_instance_destroy(self.cullers[i]);
        sl_instance_destroy(self.sorters[i]);
        sl_settings_destroy(settings[i]);
    }
    return ok;
}
