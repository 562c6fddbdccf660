/* The chance in a run. */
#ifndef SL_APP_EXPERIMENT_SEEDS_H
#define SL_APP_EXPERIMENT_SEEDS_H

#include "app/setup.h"

/* The config of one repeat: the run's, with every seed moved on `repeat` times, and with the raster
 * that "auto" chose. NULL on failure. */
cJSON *sl_repeat_config(const sl_setup *setup, uint32_t repeat, sl_error *error);

/* Whether another repeat could count otherwise. `settings` are the resolved ones. */
bool sl_has_chance(const sl_setup *setup, const cJSON *settings, const sl_scene_info *scene,
                   const sl_camera *cameras);

#endif
