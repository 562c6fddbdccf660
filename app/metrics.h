/* The figures that the table, the report and `comparisons` show, read from results.json. */
#ifndef SL_APP_METRICS_H
#define SL_APP_METRICS_H

#include "base/json.h"
#include "base/units.h"

#include <math.h>

/* Of the values that are not NAN. Start it zeroed. */
typedef struct sl_mean {
    double first, rest; /* the sum of the values' differences from the first, so that equal ones
                           give exactly that */
    uint32_t count;
} sl_mean;

static inline void sl_mean_add(sl_mean *mean, double value) {
    if (!isnan(value)) {
        mean->first = mean->count++ ? mean->first : value;
        mean->rest += value - mean->first;
    }
}

static inline double sl_mean_of(sl_mean mean) {
    return mean.count ? mean.first + mean.rest / mean.count : NAN;
}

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

/* NAN if it is absent. */
double sl_result_number(const cJSON *json, const char *dotted_key);
const char *sl_result_text(const cJSON *json, const char *dotted_key);  /* or "" */
const cJSON *sl_result_list(const cJSON *json, const char *dotted_key); /* its first, or NULL */

/* Runs that follow one another and share the first as their baseline. */
typedef struct sl_group {
    const cJSON *first;
    uint32_t first_index, count;
    const cJSON *comparison; /* of the second run; those of the others follow it */
} sl_group;

/* Start `group` zeroed. False after the last. */
bool sl_group_next(const cJSON *results, sl_group *group);

bool sl_metric_is_shown(const sl_metric_row *row, sl_group group);

sl_label sl_metric_label(sl_metric_unit unit, double value); /* "-" for NAN */

/* A change with its sign: as a ratio, as a difference, and as suits the unit. */
sl_label sl_metric_ratio(double ratio);
sl_label sl_metric_difference(sl_metric_unit unit, double difference);
sl_label sl_metric_change(sl_metric_unit unit, double before, double after); /* "" for NAN */

#endif
