/* The symmetric bootstrap-t interval. Each resample is scaled by its own standard error, which
 * keeps the coverage at 5 to 10 pairs, where percentiles of the mean are far too narrow. */
#include "app/experiment/interval.h"

#include "base/compare.h"
#include "base/hash.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { RESAMPLES = 999, RANK_95 = 950 };

typedef struct moments {
    double mean, error;
} moments;

/* Resample 0 is the sample itself. Sums are taken from one of the values, so that equal values have
 * an error of exactly 0. */
static moments moments_of(const double *values, uint32_t count, uint32_t resample) {
    double first = 0;
    double sum = 0;
    double squares = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double value = values[resample ? (sl_hash(resample, i) >> 32) * count >> 32 : i];
        first = i == 0 ? value : first;
        sum += value - first;
        squares += (value - first) * (value - first);
    }
    return (moments){first + sum / count,
                     sqrt(fmax(squares - sum * sum / count, 0) / (count - 1) / count)};
}

sl_interval sl_interval_of(const double *differences, uint32_t count) {
    assert(count >= SL_LEAST_PAIRS);
    const moments sample = moments_of(differences, count, 0);
    if (!(sample.error > 0)) {
        return (sl_interval){sample.mean, sample.mean, sample.mean};
    }
    double distances[RESAMPLES];
    /* A resample of equal values has no scale, and is drawn again. */
    for (uint32_t kept = 0, drawn = 1; kept < RESAMPLES; drawn++) {
        const moments resampled = moments_of(differences, count, drawn);
        if (resampled.error > 0) {
            distances[kept++] = fabs(resampled.mean - sample.mean) / resampled.error;
        }
    }
    qsort(distances, RESAMPLES, sizeof *distances, sl_compare_doubles);
    const double reach = distances[RANK_95 - 1] * sample.error;
    return (sl_interval){sample.mean, sample.mean - reach, sample.mean + reach};
}
