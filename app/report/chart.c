#include "app/report/chart.h"

#include "base/units.h"

#include <math.h>
#include <stdint.h>

enum { WIDTH = 560, HEIGHT = 280, LEFT = 66, RIGHT = 16, TOP = 10, BOTTOM = 26 };

/* 1, 2 or 5 times a power of ten, for three to six ticks. */
static double tick_step(double range) {
    const double power = pow(10, floor(log10(range / 6)));
    const double times = range / 6 / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

static double x_of(const sl_chart *chart, double time_s) {
    return LEFT + time_s / chart->max_s * (WIDTH - LEFT - RIGHT);
}

static double y_of(const sl_chart *chart, double bytes) {
    return HEIGHT - BOTTOM - bytes / chart->max_bytes * (HEIGHT - TOP - BOTTOM);
}

void sl_chart_begin(sl_chart *chart) {
    chart->max_s = fmax(chart->max_s, 1e-3);
    const double step_s = tick_step(chart->max_s);
    const double step_bytes = tick_step(fmax(chart->max_bytes, 10));
    const uint32_t rows = (uint32_t)(chart->max_bytes / step_bytes) + 1;
    chart->max_bytes = rows * step_bytes;
    (void)fprintf(chart->out, "<svg viewBox=\"0 0 %d %d\" role=\"img\">\n", WIDTH, HEIGHT);
    for (uint32_t i = 0; i <= rows; i++) {
        const double y = y_of(chart, i * step_bytes);
        (void)fprintf(chart->out,
                      "<line class=\"grid\" x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>"
                      "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                      LEFT, WIDTH - RIGHT, y, y, LEFT - 6, y + 4,
                      sl_bytes_label(i * step_bytes).text);
    }
    for (uint32_t i = 0; i * step_s <= chart->max_s; i++) {
        (void)fprintf(chart->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g s</text>\n",
                      x_of(chart, i * step_s), HEIGHT - 8, i * step_s);
    }
}

void sl_chart_begin_line(const sl_chart *chart, const char *colour, const char *dashes) {
    (void)fprintf(chart->out, "<polyline stroke=\"%s\" stroke-dasharray=\"%s\" points=\"", colour,
                  dashes);
}

void sl_chart_point(const sl_chart *chart, double time_s, double bytes) {
    (void)fprintf(chart->out, "%.1f,%.1f ", x_of(chart, time_s), y_of(chart, bytes));
}

void sl_chart_end_line(const sl_chart *chart) { (void)fputs("\"/>\n", chart->out); }

void sl_chart_end(const sl_chart *chart) { (void)fputs("</svg>\n", chart->out); }
