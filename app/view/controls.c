#include "app/view/rig.h"
#include "app/view/viewer.h"

/* Dragging over the window's height makes half a turn. */
#define DRAG_RAD M_PI
#define ZOOM_STEP 0.88
#define KEY_TURN_RAD_PER_S 1.2
#define SCENES_PER_S 0.08
#define SHIFT_SPEED 4

bool sl_controls_end_recording(sl_viewer *viewer, sl_error *error) {
    char path[PATH_MAX];
    if (!viewer->recorder.path.keyframes) {
        return true;
    }
    sl_recorder_add(&viewer->recorder, &viewer->camera, viewer->time_s, 0);
    if (!sl_recorder_save(&viewer->recorder, viewer->folder, path, error)) {
        return false;
    }
    sl_viewer_say(viewer, true, "saved %s; `splatloom run` replays it as camera.path", path);
    return true;
}

/* A path has one `up`. */
static bool next_up(sl_viewer *viewer, sl_error *error) {
    const double *up = viewer->camera.up;
    if (!sl_controls_end_recording(viewer, error)) {
        return false;
    }
    sl_rig_next_up(&viewer->camera);
    sl_viewer_frame_scene(viewer);
    sl_viewer_say(viewer, false, "camera.up: [%g, %g, %g]", up[0], up[1], up[2]);
    return true;
}

static void toggle_shading(sl_viewer *viewer, sl_shading shading) {
    viewer->shading = viewer->shading == shading ? SL_SHADE_COLOUR : shading;
}

static bool is_idle(const sl_viewer *viewer, sl_error *error) {
    return !viewer->opening.is_under_way ||
           SL_FAIL(error, "that must wait until the scene is open");
}

/* Keys are known by their places on a US keyboard. */
static bool press(sl_viewer *viewer, int key, sl_error *error) {
    switch (key) {
    case GLFW_KEY_C:
        viewer->is_flying = !viewer->is_flying;
        sl_viewer_say(viewer, false,
                      viewer->is_flying ? "fly: dragging looks around"
                                        : "orbit: dragging circles the target");
        return true;
    case GLFW_KEY_F:
        sl_viewer_frame_scene(viewer);
        return true;
    case GLFW_KEY_U:
        return next_up(viewer, error);
    case GLFW_KEY_TAB:
        viewer->page = (viewer->page + 1) % SL_PAGE_COUNT;
        return true;
    case GLFW_KEY_M:
        viewer->shows_map = !viewer->shows_map;
        return true;
    case GLFW_KEY_L:
    case GLFW_KEY_O:
        toggle_shading(viewer, key == GLFW_KEY_L ? SL_SHADE_LEVEL : SL_SHADE_OVERDRAW);
        return true;
    case GLFW_KEY_X:
        viewer->is_frozen = !viewer->is_frozen;
        viewer->frozen = viewer->camera;
        return true;
    case GLFW_KEY_V:
        return is_idle(viewer, error) && sl_panes_toggle_split(viewer, error);
    case GLFW_KEY_N:
        return is_idle(viewer, error) && sl_panes_next_variant(viewer, error);
    case GLFW_KEY_R:
        return viewer->recorder.path.keyframes
                   ? sl_controls_end_recording(viewer, error)
                   : sl_output_check(viewer->folder, error) &&
                         sl_recorder_start(&viewer->recorder, &viewer->camera, viewer->time_s,
                                           error);
    case GLFW_KEY_P:
        viewer->wants_screenshot = true;
        return true;
    case GLFW_KEY_H:
    case GLFW_KEY_F1:
    case GLFW_KEY_SLASH:
        viewer->shows_help = !viewer->shows_help;
        return true;
    case GLFW_KEY_ESCAPE:
        glfwSetWindowShouldClose(viewer->window.handle, !viewer->shows_help);
        viewer->shows_help = false;
        return true;
    default:
        return key < GLFW_KEY_1 || key >= GLFW_KEY_1 + SL_KIND_COUNT ||
               (is_idle(viewer, error) &&
                sl_panes_next_plugin(viewer, (sl_kind)(key - GLFW_KEY_1), error));
    }
}

