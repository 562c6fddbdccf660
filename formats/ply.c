/* The PLY of the original 3DGS trainer, with its properties in any order. */
#include "formats/ply_header.h"
#include "formats/reader.h"

enum { X = 0, SCALE = 3, ROTATION = 6, DC = 10, OPACITY = 13, REST = 14, MAX_FIELDS = REST + 45 };

static const char *const names[REST] = {"x",       "y",      "z",      "scale_0", "scale_1",
                                        "scale_2", "rot_0",  "rot_1",  "rot_2",   "rot_3",
                                        "f_dc_0",  "f_dc_1", "f_dc_2", "opacity"};

typedef struct ply {
    sl_ply_header header;
    const sl_ply_property *fields[MAX_FIELDS]; /* from REST on, in the order of sl_splat.sh */
    uint32_t field_count;
    uint32_t sh_degree;
    bool native_floats, linear_opacity;
    double origin[3];
} ply;

static bool find_fields(ply *file, sl_error *error) {
    if (sl_ply_find(&file->header, "packed_position")) {
        return SL_FAIL(error, "is a PlayCanvas compressed PLY, and only plain PLY can be read");
    }
    /* splat-transform writes this where merging has left opacities above 1. */
    const sl_ply_property *linear = sl_ply_find(&file->header, "opacity_linear");
    file->linear_opacity = linear != NULL;
    char missing[128] = "";
    for (uint32_t i = 0; i < REST; i++) {
        file->fields[i] = i == OPACITY && linear ? linear : sl_ply_find(&file->header, names[i]);
        const size_t used = strlen(missing);
        (void)snprintf(missing + used, sizeof missing - used, "%s%s",
                       used && !file->fields[i] ? ", " : "", file->fields[i] ? "" : names[i]);
    }
    return !*missing ||
           SL_FAIL(error, "%sits vertices lack %s",
                   file->fields[SCALE] ? "" : "is a point cloud or a mesh, not Gaussian splats: ",
                   missing);
}

/* f_rest_* holds all coefficients of red, then of green, then of blue. */
static bool find_sh(ply *file, const sl_host *host, sl_error *error) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < file->header.property_count; i++) {
        count += strncmp(file->header.properties[i].name, "f_rest_", 7) == 0;
    }
    uint32_t degree = 0;
    while (3 * sl_sh_coefficients(degree) < count) {
        degree++;
    }
    if (3 * sl_sh_coefficients(degree) != count) {
        return SL_FAIL(error, "has %u f_rest properties; SH needs 0, 9, 24 or 45", count);
    }
    file->sh_degree = degree < SL_MAX_SH_DEGREE ? degree : SL_MAX_SH_DEGREE;
    file->field_count = REST + 3 * sl_sh_coefficients(file->sh_degree);
    for (uint32_t i = 0; REST + i < file->field_count; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "f_rest_%u", i % 3 * (count / 3) + i / 3);
        file->fields[REST + i] = sl_ply_find(&file->header, name);
        if (!file->fields[REST + i]) {
            return SL_FAIL(error, "its vertices lack %s", name);
        }
    }
    if (degree > SL_MAX_SH_DEGREE) {
        host->log(host, "spherical harmonics above degree 3 are left out");
    }
    return true;
}

/* Doubles far from zero would lose their detail as floats, so they are measured from the median
 * of a few of them. */
static double find_origin(const ply *file, uint32_t axis) {
    enum { SAMPLES = 31 };
    const sl_ply_header *header = &file->header;
    double sorted[SAMPLES] = {0};
    uint32_t count = 0;
    for (uint64_t i = 0; i < SAMPLES && header->vertex_count > 0; i++) {
        const uint64_t vertex = header->vertex_count * i / SAMPLES;
        const double value = sl_ply_value(header, file->fields[X + axis],
                                          header->vertices + vertex * header->vertex_bytes);
        if (fabs(value) <= SL_MAX_COORDINATE) {
            uint32_t at = count++;
            for (; at > 0 && sorted[at - 1] > value; at--) {
                sorted[at] = sorted[at - 1];
            }
            sorted[at] = value;
        }
    }
    return file->fields[X + axis]->type == SL_PLY_F32 ? 0 : round(sorted[count / 2]);
}

static void decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    const ply *file = context;
    const uint8_t *vertex = file->header.vertices + first * file->header.vertex_bytes;
    for (sl_splat *splat = splats; splat < splats + count; splat++) {
        float values[MAX_FIELDS] = {0};
        for (uint32_t i = 0; i < file->field_count; i++) {
            if (file->native_floats) {
                memcpy(&values[i], vertex + file->fields[i]->offset, sizeof *values);
            } else {
                values[i] = (float)(sl_ply_value(&file->header, file->fields[i], vertex) -
                                    (i < SCALE ? file->origin[i] : 0));
            }
        }
        for (uint32_t k = 0; k < 3; k++) {
            splat->centre[k] = values[X + k];
            splat->log_scale[k] = values[SCALE + k];
            splat->colour[k] = 0.5F + SL_SH_C0 * values[DC + k];
        }
        splat->opacity = file->linear_opacity ? values[OPACITY] : 1 / (1 + expf(-values[OPACITY]));
        memcpy(splat->rotation, values + ROTATION, sizeof splat->rotation);
        memcpy(splat->sh, values + REST, sizeof splat->sh);
        vertex += file->header.vertex_bytes;
    }
}

static bool read_ply(ply *file, sl_bytes bytes, sl_sink *sink, sl_error *error) {
    if (!sl_ply_parse_header(bytes, &file->header, error) || !find_fields(file, error) ||
        !find_sh(file, sink->host, error)) {
        return false;
    }
    file->native_floats = !file->header.big_endian;
    for (uint32_t i = 0; i < file->field_count; i++) {
        file->native_floats = file->native_floats && file->fields[i]->type == SL_PLY_F32;
    }
    sl_scene_info header = {.format = "ply",
                            .splats = file->header.vertex_count,
                            .sh_degree = file->sh_degree,
                            .antialiased = file->header.antialiased};
    for (uint32_t axis = 0; axis < 3; axis++) {
        header.origin[axis] = file->origin[axis] = find_origin(file, axis);
    }
    return sl_sink_begin(sink, &header, error) &&
           sl_sink_fill(sink, 0, decode, file, header.splats, error);
}

bool sl_read_ply(sl_bytes file, sl_sink *sink, sl_error *error) {
    ply *state = sl_allocate(sink->host, sizeof *state, error);
    const bool ok = state && read_ply(state, file, sink, error);
    sink->host->deallocate(sink->host, state);
    return ok;
}
