/* glTF and GLB with KHR_gaussian_splatting: the splats of the default scene, where its nodes put
 * them. Ordinary meshes among them are left out. */
#ifndef SL_FORMATS_GLTF_H
#define SL_FORMATS_GLTF_H

#include "formats/bundle.h"
#include "formats/reader.h"

/* For a glTF that is a part of a larger scene. */
typedef struct sl_placement {
    double matrix[16]; /* by columns; applied after the nodes' own transforms */
    double origin[3];  /* then taken off the centres, before they are rounded to floats */
} sl_placement;

/* Buffers in other files are read from `beside`. Without a placement, the origin is near the first
 * node with splats, and what is not drawn as the file asks gets a notice. */
bool sl_read_gltf(sl_bytes file, const sl_bundle *beside, const sl_placement *placement,
                  sl_sink *sink, sl_error *error);

#endif
