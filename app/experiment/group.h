/* The runs of a plan, or of results.json, in the groups in which they are compared. */
#ifndef SL_APP_EXPERIMENT_GROUP_H
#define SL_APP_EXPERIMENT_GROUP_H

#include "app/metrics.h"

/* Runs that follow one another and share the first as their baseline. */
typedef struct sl_group {
    const cJSON *first;
    uint32_t first_index, count;
    const cJSON *comparison; /* of the second run; those of the others follow it */
} sl_group;

/* Start `group` zeroed. False after the last. */
bool sl_group_next(const cJSON *results, sl_group *group);

typedef struct sl_member {
    const cJSON *run;
    const cJSON *comparison; /* NULL for the baseline */
    uint32_t index;          /* in its group */
} sl_member;

/* Start `member` zeroed. False after the last. */
bool sl_member_next(sl_group group, sl_member *member);

bool sl_metric_is_shown(const sl_metric_row *row, sl_group group);

typedef struct sl_run_name {
    char text[512];
} sl_run_name;

/* "lru at budget=25%". `cell` is empty without a sweep. */
sl_run_name sl_name_run(const char *variant, const char *cell);

#endif
