/* How far a run's pictures are from the same views with everything loaded. */
#ifndef SL_APP_EXPERIMENT_QUALITY_H
#define SL_APP_EXPERIMENT_QUALITY_H

#include "app/picture.h"

/* Start it zeroed. */
typedef struct sl_quality {
    uint32_t frames;
    double squared_error, ssim; /* each the sum of the frames' means */
} sl_quality;

/* Returns the PSNR of this one picture. */
double sl_quality_add(sl_quality *quality, const sl_picture *picture, const sl_picture *reference);
double sl_quality_psnr(const sl_quality *quality); /* at most 100, which is "the same" */

#endif
