/* The bounding volumes of 3D Tiles, and its Earth: the WGS 84 ellipsoid. */
#ifndef SL_FORMATS_TILESET_VOLUME_H
#define SL_FORMATS_TILESET_VOLUME_H

#include "base/json.h"

#include <math.h>

typedef struct sl_extent {
    double min[3], max[3];
} sl_extent;

#define SL_EMPTY_EXTENT                                                                            \
    ((sl_extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

void sl_extent_add(sl_extent *extent, const double place[3]);

/* The box along the tileset's axes around a box, sphere or region. */
bool sl_volume_read(const cJSON *volume, const double matrix[16], sl_extent *extent,
                    sl_error *error);

/* Away from the Earth at a place near its surface, and +z anywhere else. */
void sl_volume_up(const double place[3], double up[3]);

#endif
