#include "app/cli.h"
#include "app/experiment/group.h"
#include "app/report/export.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>

/* The first repeat's log, with its rows by frame, from 1. */
typedef struct flight {
    sl_kept kept;
    sl_log_row *rows;
} flight;

static bool open_flight(flight *self, const sl_export *from, uint32_t index, sl_error *error) {
    const cJSON *run = cJSON_GetArrayItem(sl_json_get(from->results, "runs"), (int)index);
    self->rows = NULL;
    if (!sl_store_load(from->folder, sl_result_text(sl_result_list(run, "repeats"), "id"),
                       &self->kept) ||
        !self->kept.log.bytes.data) {
        return SL_FAIL(error, "run %u has no trace: %s", index,
                       self->kept.record ? "it was run with \"logs\": false"
                                         : "its first repeat has not finished");
    }
    sl_log log = self->kept.log;
    self->rows = calloc(log.frames + 1, sizeof *self->rows);
    if (!self->rows) {
        return SL_NO_MEMORY(error);
    }
    const sl_log_event *event;
    const sl_log_row *row;
    uint32_t count = 0;
    while (sl_log_next(&log, &event, &row)) {
        if (row && row->frame == count + 1) {
            self->rows[++count] = *row;
        }
    }
    return count == log.frames || SL_FAIL(error, "the log of run %u is damaged", index);
}

static void close_flight(flight *self) {
    sl_kept_free(&self->kept);
    free(self->rows);
}

/* ---- libCacheSim ---- */

typedef struct __attribute__((packed)) request {
    uint32_t time_s;
    uint64_t id;
    uint32_t bytes;
    uint64_t next; /* the number, from 1, of the next request for the same; or all ones */
} request;

_Static_assert(sizeof(request) == 24, "oracleGeneral");

/* `wanted` has the bytes of each tile, or 0 while it is not wanted. */
static void write_requests(const uint32_t *wanted, uint32_t tile_count, double time_s, FILE *out) {
    for (uint32_t id = 0; id < tile_count; id++) {
        if (wanted[id] > 0) {
            const request one = {htole32((uint32_t)time_s), htole64(id), htole32(wanted[id])};
            (void)fwrite_unlocked(&one, sizeof one, 1, out);
        }
    }
}

/* Fills in `next`, a block at a time from the end, since the file may be larger than memory. */
static bool link_requests(FILE *out, uint32_t tile_count, sl_error *error) {
    uint64_t *next = calloc(tile_count + 1, sizeof *next); /* by tile; 0 for none */
    if (!next) {
        return SL_NO_MEMORY(error);
    }
    request block[4096];
    bool ok = fflush(out) == 0 && !ferror(out);
    for (uint64_t end = (uint64_t)ftello(out) / sizeof *block; ok && end > 0;) {
        const uint64_t first = (end - 1) - (end - 1) % (sizeof block / sizeof *block);
        const size_t bytes = (end - first) * sizeof *block;
        ok = sl_read_at(fileno(out), block, bytes, first * sizeof *block);
        for (; ok && end > first; end--) {
            request *one = &block[end - 1 - first];
            uint64_t *known = &next[le64toh(one->id)];
            one->next = *known ? htole64(*known) : UINT64_MAX;
            *known = end;
        }
        ok = ok && sl_write_at(fileno(out), block, bytes, first * sizeof *block);
    }
    free(next);
    return ok || SL_FAIL(error, "cannot write a temporary file: %m");
}

bool sl_export_demand(const sl_export *from, FILE *out, sl_error *error) {
    flight self;
    bool ok = open_flight(&self, from, from->run, error);
    sl_log log = self.kept.log;
    uint32_t *wanted = calloc(log.tiles + 1, sizeof *wanted);
    ok = ok && (wanted || SL_NO_MEMORY(error));
    const sl_log_event *event;
    const sl_log_row *row;
    for (uint32_t frame = 1; ok && frame <= log.frames;) {
        const bool more = sl_log_next(&log, &event, &row);
        for (; frame <= log.frames && (!more || (event && event->frame > frame)); frame++) {
            sl_progress("writing the demand trace", (double)frame / log.frames);
            write_requests(wanted, log.tiles, self.rows[frame].time_s, out);
        }
        if (more && event && (event->type == SL_EVENT_WANTED || event->type == SL_EVENT_LEFT)) {
            wanted[event->tile] = event->type == SL_EVENT_WANTED ? (uint32_t)event->bytes : 0;
        }
    }
    free(wanted);
    close_flight(&self);
    return ok && link_requests(out, log.tiles, error);
}

/* ---- Chrome's trace events ---- */

enum { STAGES_TRACK = 1, EVENTS_TRACK };

typedef struct timeline {
    FILE *out;
    uint32_t process;
    double *starts_us; /* by frame */
    bool *is_loading;  /* by tile */
} timeline;

static void begin_event(const timeline *self, char phase, uint32_t track, double time_us,
                        const char *name) {
    (void)fprintf(self->out, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%.3f,\"name\":\"%s\"",
                  phase, self->process, track, time_us, name);
}