void sl_controls_describe(sl_panel *help) {
    static const struct {
        int keys[5];
        const char *name, *meaning; /* the name, where the keys' own would not do */
    } rows[] = {
        {{0}, "drag", "orbit, or look around"},
        {{0}, "right drag", "pan; so does Shift with a drag"},
        {{0}, "wheel", "zoom"},
        {{0}, "double click", "look at that point, and orbit it"},
        {{GLFW_KEY_W, GLFW_KEY_A, GLFW_KEY_S, GLFW_KEY_D}, "", "fly; faster with Shift"},
        {{GLFW_KEY_Q, GLFW_KEY_E}, "", "sink and rise"},
        {{0}, "arrows", "look around"},
        {{GLFW_KEY_C}, "", "switch between orbit and fly"},
        {{GLFW_KEY_F}, "", "frame the scene"},
        {{GLFW_KEY_U}, "", "try the next way up"},
        {{0}, "Tab", "summary, diagnostics, nothing"},
        {{GLFW_KEY_M}, "", "map of the tiles"},
        {{GLFW_KEY_L}, "", "tint by level of detail"},
        {{GLFW_KEY_O}, "", "overdraw"},
        {{GLFW_KEY_X}, "", "freeze the frustum, to fly outside it"},
        {{GLFW_KEY_V}, "", "split the window between two variants"},
        {{GLFW_KEY_N}, "", "next variant, under the pointer"},
        {{0}, "1 2 3", "next eviction, prefetch, culling plugin"},
        {{0}, "4 5 6", "next sorting, raster, adapter plugin"},
        {{GLFW_KEY_R}, "", "record the flight as a camera path"},
        {{GLFW_KEY_P}, "", "save a screenshot"},
        {{0}, "drop a file", "open that scene"},
        {{GLFW_KEY_H}, "", "this help"},
        {{0}, "Esc", "quit"},
    };
    for (uint32_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char keys[64];
        int used = snprintf(keys, sizeof keys, "%s", rows[i].name);
        for (const int *key = rows[i].keys; *key; key++) {
            used += snprintf(keys + used, sizeof keys - (size_t)used, "%.8s ", sl_key_name(*key));
        }
        sl_panel_add(help, SL_WHITE, 0, "%-13s%s", keys, rows[i].meaning);
    }
}

static double axis(const sl_input *input, int positive, int negative) {
    return input->held[positive] - input->held[negative];
}

/* Returns whether a key is moving the camera. */
static bool steer(sl_viewer *viewer, const sl_input *input, double step_s) {
    sl_camera *camera = &viewer->camera;
    const double size = sl_viewer_scene_size(viewer);
    const double height_px = fmax(viewer->window.height, 1);
    if (input->double_clicked &&
        !sl_pane_pick(sl_viewer_pane(viewer), viewer->window.clicked_px, camera->target)) {
        sl_viewer_say(viewer, false, "there is nothing there to orbit");
    }
    if (input->turn_px[0] != 0 || input->turn_px[1] != 0) {
        sl_rig_turn(camera, DRAG_RAD * input->turn_px[0] / height_px,
                    DRAG_RAD * input->turn_px[1] / height_px, viewer->is_flying);
    }
    const double look[2] = {axis(input, GLFW_KEY_RIGHT, GLFW_KEY_LEFT),
                            axis(input, GLFW_KEY_DOWN, GLFW_KEY_UP)};
    if (look[0] != 0 || look[1] != 0) {
        sl_rig_turn(camera, look[0] * KEY_TURN_RAD_PER_S * step_s,
                    look[1] * KEY_TURN_RAD_PER_S * step_s, true);
    }
    if (input->scroll != 0) {
        /* Beyond that, the scene is less than a pixel. */
        sl_rig_zoom(camera,
                    fmin(pow(ZOOM_STEP, input->scroll), 1e4 * size / sl_rig_distance(camera)),
                    size / 50);
    }
    /* What lies at the target follows the pointer. */
    const double per_px = 2 * sl_rig_distance(camera) *
                          tan(viewer->panes[0].plan->setup.lens.fov_deg * M_PI / 360) / height_px;
    const bool hurries = input->held[GLFW_KEY_LEFT_SHIFT] || input->held[GLFW_KEY_RIGHT_SHIFT];
    const double stride = size * SCENES_PER_S * step_s * (hurries ? SHIFT_SPEED : 1);
    const double go[3] = {axis(input, GLFW_KEY_D, GLFW_KEY_A), axis(input, GLFW_KEY_W, GLFW_KEY_S),
                          axis(input, GLFW_KEY_E, GLFW_KEY_Q)};
    sl_rig_move(camera, go[0] * stride - input->pan_px[0] * per_px, -input->pan_px[1] * per_px,
                go[1] * stride, go[2] * stride);
    return look[0] != 0 || look[1] != 0 || go[0] != 0 || go[1] != 0 || go[2] != 0;
}

static void tell(sl_viewer *viewer, bool ok, const sl_error *error) {
    if (!ok) {
        sl_viewer_say(viewer, true, "%s", error->message);
    }
}

bool sl_controls_apply(sl_viewer *viewer, const sl_input *input, double step_s) {
    sl_error error;
    const bool is_steered = steer(viewer, input, step_s);
    const bool is_full =
        viewer->recorder.path.keyframes &&
        !sl_recorder_add(&viewer->recorder, &viewer->camera, viewer->time_s, step_s);
    tell(viewer, !is_full || sl_controls_end_recording(viewer, &error), &error);
    for (uint32_t i = 0; i < input->press_count; i++) {
        tell(viewer, press(viewer, input->presses[i], &error), &error);
    }
    if (*input->dropped) {
        memcpy(viewer->dropped, input->dropped, sizeof viewer->dropped);
    }
    if (*viewer->dropped && !viewer->opening.is_under_way) {
        tell(viewer, sl_panes_open_scene(viewer, viewer->dropped, &error), &error);
        *viewer->dropped = '\0';
    }
    return is_steered;
}
