#include "app/trace.h"

#include "base/file.h"
#include "base/json.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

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
    (void)fputs(",overdraw,coverage,frame_state,list_epoch,stride,reused_ms\n",
                trace->frames.stream);
    return true;
}

static char *json_string(const char *text) {
    return cJSON_PrintUnformatted(&(cJSON){.type = cJSON_String, .valuestring = (char *)text});
}

bool sl_trace_begin_run(sl_trace *trace, uint32_t run, const char *variant, sl_error *error) {
    cJSON_free(trace->variant_json);
    trace->run = run;
    trace->variant = variant;
    trace->variant_json = json_string(variant);
    trace->state = SL_BUDGET_STABLE;
    return trace->variant_json || SL_NO_MEMORY(error);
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

uint64_t sl_resident_bytes(void) {
    char text[128] = "";
    int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    const bool known = descriptor >= 0 && read(descriptor, text, sizeof text - 1) > 0;
    sl_close(&descriptor);
    return known ? strtoull(strchrnul(text, ' '), NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

static void write_figure(FILE *out, double figure) {
    (void)fprintf(out, isnan(figure) ? "," : ",%.4f", figure);
}

void sl_trace_row(const sl_trace *trace, double time_s, const sl_frame_report *report,
                  uint64_t rss_bytes) {
    FILE *out = trace->frames.stream;
    (void)fprintf(out, "%u,", trace->run);
    write_csv_text(out, trace->variant);
    (void)fprintf(out, ",%" PRIu64 ",%.6f,%" PRIu64 ",%s", report->frame, time_s, report->epoch,
                  sl_budget_state_name(report->state));
    const uint64_t numbers[] = {report->wanted_bytes,
                                report->left_out_bytes,
                                report->missing_bytes,
                                report->ledger.reserved_bytes,
                                report->ledger.resident_bytes,
                                report->ledger.releasing_bytes,
                                report->wanted_tiles,
                                report->prefetch_tiles,
                                report->resident_tiles,
                                report->stand_in_tiles,
                                report->has_hole,
                                report->splats,
                                report->drawn};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        (void)fprintf(out, ",%" PRIu64, numbers[i]);
    }
    (void)fprintf(out, rss_bytes ? ",%" PRIu64 : ",", rss_bytes);
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        write_figure(out, report->stage_ms[stage]);
    }
    write_figure(out, report->overdraw);
    write_figure(out, report->coverage);
    (void)fprintf(out, ",%s,%" PRIu64 ",%u,%.1f\n", sl_frame_state_name(report->frame_state),
                  report->list_epoch, report->stride, report->reused_ms);
}

static void begin_event(const sl_trace *trace, uint64_t frame, uint64_t epoch, const char *name) {
    (void)fprintf(trace->events.stream,
                  "{\"run\":%u,\"variant\":%s,\"frame\":%" PRIu64 ",\"epoch\":%" PRIu64
                  ",\"event\":\"%s\"",
                  trace->run, trace->variant_json, frame, epoch, name);
}

static void write_event(const sl_trace *trace, const sl_event *event) {
    FILE *out = trace->events.stream;
    begin_event(trace, event->frame, event->epoch, sl_event_name(event->type));
    (void)fprintf(out, ",\"tile\":%u,\"bytes\":%" PRIu64, event->tile, event->bytes);
    char *reason = event->reason ? json_string(event->reason) : NULL;
    if (reason) {
        const char *key = event->type == SL_EVENT_EVICTED   ? "policy"
                          : event->type == SL_EVENT_DROPPED ? "gate"
                                                            : "cause";
        (void)fprintf(out, ",\"%s\":%s", key, reason);
    }
    cJSON_free(reason);
    if (event->type == SL_EVENT_ADMITTED && event->evicted_frame > 0) {
        (void)fprintf(out, ",\"frames_since_eviction\":%" PRIu64,
                      event->frame - event->evicted_frame);
    }
    (void)fputs("}\n", out);
}

void sl_trace_events(sl_trace *trace, const sl_frame_report *report) {
    FILE *out = trace->events.stream;
    if (report->state != trace->state) {
        begin_event(trace, report->frame, report->epoch, "state");
        (void)fprintf(out, ",\"state\":\"%s\",\"left_out_bytes\":%" PRIu64 "}\n",
                      sl_budget_state_name(report->state), report->left_out_bytes);
        trace->state = report->state;
    }
    for (uint32_t i = 0; i < report->event_count; i++) {
        const sl_event *event = &report->events[i];
        if (event->type != SL_EVENT_WANTED && event->type != SL_EVENT_LEFT) {
            write_event(trace, event);
        }
    }
    for (uint32_t i = 0; i < report->drop_count; i++) {
        begin_event(trace, report->frame, report->drops[i].epoch, "list_dropped");
        (void)fprintf(out, ",\"reason\":\"%s\"}\n", report->drops[i].reason);
    }
}

void sl_trace_free(sl_trace *trace) {
    sl_buffer_free(&trace->frames);
    sl_buffer_free(&trace->events);
    cJSON_free(trace->variant_json);
}
