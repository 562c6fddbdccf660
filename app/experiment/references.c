#include "app/experiment/references.h"

#include "app/config.h"
#include "app/experiment/identity.h"
#include "app/json.h"

#include <stdlib.h>
#include <xxhash.h>

/* The default plugins are exact, and only the background changes what they draw. */
static cJSON *reference_config(const sl_setup *setup, sl_error *error) {
    static const char *const kept[] = {"background", "threads"};
    cJSON *config = sl_default_plugins();
    bool ok = (config || SL_NO_MEMORY(error)) && sl_config_set(config, "budget=100TB", error) &&
              sl_config_set(config, "detail=0", error) &&
              sl_config_set(config, "prefetch=none", error);
    for (uint32_t i = 0; ok && i < sizeof kept / sizeof *kept; i++) {
        const cJSON *value = sl_json_get(setup->config, kept[i]);
        ok = !value || sl_config_put(config, kept[i], value, error);
    }
    return sl_whole(config, ok);
}

static size_t picture_bytes(const sl_references *references) {
    return (size_t)references->cameras->width * references->cameras->height * 3;
}

typedef struct turn {
    const sl_hooks *hooks;
    uint32_t index, count;
} turn;

static void tell(void *user, const char *work, double fraction) {
    const turn *self = user;
    (void)work;
    self->hooks->progress(self->hooks->user, "drawing the reference pictures",
                          (self->index + fraction) / self->count);
}

static bool draw_all(const sl_references *references, const sl_app *app, sl_scene *scene,
                     const cJSON *config, sl_buffer *out, sl_error *error) {
    sl_settings *settings = sl_settings_from(app->context, config, NULL, error);
    sl_session *session = settings ? sl_session_create(scene, settings, 0, error) : NULL;
    bool ok = session && sl_buffer_spool(out, error);
    sl_frame frame = {0};
    sl_picture picture = {0};
    for (uint32_t i = 0; ok && i < references->count; i++) {
        const sl_hooks hooks = {&(turn){&app->hooks, i, references->count}, .progress = tell};
        sl_frame_report report;
        frame.camera = references->cameras[i];
        ok = sl_picture_take(&picture, session, &frame, &report, &hooks, error);
        if (ok) {
            (void)fwrite(picture.rgb, 1, picture_bytes(references), out->stream);
        }
    }
    free(picture.rgb);
    sl_session_destroy(session);
    sl_settings_destroy(settings);
    return ok;
}

static bool map(sl_references *references, const char *path, sl_error *error) {
    sl_file_unmap(&references->file);
    return (sl_file_map(path, &references->file, error) &&
            (references->file.size == references->count * picture_bytes(references) ||
             SL_FAIL(error, "is cut off"))) ||
           SL_FAIL_IN(error, "%s: ", path);
}

bool sl_references_open(sl_references *references, const sl_app *app, sl_scene *scene,
                        const sl_setup *setup, bool *drew, sl_error *error) {
    cJSON *config = reference_config(setup, error);
    const uint64_t key =
        XXH3_64bits_withSeed(references->cameras, references->count * sizeof(sl_camera),
                             references->key + sl_json_hash(sl_json_get(config, "background")));
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s" SL_REFERENCE_ENDING, references->folder,
                   sl_hex_of(key).text);
    *drew = config && !map(references, path, error);
    sl_buffer drawn = {0};
    const bool ok =
        config && (!*drew || (draw_all(references, app, scene, config, &drawn, error) &&
                              sl_output_write(references->folder,
                                              &(sl_output){sl_path_name(path), &drawn}, 1, error) &&
                              map(references, path, error)));
    sl_buffer_free(&drawn);
    cJSON_Delete(config);
    return ok || SL_FAIL_IN(error, "the reference pictures (\"quality\": false skips them): ");
}

sl_picture sl_reference(const sl_references *references, uint32_t index) {
    return (sl_picture){(uint8_t *)references->file.data + index * picture_bytes(references),
                        references->cameras->width, references->cameras->height};
}
