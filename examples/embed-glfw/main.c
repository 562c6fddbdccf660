/* A GLFW program with a side bar of its own, and a splat scene in the rest of its window:
 *
 *     embed-glfw [SCENE [SETTINGS [PICTURE.ppm]]]
 *
 * With the third argument, the camera stands still, and the finished picture is saved. */
#include <GLFW/glfw3.h>
#include <splatloom/embed.h>
#include <stdlib.h>

enum { BAR_PX = 160 };

static void print_message(void *user, const char *plugin, const char *message) {
    (void)user;
    (void)fprintf(stderr, "%s: %s\n", plugin, message);
}

/* Turns on the spot that the scene suggests, or else circles the scene, a little above it. */
static sl_camera tour(const sl_scene_info *scene, double angle) {
    sl_camera camera = {.fov_deg = 60, .near = 0.1, .far = INFINITY};
    const double *up = scene->up;
    for (uint32_t i = 0; i < 3; i++) {
        /* Rolling an axis's coordinates gives the other two axes. */
        const double outward = cos(angle) * up[(i + 1) % 3] + sin(angle) * up[(i + 2) % 3];
        const double middle = (scene->focus_min[i] + scene->focus_max[i]) / 2;
        const double around = middle + sl_focus_size(scene) * (0.6 * outward + 0.3 * up[i]);
        camera.eye[i] = scene->has_viewpoint ? scene->eye[i] : around;
        camera.target[i] = scene->has_viewpoint ? scene->eye[i] - outward : middle;
        camera.up[i] = up[i];
    }
    return camera;
}

/* Also prints the options with which `splatloom render` draws the same. */
static bool save(const char *path, const sl_camera *camera, int width, int height,
                 sl_error *error) {
    printf("--size=%dx%d --eye=%.17g,%.17g,%.17g --target=%.17g,%.17g,%.17g\n", width, height,
           camera->eye[0], camera->eye[1], camera->eye[2], camera->target[0], camera->target[1],
           camera->target[2]);
    static uint8_t row[SL_MAX_PICTURE_SIDE][3];
    FILE *file = fopen(path, "wb");
    bool ok = file && fprintf(file, "P6 %d %d 255\n", width, height) > 0;
    for (int y = height - 1; ok && y >= 0; y--) {
        glReadPixels(BAR_PX, y, width, 1, GL_RGB, GL_UNSIGNED_BYTE, row);
        ok = fwrite(row, sizeof *row, (size_t)width, file) == (size_t)width;
    }
    return (file && fclose(file) == 0 && ok) || SL_FAIL(error, "cannot write %s", path);
}

static bool show(GLFWwindow *window, sl_embed *splats, const char *picture, sl_error *error) {
    /* The program's own state. It is set once, and no frame of splats disturbs it. */
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, BAR_PX, SL_MAX_PICTURE_SIDE);
    glClearColor(0.16F, 0.22F, 0.3F, 1);

    while (!glfwWindowShouldClose(window)) {
        int width;
        int height;
        glfwGetFramebufferSize(window, &width, &height);
        width = width > BAR_PX ? width - BAR_PX : 0;
        glViewport(BAR_PX, 0, width, height);

        const double time_s = glfwGetTime();
        const sl_frame frame = {.camera = tour(sl_embed_scene(splats), picture ? 0 : time_s / 4),
                                .time_s = time_s};
        sl_frame_report report;
        if (!sl_embed_draw(splats, &frame, &report, error)) {
            return false;
        }
        glClear(GL_COLOR_BUFFER_BIT); /* the bar */

        if (picture && report.loading_tiles == 0 && report.is_final) {
            return save(picture, &frame.camera, width, height, error);
        }
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
    return true;
}

int main(int argc, char **argv) {
    GLFWwindow *window = NULL;
    if (glfwInit()) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        window = glfwCreateWindow(960, 540, "Splats in a program of your own", NULL, NULL);
    }
    if (!window) {
        print_message(NULL, argv[0], "cannot open a window with OpenGL 4.3");
        return EXIT_FAILURE;
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);

    const sl_embed_params params = {.scene = argc > 1 ? argv[1] : "synthetic:museum",
                                    .loader = glfwGetProcAddress,
                                    .settings = argc > 2 ? argv[2] : "{\"budget\": \"200MB\"}",
                                    .log = print_message};
    sl_error error;
    sl_embed *splats = sl_embed_create(&params, &error);
    const bool ok = splats && show(window, splats, argc > 3 ? argv[3] : NULL, &error);
    if (!ok) {
        print_message(NULL, argv[0], error.message);
    }
    sl_embed_destroy(splats);
    glfwTerminate();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
