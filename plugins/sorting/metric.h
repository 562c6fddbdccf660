/* The parameter that the bundled sorters share. Its value is an sl_metric. */
#ifndef SL_SORTING_METRIC_H
#define SL_SORTING_METRIC_H

#include <splatloom/sorting.h>

static const char *const sl_metric_names[] = {
    [SL_METRIC_DEPTH] = "depth", [SL_METRIC_RADIAL] = "radial", NULL};

#define SL_METRIC_PARAM                                                                            \
    {                                                                                              \
        "metric", SL_PARAM_CHOICE, "depth",                                                        \
            .choices = sl_metric_names,                                                            \
            .help = "depth is the original 3DGS order and survives translation; radial is the "    \
                    "distance from the eye and survives rotation."                                 \
    }

#endif
