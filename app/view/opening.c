#include "app/view/opening.h"

#include "base/file.h"
#include "base/stopwatch.h"

static pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local sl_opening *own; /* on an opening's thread */

static void *open_panes(void *user) {
    own = user;
    sl_error error;
    for (sl_pane *pane = own->panes; pane < own->panes + 2; pane++) {
        if (pane->plan && !sl_pane_open(pane, &error)) {
            own->error = error;
            break;
        }
    }
    own->has_ended = true;
    return NULL;
}

bool sl_opening_begin(sl_opening *opening, sl_error *error) {
    opening->source = opening->panes[!opening->panes[0].plan].source;
    opening->start_ms = sl_now_ms();
    opening->has_ended = false;
    opening->error.status = SL_OK;
    *opening->work = '\0';
    opening->is_under_way = pthread_create(&opening->thread, NULL, open_panes, opening) == 0;
    return opening->is_under_way || SL_FAIL(error, "cannot start a thread");
}

bool sl_opening_await(sl_opening *opening, double wait_ms) {
    const double end_ms = sl_now_ms() + wait_ms;
    while (opening->is_under_way && !opening->has_ended && sl_now_ms() < end_ms) {
        sl_sleep_until(sl_now_ms() + 1);
    }
    if (!opening->is_under_way || !opening->has_ended) {
        return false;
    }
    pthread_join(opening->thread, NULL);
    opening->is_under_way = false;
    return true;
}

void sl_opening_progress(void *user, const char *work, double fraction) {
    (void)user;
    if (own) {
        pthread_mutex_lock(&work_lock);
        (void)snprintf(own->work, sizeof own->work, ", %s: %.0f%%", work, 100 * fraction);
        pthread_mutex_unlock(&work_lock);
    }
}

void sl_opening_describe(const sl_opening *opening, sl_panel *panel) {
    sl_panel_add(panel, SL_AMBER, 0, "opening %s", sl_source_label(opening->source).text);
    pthread_mutex_lock(&work_lock);
    sl_panel_add(panel, SL_WHITE, 0, "%.0f s%s", floor((sl_now_ms() - opening->start_ms) / 1000),
                 opening->work);
    pthread_mutex_unlock(&work_lock);
}
