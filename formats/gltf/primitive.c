#include "formats/gltf/primitive.h"

const cJSON *sl_gltf_splat_extension(const cJSON *json) {
    return sl_json_get(sl_json_get(json, "extensions"), SL_GLTF_SPLATS);
}

/* Drafts of the extension put an underscore where its name now is. */
static const cJSON *find_attribute(const cJSON *attributes, const char *name) {
    static const char *const prefixes[] = {SL_GLTF_SPLATS ":", "_", ""};
    const cJSON *index = NULL;
    for (uint32_t i = 0; !index && i < 3; i++) {
        char key[64];
        (void)snprintf(key, sizeof key, "%s%s", prefixes[i], name);
        index = sl_json_get(attributes, key);
    }
    return index;
}

typedef struct opener {
    const sl_gltf *gltf;
    const cJSON *attributes;
    sl_gltf_primitive *primitive;
    sl_error *error;
} opener;

static bool open_attribute(const opener *self, const char *name, uint32_t width,
                           sl_gltf_accessor *accessor) {
    const cJSON *index = find_attribute(self->attributes, name);
    if (!index) {
        return SL_FAIL(self->error, "its splats lack %s", name);
    }
    if (!sl_gltf_accessor_open(self->gltf, index, accessor, self->error)) {
        return SL_FAIL_IN(self->error, "%s: ", name);
    }
    return (accessor->width >= width && accessor->count == self->primitive->centre.count) ||
           SL_FAIL(self->error, "%s must have %u numbers for each of the %u splats", name, width,
                   self->primitive->centre.count);
}

static bool open_sh(const opener *self) {
    sl_gltf_primitive *primitive = self->primitive;
    for (uint32_t degree = 1; degree <= SL_MAX_SH_DEGREE + 1; degree++) {
        char name[32];
        (void)snprintf(name, sizeof name, "SH_DEGREE_%u_COEF_0", degree);
        primitive->sh_degree =
            find_attribute(self->attributes, name) ? degree : primitive->sh_degree;
    }
    for (uint32_t degree = 1; degree <= sl_sh_kept(primitive->sh_degree); degree++) {
        for (uint32_t i = 0; i <= 2 * degree; i++) {
            char name[48];
            (void)snprintf(name, sizeof name, "SH_DEGREE_%u_COEF_%u", degree, i);
            if (!open_attribute(self, name, 3, &primitive->sh[degree * degree + i])) {
                return false;
            }
        }
    }
    return true;
}

/* Drafts had only COLOR_0 for the base colour and the opacity. */
static bool open_colour(const opener *self) {
    sl_gltf_primitive *primitive = self->primitive;
    const bool has_draft_colour = find_attribute(self->attributes, "COLOR_0");
    const bool needs_colour =
        has_draft_colour && !find_attribute(self->attributes, "SH_DEGREE_0_COEF_0");
    const bool needs_alpha = has_draft_colour && !find_attribute(self->attributes, "OPACITY");
    return (!(needs_colour || needs_alpha) ||
            open_attribute(self, "COLOR_0", needs_alpha ? 4 : 3, &primitive->colour)) &&
           (needs_colour || open_attribute(self, "SH_DEGREE_0_COEF_0", 3, &primitive->sh[0])) &&
           (needs_alpha || open_attribute(self, "OPACITY", 1, &primitive->opacity));
}

/* Scales are linear and never negative, but some drafts stored logarithms, and no field says so. A
 * stray negative number is no proof: a quarter of a sample must be. */
static bool are_logarithms(const sl_gltf_accessor *scale) {
    const uint64_t samples = MIN(scale->count, 256);
    uint64_t negative = 0;
    for (uint64_t i = 0; i < samples; i++) {
        float values[3];
        sl_gltf_element(scale, scale->count * i / samples, 3, values);
        negative += (uint32_t)((values[0] < 0) + (values[1] < 0) + (values[2] < 0));
    }
    return 4 * negative > 3 * samples;
}

