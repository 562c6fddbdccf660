#include "model.h"

static uint64_t bytes_of(const model *self, uint32_t tile) {
    return sl_tile_bytes(&self->tiles[tile], self->page_bytes);
}

static void note_failure(model *self, model_tile *state, const sl_event *event) {
    RULE(self, state->loading);
    state->loading = false;
    state->corrupt = strcmp(event->reason, "corrupt") == 0;
    state->failures += state->failures < TRIES;
    state->failed_s = self->time_s;
}

static void note_request(model *self, model_tile *state, const sl_event *event) {
    RULE(self, !state->resident && !state->corrupt &&
                   (state->failures < TRIES || (self->has_levels && state->is_base)));
    RULE(self,
         state->failures == 0 || self->time_s >= state->failed_s + 0.05 * (1U << state->failures));
    RULE(self, state->wanted == (event->type == SL_EVENT_REQUESTED));
    RULE(self, !self->paused || event->type != SL_EVENT_PREFETCHED);
    /* Nothing overtakes the coarsest level. */
    for (uint32_t id = 0; self->has_levels && !state->is_base && id < self->puppet.info.tile_count;
         id++) {
        const model_tile *base = &self->states[id];
        RULE(self, !base->is_base || !base->wanted || base->resident || base->loading ||
                       base->failures > 0 || !self->base_fits);
    }
    state->loading = true;
}

static void follow(model *self, const sl_event *event) {
    model_tile *state = &self->states[event->tile];
    switch (event->type) {
    case SL_EVENT_WANTED:
    case SL_EVENT_LEFT:
        RULE(self, state->wanted == (event->type == SL_EVENT_LEFT));
        state->wanted = !state->wanted;
        if (state->wanted && state->failures == TRIES &&
            self->time_s >= state->failed_s + 0.05 * (1U << TRIES)) {
            state->failures = 0;
        }
        break;
    case SL_EVENT_REQUESTED:
    case SL_EVENT_BRIDGED:
    case SL_EVENT_PREFETCHED:
        note_request(self, state, event);
        break;
    case SL_EVENT_CANCELLED:
        RULE(self, state->loading && !state->wanted);
        break;
    case SL_EVENT_ADMITTED:
        RULE(self, state->loading && !state->pending && state->outcome == SL_LOADED);
        state->resident = true;
        state->loading = false;
        state->failures = 0;
        break;
    case SL_EVENT_DROPPED:
        RULE(self, strcmp(event->reason, "identity") == 0 ||
                       (strcmp(event->reason, "epoch") == 0 && !state->wanted));
        break;
    case SL_EVENT_FAILED:
        note_failure(self, state, event);
        break;
    default:
        RULE(self, state->resident && !state->wanted);
        state->resident = false;
    }
}

static void check_ledger(model *self, const sl_frame_report *report) {
    sl_ledger own = {0};
    uint64_t wanted_bytes = 0;
    uint64_t missing_bytes = 0;
    uint64_t base_bytes = 0;
    for (uint32_t id = 0; id < self->puppet.info.tile_count; id++) {
        const model_tile *state = &self->states[id];
        RULE(self, !state->resident || state->held);
        own.resident_bytes += state->resident ? bytes_of(self, id) : 0;
        own.reserved_bytes += state->held && !state->resident ? bytes_of(self, id) : 0;
        base_bytes += self->has_levels && state->is_base ? bytes_of(self, id) : 0;
        wanted_bytes += state->wanted ? bytes_of(self, id) : 0;
        missing_bytes += state->wanted && !state->resident ? bytes_of(self, id) : 0;
    }
    const sl_ledger *ledger = &report->ledger;
    const uint64_t total =
        ledger->reserved_bytes + ledger->resident_bytes + ledger->releasing_bytes;
    RULE(self, ledger->resident_bytes == own.resident_bytes &&
                   ledger->reserved_bytes == own.reserved_bytes);
    RULE(self, report->wanted_bytes == wanted_bytes && report->missing_bytes == missing_bytes);
    /* Only the least that shows anything may go beyond the working share. */
    RULE(self, (double)wanted_bytes <= self->working_share * (double)self->budget_bytes ||
                   (wanted_bytes <= self->budget_bytes &&
                    (report->wanted_tiles == 1 || wanted_bytes == base_bytes)));
    RULE(self, ledger->resident_bytes <= self->budget_bytes);
    RULE(self, report->budget_bytes == (total > self->budget_bytes ? total : self->budget_bytes));
    RULE(self, report->budget_bytes <= self->in_force_bytes);
    self->in_force_bytes = report->budget_bytes;
}

