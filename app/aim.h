/* The options that place a camera, for `render` and `view`. */
#ifndef SL_APP_AIM_H
#define SL_APP_AIM_H

#include "app/cli.h"

#define SL_EYE_OPTION                                                                              \
    { "eye", "X,Y,Z", "where the camera is (default: a view of the whole scene)" }
#define SL_TARGET_OPTION                                                                           \
    { "target", "X,Y,Z", "what it looks at (default: the middle of the scene)" }
#define SL_UP_OPTION                                                                               \
    { "up", "X,Y,Z", "which way is up (default: the guess that `info` shows)" }

/* Changes a camera that overlooks the scene by those that are given. */
void sl_aim(const sl_numbers *eye, const sl_numbers *target, const sl_scene_info *scene,
            sl_camera *camera);

#endif
