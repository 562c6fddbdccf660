/* How sure a mean of a few paired differences is. */
#ifndef SL_APP_EXPERIMENT_INTERVAL_H
#define SL_APP_EXPERIMENT_INTERVAL_H

#include <stdbool.h>
#include <stdint.h>

/* Fewer have too few different resamples. */
enum { SL_LEAST_PAIRS = 5, SL_TRIMMED_ONE_IN = 8 };

typedef struct sl_interval {
    double mean, low, high;
} sl_interval;

/* At 95%, from at least SL_LEAST_PAIRS differences. The same ones give the same interval. `trims`
 * leaves out an eighth at each end, for times: one job that was disturbed would otherwise hide a
 * real difference. */
sl_interval sl_interval_of(const double *differences, uint32_t count, bool trims);

#endif
