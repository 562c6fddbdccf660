#include "app/quality.h"

#include "app/cli.h"
#include "app/config.h"

#include <stdlib.h>

enum { WINDOW = 8, WINDOW_STEP = 4 };

/* The default plugins are exact, and only the background changes what they draw. */
static cJSON *reference_config(const sl_setup *setup, sl_error *error) {
    static const char *const kept[] = {"background", "threads"};
    cJSON *config = sl_default_plugins();
    bool ok = (config || SL_NO_MEMORY(error)) && sl_config_set(config, "budget=100TB", error) &&
              sl_config_set(config, "detail=0", error) &&
              sl_config_set(config, "prefetch=none", error);
    for (uint32_t i = 0; ok && i < sizeof kept / sizeof *kept; i++) {
        const cJSON *value = sl_json_get(setup->config, kept[i]);
        ok = !value || sl_config_put(config, kept[i], value, error);
    }
    if (!ok) {
        cJSON_Delete(config);
    }
    return ok ? config : NULL;
}

static bool draw_all(sl_references *references, sl_context *context, sl_scene *scene,
                     sl_error *error) {
    sl_settings *settings = sl_settings_from(context, references->config, NULL, error);
    sl_session *session = settings ? sl_session_create(scene, settings, 0, error) : NULL;
    bool ok = session != NULL;
    sl_frame frame = {0};
    for (uint32_t i = 0; ok && i < references->count; i++) {
        sl_progress("drawing the reference pictures", (double)i / references->count);
        sl_frame_report report;
        frame.camera = references->cameras[i];
        ok = sl_picture_take(&references->pictures[i], session, &frame, &report, error);
    }
    sl_session_destroy(session);
    sl_settings_destroy(settings);
    return ok || SL_FAIL_IN(error, "the reference pictures (\"quality\": false skips them): ");
}

bool sl_references_draw(sl_references *references, sl_context *context, sl_scene *scene,
                        const sl_setup *setup, const sl_camera *cameras, uint32_t count,
                        sl_error *error) {
    cJSON *config = reference_config(setup, error);
    if (!config) {
        return false;
    }
    if (count == references->count && cJSON_Compare(config, references->config, true) &&
        memcmp((const void *)cameras, (const void *)references->cameras, count * sizeof *cameras) ==
            0) {
        cJSON_Delete(config);
        return true;
    }
    sl_references_free(references);
    references->config = config;
    references->count = count;
    memcpy(references->cameras, cameras, count * sizeof *cameras);
    return draw_all(references, context, scene, error);
}

void sl_references_free(sl_references *references) {
    for (uint32_t i = 0; i < references->count; i++) {
        free(references->pictures[i].rgb);
    }
    cJSON_Delete(references->config);
    *references = (sl_references){0};
}

/* Rec. 601, in 256ths. */
static uint32_t luma(const uint8_t *rgb) { return 77U * rgb[0] + 150U * rgb[1] + 29U * rgb[2]; }

/* Wang, Bovik, Sheikh and Simoncelli's index, with their constants, over one square of luma. */
static double window_ssim(const sl_picture *first, const sl_picture *second, uint32_t left,
                          uint32_t top, uint32_t side) {
    uint64_t sums[2] = {0, 0};
    uint64_t squares = 0;
    uint64_t products = 0;
    for (size_t y = top; y < top + side; y++) {
        for (size_t x = left; x < left + side; x++) {
            const uint64_t a = luma(first->rgb + 3 * (y * first->width + x));
            const uint64_t b = luma(second->rgb + 3 * (y * first->width + x));
            sums[0] += a;
            sums[1] += b;
            squares += a * a + b * b;
            products += a * b;
        }
    }
    const double range = 255.0 * 256;
    const double count = (double)side * side;
    const double a = (double)sums[0] / count / range;
    const double b = (double)sums[1] / count / range;
    const double variances = (double)squares / count / (range * range) - a * a - b * b;
    const double covariance = (double)products / count / (range * range) - a * b;
    return (2 * a * b + 1e-4) * (2 * covariance + 9e-4) /
           ((a * a + b * b + 1e-4) * (variances + 9e-4));
}

void sl_quality_add(sl_quality *quality, const sl_picture *picture, const sl_picture *reference) {
    const size_t values = (size_t)picture->width * picture->height * 3;
    uint64_t squared_error = 0;
    for (size_t i = 0; i < values; i++) {
        const int32_t difference = picture->rgb[i] - reference->rgb[i];
        squared_error += (uint32_t)(difference * difference);
    }
    const uint32_t side = (uint32_t)fmin(WINDOW, fmin(picture->width, picture->height));
    double ssim = 0;
    double windows = 0;
    for (uint32_t top = 0; top + side <= picture->height; top += WINDOW_STEP) {
        for (uint32_t left = 0; left + side <= picture->width; left += WINDOW_STEP) {
            ssim += window_ssim(picture, reference, left, top, side);
            windows++;
        }
    }
    quality->frames++;
    quality->squared_error += (double)squared_error / (double)values;
    quality->ssim += ssim / windows;
}

double sl_quality_psnr(const sl_quality *quality) {
    return -10 * log10(fmax(quality->squared_error / quality->frames / (255.0 * 255), 1e-10));
}