static bool open_plain(const opener *self, const cJSON *indices) {
    sl_gltf_primitive *primitive = self->primitive;
    if (!open_attribute(self, "POSITION", 3, &primitive->centre) ||
        !open_attribute(self, "ROTATION", 4, &primitive->rotation) ||
        !open_attribute(self, "SCALE", 3, &primitive->scale) || !open_colour(self) ||
        !open_sh(self) ||
        (indices &&
         !sl_gltf_accessor_open(self->gltf, indices, &primitive->indices, self->error))) {
        return false;
    }
    primitive->count = indices ? primitive->indices.count : primitive->centre.count;
    primitive->has_log_scales = are_logarithms(&primitive->scale);
    if (primitive->has_log_scales) {
        primitive->notice = "scales that are negative are taken for logarithms, as in drafts of "
                            "the extension";
    }
    return true;
}

static bool differs(const cJSON *extension, const char *key, const char *usual) {
    const char *value = cJSON_GetStringValue(sl_json_get(extension, key));
    return value && strcmp(value, usual) != 0;
}

bool sl_gltf_primitive_open(sl_gltf_primitive *primitive, const sl_gltf *gltf, const cJSON *json,
                            sl_error *error) {
    const cJSON *extension = sl_gltf_splat_extension(json);
    *primitive = (sl_gltf_primitive){0};
    if (differs(extension, "kernel", "ellipse")) {
        primitive->notice = "splats with an unknown kernel are drawn as ellipses";
    } else if (differs(extension, "colorSpace", "srgb_rec709_display")) {
        primitive->notice = "colours that are not sRGB are shown as they are stored";
    }
    if (cJSON_GetNumberValue(sl_json_get(json, "mode")) != 0) {
        return SL_FAIL(error, "a primitive of splats must have mode 0, for points");
    }
    const cJSON *compression = sl_json_get(sl_json_get(extension, "extensions"), SL_GLTF_SPZ);
    if (!compression) {
        const opener self = {gltf, sl_json_get(json, "attributes"), primitive, error};
        return open_plain(&self, sl_json_get(json, "indices"));
    }
    sl_bytes bytes;
    if (!sl_gltf_view(gltf, sl_json_get(compression, "bufferView"), &bytes, error) ||
        !sl_spz_open(&primitive->spz, bytes, error)) {
        return SL_FAIL_IN(error, "its SPZ data: ");
    }
    primitive->count = primitive->spz.count;
    primitive->sh_degree = primitive->spz.sh_degree;
    return true;
}

static void decode_splat(const sl_gltf_primitive *primitive, uint64_t index, sl_splat *splat) {
    float xyzw[4];
    float rgba[4] = {0};
    sl_gltf_element(&primitive->centre, index, 3, splat->centre);
    sl_gltf_element(&primitive->scale, index, 3, splat->log_scale);
    sl_gltf_element(&primitive->rotation, index, 4, xyzw);
    sl_wxyz_from_xyzw(xyzw, splat->rotation);
    if (primitive->colour.data) {
        sl_gltf_element(&primitive->colour, index, primitive->colour.width, rgba);
    }
    if (primitive->sh[0].data) {
        sl_gltf_element(&primitive->sh[0], index, 3, rgba);
    }
    if (primitive->opacity.data) {
        sl_gltf_element(&primitive->opacity, index, 1, rgba + 3);
    }
    splat->opacity = rgba[3];
    for (uint32_t k = 0; k < 3; k++) {
        splat->colour[k] = primitive->sh[0].data ? 0.5F + SL_SH_C0 * rgba[k] : rgba[k];
        if (!primitive->has_log_scales) {
            splat->log_scale[k] = logf(fabsf(splat->log_scale[k]));
        }
    }
    memset(splat->sh, 0, sizeof splat->sh);
    for (uint32_t i = 0; i < sl_sh_coefficients(sl_sh_kept(primitive->sh_degree)); i++) {
        sl_gltf_element(&primitive->sh[i + 1], index, 3, splat->sh + 3 * i);
    }
}

void sl_gltf_primitive_decode(const sl_gltf_primitive *primitive, uint64_t first, uint32_t count,
                              sl_splat *splats) {
    if (primitive->spz.file.data) {
        sl_spz_decode(&primitive->spz, first, count, splats);
        return;
    }
    const sl_gltf_accessor *indices = &primitive->indices;
    for (uint64_t i = first; i < first + count; i++) {
        const double index = indices->data
                                 ? sl_number_at(indices->type, indices->data + i * indices->stride)
                                 : (double)i;
        if (index >= 0 && index < primitive->centre.count) {
            decode_splat(primitive, (uint64_t)index, &splats[i - first]);
        } else {
            splats[i - first] = (sl_splat){0}; /* skipped, for its zero rotation */
        }
    }
}
