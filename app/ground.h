/* A scene as a map shows it: from above, with the longer way running across. */
#ifndef SL_APP_GROUND_H
#define SL_APP_GROUND_H

#include "base/vec3d.h"

#include <splatloom/adapter.h>

typedef struct sl_ground {
    uint32_t axes[2];  /* the scene's, across the map and along it; the first grows to the right */
    bool grows_upward; /* the second does */
} sl_ground;

static inline sl_ground sl_ground_of(const sl_scene_info *scene, const double up[3]) {
    uint32_t vertical = fabs(up[1]) > fabs(up[0]);
    vertical = fabs(up[2]) > fabs(up[vertical]) ? 2 : vertical;
    double extent[3];
    sl_add_scaled(scene->focus_max, -1, scene->focus_min, extent);
    const uint32_t turned = extent[(vertical + 2) % 3] > extent[(vertical + 1) % 3];
    return (sl_ground){{(vertical + 1 + turned) % 3, (vertical + 2 - turned) % 3},
                       (up[vertical] > 0) == !turned};
}

#endif
