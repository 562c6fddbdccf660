/* The oracle for every raster and culler: the equations of Kerbl, Kopanas, Leimkühler and
 * Drettakis (2023), in doubles, one splat and one pixel at a time. It takes the source's values,
 * and shares no arithmetic with the product. */
#ifndef SL_TEST_REFERENCE_H
#define SL_TEST_REFERENCE_H

#include "tests/support/splats.h"

typedef struct test_picture {
    uint8_t *rgb;
    uint32_t width, height;
} test_picture;

test_picture test_reference_render(const test_splats *scene, const sl_camera *camera,
                                   const double background[3]);

/* Whether the splat gives any pixel an alpha of 1/255 or more. */
bool test_reference_draws(const test_splats *scene, uint32_t index, const sl_camera *camera);

double test_psnr(test_picture a, test_picture b);

#endif
