/* A sweep of replays has millions of lines, and printf would take longer over them than the
 * replays did. */
#include "app/report/trace.h"

#include "app/json.h"

#include <stdlib.h>

/* A line without its texts. */
enum { LINE_BYTES = 1024 };

bool sl_trace_open(sl_trace *trace, sl_error *error) {
    if (!sl_buffer_spool(&trace->frames, error) || !sl_buffer_spool(&trace->events, error)) {
        return false;
    }
    (void)fputs("run,variant,frame,time_s,epoch,state,wanted_bytes,left_out_bytes,missing_bytes,"
                "reserved_bytes,resident_bytes,releasing_bytes,wanted_tiles,prefetch_tiles,"
                "resident_tiles,stand_in_tiles,hole,splats,drawn,rss_bytes",
                trace->frames.stream);
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        (void)fprintf(trace->frames.stream, ",%s_ms", sl_stage_name(stage));
    }
    (void)fputs(
        ",overdraw,coverage,frame_state,list_epoch,stride,reused_ms,missing_detail,repeat\n",
        trace->frames.stream);
    return true;
}

/* The apostrophe keeps a spreadsheet from taking a name for a formula. */
static void write_csv_text(FILE *out, const char *text) {
    const bool quoted = strpbrk(text, ",;\"") != NULL;
    (void)fputs(quoted ? "\"" : "", out);
    (void)fputs(strspn(text + strspn(text, " "), "=+-@") > 0 ? "'" : "", out);
    for (; *text; text++) {
        (void)fputs(*text == '"' ? "\"" : "", out);
        (void)fputc(*text, out);
    }
    (void)fputs(quoted ? "\"" : "", out);
}

/* Each of these appends to a line, and returns its new end. */

static char *digits(char *end, uint64_t number, uint32_t least) {
    uint32_t count = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10) {
        count++;
    }
    count = count > least ? count : least;
    for (uint32_t i = count; i-- > 0; number /= 10) {
        end[i] = (char)('0' + number % 10);
    }
    return end + count;
}

static char *whole(char *end, const char *before, uint64_t number) {
    return digits(stpcpy(end, before), number, 1);
}

/* NAN leaves the field empty. */
static char *fixed(char *end, double number, uint32_t decimals) {
    static const uint64_t steps[] = {1, 10, 100, 1000, 10000, 100000, 1000000};
    if (!(fabs(number) < 1e12)) {
        return stpcpy(end, ",");
    }
    const uint64_t scaled = (uint64_t)llround(fabs(number) * (double)steps[decimals]);
    end = whole(end, number < 0 ? ",-" : ",", scaled / steps[decimals]);
    return digits(stpcpy(end, "."), scaled % steps[decimals], decimals);
}

static void write_row(FILE *out, const sl_log_row *row, uint32_t repeat) {
    char line[LINE_BYTES];
    char *end = whole(fixed(whole(line, ",", row->frame), row->time_s, 6), ",", row->epoch);
    end = stpcpy(stpcpy(end, ","), sl_budget_state_name(row->state));
    const uint64_t numbers[] = {row->wanted_bytes,
                                row->left_out_bytes,
                                row->missing_bytes,
                                row->ledger.reserved_bytes,
                                row->ledger.resident_bytes,
                                row->ledger.releasing_bytes,
                                row->wanted_tiles,
                                row->prefetch_tiles,
                                row->resident_tiles,
                                row->stand_in_tiles,
                                row->has_hole,
                                row->splats,
                                row->drawn};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        end = whole(end, ",", numbers[i]);
    }
    end = row->rss_bytes ? whole(end, ",", row->rss_bytes) : stpcpy(end, ",");
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        end = fixed(end, row->stage_ms[stage], 4);
    }
    end = fixed(fixed(end, row->overdraw, 4), row->coverage, 4);
    end = stpcpy(stpcpy(end, ","), sl_frame_state_name(row->frame_state));
    end = fixed(whole(whole(end, ",", row->list_epoch), ",", row->stride), row->reused_ms, 1);
    (void)stpcpy(whole(fixed(end, row->missing_detail, 6), ",", repeat), "\n");
    (void)fputs_unlocked(line, out);
}

