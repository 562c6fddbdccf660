#include "app/experiment/detail.h"

#include "app/experiment/thumbnail.h"
#include "app/experiment/tile_map.h"
#include "app/json.h"
#include "app/statistics.h"

#include <stdlib.h>

enum { POINTS = 200, WORST_FRAMES = 3 };

typedef enum column {
    TIME,
    RESIDENT,
    RESERVED,
    RELEASING,
    WANTED,
    LOADED,
    MISSING_DETAIL,
    EYE_ACROSS,
    EYE_ALONG,
    HEADING,
    COLUMN_COUNT
} column;

static const struct {
    const char *group, *key;
    double steps; /* in 1, to which it is rounded */
} columns[COLUMN_COUNT] = {
    [TIME] = {"series", "time_s", 1e3},
    [RESIDENT] = {"series", "resident_bytes", 1},
    [RESERVED] = {"series", "reserved_bytes", 1},
    [RELEASING] = {"series", "releasing_bytes", 1},
    [WANTED] = {"series", "wanted_bytes", 1},
    [LOADED] = {"series", "loaded_bytes", 1},
    [MISSING_DETAIL] = {"series", "missing_detail", 1e5},
    [EYE_ACROSS] = {"path", "across", 1e6},
    [EYE_ALONG] = {"path", "along", 1e6},
    [HEADING] = {"path", "heading_deg", 1},
};

struct sl_detail {
    const sl_scene_info *scene;
    sl_ground ground;
    uint32_t frames, frames_done;
    double time_s;
    uint32_t point_count, point_frames; /* the frames so far in the last point */
    uint64_t point_peak_bytes, loaded_bytes;
    double values[COLUMN_COUNT][POINTS];
    cJSON *worst[WORST_FRAMES]; /* by rising PSNR, and then NULL */
    uint32_t loads[];           /* by tile */
};

sl_detail *sl_detail_create(const sl_scene_info *scene, const sl_camera *first, uint32_t frames,
                            sl_error *error) {
    sl_detail *detail = calloc(1, sizeof *detail + scene->tile_count * sizeof *detail->loads);
    if (!detail) {
        (void)SL_NO_MEMORY(error);
        return NULL;
    }
    detail->scene = scene;
    detail->ground = sl_ground_of(scene, first->up);
    detail->frames = frames;
    return detail;
}

void sl_detail_destroy(sl_detail *detail) {
    for (uint32_t i = 0; detail && i < WORST_FRAMES; i++) {
        cJSON_Delete(detail->worst[i]);
    }
    free(detail);
}

static void begin_point(sl_detail *detail, const sl_frame *frame) {
    const uint32_t point = detail->point_count++;
    const uint32_t *axes = detail->ground.axes;
    const double *eye = frame->camera.eye;
    double ahead[3];
    sl_add_scaled(frame->camera.target, -1, eye, ahead);
    detail->values[TIME][point] = frame->time_s;
    detail->values[EYE_ACROSS][point] = eye[axes[0]];
    detail->values[EYE_ALONG][point] = eye[axes[1]];
    detail->values[HEADING][point] = atan2(ahead[axes[1]], ahead[axes[0]]) * 180 / M_PI;
    detail->point_frames = 0;
    detail->point_peak_bytes = 0;
}

void sl_detail_frame(sl_detail *detail, const sl_frame *frame, const sl_frame_report *report,
                     double missing_detail) {
    if ((uint64_t)detail->frames_done++ * POINTS >=
        (uint64_t)detail->point_count * detail->frames) {
        begin_point(detail, frame);
    }
    detail->time_s = frame->time_s;
    for (uint32_t i = 0; i < report->event_count; i++) {
        if (report->events[i].type == SL_EVENT_ADMITTED) {
            detail->loads[report->events[i].tile]++;
            detail->loaded_bytes += report->events[i].bytes;
        }
    }
    const uint32_t point = detail->point_count - 1;
    detail->values[LOADED][point] = (double)detail->loaded_bytes;
    detail->values[WANTED][point] =
        fmax(detail->values[WANTED][point], (double)report->wanted_bytes);
    double *mean = &detail->values[MISSING_DETAIL][point];
    *mean += (missing_detail - *mean) / ++detail->point_frames;
    /* The parts come from one frame, or their sum could pass the budget. */
    if (sl_ledger_total(&report->ledger) >= detail->point_peak_bytes) {
        detail->point_peak_bytes = sl_ledger_total(&report->ledger);
        detail->values[RESIDENT][point] = (double)report->ledger.resident_bytes;
        detail->values[RESERVED][point] = (double)report->ledger.reserved_bytes;
        detail->values[RELEASING][point] = (double)report->ledger.releasing_bytes;
    }
}

