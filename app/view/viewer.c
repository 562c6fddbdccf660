#include "app/view/viewer.h"

#include "base/file.h"
#include "base/stopwatch.h"

#include <signal.h>
#include <unistd.h>

#define MESSAGE_S 2.0
#define READ_PER_S 20.0 /* characters */
#define FRAME_S (1.0 / 60)
#define LONGEST_STEP_S 0.25

/* While only loads are under way, how often they are looked at and their figures painted. */
#define POLL_S 0.004
#define REPAINT_S 0.1

/* Prefetch may find room once the tiles kept for a revisit have had their time. */
#define LINGER_S 0.5

/* Where drawing is slow, this share of its time is first given to the loads and the job, which
 * would otherwise advance by one round a picture. A scene's first picture is given a fixed time. */
#define CATCH_UP_SHARE 0.25
#define FIRST_PICTURE_MS 200.0

static volatile sig_atomic_t interrupted;

static void on_signal(int number) { interrupted = number; }

sl_gl_loader sl_viewer_gl(void *user, sl_error *error) {
    const sl_viewer *viewer = user;
    GLFWwindow *handle = viewer->window.handle;
    /* Configs are checked before it opens, and a pane chooses its raster afterwards. */
    if (!handle || !pthread_equal(pthread_self(), viewer->thread)) {
        sl_error_set(error, SL_FAILED,
                     "needs the window, which is not open yet or on another thread");
        return NULL;
    }
    glfwMakeContextCurrent(handle);
    return glfwGetProcAddress;
}

void sl_viewer_say(sl_viewer *viewer, bool logged, const char *format, ...) {
    char text[SL_LINE_BYTES];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    const bool is_new = strcmp(text, viewer->message) != 0;
    if (logged && is_new) {
        sl_note("%s", text);
    }
    viewer->needs_paint |= is_new;
    memcpy(viewer->message, text, sizeof text);
    viewer->message_end_s = glfwGetTime() + MESSAGE_S + (double)strlen(text) / READ_PER_S;
}

uint32_t sl_viewer_half(const sl_viewer *viewer) {
    return viewer->pane_count > 1 && 2 * viewer->window.pointer_px[0] >= viewer->window.width;
}

sl_pane *sl_viewer_pane(sl_viewer *viewer) { return &viewer->panes[sl_viewer_half(viewer)]; }

void sl_viewer_frame_scene(sl_viewer *viewer) {
    const sl_pane *pane = &viewer->panes[0];
    sl_camera *camera = &viewer->camera;
    *camera = sl_pane_camera(pane, camera);
    camera->width = (viewer->window.width + 1) / viewer->pane_count + 1;
    camera->height = viewer->window.height + 1;
    sl_camera_overview(sl_scene_describe(pane->scene), camera);
}

double sl_viewer_scene_size(const sl_viewer *viewer) {
    return fmax(sl_focus_size(sl_scene_describe(viewer->panes[0].scene)),
                10 * viewer->panes[0].plan->setup.lens.near);
}

/* Both halves have one width, so that they have one camera. */
static void place_panes(sl_viewer *viewer) {
    const uint32_t whole = viewer->window.width;
    const uint32_t width = viewer->pane_count > 1 ? whole / 2 : whole;
    for (uint32_t i = 0; i < viewer->pane_count; i++) {
        viewer->panes[i].box =
            (sl_box){(float)(i * (whole - width)), 0, (float)width, (float)viewer->window.height};
    }
}

static void paint(sl_viewer *viewer) {
    const sl_window *window = &viewer->window;
    sl_painter_begin(viewer->painter, window->width, window->height, window->scale);
    for (const sl_pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        if (pane->texture) {
            sl_paint_picture(
                viewer->painter, pane->texture, pane->texture == pane->copy,
                (sl_box){pane->box.x, 0, (float)pane->picture.width, (float)pane->picture.height});
        }
    }
    sl_overlay_paint(viewer);
    sl_painter_end(viewer->painter);
    viewer->needs_paint = false;
    if (viewer->wants_screenshot) {
        char path[PATH_MAX];
        sl_error error;
        const bool ok = sl_screenshot_save(window, viewer->folder, path, &error);
        const sl_camera *camera = &viewer->camera;
        sl_viewer_say(viewer, true, "%s%s", ok ? "saved " : "", ok ? path : error.message);
        sl_note("the camera: --eye %.9g,%.9g,%.9g --target %.9g,%.9g,%.9g --up %g,%g,%g",
                camera->eye[0], camera->eye[1], camera->eye[2], camera->target[0],
                camera->target[1], camera->target[2], camera->up[0], camera->up[1], camera->up[2]);
        viewer->wants_screenshot = false;
    }
    glfwSwapBuffers(window->handle);
    viewer->painted_s = glfwGetTime();
}

