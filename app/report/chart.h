/* Lines of bytes over time, as inline SVG. */
#ifndef SL_APP_CHART_H
#define SL_APP_CHART_H

#include <stdio.h>

typedef struct sl_chart {
    FILE *out;
    double max_s, max_bytes;
} sl_chart;

/* Writes the axes, rounding max_bytes up to a tick. */
void sl_chart_begin(sl_chart *chart);
void sl_chart_begin_line(const sl_chart *chart, const char *colour, const char *dashes);
void sl_chart_point(const sl_chart *chart, double time_s, double bytes);
void sl_chart_end_line(const sl_chart *chart);
void sl_chart_end(const sl_chart *chart);

#endif
