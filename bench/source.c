#include "base/file.h"
#include "bench/bench.h"

#include <semaphore.h>
#include <stdlib.h>

bool sl_bench_open(sl_context *context, const char *name, sl_bench_source *source,
                   sl_error *error) {
    const char *json = sl_source_has_scheme(name)         ? "{\"adapter\": \"synthetic\"}"
                       : sl_text_ends_with(name, ".loom") ? "{\"adapter\": \"loom\"}"
                                                          : "{\"adapter\": \"files\"}";
    source->settings = sl_settings_parse(context, json, NULL, error);
    source->adapter =
        source->settings ? sl_instance_create(source->settings, SL_ADAPTER, error) : NULL;
    return (source->adapter &&
            ((const sl_adapter *)source->adapter->plugin->vtable)
                ->open(source->adapter->self, name, false, &source->scene, error)) ||
           SL_FAIL_IN(error, "%s: ", name);
}

void sl_bench_close(sl_bench_source *source) {
    sl_instance_destroy(source->adapter);
    sl_settings_destroy(source->settings);
}

typedef struct waiter {
    sl_port port;
    sem_t finished;
    sl_outcome outcome;
} waiter;

/* These adapters hold nothing for a tile, so no lease is ever released. */
static sl_lease open_lease(sl_port *port) { return port != NULL; }

static void finish(sl_port *port, sl_ticket ticket, sl_outcome outcome, sl_lease lease) {
    ((waiter *)port)->outcome = outcome;
    sem_post(&((waiter *)port)->finished);
    (void)ticket;
    (void)lease;
}

bool sl_bench_load(const sl_bench_source *source, sl_load load) {
    waiter wait = {{.open_lease = open_lease, .finish = finish}};
    sem_init(&wait.finished, 0, 0);
    load.port = &wait.port;
    ((const sl_adapter *)source->adapter->plugin->vtable)->load(source->adapter->self, &load);
    sem_wait(&wait.finished);
    return wait.outcome == SL_LOADED;
}

sl_camera sl_bench_camera(const sl_scene_info *scene, unsigned short seed[3]) {
    sl_camera camera = {.fov_deg = 62, .near = 0.1, .far = INFINITY, .width = 1280, .height = 720};
    for (uint32_t axis = 0; axis < 3; axis++) {
        const double size = scene->focus_max[axis] - scene->focus_min[axis];
        camera.eye[axis] = scene->focus_min[axis] + erand48(seed) * size;
        camera.target[axis] = scene->focus_min[axis] + erand48(seed) * size;
        camera.up[axis] = scene->up[axis];
    }
    return camera;
}
