#include "pipeline.h"

#include "base/compare.h"
#include "base/stopwatch.h"
#include "instance.h"

#include <splatloom/culling.h>
#include <splatloom/raster.h>
#include <splatloom/sorting.h>
#include <stdlib.h>

static bool reserve(sl_pipeline *pipeline, sl_list *list, size_t count, sl_error *error) {
    uint32_t *items =
        sl_memory_grow(pipeline->residency->memory, list->items, count, sizeof *items);
    list->items = items ? items : list->items;
    return items || SL_NO_MEMORY(error);
}

static void swap(sl_list *a, sl_list *b) {
    const sl_list held = *a;
    *a = *b;
    *b = held;
}

static bool same_list(const sl_list *a, const sl_list *b) {
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

static bool append_pages(sl_pipeline *pipeline, sl_list *list, uint32_t tile, sl_error *error) {
    const uint32_t count = sl_tile_page_count(pipeline->residency, tile);
    if (!reserve(pipeline, list, (size_t)list->count + count, error)) {
        return false;
    }
    memcpy(list->items + list->count, sl_tile_pages(pipeline->residency, tile),
           count * sizeof *list->items);
    list->count += count;
    return true;
}

/* In the order of the tiles' ids, so that a picture does not depend on where they are cached. */
static bool gather_pages(sl_pipeline *pipeline, sl_error *error) {
    const sl_residency *residency = pipeline->residency;
    bool ok = true;
    for (uint32_t i = 0; ok && i < residency->admitted.count; i++) {
        const uint32_t tile = residency->admitted.ids[i];
        ok = residency->tiles[tile].presence != SL_RESIDENT ||
             append_pages(pipeline, &pipeline->new_pages, tile, error);
    }
    qsort(residency->drawn.ids, residency->drawn.count, sizeof(uint32_t), sl_compare_u32);
    pipeline->staged_pages.count = 0;
    for (uint32_t i = 0; ok && i < residency->drawn.count; i++) {
        ok = append_pages(pipeline, &pipeline->staged_pages, residency->drawn.ids[i], error);
    }
    return ok;
}

static bool counts_up(const uint32_t *slots, uint32_t first, uint32_t count) {
    uint32_t differs = 0;
    for (uint32_t i = 0; i < count; i++) {
        differs |= slots[i] ^ (first + i);
    }
    return !differs;
}

/* Whether the list is some of the splats of the request's pages, each once and in their order. */
static bool follows_pages(const sl_cull_request *request, const sl_list *list) {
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
static uint64_t fingerprint(const sl_pipeline *pipeline, const sl_list *list) {
    const uint32_t limit = pipeline->residency->pages.touched_count * SL_PAGE_SPLATS;
    uint32_t outside = 0;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        outside |= list->items[i] >= limit;
        sum += list->items[i] ^ list->items[i] << 11;
    }
    return outside ? 0 : (uint64_t)sum + 1;
}

static bool cull(sl_pipeline *pipeline, double *stage_ms, sl_error *error) {
    const sl_residency *residency = pipeline->residency;
    const sl_cull_request request = {residency->view, &residency->pages.pool,
                                     pipeline->staged_pages.items, pipeline->staged_pages.count};
    const size_t room = (size_t)request.page_count * SL_PAGE_SPLATS;
    sl_list *visible = &pipeline->staged_visible;
    if (!reserve(pipeline, visible, room, error)) {
        return false;
    }
    const sl_culling *culling = pipeline->culling->plugin->vtable;
    const double start_ms = sl_now_ms();
    bool ok = culling->cull(pipeline->culling->self, &request, visible->items, &visible->count,
                            sl_unexplained(error));
    stage_ms[SL_STAGE_CULL] = sl_now_ms() - start_ms;
    residency->counters->culls++;
    ok = ok &&
         (visible->count <= room || SL_FAIL(error, "kept %u splats of %zu", visible->count, room));
    ok = ok && (follows_pages(&request, visible) ||
                SL_FAIL(error, "kept a slot that is not in its pages, or not in their order"));
    return ok || sl_instance_blame(pipeline->culling, error);
}

static bool same_vector(const float a[3], const float b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool order_holds(const sl_pipeline *pipeline) {
    const sl_sorting *sorting = pipeline->sorting->plugin->vtable;
    const sl_view *then = &pipeline->sorted_view;
    const sl_view *now = pipeline->residency->view;
    const bool moved =
        !same_vector(then->eye, now->eye) || !same_vector(then->eye_rest, now->eye_rest);
    const bool turned = !same_vector(then->forward, now->forward);
    const uint32_t changes = (moved ? SL_TRANSLATION : 0) | (turned ? SL_ROTATION : 0);
    const uint32_t voiding = sorting->voided_by ? sorting->voided_by(pipeline->sorting->self) : ~0U;
    return !(changes & voiding) && same_vector(then->anchor, now->anchor) &&
           same_list(&pipeline->visible, &pipeline->staged_visible);
}

static bool sort(sl_pipeline *pipeline, double *stage_ms, sl_error *error) {
    const sl_residency *residency = pipeline->residency;
    const sl_sort_request request = {residency->view, &residency->pages.pool,
                                     pipeline->staged_visible.items,
                                     pipeline->staged_visible.count};
    if (!reserve(pipeline, &pipeline->staged, request.count, error)) {
        return false;
    }
    pipeline->staged.count = request.count;
    const sl_sorting *sorting = pipeline->sorting->plugin->vtable;
    const double start_ms = sl_now_ms();
    bool ok = sorting->sort(pipeline->sorting->self, &request, pipeline->staged.items,
                            sl_unexplained(error));
    stage_ms[SL_STAGE_SORT] = sl_now_ms() - start_ms;
    residency->counters->sorts++;
    ok = ok && (fingerprint(pipeline, &pipeline->staged) ==
                    fingerprint(pipeline, &pipeline->staged_visible) ||
                SL_FAIL(error, "returned other slots than it was given"));
    return ok || sl_instance_blame(pipeline->sorting, error);
}

/* Stages a list and swaps it in whole, unless the active one is still right. */
static bool commit(sl_pipeline *pipeline, double *stage_ms, sl_error *error) {
    const sl_view *view = pipeline->residency->view;
    if (pipeline->active_epoch == view->epoch &&
        same_list(&pipeline->pages, &pipeline->staged_pages)) {
        return true;
    }
    if (!cull(pipeline, stage_ms, error)) {
        return false;
    }
    if (!order_holds(pipeline)) {
        if (!sort(pipeline, stage_ms, error)) {
            return false;
        }
        swap(&pipeline->visible, &pipeline->staged_visible);
        swap(&pipeline->active, &pipeline->staged);
        pipeline->sorted_view = *view;
        pipeline->list_changed = true;
    }
    swap(&pipeline->pages, &pipeline->staged_pages);
    pipeline->active_epoch = view->epoch;
    return true;
}

static bool upload(sl_pipeline *pipeline, double *stage_ms, sl_error *error) {
    const sl_raster *raster = pipeline->raster->plugin->vtable;
    if (raster->upload && (pipeline->list_changed || pipeline->new_pages.count > 0)) {
        const sl_upload_request request = {
            &pipeline->residency->pages.pool, pipeline->new_pages.items, pipeline->new_pages.count,
            pipeline->list_changed,           pipeline->active.items,    pipeline->active.count};
        sl_upload_result result = {0};
        const double start_ms = sl_now_ms();
        if (!raster->upload(pipeline->raster->self, &request, &result, sl_unexplained(error))) {
            return sl_instance_blame(pipeline->raster, error);
        }
        stage_ms[SL_STAGE_UPLOAD] = sl_now_ms() - start_ms;
        pipeline->residency->counters->uploaded_bytes += result.uploaded_bytes;
        if (result.gpu_bytes > pipeline->gpu_bytes) {
            pipeline->gpu_bytes = result.gpu_bytes;
        }
    }
    pipeline->new_pages.count = 0;
    pipeline->list_changed = false;
    return true;
}

static bool draw_list(sl_pipeline *pipeline, double *stage_ms, sl_error *error) {
    const sl_residency *residency = pipeline->residency;
    const sl_raster *raster = pipeline->raster->plugin->vtable;
    sl_draw_request request = {residency->view, &residency->pages.pool, pipeline->active.items,
                               pipeline->active.count};
    memcpy(request.background, residency->settings->background, sizeof request.background);
    const double start_ms = sl_now_ms();
    pipeline->has_picture = raster->draw(pipeline->raster->self, &request, sl_unexplained(error));
    stage_ms[SL_STAGE_DRAW] = sl_now_ms() - start_ms;
    residency->counters->drawn_frames += pipeline->has_picture;
    return pipeline->has_picture || sl_instance_blame(pipeline->raster, error);
}

bool sl_pipeline_run(sl_pipeline *pipeline, bool draw, sl_frame_report *report, sl_error *error) {
    if (!gather_pages(pipeline, error) || !commit(pipeline, report->stage_ms, error)) {
        pipeline->residency->counters->dropped_batches++;
        return false;
    }
    pipeline->active_frame = pipeline->residency->frame;
    report->splats = pipeline->active.count;
    report->drawn = draw && ((const sl_raster *)pipeline->raster->plugin->vtable)->draw;
    return upload(pipeline, report->stage_ms, error) &&
           (!report->drawn || draw_list(pipeline, report->stage_ms, error));
}

void sl_pipeline_free(sl_pipeline *pipeline) {
    const sl_list lists[] = {pipeline->pages,          pipeline->staged_pages, pipeline->visible,
                             pipeline->staged_visible, pipeline->active,       pipeline->staged,
                             pipeline->new_pages};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        sl_memory_put(pipeline->residency->memory, lists[i].items);
    }
}
