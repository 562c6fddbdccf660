/* The figures that the table, the report and `comparisons` show, and how they are written. */
#ifndef SL_APP_METRICS_H
#define SL_APP_METRICS_H

#include "app/json.h"
#include "base/units.h"

#include <math.h>

typedef enum sl_metric_unit {
    SL_COUNT,
    SL_BYTES,
    SL_MS,
    SL_DB,
    SL_INDEX,
    SL_TIMES,
    SL_SHARE,
    SL_LENGTH
} sl_metric_unit;

typedef struct sl_metric_row {
    const char *label; /* NULL ends the list */
    const char *key;   /* dotted, within a run */
    sl_metric_unit unit;
    int32_t better;   /* -1 if less is, 1 if more is, and 0 for a figure that gets no verdict */
    bool hide_zero;   /* leave it out of a table in which it is 0 throughout */
    bool is_headline; /* its verdict is put in words */
} sl_metric_row;

extern const sl_metric_row sl_metric_rows[];

/* True for what is really timed, on either clock. */
bool sl_metric_is_timing(const sl_metric_row *row);

sl_label sl_metric_label(sl_metric_unit unit, double value); /* "-" for NAN */

/* A change with its sign: as a ratio, as a difference, and as suits the unit. */
sl_label sl_metric_ratio(double ratio);
sl_label sl_metric_difference(sl_metric_unit unit, double difference);
sl_label sl_metric_change(sl_metric_unit unit, double before, double after); /* "" for NAN */

#endif
