/* Means, percentiles, and how sure a mean of a few paired differences is. */
#ifndef SL_APP_STATISTICS_H
#define SL_APP_STATISTICS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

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

/* Of rising values, or NAN without any. By nearest rank, so it is one that was measured. */
static inline double sl_percentile(const double *sorted, uint64_t count, uint32_t percent) {
    const uint64_t rank = (percent * count + 99) / 100;
    return count ? sorted[rank - (rank > 0)] : NAN;
}

void sl_sort_numbers(double *numbers, uint64_t count);

enum { SL_MAX_REPEATS = 1000 };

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
