/* The PLY of the original 3DGS trainer, with its properties in any order. */
#include "formats/ply/ply.h"

#include "base/compare.h"

#include <stdlib.h>

enum { X = 0, SCALE = 3, ROTATION = 6, DC = 10, OPACITY = 13, REST = 14, MAX_FIELDS = REST + 45 };

static const char *const names[REST] = {"x",       "y",      "z",      "scale_0", "scale_1",
                                        "scale_2", "rot_0",  "rot_1",  "rot_2",   "rot_3",
                                        "f_dc_0",  "f_dc_1", "f_dc_2", "opacity"};

typedef struct layout {
    const sl_ply *ply;
    const sl_ply_property *fields[MAX_FIELDS]; /* from REST on, in the order of sl_splat.sh */
    uint32_t offsets[MAX_FIELDS];
    uint32_t field_count;
    bool native_floats, linear_opacity, flat;
    double origin[3];
} layout;

static bool find_fields(layout *file, sl_ply *ply, sl_error *error) {
    for (uint32_t i = 0; i < REST; i++) {
        file->fields[i] = sl_ply_find(ply->vertices, names[i]);
    }
    /* splat-transform writes this where merging has left opacities above 1. */
    const sl_ply_property *linear = sl_ply_find(ply->vertices, "opacity_linear");
    file->linear_opacity = linear != NULL;
    file->fields[OPACITY] = linear ? linear : file->fields[OPACITY];
    /* The discs of 2DGS have two scales. */
    file->flat = ply->has_discs || !file->fields[SCALE + 2];
    file->fields[SCALE + 2] = file->fields[file->flat ? SCALE + 1 : SCALE + 2];

    char missing[128] = "";
    for (uint32_t i = 0; i < REST; i++) {
        const size_t used = strlen(missing);
        (void)snprintf(missing + used, sizeof missing - used, "%s%s",
                       used && !file->fields[i] ? ", " : "", file->fields[i] ? "" : names[i]);
    }
    const sl_ply_element *faces = sl_ply_find_element(ply, "face");
    const char *what = faces && faces->count > 0 ? "is a mesh, not Gaussian splats: "
                                                 : "is a point cloud, not Gaussian splats: ";
    return !*missing ||
           SL_FAIL(error, "%sits vertices lack %s", file->fields[SCALE] ? "" : what, missing);
}

static double value_of(const layout *file, uint32_t field, const uint8_t *vertex) {
    return sl_ply_number(file->ply, file->fields[field]->type, vertex + file->offsets[field]);
}

/* Doubles far from zero would lose their detail as floats, so they are measured from the median
 * of a few of them. */
static double find_origin(const layout *file, uint32_t axis) {
    enum { SAMPLES = 31 };
    const sl_ply_element *vertices = file->ply->vertices;
    double sorted[SAMPLES] = {0};
    uint32_t count = 0;
    for (uint64_t i = 0; i < SAMPLES && vertices->count > 0; i++) {
        const uint64_t vertex = vertices->count * i / SAMPLES;
        const double value =
            value_of(file, X + axis, vertices->rows + vertex * vertices->row_bytes);
        if (fabs(value) <= SL_MAX_COORDINATE) {
            sorted[count++] = value;
        }
    }
    qsort(sorted, count, sizeof *sorted, sl_compare_doubles);
    return file->fields[X + axis]->type == SL_F32 ? 0 : round(sorted[count / 2]);
}

static void decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    const layout *file = context;
    const sl_ply_element *vertices = file->ply->vertices;
    const uint8_t *vertex = vertices->rows + first * vertices->row_bytes;
    float values[MAX_FIELDS] = {0};
    for (sl_splat *splat = splats; splat < splats + count; splat++) {
        for (uint32_t i = 0; file->native_floats && i < file->field_count; i++) {
            values[i] = sl_f32_at(vertex + file->offsets[i]);
        }
        for (uint32_t i = 0; !file->native_floats && i < file->field_count; i++) {
            values[i] = (float)(value_of(file, i, vertex) - (i < SCALE ? file->origin[i] : 0));
        }
        for (uint32_t k = 0; k < 3; k++) {
            splat->centre[k] = values[X + k];
            splat->log_scale[k] = k == 2 && file->flat ? -INFINITY : values[SCALE + k];
            splat->colour[k] = 0.5F + SL_SH_C0 * values[DC + k];
        }
        splat->opacity = file->linear_opacity ? values[OPACITY] : sl_sigmoid(values[OPACITY]);
        memcpy(splat->rotation, values + ROTATION, sizeof splat->rotation);
        memcpy(splat->sh, values + REST, sizeof splat->sh);
        vertex += vertices->row_bytes;
    }
}

bool sl_ply_read_plain(sl_ply *ply, sl_sink *sink, sl_error *error) {
    layout file = {ply, .native_floats = ply->format != SL_PLY_BIG_ENDIAN};
    sl_scene_info header = {
        .format = "ply", .splats = ply->vertices->count, .antialiased = ply->antialiased};
    if (!find_fields(&file, ply, error) ||
        !sl_ply_find_sh(ply->vertices, file.fields + REST, &header.sh_degree, error) ||
        !sl_ply_locate(ply, sink, error)) {
        return false;
    }
    file.field_count = REST + 3 * sl_sh_coefficients(sl_sh_kept(header.sh_degree));
    for (uint32_t i = 0; i < file.field_count; i++) {
        file.native_floats &= file.fields[i]->type == SL_F32;
        file.offsets[i] = file.fields[i]->offset;
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        header.origin[axis] = file.origin[axis] = find_origin(&file, axis);
    }
    return sl_sink_begin(sink, &header, error) &&
           sl_sink_fill(sink, 0, decode, &file, header.splats, error);
}