static void set_title(sl_viewer *viewer, bool is_working) {
    char title[sizeof viewer->title];
    const bool is_opening = viewer->opening.is_under_way;
    const sl_source_name label =
        sl_source_label(is_opening ? viewer->opening.source : viewer->panes[0].source);
    const char *source = label.text;
    /* Its last parts say the most. */
    while (strlen(source) > 80 && strchr(source + 1, '/')) {
        source = strchr(source + 1, '/');
    }
    (void)snprintf(title, sizeof title, "%s%ssplatloom: %.200s",
                   is_working || is_opening ? "[working] " : "",
                   viewer->recorder.path.keyframes ? "[recording] " : "", source);
    if (strcmp(title, viewer->title) != 0) {
        glfwSetWindowTitle(viewer->window.handle, memcpy(viewer->title, title, sizeof title));
    }
}

/* Returns whether anything was drawn. */
static bool step_panes(sl_viewer *viewer, bool is_early) {
    bool drew = false;
    for (sl_pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        const sl_frame frame = {viewer->is_frozen ? viewer->frozen : viewer->camera,
                                glfwGetTime(),
                                is_early,
                                true,
                                viewer->shading,
                                viewer->is_frozen ? &viewer->camera : NULL,
                                is_early};
        sl_error error;
        if (!sl_pane_step(pane, &viewer->window.gl, frame, &error)) {
            sl_viewer_say(viewer, true, "%s", error.message);
        }
        drew |= pane->report.drawn && !pane->has_failed;
    }
    return drew;
}

static bool any_pane(const sl_viewer *viewer, bool (*holds)(const sl_pane *)) {
    return holds(&viewer->panes[0]) || (viewer->pane_count > 1 && holds(&viewer->panes[1]));
}

static bool has_lost_tiles(const sl_pane *pane) { return pane->report.unloadable_tiles > 0; }

static void catch_up(sl_viewer *viewer) {
    double allowed_ms = 0;
    for (const sl_pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        allowed_ms += pane->texture ? CATCH_UP_SHARE * fmax(pane->stage_ms[SL_STAGE_DRAW], 0)
                                    : FIRST_PICTURE_MS;
    }
    const double end_ms = sl_now_ms() + allowed_ms;
    while (end_ms - sl_now_ms() > 1000 * POLL_S) {
        step_panes(viewer, true);
        if (!any_pane(viewer, sl_pane_is_sharpening)) {
            return;
        }
        sl_sleep_until(sl_now_ms() + 1);
    }
}

static void follow_visibility(sl_viewer *viewer) {
    if (viewer->is_paused != viewer->window.is_hidden) {
        viewer->is_paused = viewer->window.is_hidden;
        for (uint32_t i = 0; i < viewer->pane_count; i++) {
            (viewer->is_paused ? sl_session_pause : sl_session_resume)(viewer->panes[i].session);
        }
    }
}

