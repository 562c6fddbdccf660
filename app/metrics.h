/* The figures that the table, the report and `comparisons` show, read from results.json. */
#ifndef SL_APP_METRICS_H
#define SL_APP_METRICS_H

#include "base/json.h"
#include "base/units.h"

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
    bool hide_zero; /* leave it out of a table in which it is 0 throughout */
} sl_metric_row;

extern const sl_metric_row sl_metric_rows[];

/* NAN if it is absent. */
double sl_result_number(const cJSON *json, const char *dotted_key);
const char *sl_result_text(const cJSON *json, const char *dotted_key); /* or "" */

bool sl_same_demand(const cJSON *run, const cJSON *other);

/* Runs that follow one another and share the first as their baseline. */
typedef struct sl_group {
    const cJSON *first;
    uint32_t first_index, count;
} sl_group;

bool sl_metric_is_shown(const sl_metric_row *row, sl_group group);

sl_label sl_metric_label(sl_metric_unit unit, double value); /* "-" for NAN */

typedef struct sl_metric_text {
    char value[40];
    char change[40]; /* from the baseline; empty for the baseline itself */
} sl_metric_text;

sl_metric_text sl_metric_format(const sl_metric_row *row, const cJSON *run, const cJSON *baseline);

#endif
