/* New panes, whose scenes are opened on another thread: that may take minutes, and cannot be
 * cancelled. No plugin file may be loaded meanwhile. */
#ifndef SL_VIEW_OPENING_H
#define SL_VIEW_OPENING_H

#include "app/view/pane.h"
#include "app/view/panel.h"

#include <pthread.h>
#include <stdatomic.h>

/* Start it zeroed. */
typedef struct sl_opening {
    sl_pane panes[2]; /* each with a plan is to take the place of the viewer's of that number */
    bool is_new_scene;

    bool is_under_way;
    const char *source;
    double start_ms;
    pthread_t thread;
    atomic_bool has_ended;
    sl_error error; /* its status is SL_OK if there was none */

    char work[128]; /* the latest that it has told of */
} sl_opening;

/* Once its panes are prepared. */
bool sl_opening_begin(sl_opening *opening, sl_error *error);

/* Waits up to `wait_ms` for the thread. True once, when it has ended. */
bool sl_opening_await(sl_opening *opening, double wait_ms);

/* Fits sl_hooks. It hears only of the opening's own thread. */
void sl_opening_progress(void *user, const char *work, double fraction);

/* Adds what it is opening, how far it is, and how long that has taken. */
void sl_opening_describe(const sl_opening *opening, sl_panel *panel);

#endif
