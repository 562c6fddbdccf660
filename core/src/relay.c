#include "relay.h"

#include "base/stopwatch.h"

#include <splatloom/sorting.h>

static struct sl_kept_work *work_of(sl_relay *relay, uint64_t number) {
    return &relay->work[number % SL_KEPT_WORK];
}

static bool is_kept(const sl_relay *relay, uint64_t number) {
    return number > 0 && relay->work_count - number < SL_KEPT_WORK;
}

/* Takes in the figures up to this work's. False if they are not all there yet. */
static bool hear(sl_relay *relay, uint64_t number, bool wait) {
    for (; relay->told_count < number; relay->told_count++) {
        sl_work_figures *figures = &work_of(relay, relay->told_count + 1)->figures;
        if (!relay->shared.device->figures(relay->shared.self, wait, figures) && !wait) {
            return false;
        }
    }
    return true;
}

void sl_relay_settle(sl_relay *relay) { hear(relay, relay->work_count, true); }

void sl_relay_update(sl_relay *relay, const sl_residency *residency) {
    const sl_shared_device *shared = &relay->shared;
    if (shared->self && !relay->sink.upload) {
        relay->sink = (sl_sink){residency, shared->device->upload, shared->self, NULL, true};
    } else if (!shared->self) {
        sl_sink_free(&relay->sink);
        sl_memory_put(residency->memory, relay->pages.items);
        relay->pages = (sl_array){0};
    }
}

/* Returns the time, having waited if the device is too far behind. */
static double begin_work(sl_relay *relay) {
    const double start_ms = sl_now_ms();
    if (relay->work_count - relay->told_count == SL_DRAWS_IN_FLIGHT) {
        hear(relay, relay->told_count + 1, true);
    }
    return start_ms;
}

/* With `wait`, a download that follows is not charged with the work. */
static void end_work(sl_relay *relay, sl_stage stage, double start_ms, bool wait,
                     sl_frame_report *report) {
    sl_counters *counters = relay->sink.residency->counters;
    counters->culls += stage == SL_STAGE_CULL;
    counters->sorts += stage == SL_STAGE_SORT;
    *work_of(relay, ++relay->work_count) = (struct sl_kept_work){stage, {NAN}};
    report->late.last_work = relay->work_count;
    report->late.work_count++;
    if (wait) {
        sl_relay_settle(relay);
    }
    relay->excused_ms += sl_now_ms() - start_ms;
}

bool sl_relay_fetch(const sl_relay *relay, uint32_t list, sl_array *slots, sl_error *error) {
    return sl_array_reserve(slots, relay->sink.residency->memory, slots->count, error) &&
           relay->shared.device->download(relay->shared.self, list, slots->count, slots->items,
                                          &slots->count, sl_unexplained(error));
}

static bool download(sl_relay *relay, uint32_t list, sl_array *slots, sl_frame_report *report,
                     sl_error *error) {
    const sl_residency *residency = relay->sink.residency;
    const double start_ms = sl_now_ms();
    if (!sl_relay_fetch(relay, list, slots, error)) {
        return false;
    }
    sl_sink_charge(report, start_ms);
    residency->counters->downloaded_bytes += slots->count * sizeof *slots->items;
    return true;
}

static bool send_pages(sl_relay *relay, const sl_job *job, sl_frame_report *report,
                       sl_error *error) {
    const sl_list list = {SL_PAGE_LIST, job->pages.items, job->pages.count};
    if (sl_array_equals(&relay->pages, &job->pages)) {
        return true;
    }
    relay->pages.count = 0;
    return sl_sink_batch(&relay->sink, list, 0, list.count, report, error) &&
           sl_array_copy(&relay->pages, &job->pages, job->memory, error);
}

bool sl_relay_cull(sl_relay *relay, sl_job *job, uint32_t copy, sl_frame_report *report,
                   sl_error *error) {
    if (!send_pages(relay, job, report, error)) {
        return false;
    }
    const sl_view view = sl_job_cull_view(job);
    const sl_device_cull_request request = {{&view, &job->pool, job->pages.items, job->pages.count},
                                            job->stride,
                                            SL_VISIBLE_LISTS + copy};
    const sl_culling *culling = job->culling->plugin->vtable;
    const double start_ms = begin_work(relay);
    if (!culling->cull_on_device(job->culling->self, &request, sl_unexplained(error))) {
        return sl_instance_blame(job->culling, error);
    }
    const bool fetch = !job->sorting->device;
    end_work(relay, SL_STAGE_CULL, start_ms, fetch, report);
    job->visible.count = 0;
    for (uint32_t i = 0; i < job->pages.count; i++) {
        job->visible.count += job->pool.info[job->pages.items[i]].count;
    }
    return !fetch || download(relay, request.to, &job->visible, report, error) ||
           sl_instance_blame(job->culling, error);
}

bool sl_relay_sort(sl_relay *relay, sl_job *job, uint32_t copy, bool fetch, sl_frame_report *report,
                   sl_error *error) {
    /* The list before this one has the other copy. */
    const uint32_t other = 1 - copy;
    const bool may_hold = !sl_job_has_visible(job) && sl_job_keys_hold(job);
    const sl_device_sort_request request = {
        &job->pose.seen,          &job->pool, job->visible.count,
        SL_VISIBLE_LISTS + copy,  copy,       may_hold,
        SL_VISIBLE_LISTS + other, other};
    const sl_sorting *sorting = job->sorting->plugin->vtable;
    const double start_ms = begin_work(relay);
    if (!sorting->sort_on_device(job->sorting->self, &request, sl_unexplained(error))) {
        return sl_instance_blame(job->sorting, error);
    }
    end_work(relay, SL_STAGE_SORT, start_ms, fetch, report);
    job->sorted.count = request.most;
    job->counting_work = fetch || sl_job_has_visible(job) ? 0 : relay->work_count;
    return !fetch ||
           (download(relay, copy, &job->sorted, report, error) &&
            sl_job_check_sorted(job, error)) ||
           sl_instance_blame(job->sorting, error);
}

void sl_relay_count(sl_relay *relay, sl_job *job, sl_frame_report *report) {
    /* A list may be shown for longer than figures are kept, so its own are renewed. */
    if (is_kept(relay, job->counting_work) && job->counting_work <= relay->told_count) {
        job->late_count = work_of(relay, job->counting_work)->figures.count;
    }
    report->late.counting_work = job->counting_work;
    report->late.splats = job->late_count;
}

bool sl_relay_figures(sl_relay *relay, sl_frame_report *report, bool wait) {
    const sl_late late = report->late;
    if (!hear(relay, late.last_work > late.counting_work ? late.last_work : late.counting_work,
              wait)) {
        return false;
    }
    if (late.counting_work > 0) {
        report->splats = is_kept(relay, late.counting_work)
                             ? work_of(relay, late.counting_work)->figures.count
                             : late.splats;
    }
    report->late = (sl_late){.work_ms = late.work_ms};
    for (uint64_t number = late.last_work; late.last_work - number < late.work_count; number--) {
        const struct sl_kept_work *work = work_of(relay, number);
        const double work_ms = is_kept(relay, number) ? work->figures.work_ms : NAN;
        report->stage_ms[work->stage] = fmax(report->stage_ms[work->stage], work_ms);
        report->stage_ms[SL_STAGE_FRAME] += work_ms;
        report->late.work_ms += work_ms;
    }
    return true;
}

uint64_t sl_relay_peak_bytes(const sl_relay *relay) {
    return relay->shared.self ? relay->shared.device->peak_bytes(relay->shared.self) : 0;
}
