/* How far a run's pictures are from the same views with everything loaded. */
#ifndef SL_APP_QUALITY_H
#define SL_APP_QUALITY_H

#include "app/picture.h"
#include "app/setup.h"

enum { SL_MAX_JUDGED = 8 };

/* The reference pictures. They are kept from run to run for as long as they fit. Start it zeroed,
 * and free it when the scene changes. */
typedef struct sl_references {
    sl_camera cameras[SL_MAX_JUDGED];
    sl_picture pictures[SL_MAX_JUDGED];
    uint32_t count;
    cJSON *config;
} sl_references;

bool sl_references_draw(sl_references *references, sl_context *context, sl_scene *scene,
                        const sl_setup *setup, const sl_camera *cameras, uint32_t count,
                        sl_error *error);
void sl_references_free(sl_references *references);

/* Start it zeroed. */
typedef struct sl_quality {
    uint32_t frames;
    double squared_error, ssim; /* each the sum of the frames' means */
} sl_quality;

void sl_quality_add(sl_quality *quality, const sl_picture *picture, const sl_picture *reference);
double sl_quality_psnr(const sl_quality *quality); /* at most 100, which is "the same" */

#endif