/* `reason` is JSON, or NULL. */
static void write_event(FILE *out, const sl_log_event *event, const char *reason) {
    static const char *const reason_keys[SL_LOG_ROW] = {[SL_EVENT_EVICTED] = ",\"policy\":",
                                                        [SL_EVENT_DROPPED] = ",\"gate\":",
                                                        [SL_EVENT_FAILED] = ",\"cause\":",
                                                        [SL_LOG_STATE] = ",\"state\":",
                                                        [SL_LOG_LIST_DROPPED] = ",\"reason\":"};
    char line[LINE_BYTES];
    char *end = whole(whole(line, ",\"frame\":", event->frame), ",\"epoch\":", event->epoch);
    end = stpcpy(end, ",\"event\":\"");
    if (event->type == SL_LOG_STATE) {
        end = whole(end, "state\",\"left_out_bytes\":", event->bytes);
    } else if (event->type == SL_LOG_LIST_DROPPED) {
        end = stpcpy(end, "list_dropped\"");
    } else {
        end = whole(stpcpy(end, sl_event_name(event->type)), "\",\"tile\":", event->tile);
        end = whole(end, ",\"bytes\":", event->bytes);
    }
    if (event->type == SL_EVENT_ADMITTED && event->evicted_frame > 0) {
        end = whole(end, ",\"frames_since_eviction\":", event->frame - event->evicted_frame);
    }
    const bool has_reason = reason && reason_keys[event->type];
    (void)stpcpy(end, has_reason ? reason_keys[event->type] : "}\n");
    (void)fputs_unlocked(line, out);
    if (has_reason) {
        (void)fputs_unlocked(reason, out);
        (void)fputs_unlocked("}\n", out);
    }
}

bool sl_trace_add(sl_trace *trace, sl_log log, uint32_t run, const char *variant, uint32_t repeat,
                  sl_error *error) {
    /* What each of the job's lines starts with. */
    sl_buffer row_start = {0};
    sl_buffer event_start = {0};
    char *name = sl_json_string(variant);
    char *reasons[SL_MAX_REASONS + 1] = {NULL};
    bool ok = name && sl_buffer_open(&row_start, error) && sl_buffer_open(&event_start, error);
    if (ok) {
        (void)fprintf(row_start.stream, "%u,", run);
        write_csv_text(row_start.stream, variant);
        (void)fprintf(event_start.stream, "{\"run\":%u,\"variant\":%s,\"repeat\":%u", run, name,
                      repeat);
    }
    ok = ok && sl_buffer_close(&row_start, error) && sl_buffer_close(&event_start, error);
    for (uint32_t i = 1; ok && i <= log.reason_count; i++) {
        reasons[i] = sl_json_string(log.reasons[i]);
        ok = reasons[i] != NULL;
    }
    const sl_log_event *event;
    const sl_log_row *row;
    while (ok && sl_log_next(&log, &event, &row)) {
        if (row) {
            (void)fputs_unlocked(row_start.data, trace->frames.stream);
            write_row(trace->frames.stream, row, repeat);
        } else if (event->type != SL_EVENT_WANTED && event->type != SL_EVENT_LEFT) {
            (void)fputs_unlocked(event_start.data, trace->events.stream);
            write_event(trace->events.stream, event, reasons[event->reason]);
        }
    }
    for (uint32_t i = 1; i <= log.reason_count; i++) {
        cJSON_free(reasons[i]);
    }
    cJSON_free(name);
    sl_buffer_free(&event_start);
    sl_buffer_free(&row_start);
    return ok || SL_NO_MEMORY(error);
}

void sl_trace_free(sl_trace *trace) {
    sl_buffer_free(&trace->frames);
    sl_buffer_free(&trace->events);
}
