#include "app/experiment/log.h"

#include "app/json.h"

#include <errno.h>
#include <xxhash.h>

/* Users keep these files. A change to any of this needs a new SL_RESULTS_FORMAT. */
_Static_assert(SL_EVENT_EVICTED == 9 && SL_BUDGET_UNSATISFIABLE == 2 && SL_FRAME_PROXY == 2 &&
                   SL_STAGE_FRAME == 5,
               "the numbers that are stored");
_Static_assert(sizeof(sl_log_event) == 32 && sizeof(sl_log_row) == 200, "no padding is written");

static uint16_t number_reason(sl_log_writer *log, const char *reason) {
    uint16_t index = 0;
    while (reason && index < log->reason_count && strcmp(log->reasons[index], reason) != 0) {
        index++;
    }
    if (!reason || index == SL_MAX_REASONS) {
        return 0;
    }
    log->reason_count += index == log->reason_count;
    log->reasons[index] = reason;
    return index + 1;
}

static void put(sl_log_writer *log, sl_log_event event, const char *reason) {
    event.reason = number_reason(log, reason);
    (void)fwrite_unlocked(&event, sizeof event, 1, log->out);
}

void sl_log_events(sl_log_writer *log, const sl_frame_report *report) {
    const uint32_t frame = (uint32_t)report->frame;
    if (!log->out) {
        return;
    }
    if (report->state != log->state) {
        put(log,
            (sl_log_event){SL_LOG_STATE, .frame = frame, .epoch = report->epoch,
                           .bytes = report->left_out_bytes},
            sl_budget_state_name(report->state));
        log->state = report->state;
    }
    for (uint32_t i = 0; i < report->event_count; i++) {
        const sl_event *event = &report->events[i];
        put(log,
            (sl_log_event){(uint16_t)event->type, 0, (uint32_t)event->frame, event->tile,
                           (uint32_t)event->evicted_frame, event->epoch, event->bytes},
            event->reason);
    }
    for (uint32_t i = 0; i < report->drop_count; i++) {
        put(log,
            (sl_log_event){SL_LOG_LIST_DROPPED, .frame = frame, .epoch = report->drops[i].epoch},
            report->drops[i].reason);
    }
}

void sl_log_frame(const sl_log_writer *log, const sl_frame_report *report, double time_s,
                  double missing_detail, uint64_t rss_bytes) {
    sl_log_row row = {SL_LOG_ROW,
                      (uint8_t)report->state,
                      (uint8_t)report->frame_state,
                      (uint32_t)report->frame,
                      time_s,
                      report->epoch,
                      report->list_epoch,
                      report->wanted_bytes,
                      report->left_out_bytes,
                      report->missing_bytes,
                      rss_bytes,
                      report->ledger,
                      report->wanted_tiles,
                      report->prefetch_tiles,
                      report->resident_tiles,
                      report->stand_in_tiles,
                      report->has_hole,
                      report->splats,
                      report->drawn,
                      report->stride,
                      {0},
                      report->overdraw,
                      report->coverage,
                      report->reused_ms,
                      missing_detail};
    memcpy(row.stage_ms, report->stage_ms, sizeof row.stage_ms);
    if (log->out) {
        (void)fwrite_unlocked(&row, sizeof row, 1, log->out);
    }
}

cJSON *sl_log_finish(const sl_log_writer *log, uint32_t frames, uint32_t tiles, sl_error *error) {
    sl_bytes bytes = {0};
    if (!((fflush(log->out) == 0 && !ferror(log->out)) || SL_FAIL(error, "%s", strerror(errno))) ||
        !sl_descriptor_map(fileno(log->out), &bytes, error)) {
        sl_error_prefix(error, "cannot write the log to a temporary file: ");
        return NULL;
    }
    cJSON *about = cJSON_CreateObject();
    const bool ok = sl_put_hash(about, "hash", XXH3_64bits(bytes.data, bytes.size)) &&
                    sl_put_number(about, "frames", frames) &&
                    sl_put_number(about, "tiles", tiles) &&
                    sl_json_put(about, "reasons",
                                cJSON_CreateStringArray(log->reasons, (int)log->reason_count));
    sl_file_unmap(&bytes);
    return sl_whole(about, ok || SL_NO_MEMORY(error));
}

bool sl_log_open(sl_log *log, sl_bytes bytes, const cJSON *about) {
    *log = (sl_log){bytes};
    for (const cJSON *reason = sl_result_list(about, "reasons");
         cJSON_IsString(reason) && log->reason_count < SL_MAX_REASONS; reason = reason->next) {
        log->reasons[++log->reason_count] = reason->valuestring;
    }
    return strcmp(sl_result_text(about, "hash"),
                  sl_hex_of(XXH3_64bits(bytes.data, bytes.size)).text) == 0 &&
           sl_json_index(sl_json_get(about, "frames"), INT32_MAX, &log->frames) &&
           sl_json_index(sl_json_get(about, "tiles"), INT32_MAX, &log->tiles);
}

bool sl_log_next(sl_log *log, const sl_log_event **event, const sl_log_row **row) {
    const size_t left = log->bytes.size - log->offset;
    if (left < sizeof **event) {
        return false;
    }
    const void *record = log->bytes.data + log->offset;
    const sl_log_event *head = record;
    *row = head->type == SL_LOG_ROW && left >= sizeof **row ? record : NULL;
    *event = *row ? NULL : head;
    log->offset += *row ? sizeof **row : sizeof **event;
    return head->frame >= 1 && head->frame <= log->frames &&
           (*row ? (*row)->state <= SL_BUDGET_UNSATISFIABLE && (*row)->frame_state <= SL_FRAME_PROXY
                 : (head->type < SL_EVENT_TYPE_COUNT || head->type == SL_LOG_STATE ||
                    head->type == SL_LOG_LIST_DROPPED) &&
                       head->reason <= log->reason_count && head->tile < log->tiles);
}
