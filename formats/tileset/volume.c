#include "formats/tileset/volume.h"

#include "base/vec3d.h"

#include <splatloom/splat.h>

#define EQUATORIAL_RADIUS_M 6378137.0
#define POLAR_RADIUS_M 6356752.314245
#define NEAR_SURFACE_M 100e3

/* How far a unit step along each of a volume's axes goes along one of the tileset's. */
static void reach_along(const double matrix[16], uint32_t axis, const double axes[9],
                        double reach[3]) {
    const double row[3] = {matrix[axis], matrix[4 + axis], matrix[8 + axis]};
    for (uint32_t i = 0; i < 3; i++) {
        reach[i] = sl_dot(row, axes + 3 * i);
    }
}

/* `box` is a centre and three half axes: of a box, or of the ellipsoid within it. */
static void enclose(const double box[12], bool is_round, const double matrix[16],
                    sl_extent *extent) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        double reach[3];
        reach_along(matrix, axis, box + 3, reach);
        const double half = is_round ? sqrt(sl_dot(reach, reach))
                                     : fabs(reach[0]) + fabs(reach[1]) + fabs(reach[2]);
        const double middle = matrix[axis] * box[0] + matrix[4 + axis] * box[1] +
                              matrix[8 + axis] * box[2] + matrix[12 + axis];
        extent->min[axis] = middle - half;
        extent->max[axis] = middle + half;
    }
}

static void add_place(double longitude, double latitude, double height, sl_extent *extent) {
    const double across = EQUATORIAL_RADIUS_M * cos(latitude);
    const double along = POLAR_RADIUS_M * sin(latitude);
    const double size = hypot(across, along);
    const double from_axis = EQUATORIAL_RADIUS_M * across / size + height * cos(latitude);
    const double place[3] = {from_axis * cos(longitude), from_axis * sin(longitude),
                             POLAR_RADIUS_M * along / size + height * sin(latitude)};
    sl_extent_add(extent, place);
}

void sl_extent_add(sl_extent *extent, const double place[3]) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        extent->min[axis] = fmin(extent->min[axis], place[axis]);
        extent->max[axis] = fmax(extent->max[axis], place[axis]);
    }
}

/* A coordinate is largest or smallest at a region's edges, or where that crosses the equator or a
 * meridian at a multiple of 90°. */
static void enclose_region(const double region[6], sl_extent *extent) {
    const double west = region[0];
    const double east = region[2] < west ? region[2] + 2 * M_PI : region[2];
    const double latitudes[3] = {region[1], region[3], fmin(fmax(0, region[1]), region[3])};
    *extent = SL_EMPTY_EXTENT;
    for (int32_t quarter = -3; quarter <= 7; quarter++) {
        for (uint32_t i = 0; i < 6; i++) {
            add_place(fmin(fmax(quarter * M_PI_2, west), east), latitudes[i / 2], region[4 + i % 2],
                      extent);
        }
    }
}

bool sl_volume_read(const cJSON *volume, const double matrix[16], sl_extent *extent,
                    sl_error *error) {
    double v[12];
    bool ok = true;
    if (sl_json_numbers(sl_json_get(volume, "box"), 12, v)) {
        enclose(v, false, matrix, extent);
    } else if (sl_json_numbers(sl_json_get(volume, "region"), 6, v)) {
        enclose_region(v, extent);
    } else if (sl_json_numbers(sl_json_get(volume, "sphere"), 4, v)) {
        enclose((double[12]){v[0], v[1], v[2], v[3], [7] = v[3], [11] = v[3]}, true, matrix,
                extent);
    } else {
        ok = false;
    }
    for (uint32_t axis = 0; ok && axis < 3; axis++) {
        ok = extent->min[axis] >= -SL_MAX_COORDINATE && extent->min[axis] <= extent->max[axis] &&
             extent->max[axis] <= SL_MAX_COORDINATE;
    }
    return ok || SL_FAIL(error,
                         "a tile's boundingVolume is %s, but it must be a box, region or sphere "
                         "within %g of the origin",
                         sl_json_quote(volume).text, SL_MAX_COORDINATE);
}

void sl_volume_up(const double place[3], double up[3]) {
    const double radii[3] = {EQUATORIAL_RADIUS_M, EQUATORIAL_RADIUS_M, POLAR_RADIUS_M};
    const double distance = sqrt(sl_dot(place, place));
    const bool on_earth = distance > POLAR_RADIUS_M - NEAR_SURFACE_M &&
                          distance < EQUATORIAL_RADIUS_M + NEAR_SURFACE_M;
    for (uint32_t axis = 0; axis < 3; axis++) {
        up[axis] = on_earth ? place[axis] / (radii[axis] * radii[axis]) : axis == 2;
    }
    sl_normalize(up);
}
