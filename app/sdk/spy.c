#include "app/sdk/spy.h"

#include <pthread.h>
#include <search.h>
#include <splatloom/culling.h>
#include <splatloom/eviction.h>
#include <splatloom/prefetch.h>
#include <splatloom/sorting.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Bytes of JUNK are NaN as floats and doubles, and no slot or tile as integers. */
enum { JUNK = 0xff, FENCE = 0xa5, FENCE_BYTES = 256 };

typedef union vtable {
    sl_eviction eviction;
    sl_prefetch prefetch;
    sl_culling culling;
    sl_sorting sorting;
    sl_raster raster;
    sl_adapter adapter;
} vtable;

typedef struct block {
    uint8_t *memory;
    size_t bytes;
} block;

static const sl_plugin *real;
static vtable slots; /* the plugin's own */
static sl_host core;
static sl_device real_device;
static bool is_approximate;
static float splat_scale;
static atomic_bool has_answered;
static _Atomic(const char *) misuse;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for those below */
static void *blocks;
static size_t held_bytes, held_count;
static uint32_t countdown;
static bool has_failed;

static void check_fence(block fenced, const char *fault) {
    for (size_t i = 0; i < FENCE_BYTES; i++) {
        if (fenced.memory[fenced.bytes + i] != FENCE) {
            misuse = fault;
        }
    }
}

static int compare_blocks(const void *first, const void *second) {
    const uintptr_t a = (uintptr_t)((const block *)first)->memory;
    const uintptr_t b = (uintptr_t)((const block *)second)->memory;
    return (a > b) - (a < b);
}

static void *allocate(const sl_host *host, size_t bytes) {
    pthread_mutex_lock(&lock);
    const bool fails = countdown > 0 && --countdown == 0;
    has_failed |= fails;
    block *entry = fails || bytes > SIZE_MAX / 2 ? NULL : malloc(sizeof *entry);
    uint8_t *memory = entry ? core.allocate(host, bytes + FENCE_BYTES) : NULL;
    if (memory) {
        memset(memory + bytes, FENCE, FENCE_BYTES);
        *entry = (block){memory, bytes};
        (void)tsearch(entry, &blocks, compare_blocks);
        held_bytes += bytes;
        held_count++;
    } else {
        free(entry);
    }
    pthread_mutex_unlock(&lock);
    return memory;
}

static void deallocate(const sl_host *host, void *memory) {
    pthread_mutex_lock(&lock);
    block *const *found = tfind(&(block){memory}, &blocks, compare_blocks);
    if (found) {
        block *entry = *found;
        check_fence(*entry, "wrote past the end of memory that it had allocated");
        (void)tdelete(entry, &blocks, compare_blocks);
        held_bytes -= entry->bytes;
        held_count--;
        free(entry);
        core.deallocate(host, memory);
    } else if (memory) {
        misuse = "deallocated memory twice, or some that the host had not given it";
    }
    pthread_mutex_unlock(&lock);
}

typedef struct tasks {
    uint32_t count;
    sl_task task;
    void *context;
} tasks;

static void run_mirrored(void *context, uint32_t index) {
    const tasks *all = context;
    all->task(all->context, all->count - 1 - index);
}

static void parallel_for(const sl_host *host, uint32_t count, sl_task task, void *context) {
    const bool mirrors = host->thread_count > 1;
    core.parallel_for(host, count, mirrors ? run_mirrored : task,
                      mirrors ? &(tasks){count, task, context} : context);
}

static void *join_device(const sl_host *host, const sl_device *device, sl_error *error);

/* The core makes a table for each instance, all with the same slots, and never reads them. */
static void tap(const sl_host *host) {
    if (!core.allocate) {
        core = *host;
    }
    sl_host *table = (sl_host *)host;
    table->allocate = allocate;
    table->deallocate = deallocate;
    table->parallel_for = parallel_for;
    table->device = join_device;
}

static void *create_device(const sl_host *host, sl_error *error) {
    tap(host);
    return real_device.create(host, error);
}

static void *join_device(const sl_host *host, const sl_device *device, sl_error *error) {
    static sl_device spied;
    spied = real_device = *device;
    spied.create = create_device;
    return core.device(host, &spied, error);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    tap(host);
    has_answered = false;
    is_approximate = real->is_approximate && real->is_approximate(values);
    return real->create ? real->create(host, values, error) : (void *)values;
}

static block make_answer(size_t count, size_t size) {
    const block answer = {malloc(count * size + FENCE_BYTES), count * size};
    if (!answer.memory) {
        abort();
    }
    memset(answer.memory, JUNK, answer.bytes);
    memset(answer.memory + answer.bytes, FENCE, FENCE_BYTES);
    return answer;
}

