#include "app/experiment/quality.h"

#include <math.h>

enum { WINDOW = 8, WINDOW_STEP = 4 };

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

double sl_quality_add(sl_quality *quality, const sl_picture *picture, const sl_picture *reference) {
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
    const sl_quality own = {1, (double)squared_error / (double)values, ssim / windows};
    quality->frames++;
    quality->squared_error += own.squared_error;
    quality->ssim += own.ssim;
    return sl_quality_psnr(&own);
}

double sl_quality_psnr(const sl_quality *quality) {
    return -10 * log10(fmax(quality->squared_error / quality->frames / (255.0 * 255), 1e-10));
}
