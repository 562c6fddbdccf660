/* What can be told of a scene from its centres alone. */
#ifndef SL_FORMATS_SURVEY_H
#define SL_FORMATS_SURVEY_H

#include "formats/tiler.h"

#include <splatloom/adapter.h>

/* Sets min, max, focus_min and focus_max, and `up` if that is still 0,0,0. */
void sl_survey_points(const sl_point *points, uint32_t count, sl_scene_info *info);

#endif
