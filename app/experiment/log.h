/* A job's frames and events as it keeps them: records in the order written, which cost a frame next
 * to nothing. frames.csv, events.jsonl and the traces are made from them. */
#ifndef SL_APP_EXPERIMENT_LOG_H
#define SL_APP_EXPERIMENT_LOG_H

#include "base/file.h"
#include "base/json.h"

#include <splatloom/splatloom.h>

/* A record's type is one of these or an sl_event_type. */
enum { SL_LOG_STATE = 256, SL_LOG_LIST_DROPPED, SL_LOG_ROW };
enum { SL_MAX_REASONS = 64 };

typedef struct sl_log_event {
    uint16_t type;
    uint16_t reason; /* from 1; or 0 for none */
    uint32_t frame, tile, evicted_frame;
    uint64_t epoch, bytes;
} sl_log_event;

/* It comes after its frame's events, and may come after those of later frames. */
typedef struct sl_log_row {
    uint16_t type;
    uint8_t state, frame_state;
    uint32_t frame;
    double time_s;
    uint64_t epoch, list_epoch;
    uint64_t wanted_bytes, left_out_bytes, missing_bytes, rss_bytes; /* the last is 0 if unknown */
    sl_ledger ledger;
    uint32_t wanted_tiles, prefetch_tiles, resident_tiles, stand_in_tiles;
    uint32_t has_hole, splats, drawn, stride;
    double stage_ms[SL_STAGE_COUNT];
    double overdraw, coverage, reused_ms, missing_detail;
} sl_log_row;

/* Start it zeroed, but for `out`. With none, nothing is written. */
typedef struct sl_log_writer {
    FILE *out;
    sl_budget_state state;
    const char *reasons[SL_MAX_REASONS];
    uint32_t reason_count;
} sl_log_writer;

void sl_log_events(sl_log_writer *log, const sl_frame_report *report);
void sl_log_frame(const sl_log_writer *log, const sl_frame_report *report, double time_s,
                  double missing_detail, uint64_t rss_bytes);

/* What a reader needs beside the records: their `hash`, `frames`, `tiles` and `reasons`. */
cJSON *sl_log_finish(const sl_log_writer *log, uint32_t frames, uint32_t tiles, sl_error *error);

/* A copy of it reads on from the same place. */
typedef struct sl_log {
    sl_bytes bytes;
    size_t offset;
    uint32_t frames, tiles, reason_count;
    const char *reasons[SL_MAX_REASONS + 1]; /* the first is NULL */
} sl_log;

/* False if the bytes are not those that `about` describes. It must outlive the reader. */
bool sl_log_open(sl_log *log, sl_bytes bytes, const cJSON *about);

/* Sets one of the two, and the other to NULL. False at the end. Every index in it is in range. */
bool sl_log_next(sl_log *log, const sl_log_event **event, const sl_log_row **row);

#endif
