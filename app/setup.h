/* One fully layered config, validated: the core's settings, and the keys that the command reads. */
#ifndef SL_APP_SETUP_H
#define SL_APP_SETUP_H

#include "app/camera_path.h"
#include "app/settings.h"

/* The command's own keys: at the top level, in "camera", and those that fit no table. */
extern const sl_param sl_setup_params[], sl_camera_params[];

typedef struct sl_setup_key {
    const char *key; /* dotted; NULL ends the list */
    const char *help;
} sl_setup_key;

extern const sl_setup_key sl_setup_keys[];

typedef struct sl_setup {
    cJSON *config;   /* as given, over the defaults */
    cJSON *resolved; /* the command's keys, with their defaults filled in */
    sl_settings *settings;
    const char *scene;
    sl_camera_path path;
    bool borrows_path;
    sl_camera lens; /* no eye or target; `up` is 0,0,0 unless the user gave one */
    uint32_t frames, draw_frames;
    double frame_step_s;
    bool wall_clock, async;
    bool quality, audit, logs;
    uint32_t repeats, warm_up_frames;
    double timeout_ms;
    cJSON *expectations; /* as sl_expect_read gives them */
} sl_setup;

/* Owns `config`. A message starts with the key at fault. Free it after a failure too.
 * `known` is NULL, or the path that the config names, which must then outlive the setup. */
bool sl_setup_read(sl_setup *setup, sl_context *context, cJSON *config, const sl_camera_path *known,
                   sl_error *error);
void sl_setup_free(sl_setup *setup);

/* Only the core's settings, from a config that is like one that has been read. */
sl_settings *sl_setup_settings(sl_context *context, const cJSON *config, sl_error *error);

/* The lens, with `up` settled. */
sl_camera sl_setup_lens(const sl_setup *setup, const sl_scene_info *scene);

/* The camera of each frame of the path, for the caller to free, and the most that one of them
 * wants, unless that pointer is NULL. NULL on failure. */
sl_camera *sl_setup_cameras(const sl_setup *setup, const sl_scene *scene,
                            uint64_t *peak_demand_bytes, sl_error *error);

#endif