static void hand_over(block answer, void *to) {
    check_fence(answer, "wrote past the end of the array for its answer");
    if (answer.bytes > 0) {
        memcpy(to, answer.memory, answer.bytes);
    }
    free(answer.memory);
}

static void score(void *self, const sl_eviction_request *request, double *scores) {
    const block answer = make_answer(request->candidate_count, sizeof *scores);
    slots.eviction.score(self, request, (void *)answer.memory);
    hand_over(answer, scores);
}

static uint32_t evict(void *self, const sl_eviction_request *request, uint32_t *victims) {
    const block answer = make_answer(request->candidate_count, sizeof *victims);
    const uint32_t count = slots.eviction.choose(self, request, (void *)answer.memory);
    hand_over(answer, victims);
    return count;
}

static uint32_t prefetch(void *self, const sl_prefetch_request *request, uint32_t *tiles,
                         uint32_t *urgent_count) {
    const block answer = make_answer(request->tile_count, sizeof *tiles);
    const uint32_t count =
        slots.prefetch.choose(self, request, (void *)answer.memory, urgent_count);
    hand_over(answer, tiles);
    return count;
}

static bool cull(void *self, const sl_cull_request *request, uint32_t *kept, uint32_t *count,
                 sl_error *error) {
    const block answer = make_answer((size_t)request->page_count * SL_PAGE_SPLATS, sizeof *kept);
    *count = UINT32_MAX;
    const bool ok = slots.culling.cull(self, request, (void *)answer.memory, count, error);
    hand_over(answer, kept);
    *count = ok ? *count : 0;
    has_answered = ok;
    return ok;
}

static bool sort(void *self, const sl_sort_request *request, uint32_t *sorted, sl_error *error) {
    const block answer = make_answer(request->count, sizeof *sorted);
    const bool ok = slots.sorting.sort(self, request, (void *)answer.memory, error);
    hand_over(answer, sorted);
    has_answered = ok;
    return ok;
}

static bool draw(void *self, const sl_draw_request *request, sl_error *error) {
    splat_scale = request->splat_scale;
    return slots.raster.draw(self, request, error);
}

static uint64_t load(void *self, const sl_load *request) {
    for (uint32_t i = 0; i < request->page_count; i++) {
        memset(sl_load_page(request, i), JUNK, request->page_bytes);
    }
    return slots.adapter.load(self, request);
}

const sl_plugin *sl_spy_on(const sl_plugin *plugin) {
    static sl_plugin spy;
    static vtable spied;
    real = plugin;
    memcpy(&slots, plugin->vtable,
           plugin->vtable_size < sizeof slots ? plugin->vtable_size : sizeof slots);
    spied = slots;
#define TAP(slot, function) (spied.slot = slots.slot ? (function) : NULL)
    switch (plugin->kind) {
    case SL_EVICTION:
        TAP(eviction.score, score);
        TAP(eviction.choose, evict);
        break;
    case SL_PREFETCH:
        TAP(prefetch.choose, prefetch);
        break;
    case SL_CULLING:
        TAP(culling.cull, cull);
        break;
    case SL_SORTING:
        TAP(sorting.sort, sort);
        break;
    case SL_RASTER:
        TAP(raster.draw, draw);
        break;
    default:
        TAP(adapter.load, load);
    }
#undef TAP
    spy = *plugin;
    spy.create = create;
    spy.vtable = &spied;
    return &spy;
}

bool sl_spy_check(sl_error *error) { return !misuse || SL_FAIL(error, "%s", misuse); }

bool sl_spy_check_freed(sl_error *error) {
    return sl_spy_check(error) &&
           (held_count == 0 ||
            SL_FAIL(error, "kept %zu bytes, of %zu call%s of host->allocate, after its end",
                    held_bytes, held_count, held_count == 1 ? "" : "s"));
}

void sl_spy_fail_allocation(uint32_t nth) {
    pthread_mutex_lock(&lock);
    countdown = nth;
    has_failed = false;
    pthread_mutex_unlock(&lock);
}

bool sl_spy_has_failed_allocation(void) {
    pthread_mutex_lock(&lock);
    const bool answer = has_failed;
    pthread_mutex_unlock(&lock);
    return answer;
}

bool sl_spy_has_answered(void) { return has_answered; }
bool sl_spy_is_approximate(void) { return is_approximate; }
float sl_spy_splat_scale(void) { return splat_scale; }