/* Each leaf in view has one drawn tile at or above it, and no leaf has two. */
static void check_picture(model *self, const sl_view *view, const sl_frame_report *report) {
    const uint32_t count = self->puppet.info.tile_count;
    bool has_base = self->has_levels && report->state != SL_BUDGET_UNSATISFIABLE;
    uint8_t drawn_above[MAX_TILES] = {0};
    for (uint32_t id = 0; id < count; id++) {
        model_tile *state = &self->states[id];
        state->drawn = state->held && self->listed[state->pages[0]];
        RULE(self,
             !state->drawn || (state->resident && (state->wanted || report->missing_bytes > 0)));
        RULE(self, !has_base || !state->is_base || state->wanted);
        drawn_above[id] = (uint8_t)(drawn_above[state->parent] + state->drawn);
        RULE(self, drawn_above[id] <= 1);
    }
    for (uint32_t id = 0; id < count; id++) {
        has_base = has_base && (!self->states[id].is_base || self->states[id].resident);
    }
    RULE(self, !has_base || !report->has_hole);
    for (uint32_t id = 0; id < count && !report->has_hole; id++) {
        sl_bounds centres = self->tiles[id].bounds;
        centres.radius = report->missing_bytes == 0 ? centres.radius : 0;
        RULE(self,
             self->tiles[id].child_count > 0 || drawn_above[id] || !sl_view_sees(view, &centres));
    }
}

static void check_state(const model *self, const sl_view *view, const sl_frame_report *report) {
    uint64_t base_bytes = 0;
    bool too_coarse = false;
    for (uint32_t id = 0; id < self->puppet.info.tile_count; id++) {
        const sl_tile *tile = &self->tiles[id];
        const model_tile *state = &self->states[id];
        base_bytes += state->is_base ? bytes_of(self, id) : 0;
        too_coarse |=
            state->drawn &&
            tile->error * view->focal_px >
                1.001 * DETAIL_PX * fmax(sl_view_distance(view, &tile->bounds), view->camera.near);
        /* A pause leaves what is on screen, and what is on its way there. */
        RULE(self, !self->paused || !state->resident || state->wanted || state->drawn ||
                       report->missing_bytes > 0);
    }
    RULE(self, !too_coarse || report->missing_bytes > 0 || report->state != SL_BUDGET_STABLE);
    RULE(self, !self->has_levels ||
                   (report->state == SL_BUDGET_UNSATISFIABLE) == (base_bytes > self->budget_bytes));
    RULE(self, report->state != SL_BUDGET_UNSATISFIABLE ||
                   report->smallest_budget_bytes > self->budget_bytes);
    RULE(self, !self->paused || report->prefetch_tiles == 0);
}

void model_check_frame(model *self, const sl_camera *camera, const sl_frame_report *report) {
    self->base_fits = report->state != SL_BUDGET_UNSATISFIABLE;
    for (const sl_event *event = report->events; event < report->events + report->event_count;
         event++) {
        if (event->of_earlier_scene) {
            RULE(self, event->type != SL_EVENT_ADMITTED);
        } else {
            follow(self, event);
        }
    }
    sl_view view;
    CHECK_OK(sl_view_make(camera, self->puppet.info.origin, &view, &test_error));
    check_ledger(self, report);
    check_picture(self, &view, report);
    check_state(self, &view, report);
}
