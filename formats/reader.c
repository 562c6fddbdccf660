#include "formats/reader.h"

#include <inttypes.h>

enum { TASK_SPLATS = 4096 };

bool sl_sink_begin(sl_sink *sink, const sl_scene_info *header, sl_error *error) {
    sl_scene_info kept = *header;
    kept.sh_degree = sl_sh_kept(header->sh_degree);
    if (kept.sh_degree < header->sh_degree && !sink->is_part) {
        sink->host->log(sink->host, SL_SH_NOTICE);
    }
    sink->total = header->splats;
    return sink->total <= SL_MAX_SOURCE_SPLATS
               ? sink->begin(sink, &kept, error)
               : SL_FAIL(error, "has %" PRIu64 " splats, more than the limit of %u", sink->total,
                         SL_MAX_SOURCE_SPLATS);
}

typedef struct step {
    sl_sink *sink;
    sl_decoder decode;
    const void *context;
    uint64_t place, first;
    uint32_t count;
} step;

static void fill_task(void *context, uint32_t task) {
    const step *job = context;
    sl_splat splats[SL_SINK_BATCH];
    for (uint32_t i = task * TASK_SPLATS; i < job->count && i < (task + 1) * TASK_SPLATS;
         i += SL_SINK_BATCH) {
        const uint32_t count = MIN(job->count - i, SL_SINK_BATCH);
        job->decode(job->context, job->first + i, count, splats);
        job->sink->put(job->sink, job->place + i, splats, count);
    }
}

bool sl_sink_fill(sl_sink *sink, uint64_t place, sl_decoder decode, const void *context,
                  uint64_t count, sl_error *error) {
    const sl_host *host = sink->host;
    for (uint64_t done = 0; done < count; done += SL_SINK_STEP) {
        const uint32_t size = (uint32_t)MIN(count - done, SL_SINK_STEP);
        step job = {sink, decode, context, place + done, done, size};
        host->parallel_for(host, (size + TASK_SPLATS - 1) / TASK_SPLATS, fill_task, &job);
        if (job.place / SL_SINK_STEP < (job.place + size) / SL_SINK_STEP) {
            sl_file_shed(sink->mapped);
        }
        if (!sink->is_part) {
            host->progress(host, "reading", (double)(place + done + size) / (double)sink->total);
        }
        if (sink->flush && !sink->flush(sink, place + done + size, error)) {
            return false;
        }
    }
    return true;
}
