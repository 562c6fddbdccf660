/* A mesh primitive with KHR_gaussian_splatting, plain or SPZ-compressed. */
#ifndef SL_FORMATS_GLTF_PRIMITIVE_H
#define SL_FORMATS_GLTF_PRIMITIVE_H

#include "formats/gltf/document.h"
#include "formats/spz.h"

#define SL_GLTF_SPLATS "KHR_gaussian_splatting"
#define SL_GLTF_SPZ SL_GLTF_SPLATS "_compression_spz_2"

typedef struct sl_gltf_primitive {
    uint32_t count;
    uint32_t sh_degree; /* as stored: up to 4 */
    const char *notice; /* of something that is not drawn as the file asks; or NULL */
    sl_spz spz;         /* if its file.data is set, the accessors are not */
    sl_gltf_accessor indices, centre, rotation, scale, opacity, colour, sh[16];
    bool has_log_scales;
} sl_gltf_primitive;

/* The extension's object; NULL for a primitive of ordinary points or triangles. */
const cJSON *sl_gltf_splat_extension(const cJSON *json);

/* Holds nothing of its own. */
bool sl_gltf_primitive_open(sl_gltf_primitive *primitive, const sl_gltf *gltf, const cJSON *json,
                            sl_error *error);

/* An sl_decoder but for its type. An SPZ must be loaded. SH above its degree is zeroed. */
void sl_gltf_primitive_decode(const sl_gltf_primitive *primitive, uint64_t first, uint32_t count,
                              sl_splat *splats);

#endif
