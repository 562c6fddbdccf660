/* splatloom-bench [SCENE [ISA]]: cpu-simd and radix beside their peers, taking turns on the same
 * views. Every result is checked against the peer's. */
#include "base/compare.h"
#include "base/stopwatch.h"
#include "bench/peers.h"
#include "bench/whole_pool.h"

#include <splatloom/culling.h>
#include <splatloom/sorting.h>
#include <stdlib.h>

enum { VIEWS = 9, ROUNDS = 7, VIEW_TRIES = 5000, THREAD_COUNTS = 2, STAGGER = 256 };

typedef struct bench {
    sl_whole_pool whole;
    uint32_t splat_count;
    const sl_sweep *sweep;
    float *columns[4];
    uint32_t *slots; /* of each splat in the columns */
    uint32_t *visible, *list, *sorted;
    float *axes[3];
    uint64_t *words;
    sl_instance *cullers[THREAD_COUNTS], *sorters[THREAD_COUNTS];
} bench;

/* Times by contender (the peer, then each thread count), view and round. */
typedef struct row {
    double ms[1 + THREAD_COUNTS][VIEWS][ROUNDS];
    double splats;
} row;

static double median(double *values, uint32_t count) {
    qsort(values, count, sizeof *values, sl_compare_doubles);
    return values[count / 2];
}

static void print_row(const char *work, const char *peer, row *times) {
    printf("%s (%.0f in the list, on average)\n", work, times->splats / VIEWS);
    for (uint32_t who = 0; who <= THREAD_COUNTS; who++) {
        double ms[VIEWS];
        double ratios[VIEWS];
        for (uint32_t view = 0; view < VIEWS; view++) {
            ms[view] = median(times->ms[who][view], ROUNDS);
            ratios[view] = median(times->ms[0][view], ROUNDS) / ms[view];
        }
        const char *names[] = {peer, "splatloom, 1 thread", "splatloom, 2 threads"};
        printf("  %-22s %9.3f ms", names[who], median(ms, VIEWS));
        const double ratio = median(ratios, VIEWS);
        printf(who ? "  %6.2fx (%.2f to %.2f over the views)\n" : "\n", ratio, ratios[0],
               ratios[VIEWS - 1]);
    }
}

static uint32_t cull(const bench *self, uint32_t who, const sl_view *view, sl_error *error) {
    const sl_instance *culler = self->cullers[who];
    const sl_cull_request request = {view, &self->whole.pool, self->whole.pages,
                                     self->whole.page_count};
    uint32_t count;
    return ((const sl_culling *)culler->plugin->vtable)
                   ->cull(culler->self, &request, self->list, &count, error)
               ? count
               : UINT32_MAX;
}

/* Seeded cameras inside the scene that see from 20 to 30% of it. */
static bool find_views(const bench *self, sl_view views[VIEWS], sl_error *error) {
    const sl_scene_info *scene = &self->whole.scene;
    unsigned short seed[3] = {1, 2, 3};
    uint32_t found = 0;
    for (uint32_t i = 0; i < VIEW_TRIES && found < VIEWS; i++) {
        sl_camera camera = {
            .fov_deg = 62, .near = 0.1, .far = INFINITY, .width = 1280, .height = 720};
        for (uint32_t axis = 0; axis < 3; axis++) {
            const double size = scene->focus_max[axis] - scene->focus_min[axis];
            camera.eye[axis] = scene->focus_min[axis] + erand48(seed) * size;
            camera.target[axis] = scene->focus_min[axis] + erand48(seed) * size;
            camera.up[axis] = scene->up[axis];
        }
        if (sl_view_make(&camera, scene->origin, &views[found], error)) {
            const double share = (double)cull(self, 0, &views[found], error) / self->splat_count;
            found += share >= 0.2 && share <= 0.3;
        }
    }
    return found == VIEWS || SL_FAIL(error, "found too few views that see a quarter of the scene");
}

static bool time_cull(const bench *self, const sl_view *view, uint32_t index, row *times,
                      sl_error *error) {
    uint32_t count = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t who = 0; who < THREAD_COUNTS; who++) {
            double start_ms = sl_now_ms();
            count = self->sweep->cull(view, self->columns, self->splat_count, self->visible);
            times->ms[0][index][round] = sl_now_ms() - start_ms;
            start_ms = sl_now_ms();
            bool same = cull(self, who, view, error) == count;
            times->ms[1 + who][index][round] = sl_now_ms() - start_ms;
            for (uint32_t i = 0; same && i < count; i++) {
                same = self->list[i] == self->slots[self->visible[i]];
            }
            if (!same) {
                return SL_FAIL(error, "cpu-simd and the sweep keep different splats");
            }
        }
    }
    times->splats += count;
    return true;
}

