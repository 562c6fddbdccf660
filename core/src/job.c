#include "job.h"

#include "base/stopwatch.h"
#include "base/vec3d.h"
#include "instance.h"

#include <splatloom/sorting.h>

static bool counts_up(const uint32_t *slots, uint32_t first, uint32_t count) {
    uint32_t differs = 0;
    for (uint32_t i = 0; i < count; i++) {
        differs |= slots[i] ^ (first + i);
    }
    return !differs;
}

/* Whether the list is some of the splats of the request's pages, each once and in their order. */
static bool follows_pages(const sl_cull_request *request, const sl_array *list) {
    const uint32_t *slot = list->items;
    const uint32_t *const end = slot + list->count;
    for (uint32_t i = 0; i < request->page_count; i++) {
        const uint32_t first = request->pages[i] * SL_PAGE_SPLATS;
        const uint32_t count = request->pool->info[request->pages[i]].count;
        if (end - slot >= count && slot[count - 1] == first + count - 1 &&
            counts_up(slot, first, count)) {
            slot += count;
            continue;
        }
        for (uint32_t least = first; slot < end && *slot >= least && *slot < first + count;) {
            least = *slot++ + 1;
        }
    }
    return slot == end;
}

/* The same for any order of the same slots, and 0 if one lies outside the pool. */
static uint64_t fingerprint(const sl_array *list, uint32_t slot_limit) {
    uint32_t outside = 0;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        outside |= list->items[i] >= slot_limit;
        sum += list->items[i] ^ list->items[i] << 11;
    }
    return outside ? 0 : (uint64_t)sum + 1;
}

sl_view sl_job_cull_view(const sl_job *job) {
    /* The splats of a thinned list are drawn larger. */
    sl_view view = job->pose.padded;
    for (uint32_t i = 0; i < SL_PLANES; i++) {
        view.planes[i].radius_scale *= sl_thinned_scale(job->stride);
    }
    return view;
}

static bool cull(sl_job *job, sl_error *error) {
    const sl_view view = sl_job_cull_view(job);
    const sl_cull_request request = {&view, &job->pool, job->pages.items, job->pages.count};
    const size_t room = (size_t)request.page_count * SL_PAGE_SPLATS;
    sl_array *visible = &job->visible;
    const sl_culling *culling = job->culling->plugin->vtable;
    bool ok = true;
    if (culling->cull) {
        if (!sl_array_reserve(visible, job->memory, room, error)) {
            return false;
        }
        const double start_ms = sl_now_ms();
        ok = culling->cull(job->culling->self, &request, visible->items, &visible->count,
                           sl_unexplained(error));
        job->cull_ms = sl_now_ms() - start_ms;
    }
    ok = ok &&
         (visible->count <= room || SL_FAIL(error, "kept %u splats of %zu", visible->count, room));
    ok = ok && (follows_pages(&request, visible) ||
                SL_FAIL(error, "kept a slot that is not in its pages, or not in their order"));
    return ok || sl_instance_blame(job->culling, error);
}

/* By a splat's place on its page, so that the same ones stay as the view moves. */
static void thin(sl_array *list, uint32_t stride) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const uint32_t slot = list->items[i];
        list->items[kept] = slot;
        kept += (slot & (stride - 1)) == 0;
    }
    list->count = kept;
}

bool sl_job_keys_hold(const sl_job *job) {
    if (!job->previous) {
        return false;
    }
    const sl_view *then = &job->previous->pose.seen;
    const sl_view *now = &job->pose.seen;
    const bool moved =
        !sl_same_vector(then->eye, now->eye) || !sl_same_vector(then->eye_rest, now->eye_rest);
    const bool turned = !sl_same_vector(then->forward, now->forward);
    const uint32_t changes = (moved ? SL_TRANSLATION : 0) | (turned ? SL_ROTATION : 0);
    return !(changes & job->voided_by) && job->previous->stride == job->stride &&
           sl_same_vector(then->anchor, now->anchor);
}

bool sl_job_check_sorted(const sl_job *job, sl_error *error) {
    const uint64_t print = fingerprint(&job->sorted, job->slot_limit);
    return (sl_job_has_visible(job) ? job->sorted.count == job->visible.count &&
                                          print == fingerprint(&job->visible, job->slot_limit)
                                    : print != 0) ||
           SL_FAIL(error, "returned other slots than it was given");
}

static bool sort(sl_job *job, sl_error *error) {
    const sl_sort_request request = {&job->pose.seen, &job->pool, job->visible.items,
                                     job->visible.count};
    if (!sl_array_reserve(&job->sorted, job->memory, request.count, error)) {
        return false;
    }
    job->sorted.count = request.count;
    const sl_sorting *sorting = job->sorting->plugin->vtable;
    const double start_ms = sl_now_ms();
    bool ok = sorting->sort(job->sorting->self, &request, job->sorted.items, sl_unexplained(error));
    job->sort_ms = sl_now_ms() - start_ms;
    return (ok && sl_job_check_sorted(job, error)) || sl_instance_blame(job->sorting, error);
}

void sl_job_run(sl_job *job) {
    job->begin_ms = sl_now_ms();
    job->cull_ms = job->sort_ms = NAN;
    job->keeps_order = false;
    if (job->ok && sl_job_has_visible(job)) {
        job->ok = cull(job, &job->error);
        if (job->ok && job->stride > 1) {
            thin(&job->visible, job->stride);
        }
        job->keeps_order = job->ok && sl_job_keys_hold(job) &&
                           sl_array_equals(&job->previous->visible, &job->visible);
        job->ok = job->ok && (job->keeps_order || job->sorting->device || sort(job, &job->error));
    }
    job->end_ms = sl_now_ms();
}

void sl_job_free(sl_job *job) {
    sl_memory_put(job->memory, job->pages.items);
    sl_memory_put(job->memory, job->visible.items);
    sl_memory_put(job->memory, job->sorted.items);
}
