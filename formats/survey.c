#include "formats/survey.h"

#include "base/compare.h"
#include "base/hash.h"

#include <stdlib.h>

/* The focus leaves out this share of the splats at each end of each axis. */
#define OUTLIER_SHARE 0.02

/* Opacities are summed as integers, so that the order of the threads cannot change the mean. */
#define OPACITY_UNIT 0x1p24F

#define NO_SPLAT UINT32_MAX

enum { FOCUS_SAMPLES = 4096, LONGEST_STRIDE = 1024 };

bool sl_survey_begin(sl_survey *survey, const sl_host *host, const sl_scene_info *header,
                     sl_error *error) {
    const uint64_t stride = header->splats / FOCUS_SAMPLES + 1;
    *survey = (sl_survey){.host = host,
                          .info = *header,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .bounds = sl_bounds_empty(),
                          .stride = (uint32_t)MIN(stride, LONGEST_STRIDE)};
    survey->sample_count = (uint32_t)(header->splats / survey->stride) + 1;
    survey->sample = sl_allocate(host, survey->sample_count * sizeof *survey->sample, error);
    for (uint32_t i = 0; survey->sample && i < survey->sample_count; i++) {
        survey->sample[i].index = NO_SPLAT;
    }
    return survey->sample != NULL;
}

void sl_survey_add(sl_survey *survey, uint64_t first, const sl_splat *splats, uint32_t count,
                   bool *valid) {
    sl_bounds bounds = sl_bounds_empty();
    uint64_t valid_count = 0;
    uint64_t opacity_sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float *at = splats[i].centre;
        valid[i] = sl_splat_valid(&splats[i], survey->info.sh_degree);
        if (valid[i]) {
            sl_bounds_add(&bounds, &(sl_bounds){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}, 0});
            valid_count++;
            opacity_sum += (uint32_t)(sl_clamp(splats[i].opacity, 0, 255) * OPACITY_UNIT);
        }
    }
    for (uint64_t run = first / survey->stride; run * survey->stride < first + count; run++) {
        const uint64_t i = run * survey->stride + sl_hash(run, 0) % survey->stride - first;
        if (i < count && valid[i]) {
            memcpy(survey->sample[run].centre, splats[i].centre, sizeof splats[i].centre);
            survey->sample[run].index = (uint32_t)(first + i);
        }
    }
    pthread_mutex_lock(&survey->lock);
    sl_bounds_add(&survey->bounds, &bounds);
    survey->valid_count += valid_count;
    survey->opacity_sum += opacity_sum;
    pthread_mutex_unlock(&survey->lock);
}

void sl_survey_end(sl_survey *survey) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < survey->sample_count; i++) {
        survey->sample[kept] = survey->sample[i];
        kept += survey->sample[i].index != NO_SPLAT;
    }
    survey->sample_count = kept;
    sl_scene_info *info = &survey->info;
    const uint64_t count = survey->valid_count;
    info->skipped += info->splats - count;
    info->splats = count;
    info->mean_opacity = count ? (double)survey->opacity_sum / OPACITY_UNIT / (double)count : 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        info->min[axis] = info->origin[axis] + (count ? survey->bounds.min[axis] : 0);
        info->max[axis] = info->origin[axis] + (count ? survey->bounds.max[axis] : 0);
    }
    sl_survey_focus(survey->sample, kept, info);
}

void sl_survey_free(sl_survey *survey) {
    if (survey->host) {
        survey->host->deallocate(survey->host, survey->sample);
    }
}

/* Trainers leave scenes with -y up, as COLMAP does. A wide, flat scene is taken for a survey with z
 * as its height, and the side on which its splats are denser for the ground. */
static void guess_up(const double spread[3], double median_z, sl_scene_info *info) {
    if (2 * spread[2] < spread[0] && 2 * spread[2] < spread[1]) {
        info->up[2] = median_z - info->focus_min[2] <= info->focus_max[2] - median_z ? 1 : -1;
    } else {
        info->up[1] = -1;
    }
}

void sl_survey_focus(const sl_point *sample, uint32_t count, sl_scene_info *info) {
    const uint32_t used = MIN(count, FOCUS_SAMPLES);
    const uint32_t outliers = (uint32_t)(used * OUTLIER_SHARE);
    double median = 0;
    double spread[3]; /* between the quartiles */
    for (uint32_t axis = 0; axis < 3; axis++) {
        float sorted[FOCUS_SAMPLES] = {0};
        for (uint64_t i = 0; i < used; i++) {
            sorted[i] = sample[count * i / used].centre[axis];
        }
        qsort(sorted, used, sizeof *sorted, sl_compare_floats);
        info->focus_min[axis] = info->origin[axis] + sorted[outliers];
        info->focus_max[axis] = info->origin[axis] + sorted[used > 0 ? used - 1 - outliers : 0];
        spread[axis] = sorted[used * 3 / 4] - sorted[used / 4];
        median = info->origin[axis] + sorted[used / 2];
    }
    if (info->up[0] == 0 && info->up[1] == 0 && info->up[2] == 0) {
        guess_up(spread, median, info);
    }
}

typedef struct surveyor {
    sl_sink sink;
    sl_survey survey;
} surveyor;

static bool begin(sl_sink *sink, const sl_scene_info *header, sl_error *error) {
    return sl_survey_begin(&((surveyor *)sink)->survey, sink->host, header, error);
}

static void put(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count) {
    bool valid[SL_SINK_BATCH];
    sl_survey_add(&((surveyor *)sink)->survey, first, splats, count, valid);
}

bool sl_survey_source(const sl_host *host, sl_fetch *fetch, sl_reader read, const char *source,
                      sl_scene_info *info, sl_error *error) {
    surveyor self = {{host, begin, put, .fetch = fetch}};
    const bool ok = read(source, &self.sink, error);
    if (ok) {
        sl_survey_end(&self.survey);
        *info = self.survey.info;
    }
    sl_survey_free(&self.survey);
    return ok;
}
