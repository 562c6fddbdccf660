#include "app/experiment/experience.h"

#include "app/json.h"
#include "base/vec3d.h"

#include <stdlib.h>

#define TURN_DEG_PER_S 90.0
#define TURN_DEG 30.0
#define SHARP 0.01
#define QUICK_RELOAD_S 1.0

typedef struct sl_tile_past {
    double evicted_s;
    uint64_t unused_bytes; /* not 0 while it is resident, prefetched and unused */
    bool is_early;         /* its last load was a prefetch, and nothing has used it since */
    bool is_listed;        /* in `early` */
} tile_past;

bool sl_experience_begin(sl_experience *self, uint32_t tile_count, double bytes_per_s,
                         double latency_s, sl_error *error) {
    self->bytes_per_s = bytes_per_s;
    self->latency_s = latency_s;
    self->tiles = calloc(tile_count, sizeof *self->tiles);
    self->early = calloc(tile_count, sizeof *self->early);
    return ((self->tiles && self->early) || SL_NO_MEMORY(error)) &&
           sl_buffer_open(&self->reloads_s, error);
}

static void follow_turns(sl_experience *self, const sl_frame *frame, double missing_detail) {
    double direction[3];
    double normal[3];
    sl_add_scaled(frame->camera.target, -1, frame->camera.eye, direction);
    sl_cross(direction, self->last_direction, normal);
    const double turned_deg = self->frames == 0 ? 0
                                                : atan2(sqrt(sl_dot(normal, normal)),
                                                        sl_dot(direction, self->last_direction)) *
                                                      180 / M_PI;
    const double before_deg = self->swept_deg;
    const bool is_fast = turned_deg > TURN_DEG_PER_S * (frame->time_s - self->last_s);
    self->swept_deg = is_fast ? before_deg + turned_deg : 0;
    if (self->swept_deg >= TURN_DEG) {
        if (before_deg < TURN_DEG) {
            self->turns++;
            self->turns_never_sharp += self->is_waiting;
            self->wait_sum_s += self->waited_s;
            self->longest_wait_s = fmax(self->longest_wait_s, self->waited_s);
        }
        self->turn_end_s = frame->time_s;
        self->is_waiting = true;
    }
    if (self->is_waiting) {
        self->waited_s = frame->time_s - self->turn_end_s;
        self->is_waiting = missing_detail > SHARP;
    }
    memcpy(self->last_direction, direction, sizeof direction);
    self->last_s = frame->time_s;
}

static void settle(sl_experience *self, tile_past *tile) {
    self->unused_bytes -= tile->unused_bytes;
    tile->unused_bytes = 0;
    tile->is_early = false;
}

static void admit(sl_experience *self, const sl_event *event, double time_s) {
    tile_past *tile = &self->tiles[event->tile];
    if (event->evicted_frame > 0) {
        (void)fwrite(&(double){time_s - tile->evicted_s}, sizeof(double), 1,
                     self->reloads_s.stream);
    }
    if (tile->is_early) {
        self->unused_bytes += tile->unused_bytes = event->bytes;
        if (!tile->is_listed) {
            self->early[self->early_count++] = event->tile;
        }
        tile->is_listed = true;
    }
}

static void follow_tile(sl_experience *self, const sl_event *event, double time_s) {
    tile_past *tile = &self->tiles[event->tile];
    switch (event->type) {
    case SL_EVENT_PREFETCHED:
        tile->is_early = true;
        self->prefetched_bytes += event->bytes;
        break;
    case SL_EVENT_ADMITTED:
        admit(self, event, time_s);
        break;
    case SL_EVENT_EVICTED:
    case SL_EVENT_DROPPED:
        tile->evicted_s = event->type == SL_EVENT_EVICTED ? time_s : tile->evicted_s;
        self->wasted_bytes += tile->is_early ? event->bytes : 0;
        settle(self, tile);
        break;
    case SL_EVENT_WANTED:
    case SL_EVENT_REQUESTED:
    case SL_EVENT_BRIDGED:
        settle(self, tile);
        break;
    default:
        break;
    }
}

/* No event tells that a tile was drawn in place of others. */
static void find_stand_ins(sl_experience *self, const sl_session *session) {
    for (uint32_t i = self->early_count; i-- > 0;) {
        tile_past *tile = &self->tiles[self->early[i]];
        if (tile->unused_bytes && sl_session_tile(session, self->early[i]) == SL_TILE_STAND_IN) {
            settle(self, tile);
        }
        if (!tile->unused_bytes) {
            tile->is_listed = false;
            self->early[i] = self->early[--self->early_count];
        }
    }
}

void sl_experience_frame(sl_experience *self, const sl_session *session, const sl_frame *frame,
                         const sl_frame_report *report, double missing_detail) {
    if (self->frames == 0) {
        self->warm_from_s =
            frame->time_s + self->latency_s + (double)report->wanted_bytes / self->bytes_per_s;
    }
    sl_mean_add(&self->missing, missing_detail);
    sl_mean_add(&self->missing_warm, frame->time_s >= self->warm_from_s ? missing_detail : NAN);
    follow_turns(self, frame, missing_detail);
    for (uint32_t i = 0; i < report->event_count; i++) {
        follow_tile(self, &report->events[i], frame->time_s);
    }
    if (report->stand_in_tiles > 0) {
        find_stand_ins(self, session);
    }
    self->frames++;
}

static bool put_ms(cJSON *quality, const char *key, double seconds) {
    return sl_put_number(quality, key, round(seconds * 1e6) / 1e3);
}

static bool put_reloads(sl_experience *self, cJSON *quality) {
    if (self->reloads_s.stream && !sl_buffer_close(&self->reloads_s, &(sl_error){0})) {
        return false;
    }
    double *times_s = (void *)self->reloads_s.data;
    const size_t count = self->reloads_s.size / sizeof *times_s;
    size_t quick = 0;
    sl_sort_numbers(times_s, count);
    /* The times are differences of rounded ones. */
    while (quick < count && times_s[quick] <= QUICK_RELOAD_S + 1e-9) {
        quick++;
    }
    return put_ms(quality, "reload_after_ms", sl_percentile(times_s, count, 50)) &&
           sl_put_number(quality, "quick_reloads", (double)quick);
}

bool sl_experience_put(sl_experience *self, cJSON *quality) {
    const bool turned = self->turns > 0;
    return sl_put_number(quality, "missing_detail", sl_mean_of(self->missing)) &&
           sl_put_number(quality, "missing_detail_warm", sl_mean_of(self->missing_warm)) &&
           sl_put_number(quality, "cold_start_frames", self->frames - self->missing_warm.count) &&
           sl_put_number(quality, "turns", self->turns) &&
           sl_put_number(quality, "turns_never_sharp",
                         self->turns_never_sharp + self->is_waiting) &&
           put_ms(quality, "time_to_sharp_ms",
                  turned ? (self->wait_sum_s + self->waited_s) / self->turns : NAN) &&
           put_ms(quality, "time_to_sharp_max_ms",
                  turned ? fmax(self->longest_wait_s, self->waited_s) : NAN) &&
           put_reloads(self, quality) &&
           sl_put_number(quality, "prefetched_bytes", (double)self->prefetched_bytes) &&
           sl_put_number(quality, "wasted_prefetch_bytes", (double)self->wasted_bytes) &&
           sl_put_number(quality, "unused_prefetch_bytes", (double)self->unused_bytes);
}

void sl_experience_free(sl_experience *self) {
    sl_buffer_free(&self->reloads_s);
    free(self->early);
    free(self->tiles);
}