/* Returns when its work ends. The stages lie end to end, since only their lengths are known. */
static double write_frame(const timeline *self, const sl_log_row *row, double start_us) {
    double end_us = start_us;
    for (sl_stage stage = 0; stage < SL_STAGE_FRAME; stage++) {
        const double length_us = round(row->stage_ms[stage] * 1e6) / 1e3;
        if (length_us >= 0) {
            begin_event(self, 'X', STAGES_TRACK, end_us, sl_stage_name(stage));
            (void)fprintf(self->out, ",\"dur\":%.3f,\"args\":{\"frame\":%u,\"time_s\":%.6f}}",
                          length_us, row->frame, row->time_s);
            /* With a gap, or rounding could make the two overlap. */
            end_us += length_us + 0.002;
        }
    }
    begin_event(self, 'C', STAGES_TRACK, start_us, "pool bytes");
    (void)fprintf(
        self->out,
        ",\"args\":{\"reserved\":%" PRIu64 ",\"resident\":%" PRIu64 ",\"releasing\":%" PRIu64 "}}",
        row->ledger.reserved_bytes, row->ledger.resident_bytes, row->ledger.releasing_bytes);
    begin_event(self, 'C', STAGES_TRACK, start_us, "missing detail");
    (void)fprintf(self->out, ",\"args\":{\"percent\":%.3f}}", 100 * row->missing_detail);
    return end_us;
}

static void mark_load(const timeline *self, const sl_log_event *event, bool begins) {
    if (self->is_loading[event->tile] != begins) {
        begin_event(self, begins ? 'b' : 'e', EVENTS_TRACK, self->starts_us[event->frame], "load");
        (void)fprintf(self->out,
                      ",\"cat\":\"tiles\",\"id2\":{\"local\":\"%u\"},\"args\":{\"tile\":%u,"
                      "\"bytes\":%" PRIu64 ",\"%s\":\"%s\"}}",
                      event->tile, event->tile, event->bytes, begins ? "start" : "end",
                      sl_event_name(event->type));
    }
    self->is_loading[event->tile] = begins;
}

static void write_event(const timeline *self, const sl_log_event *event) {
    const uint16_t type = event->type;
    if (type >= SL_EVENT_REQUESTED && type <= SL_EVENT_FAILED) {
        mark_load(self, event, type <= SL_EVENT_PREFETCHED);
    } else if (type == SL_EVENT_EVICTED) {
        begin_event(self, 'i', EVENTS_TRACK, self->starts_us[event->frame], "evicted");
        (void)fprintf(self->out, ",\"args\":{\"tile\":%u,\"bytes\":%" PRIu64 "}}", event->tile,
                      event->bytes);
    } else if (type == SL_LOG_LIST_DROPPED) {
        begin_event(self, 'i', EVENTS_TRACK, self->starts_us[event->frame], "list dropped");
        (void)fprintf(self->out, ",\"args\":{\"epoch\":%" PRIu64 "}}", event->epoch);
    }
}

static void name_track(const timeline *self, uint32_t track, const char *what, const char *json) {
    begin_event(self, 'M', track, 0, what);
    (void)fprintf(self->out, ",\"args\":{\"name\":%s}}", json);
}

static bool write_run(const sl_export *from, uint32_t index, const cJSON *run, FILE *out,
                      sl_error *error) {
    flight source;
    bool ok = open_flight(&source, from, index, error);
    sl_log log = source.kept.log;
    const timeline self = {out, index + 1, calloc(log.frames + 1, sizeof(double)),
                           calloc(log.tiles + 1, sizeof(bool))};
    char *name = sl_json_string(
        sl_name_run(sl_result_text(run, "variant"), sl_result_text(run, "cell")).text);
    ok = ok && ((self.starts_us && self.is_loading && name) || SL_NO_MEMORY(error));
    if (ok) {
        name_track(&self, 0, "process_name", name);
        name_track(&self, STAGES_TRACK, "thread_name", "\"stages\"");
        name_track(&self, EVENTS_TRACK, "thread_name", "\"events\"");
    }
    /* The virtual clock steps on however long a frame took; here the next one waits for it. */
    double free_us = 0;
    for (uint32_t frame = 1; ok && frame <= log.frames; frame++) {
        sl_progress("writing the Chrome trace", (double)frame / log.frames);
        self.starts_us[frame] = fmax(source.rows[frame].time_s * 1e6, free_us);
        free_us = write_frame(&self, &source.rows[frame], self.starts_us[frame]);
    }
    const sl_log_event *event;
    const sl_log_row *row;
    while (ok && sl_log_next(&log, &event, &row)) {
        if (event) {
            write_event(&self, event);
        }
    }
    cJSON_free(name);
    free(self.is_loading);
    free(self.starts_us);
    close_flight(&source);
    return ok;
}

bool sl_export_chrome(const sl_export *from, FILE *out, sl_error *error) {
    (void)fputs(
        "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"
        "{\"ph\":\"M\",\"pid\":0,\"name\":\"process_name\",\"args\":{\"name\":\"splatloom\"}}",
        out);
    bool ok = true;
    uint32_t index = 0;
    for (const cJSON *run = sl_result_list(from->results, "runs"); ok && run;
         run = run->next, index++) {
        const bool is_compared =
            sl_result_number(run, "baseline_run") == from->run && sl_json_get(run, "settings");
        ok = !(index == from->run || is_compared) || write_run(from, index, run, out, error);
    }
    (void)fputs("\n]}\n", out);
    return ok;
}
