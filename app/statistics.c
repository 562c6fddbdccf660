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

/* With each value's place in rising order, a resample is sorted by counting. */
typedef struct ranking {
    double sorted[SL_MAX_REPEATS];
    uint32_t places[SL_MAX_REPEATS], count;
} ranking;

static void rank(ranking *values, const double *differences, uint32_t count) {
    values->count = count;
    sl_sort_numbers(memcpy(values->sorted, differences, count * sizeof *differences), count);
    for (uint32_t i = 0; i < count; i++) {
        const double *found =
            bsearch(&differences[i], values->sorted, count, sizeof *found, sl_compare_doubles);
        values->places[i] = found ? (uint32_t)(found - values->sorted) : 0;
    }
}

static void draw(const ranking *values, uint32_t resample, double *drawn) {
    const uint32_t count = values->count;
    uint32_t starts[SL_MAX_REPEATS + 1];
    uint32_t places[SL_MAX_REPEATS];
    memset(starts, 0, (count + 1) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        places[i] = values->places[(sl_hash(resample, i) >> 32) * count >> 32];
        starts[places[i] + 1]++;
    }
    for (uint32_t i = 1; i < count; i++) {
        starts[i] += starts[i - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        drawn[starts[places[i]]++] = values->sorted[places[i]];
    }
}

/* The values that are trimmed count towards the spread as the nearest that is kept. Sums are taken
 * from one of the values, so that equal values have a spread of exactly 0. */
static moments moments_of(const double *drawn, uint32_t count, uint32_t trim) {
    const double low = drawn[trim];
    const double range = drawn[count - 1 - trim] - low;
    double sum = 0;
    double squares = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double value = i < trim ? 0 : i < count - trim ? drawn[i] - low : range;
        sum += value;
        squares += value * value;
    }
    return (moments){low + (sum - trim * range) / (count - 2 * trim),
                     sqrt(fmax(squares - sum * sum / count, 0))};
}

sl_interval sl_interval_of(const double *differences, uint32_t count, bool trims) {
    assert(count >= SL_LEAST_PAIRS && count <= SL_MAX_REPEATS);
    const uint32_t trim = trims ? count / SL_TRIMMED_ONE_IN : 0;
    ranking values;
    rank(&values, differences, count);
    const moments sample = moments_of(values.sorted, count, trim);
    if (!(sample.spread > 0)) {
        return (sl_interval){sample.mean, sample.mean, sample.mean};
    }
    double distances[RESAMPLES];
    /* A resample of equal values has no scale, and is drawn again. */
    for (uint32_t kept = 0, resample = 1; kept < RESAMPLES; resample++) {
        double drawn[SL_MAX_REPEATS];
        draw(&values, resample, drawn);
        const moments resampled = moments_of(drawn, count, trim);
        if (resampled.spread > 0) {
            distances[kept++] = fabs(resampled.mean - sample.mean) /
                                fmax(resampled.spread, LEAST_SPREAD * sample.spread);
        }
    }
    sl_sort_numbers(distances, RESAMPLES);
    const double reach = distances[RANK_95 - 1] * sample.spread;
    return (sl_interval){sample.mean, sample.mean - reach, sample.mean + reach};
}
