/* The container of a glTF 2.0 or GLB: its JSON, buffers and accessors. */
#ifndef SL_FORMATS_GLTF_DOCUMENT_H
#define SL_FORMATS_GLTF_DOCUMENT_H

#include "base/json.h"
#include "formats/bundle.h"
#include "formats/unpack.h"

typedef enum sl_gltf_kind {
    SL_GLTF_ACCESSORS,
    SL_GLTF_BUFFERS,
    SL_GLTF_VIEWS,
    SL_GLTF_MESHES,
    SL_GLTF_NODES,
    SL_GLTF_SCENES,
    SL_GLTF_KINDS
} sl_gltf_kind;

/* A member of one of the top-level arrays. */
typedef struct sl_gltf_item {
    const cJSON *json;
    sl_bytes bytes;   /* of a buffer, from its first use */
    bool is_embedded; /* they come from a data URI */
    bool is_visited;  /* of a node, for whoever walks them */
} sl_gltf_item;

typedef struct sl_gltf {
    const sl_bundle *beside;
    cJSON *json;
    sl_bytes binary; /* a GLB's chunk */
    sl_gltf_item *items[SL_GLTF_KINDS];
    uint32_t counts[SL_GLTF_KINDS];
} sl_gltf;

/* Keeps `file` and `beside`. Close it after a failure too. */
bool sl_gltf_open(sl_gltf *gltf, sl_bytes file, const sl_bundle *beside, sl_error *error);
void sl_gltf_close(sl_gltf *gltf);

/* The item that a JSON index refers to, or NULL. */
sl_gltf_item *sl_gltf_find(const sl_gltf *gltf, sl_gltf_kind kind, const cJSON *index,
                           sl_error *error);

/* The bytes of a buffer view, which last until the close. */
bool sl_gltf_view(const sl_gltf *gltf, const cJSON *index, sl_bytes *bytes, sl_error *error);

typedef struct sl_gltf_accessor {
    const uint8_t *data; /* all `count` elements lie within the buffer */
    uint32_t count, stride;
    uint32_t width; /* numbers in an element: 1 to 4 */
    sl_number_type type;
    float divisor; /* of normalised integers, and else 0 */
} sl_gltf_accessor;

bool sl_gltf_accessor_open(const sl_gltf *gltf, const cJSON *index, sl_gltf_accessor *accessor,
                           sl_error *error);

/* Reads the first `count` numbers of an element. */
static inline void sl_gltf_element(const sl_gltf_accessor *accessor, uint64_t index, uint32_t count,
                                   float *values) {
    const uint8_t *element = accessor->data + index * accessor->stride;
    if (accessor->type == SL_F32) {
        memcpy(values, element, count * sizeof *values);
        return;
    }
    for (uint32_t k = 0; k < count; k++) {
        const float value =
            (float)sl_number_at(accessor->type, element + k * sl_number_bytes(accessor->type));
        values[k] = accessor->divisor > 0 ? sl_clamp(value / accessor->divisor, -1, 1) : value;
    }
}

/* Finds the JSON of a glTF or a GLB, and sets *binary if it has such a chunk. */
bool sl_gltf_split(sl_bytes file, sl_bytes *text, sl_bytes *binary, sl_error *error);

#endif