bool sl_detail_picture(sl_detail *detail, const sl_picture *picture, const sl_picture *reference,
                       double psnr, sl_error *error) {
    cJSON **worst = detail->worst;
    uint32_t rank = 0;
    while (rank < WORST_FRAMES && worst[rank] &&
           (!reference || sl_result_number(worst[rank], "psnr") <= psnr)) {
        rank++;
    }
    if (rank == WORST_FRAMES) {
        return true;
    }
    cJSON *json = cJSON_CreateObject();
    if (!(cJSON_AddNumberToObject(json, "frame", detail->frames_done) &&
          cJSON_AddNumberToObject(json, "time_s", detail->time_s) &&
          sl_json_put(json, "picture", sl_thumbnail(picture)) &&
          (!reference ||
           (cJSON_AddNumberToObject(json, "psnr", psnr) &&
            sl_json_put(json, "reference", sl_thumbnail(reference)) &&
            sl_json_put(json, "difference", sl_thumbnail_of_difference(picture, reference)))))) {
        cJSON_Delete(json);
        return SL_NO_MEMORY(error);
    }
    cJSON_Delete(worst[WORST_FRAMES - 1]);
    for (uint32_t i = WORST_FRAMES - 1; i > rank; i--) {
        worst[i] = worst[i - 1];
    }
    worst[rank] = json;
    return true;
}

static bool put_column(cJSON *json, const sl_detail *detail, column which) {
    const double steps = columns[which].steps;
    double rounded[POINTS];
    for (uint32_t i = 0; i < detail->point_count; i++) {
        rounded[i] = round(detail->values[which][i] * steps) / steps;
    }
    return sl_put_vector(sl_json_get(json, columns[which].group), columns[which].key, rounded,
                         (int)detail->point_count);
}

static bool put_stages(cJSON *json, double *const stage_ms[], const uint32_t stage_count[]) {
    static const int percents[] = {0,  1,  2,  5,  10, 15, 20, 25, 30, 35, 40, 45, 50,
                                   55, 60, 65, 70, 75, 80, 85, 90, 95, 98, 99, 100};
    enum { COUNT = sizeof percents / sizeof *percents };
    cJSON *stages = cJSON_AddObjectToObject(json, "stage_ms");
    cJSON *samples = cJSON_AddObjectToObject(json, "stage_samples");
    bool ok =
        stages && samples && sl_json_put(json, "percents", cJSON_CreateIntArray(percents, COUNT));
    for (sl_stage stage = 0; ok && stage < SL_STAGE_COUNT; stage++) {
        if (stage_count[stage] > 0) {
            double times[COUNT];
            for (uint32_t i = 0; i < COUNT; i++) {
                const double ms =
                    sl_percentile(stage_ms[stage], stage_count[stage], (uint32_t)percents[i]);
                times[i] = round(ms * 1e6) / 1e6;
            }
            ok = sl_put_vector(stages, sl_stage_name(stage), times, COUNT) &&
                 cJSON_AddNumberToObject(samples, sl_stage_name(stage), stage_count[stage]);
        }
    }
    return ok;
}

cJSON *sl_detail_json(const sl_detail *detail, double *const stage_ms[SL_STAGE_COUNT],
                      const uint32_t stage_count[SL_STAGE_COUNT]) {
    cJSON *json = cJSON_CreateObject();
    bool ok = cJSON_AddObjectToObject(json, "series") && cJSON_AddObjectToObject(json, "path");
    for (column which = 0; ok && which < COLUMN_COUNT; which++) {
        ok = put_column(json, detail, which);
    }
    cJSON *frames = cJSON_AddArrayToObject(json, "frames");
    for (uint32_t i = 0; ok && i < WORST_FRAMES && detail->worst[i]; i++) {
        ok = frames && cJSON_AddItemToArray(frames, cJSON_Duplicate(detail->worst[i], true));
    }
    return sl_whole(json, ok && frames && put_stages(json, stage_ms, stage_count) &&
                              sl_tile_map_add(json, detail->scene, detail->ground, detail->loads));
}
