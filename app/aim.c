#include "app/aim.h"

void sl_aim(const sl_numbers *eye, const sl_numbers *target, const sl_scene_info *scene,
            sl_camera *camera) {
    if (eye->is_given) {
        memcpy(camera->eye, eye->values, sizeof camera->eye);
        for (uint32_t i = 0; i < 3; i++) {
            camera->target[i] = (scene->focus_min[i] + scene->focus_max[i]) / 2;
        }
    }
    if (target->is_given) {
        memcpy(camera->target, target->values, sizeof camera->target);
    }
}
