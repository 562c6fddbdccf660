/* The facts of a scene, gathered from its splats as they stream past. */
#ifndef SL_FORMATS_SURVEY_H
#define SL_FORMATS_SURVEY_H

#include "formats/lod/points.h"
#include "formats/reader.h"

#include <pthread.h>

/* Start it zeroed. */
typedef struct sl_survey {
    const sl_host *host;
    sl_scene_info info; /* whole after sl_survey_end */
    pthread_mutex_t lock;
    uint64_t valid_count, opacity_sum;
    sl_bounds bounds;
    sl_point *sample; /* one splat from each run of `stride`; the same at any thread count */
    uint32_t sample_count, stride;
} sl_survey;

bool sl_survey_begin(sl_survey *survey, const sl_host *host, const sl_scene_info *header,
                     sl_error *error);

/* As sl_sink.put. Sets valid[i] for each splat. */
void sl_survey_add(sl_survey *survey, uint64_t first, const sl_splat *splats, uint32_t count,
                   bool *valid);
void sl_survey_end(sl_survey *survey);
void sl_survey_free(sl_survey *survey);

/* Sets focus_min and focus_max from a fair sample of the centres, and `up` if that is 0,0,0. */
void sl_survey_focus(const sl_point *sample, uint32_t count, sl_scene_info *info);

/* Reads a source for its facts alone. `fetch` is as in sl_sink. */
bool sl_survey_source(const sl_host *host, sl_fetch *fetch, sl_reader read, const char *source,
                      sl_scene_info *info, sl_error *error);

#endif
