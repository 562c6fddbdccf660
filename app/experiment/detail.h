/* What the report shows of a run beyond results.json, gathered as it plays. Its size does not grow
 * with the run. docs/report.md gives the shape of the JSON. */
#ifndef SL_APP_EXPERIMENT_DETAIL_H
#define SL_APP_EXPERIMENT_DETAIL_H

#include "app/picture.h"

#include <cJSON.h>

typedef struct sl_detail sl_detail;

/* `scene` must outlive it. `first` is the first of the `frames` cameras. */
sl_detail *sl_detail_create(const sl_scene_info *scene, const sl_camera *first, uint32_t frames,
                            sl_error *error);
void sl_detail_destroy(sl_detail *detail);

/* For every frame, while the report's events are valid. */
void sl_detail_frame(sl_detail *detail, const sl_frame *frame, const sl_frame_report *report,
                     double missing_detail);

/* A picture of the last frame. Without a reference, `psnr` is not read. This takes tens of
 * milliseconds. */
bool sl_detail_picture(sl_detail *detail, const sl_picture *picture, const sl_picture *reference,
                       double psnr, sl_error *error);

/* After the last frame, with each stage's times in rising order. NULL without memory. */
cJSON *sl_detail_json(const sl_detail *detail, double *const stage_ms[SL_STAGE_COUNT],
                      const uint32_t stage_count[SL_STAGE_COUNT]);

#endif
