/* How much of the screen lacks the detail that was asked for. It needs only the tiles' bounds. */
#include "session.h"

#include "sight.h"

/* The screen is sampled by a grid of rays. A row of them is a word. */
enum { COLUMNS = 64, ROWS = 36 };

typedef struct survey {
    const sl_residency *residency;
    bool is_sparse;
    uint64_t lacking[ROWS];
} survey;

/* For each row, the span of the screen's x, from -1 to 1, that is still in question: its low
 * end, and minus its high end. */
typedef struct spans {
    float ends[2][ROWS];
} spans;

/* Keeps the rays for which a * ray[i] + b * ray[j] >= 0. */
static void clip(spans *left, const sl_view *view, float a, uint32_t i, float b, uint32_t j) {
    const float middle = a * view->forward[i] + b * view->forward[j];
    const float per_x = (a * view->right[i] + b * view->right[j]) * view->tan_half_fov[0];
    const float per_y = (a * view->up[i] + b * view->up[j]) * view->tan_half_fov[1];
    const float inverse = -1 / (fabsf(per_x) > 1e-30F ? per_x : 1e-30F);
    /* With their signs turned, the high ends are cut as the low ones are. */
    float *ends = left->ends[inverse > 0];
    const float scale = -fabsf(inverse);
    for (int32_t row = 0; row < ROWS; row++) {
        const float edge = (middle + per_y * ((float)(2 * row + 1) / ROWS - 1)) * scale;
        ends[row] = edge > ends[row] ? edge : ends[row];
    }
}

/* A ray meets a box if it does in each of the three flat views along the axes. In such a view the
 * box lies between two of its corners, unless the eye is inside it. */
static void clip_to_box(spans *left, const sl_view *view, const sl_bounds *box) {
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t j = (i + 1) % 3;
        const float x[2] = {box->min[i] - view->eye[i], box->max[i] - view->eye[i]};
        const float y[2] = {box->min[j] - view->eye[j], box->max[j] - view->eye[j]};
        if (x[0] > 0 || x[1] < 0 || y[0] > 0 || y[1] < 0) {
            /* The corners that lie farthest clockwise and anticlockwise. */
            const float first[2] = {x[y[0] > 0 || (y[1] >= 0 && x[1] < 0)],
                                    y[x[1] < 0 || (x[0] <= 0 && y[1] < 0)]};
            const float last[2] = {x[y[1] < 0 || (y[0] <= 0 && x[1] < 0)],
                                   y[x[0] > 0 || (x[1] >= 0 && y[1] < 0)]};
            clip(left, view, -first[1], i, first[0], j);
            clip(left, view, last[1], i, -last[0], j);
        }
    }
}

/* Whether a box has rays that are not yet marked. With `marks`, it marks them. */
static bool meets_unmarked(survey *self, const sl_bounds *box, bool marks) {
    spans left;
    for (uint32_t row = 0; row < ROWS; row++) {
        left.ends[0][row] = left.ends[1][row] = -1;
    }
    clip_to_box(&left, self->residency->view, box);
    uint64_t unmarked = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        if (left.ends[0][row] + left.ends[1][row] < 0) {
            /* How many columns have their middles beyond each end. */
            const uint32_t before = (uint32_t)((left.ends[0][row] + 1) * (COLUMNS / 2.0F) + 0.5F);
            const uint32_t after = (uint32_t)((left.ends[1][row] + 1) * (COLUMNS / 2.0F) + 0.5F);
            const uint64_t rays =
                before + after < COLUMNS ? UINT64_MAX << before & UINT64_MAX >> after : 0;
            unmarked |= rays & ~self->lacking[row];
            self->lacking[row] |= marks ? rays : 0;
        }
    }
    return unmarked != 0;
}

static bool is_drawn(const survey *self, uint32_t id) {
    return !self->is_sparse && self->residency->tiles[id].drawn_frame == self->residency->frame;
}

static bool has_drawn_below(const survey *self, uint32_t id) {
    const sl_tile *tile = &self->residency->scene->info.tiles[id];
    bool found = is_drawn(self, id);
    const uint32_t count = self->residency->tiles[id].resident_below > 0 ? tile->child_count : 0;
    for (uint32_t i = 0; !found && i < count; i++) {
        found = has_drawn_below(self, tile->first_child + i);
    }
    return found;
}

/* Goes down to the tiles that `detail` asks for, and marks those that do not show. */
static void visit(survey *self, uint32_t id, uint32_t planes) {
    const sl_residency *residency = self->residency;
    const sl_tile *tile = &residency->scene->info.tiles[id];
    const double detail_px = residency->settings->detail_px;
    sl_bounds centres = tile->bounds;
    centres.radius = 0;
    if (!sl_is_seen(residency->view, planes, &centres)) {
        return;
    }
    if (tile->splat_count > 0 &&
        !(tile->child_count > 0 &&
          sl_is_too_coarse(sl_error_px(residency->view, tile), detail_px))) {
        if (!has_drawn_below(self, id)) {
            meets_unmarked(self, &tile->bounds, true);
        }
        return;
    }
    /* Where nothing below is resident, all of it would be marked, and is often marked already. */
    if (residency->tiles[id].resident_below == 0 && !meets_unmarked(self, &tile->bounds, false)) {
        return;
    }
    planes = sl_planes_cutting(residency->view, planes, &centres);
    for (uint32_t i = 0; i < tile->child_count; i++) {
        visit(self, tile->first_child + i, planes);
    }
}

double sl_session_missing_detail(const sl_session *session) {
    const sl_residency *residency = &session->residency;
    assert(residency->scene && residency->view);
    if (!residency->is_waiting && !session->is_sparse &&
        session->demand.state == SL_BUDGET_STABLE) {
        return 0;
    }
    survey self = {residency, session->is_sparse};
    visit(&self, 0, SL_ALL_PLANES);
    int32_t count = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        count += __builtin_popcountll(self.lacking[row]);
    }
    return (double)count / (ROWS * COLUMNS);
}