/* One turn of the loop. Returns how long the next may wait for the user. */
static double advance(sl_viewer *viewer, double step_s) {
    sl_input input;
    sl_window_take_input(&viewer->window, &input);
    const bool moved = sl_controls_apply(viewer, &input, step_s);
    follow_visibility(viewer);
    if (viewer->is_paused) {
        set_title(viewer, false);
        return viewer->recorder.path.keyframes ? SL_WAKE_S : INFINITY;
    }
    sl_error error;
    if (!sl_panes_take_opened(viewer, 0, &error)) {
        sl_viewer_say(viewer, true, "%s", error.message);
    }
    const bool watches = sl_reload_poll(viewer);
    place_panes(viewer);
    catch_up(viewer);
    const bool drew = step_panes(viewer, false);
    const double now_s = glfwGetTime();
    const bool is_busy =
        moved || drew || viewer->opening.is_under_way || any_pane(viewer, sl_pane_is_busy);
    const bool was_working = viewer->is_working;
    viewer->busy_s = is_busy ? now_s : viewer->busy_s;
    viewer->is_working = now_s - viewer->busy_s < LINGER_S;
    if (*viewer->message && now_s >= viewer->message_end_s) {
        *viewer->message = '\0';
        viewer->needs_paint = true;
    }
    if (drew || input.happened || viewer->needs_paint || was_working != viewer->is_working ||
        (is_busy && now_s - viewer->painted_s > REPAINT_S)) {
        paint(viewer);
    }
    set_title(viewer, viewer->is_working);
    const bool wakes =
        watches || viewer->recorder.path.keyframes || any_pane(viewer, has_lost_tiles);
    return fmin(moved || drew || viewer->needs_paint ? 0
                : is_busy                            ? POLL_S
                : viewer->is_working                 ? FRAME_S
                : wakes                              ? SL_WAKE_S
                                                     : INFINITY,
                *viewer->message ? viewer->message_end_s - now_s : INFINITY);
}

static void loop(sl_viewer *viewer) {
    bool catches_signals = false;
    for (double wait_s = 0; !glfwWindowShouldClose(viewer->window.handle) && !interrupted;) {
        sl_window_wait(&viewer->window, wait_s);
        const double now_s = glfwGetTime();
        /* After a rest, a key has been held for a frame at the most. */
        const double step_s = fmin(now_s - viewer->time_s, wait_s > 0 ? FRAME_S : LONGEST_STEP_S);
        viewer->time_s = now_s;
        wait_s = advance(viewer, step_s);
        if (catches_signals != (viewer->recorder.path.keyframes != NULL)) {
            catches_signals = !catches_signals;
            (void)signal(SIGINT, catches_signals ? on_signal : SIG_DFL);
            (void)signal(SIGHUP, catches_signals ? on_signal : SIG_DFL);
            (void)signal(SIGTERM, catches_signals ? on_signal : SIG_DFL);
        }
    }
}

/* True also if the user has given up waiting. */
static bool open_first_scene(sl_viewer *viewer, const char *source, sl_error *error) {
    sl_window *window = &viewer->window;
    bool ok = sl_panes_open_scene(viewer, source, error);
    while (viewer->opening.is_under_way) {
        set_title(viewer, true);
        paint(viewer);
        sl_window_wait(window, 0);
        if (glfwWindowShouldClose(window->handle) || window->input.held[GLFW_KEY_ESCAPE]) {
            return true;
        }
        ok = sl_panes_take_opened(viewer, 1000 * REPAINT_S, error);
    }
    if (!ok) {
        return false;
    }
    const sl_scene_info *scene = sl_scene_describe(viewer->panes[0].scene);
    sl_aim(&viewer->first_eye, &viewer->first_target, scene, &viewer->camera);
    return sl_view_make(&viewer->camera, scene->origin, &(sl_view){0}, error);
}

bool sl_viewer_run(sl_viewer *viewer, const char *source, sl_error *error) {
    const sl_camera *lens = &viewer->experiment->runs[0].setup.lens;
    bool ok = sl_window_open(&viewer->window, lens->width, lens->height, error);
    viewer->painter = ok ? sl_painter_create(&viewer->window.gl, error) : NULL;
    ok = viewer->painter && open_first_scene(viewer, source, error);
    if (ok && viewer->pane_count > 0) {
        loop(viewer);
        ok = sl_controls_end_recording(viewer, error);
    }
    /* Nothing can be freed under an opening, which leaves no file half written if it is cut off. */
    if (viewer->opening.is_under_way) {
        if (!ok) {
            sl_note("%s", error->message);
        }
        _exit(ok ? SL_OK : SL_FAILED);
    }
    sl_camera_path_free(&viewer->recorder.path);
    for (uint32_t i = 0; i < 2; i++) {
        sl_pane_close(&viewer->panes[i], &viewer->window.gl);
    }
    sl_painter_destroy(viewer->painter);
    sl_window_close(&viewer->window);
    return ok;
}
