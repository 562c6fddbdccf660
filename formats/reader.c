#include "formats/reader.h"

#include <inttypes.h>

enum { BATCH = 64, TASK_SPLATS = 4096, STEP_SPLATS = 1 << 19 };

bool sl_sink_begin(sl_sink *sink, const sl_source_header *header, sl_error *error) {
    sink->total = header->info.splats;
    return sink->total <= SL_MAX_SOURCE_SPLATS
               ? sink->begin(sink, header, error)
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
    sl_splat splats[BATCH];
    for (uint32_t i = task * TASK_SPLATS; i < job->count && i < (task + 1) * TASK_SPLATS;
         i += BATCH) {
        const uint32_t count = job->count - i < BATCH ? job->count - i : BATCH;
        job->decode(job->context, job->first + i, count, splats);
        job->sink->put(job->sink, job->place + i, splats, count);
    }
}

void sl_sink_fill(sl_sink *sink, uint64_t place, sl_decoder decode, const void *context,
                  uint64_t first, uint64_t count) {
    const sl_host *host = sink->host;
    for (uint64_t done = 0; done < count; done += STEP_SPLATS) {
        const uint32_t size = count - done < STEP_SPLATS ? (uint32_t)(count - done) : STEP_SPLATS;
        step job = {sink, decode, context, place + done, first + done, size};
        host->parallel_for(host, (size + TASK_SPLATS - 1) / TASK_SPLATS, fill_task, &job);
        host->progress(host, "reading", (double)(place + done + size) / (double)sink->total);
    }
}