static bool time_sort(const bench *self, const sl_sort_request *request, uint32_t index, row *times,
                      sl_error *error) {
    for (uint32_t i = 0; i < request->count; i++) {
        float centre[3];
        sl_slot_centre(request->pool, request->slots[i], centre);
        for (uint32_t axis = 0; axis < 3; axis++) {
            self->axes[axis][i] = centre[axis];
        }
    }
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t who = 0; who < THREAD_COUNTS; who++) {
            const sl_instance *sorter = self->sorters[who];
            double start_ms = sl_now_ms();
            sl_vqsort_by_depth(request->view, self->axes, request->count, self->words);
            times->ms[0][index][round] = sl_now_ms() - start_ms;
            start_ms = sl_now_ms();
            bool same = ((const sl_sorting *)sorter->plugin->vtable)
                            ->sort(sorter->self, request, self->sorted, error);
            times->ms[1 + who][index][round] = sl_now_ms() - start_ms;
            for (uint32_t i = 0; same && i < request->count; i++) {
                same = self->sorted[i] == request->slots[(uint32_t)self->words[i]];
            }
            if (!same) {
                return SL_FAIL(error, "radix and VQSort give different orders");
            }
        }
    }
    times->splats += request->count;
    return true;
}

static void make_arrays(bench *self) {
    const sl_pool *pool = &self->whole.pool;
    const size_t room = (size_t)self->whole.page_count * SL_PAGE_SPLATS;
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

static bool measure(bench *self, sl_error *error) {
    sl_view views[VIEWS];
    row rows[3] = {0};
    make_arrays(self);
    bool ok = find_views(self, views, error);
    for (uint32_t i = 0; ok && i < VIEWS; i++) {
        ok = time_cull(self, &views[i], i, &rows[0], error);
        const sl_sort_request visible = {&views[i], &self->whole.pool, self->list,
                                         cull(self, 0, &views[i], error)};
        const sl_sort_request all = {&views[i], &self->whole.pool, self->slots, self->splat_count};
        ok = ok && time_sort(self, &visible, i, &rows[1], error) &&
             time_sort(self, &all, i, &rows[2], error);
    }
    if (ok) {
        print_row("Cull", "flat vector sweep", &rows[0]);
        print_row("Sort the visible splats", "Highway VQSort", &rows[1]);
        print_row("Sort all splats", "Highway VQSort", &rows[2]);
    }
    return ok;
}

int main(int argc, char **argv) {
    const char *source = argc > 1 ? argv[1] : "synthetic:museum";
    const char *isa = argc > 2 ? argv[2] : "auto";
    sl_error error;
    bench self = {0};
    sl_settings *settings[THREAD_COUNTS] = {0};
    sl_context *context = sl_context_create(NULL, &error);
    bool ok = context && sl_whole_pool_load(context, source, &self.whole, &error);
    for (uint32_t i = 0; ok && i < THREAD_COUNTS; i++) {
        char json[256];
        (void)snprintf(
            json, sizeof json,
            "{\"threads\": %u, \"culling\": {\"plugin\": \"cpu-simd\", \"isa\": \"%.20s\"},"
            " \"sorting\": {\"plugin\": \"radix\", \"isa\": \"%.20s\"}}",
            i + 1, isa, isa);
        settings[i] = sl_settings_parse(context, json, NULL, &error);
        self.cullers[i] = settings[i] ? sl_instance_create(settings[i], SL_CULLING, &error) : NULL;
        self.sorters[i] = settings[i] ? sl_instance_create(settings[i], SL_SORTING, &error) : NULL;
        ok = self.cullers[i] && self.sorters[i];
    }
    sl_value asked = {0};
    while (ok && strcmp(sl_isa_names[asked.integer], isa) != 0) {
        asked.integer++;
    }
    sl_isa chosen;
    ok = ok && sl_isa_choose(&asked, &chosen, &error);
    if (ok) {
        self.sweep = SL_KERNEL_FOR(sl_sweep, chosen);
        printf("%s, %.0f splats; medians of %d views, %d rounds each\n", source,
               (double)self.whole.scene.splats, VIEWS, ROUNDS);
    }
    ok = ok && measure(&self, &error);
    for (uint32_t i = 0; i < THREAD_COUNTS; i++) {
        sl_instance_destroy(self.cullers[i]);
        sl_instance_destroy(self.sorters[i]);
        sl_settings_destroy(settings[i]);
    }
    sl_context_destroy(context);
    if (!ok) {
        (void)fprintf(stderr, "splatloom-bench: %s\n", error.message);
    }
    return ok ? SL_OK : SL_FAILED;
}
