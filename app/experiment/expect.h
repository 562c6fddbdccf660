/* The setting `expect`: limits on the figures of a run. */
#ifndef SL_APP_EXPERIMENT_EXPECT_H
#define SL_APP_EXPERIMENT_EXPECT_H

#include "base/json.h"

/* A list of {"figure": its full dotted key, "min" or "max": a number}. `expect` may be NULL. A
 * message starts with the key at fault. */
cJSON *sl_expect_read(const cJSON *expect, sl_error *error);

/* Adds `worst` and `met` to each of such a list, from a run's repeats. False without memory. */
bool sl_expect_judge(cJSON *expectations, const cJSON *repeats);

#endif
