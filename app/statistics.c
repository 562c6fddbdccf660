/* The symmetric bootstrap-t interval. Each resample is scaled by its own standard error, which
 * keeps the coverage at 5 to 10 pairs, where percentiles of the mean are far too narrow. */
#include "app/statistics.h"

#include "base/compare.h"
#include "base/hash.h"

#include <assert.h>
#include <stdlib.h>

enum { RESAMPLES = 999, RANK_95 = 950 };

/* A resample that misses the one odd value of a few has next to no spread, and scaled by that would
 * stretch the interval without bound. It counts as at least this much of the sample's. */
#define LEAST_SPREAD 0.2

void sl_sort_numbers(double *numbers, uint64_t count) {
    if (count > 0) {
        qsort(numbers, count, sizeof *numbers, sl_compare_doubles);
    }
}

/* `spread` is the standard error, but for a factor that every resample shares. */
typedef struct moments {
    double mean, spread;
} moments;

/* Resample 0 is the sample itself. The values that are trimmed count towards the spread as the
 * nearest that is kept. Sums are taken from one of the values, so that equal
 * values have a spread of exactly 0. */
static moments moments_of(const double *values, uint32_t count, uint32_t trim, uint32_t resample) {
    double drawn[SL_MAX_REPEATS];
    for (uint32_t i = 0; i < count; i++) {
        drawn[i] = values[resample ? (sl_hash(resample, i) >> 32) * count >> 32 : i];
    }
    qsort(drawn, count, sizeof *drawn, sl_compare_doubles);
    const double low = drawn[trim];
    const double range = drawn[count - 1 - trim] - low;
    double sum = 0;
    double squares = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double value = fmin(fmax(drawn[i] - low, 0), range);
        sum += value;
        squares += value * value;
    }
    return (moments){low + (sum - trim * range) / (count - 2 * trim),
                     sqrt(fmax(squares - sum * sum / count, 0))};
}

sl_interval sl_interval_of(const double *differences, uint32_t count, bool trims) {
    assert(count >= SL_LEAST_PAIRS && count <= SL_MAX_REPEATS);
    const uint32_t trim = trims ? count / SL_TRIMMED_ONE_IN : 0;
    const moments sample = moments_of(differences, count, trim, 0);
    if (!(sample.spread > 0)) {
        return (sl_interval){sample.mean, sample.mean, sample.mean};
    }
    double distances[RESAMPLES];
    /* A resample of equal values has no scale, and is drawn again. */
    for (uint32_t kept = 0, drawn = 1; kept < RESAMPLES; drawn++) {
        const moments resampled = moments_of(differences, count, trim, drawn);
        if (resampled.spread > 0) {
            distances[kept++] = fabs(resampled.mean - sample.mean) /
                                fmax(resampled.spread, LEAST_SPREAD * sample.spread);
        }
    }
    sl_sort_numbers(distances, RESAMPLES);
    const double reach = distances[RANK_95 - 1] * sample.spread;
    return (sl_interval){sample.mean, sample.mean - reach, sample.mean + reach};
}
