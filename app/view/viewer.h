/* The viewer's state, and the files that share it. */
#ifndef SL_VIEW_VIEWER_H
#define SL_VIEW_VIEWER_H

#include "app/aim.h"
#include "app/view/opening.h"
#include "app/view/recorder.h"

/* How often a lost tile's retry, a rebuilt plugin, or a signal that should end a recording is
 * looked for. */
#define SL_WAKE_S 0.25

typedef enum sl_page_shown { SL_SUMMARY, SL_DIAGNOSTICS, SL_NO_PAGE, SL_PAGE_COUNT } sl_page_shown;

/* Start it zeroed, but for the first part. */
typedef struct sl_viewer {
    sl_context *context;
    const sl_experiment *experiment;
    const char *folder; /* for what it saves */
    pthread_t thread;
    sl_numbers first_eye, first_target;

    sl_window window;
    sl_painter *painter;
    sl_pane panes[2];
    uint32_t pane_count;
    sl_opening opening;
    char dropped[PATH_MAX]; /* a scene that waits for its turn to be opened */
    sl_recorder recorder;

    sl_camera camera; /* only its pose counts */
    sl_camera frozen; /* what selects and culls, if is_frozen */
    bool is_frozen, is_flying;
    sl_shading shading;
    sl_page_shown page;
    bool shows_map, shows_help, wants_screenshot;
    bool is_paused, is_working, needs_paint;

    double time_s;            /* since the window opened, as of this turn of the loop */
    double painted_s, busy_s; /* when it last was */
    uint64_t files_stamp;     /* of the plugins that may be rebuilt, */
    double reload_s;          /* and when they will have rested for long enough */
    char message[SL_LINE_BYTES];
    double message_end_s;
    char title[512];
} sl_viewer;

/* ---- viewer.c: the loop ---- */

/* It fits sl_hooks, with the viewer as `user`. */
sl_gl_loader sl_viewer_gl(void *user, sl_error *error);

/* Opens the window, and returns when the user closes it. */
bool sl_viewer_run(sl_viewer *viewer, const char *source, sl_error *error);

/* Moves the camera to where it overlooks the scene. */
void sl_viewer_frame_scene(sl_viewer *viewer);

/* As sl_focus_size, but never too small to move in. */
double sl_viewer_scene_size(const sl_viewer *viewer);

/* Shown for a few seconds. `logged` ones go to the terminal too. */
SL_PRINTF(3, 4) void sl_viewer_say(sl_viewer *viewer, bool logged, const char *format, ...);

/* The pane under the pointer, which keys act on: its number, and itself. */
uint32_t sl_viewer_half(const sl_viewer *viewer);
sl_pane *sl_viewer_pane(sl_viewer *viewer);

/* ---- panes.c. After a failure, the panes are as they were. Where a scene is slow to open, they
 * are so until sl_panes_take_opened, and none of the others may be called meanwhile ---- */

/* Puts the new panes in place, if they come to be open within `wait_ms`. */
bool sl_panes_take_opened(sl_viewer *viewer, double wait_ms, sl_error *error);

/* Gives the panes another scene, or at first makes them. */
bool sl_panes_open_scene(sl_viewer *viewer, const char *source, sl_error *error);

/* Opens the next variant in the half under the pointer. */
bool sl_panes_next_variant(sl_viewer *viewer, sl_error *error);

/* Goes on to the next plugin of a kind that can serve the scene and the window. For an adapter,
 * that opens the scene again. */
bool sl_panes_next_plugin(sl_viewer *viewer, sl_kind kind, sl_error *error);

/* Starts the file's plugin afresh, in each pane that uses it. */
bool sl_panes_renew_plugin(sl_viewer *viewer, const sl_plugin_file *file, sl_error *error);

/* Of two halves, the one under the pointer stays. */
bool sl_panes_toggle_split(sl_viewer *viewer, sl_error *error);

/* ---- reload.c ---- */

/* Reloads each plugin whose file has changed and then rested. False if there is none to watch. */
bool sl_reload_poll(sl_viewer *viewer);

/* ---- controls.c: what keys and the pointer do ---- */

/* `step_s` is how long keys count as held. Returns whether one of them is moving the camera. */
bool sl_controls_apply(sl_viewer *viewer, const sl_input *input, double step_s);
bool sl_controls_end_recording(sl_viewer *viewer, sl_error *error);
void sl_controls_describe(sl_panel *help);

/* ---- overlay.c, map.c and frustum.c ---- */

void sl_overlay_paint(sl_viewer *viewer);
void sl_map_paint(const sl_viewer *viewer, const sl_pane *pane);
void sl_frustum_paint(const sl_viewer *viewer, const sl_pane *pane);

#endif
