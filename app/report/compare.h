/* The `comparisons` and `overall` of results.json. docs/experiments.md gives the rules. */
#ifndef SL_APP_REPORT_COMPARE_H
#define SL_APP_REPORT_COMPARE_H

#include "base/json.h"

#define SL_UNEQUAL_COLD_STARTS "the cold starts differ in length"
#define SL_BETTER_WORD "better"
#define SL_WORSE_WORD "worse"
#define SL_UNCLEAR_WORDS "no clear difference"

/* Fills those two arrays of `results` from its `runs`. False without memory. */
bool sl_compare_runs(cJSON *results);

#endif
