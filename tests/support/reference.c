#include "tests/support/reference.h"

typedef struct matrix {
    double m[3][3];
} matrix;

typedef struct footprint {
    uint32_t index;
    double depth;
    double centre[2]; /* in pixels from the top left corner */
    double xx, xy, yy;
    double opacity;
    uint32_t low[2], high[2]; /* pixels that it may touch; `high` is one past */
    double direction[3];
} footprint;

static matrix product(matrix a, matrix b, bool transpose_b) {
    matrix c = {{{0}}};
    for (uint32_t i = 0; i < 27; i++) {
        const uint32_t row = i / 9;
        const uint32_t column = i / 3 % 3;
        c.m[row][column] +=
            a.m[row][i % 3] * (transpose_b ? b.m[column][i % 3] : b.m[i % 3][column]);
    }
    return c;
}

static void make_unit(double *v, uint32_t size) {
    double length = 0;
    for (uint32_t i = 0; i < size; i++) {
        length = hypot(length, v[i]);
    }
    for (uint32_t i = 0; i < size; i++) {
        v[i] /= length;
    }
}

/* Rows: right, down and forward. */
static matrix world_to_camera(const sl_camera *camera) {
    matrix w;
    double along = 0;
    for (uint32_t i = 0; i < 3; i++) {
        w.m[2][i] = camera->target[i] - camera->eye[i];
    }
    make_unit(w.m[2], 3);
    for (uint32_t i = 0; i < 3; i++) {
        along += camera->up[i] * w.m[2][i];
    }
    for (uint32_t i = 0; i < 3; i++) {
        w.m[1][i] = along * w.m[2][i] - camera->up[i];
    }
    make_unit(w.m[1], 3);
    w.m[0][0] = w.m[1][1] * w.m[2][2] - w.m[1][2] * w.m[2][1];
    w.m[0][1] = w.m[1][2] * w.m[2][0] - w.m[1][0] * w.m[2][2];
    w.m[0][2] = w.m[1][0] * w.m[2][1] - w.m[1][1] * w.m[2][0];
    return w;
}

static matrix covariance_of(const sl_splat *splat) {
    double q[4] = {splat->rotation[0], splat->rotation[1], splat->rotation[2], splat->rotation[3]};
    make_unit(q, 4);
    const double w = q[0];
    const double x = q[1];
    const double y = q[2];
    const double z = q[3];
    const matrix rotation = {{{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
                              {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
                              {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}}};
    matrix scale = {{{0}}};
    for (uint32_t i = 0; i < 3; i++) {
        scale.m[i][i] = exp((double)splat->log_scale[i]);
    }
    const matrix axes = product(rotation, scale, false);
    return product(axes, axes, true);
}

static bool project(const test_splats *scene, uint32_t index, const sl_camera *camera, matrix w,
                    footprint *out) {
    const sl_splat *splat = &scene->splats[index];
    double seen[3] = {0, 0, 0};
    *out = (footprint){.index = index, .opacity = splat->opacity};
    for (uint32_t i = 0; i < 3; i++) {
        out->direction[i] = scene->origin[i] + splat->centre[i] - camera->eye[i];
        for (uint32_t row = 0; row < 3; row++) {
            seen[row] += w.m[row][i] * out->direction[i];
        }
    }
    out->depth = seen[2];
    if (!sl_splat_valid(splat, scene->sh_degree) || seen[2] < camera->near ||
        seen[2] > camera->far) {
        return false;
    }
    const double size[2] = {camera->width, camera->height};
    const double focal = size[1] / 2 / tan(camera->fov_deg / 2 * M_PI / 180);
    matrix jacobian = {{{0}}};
    for (uint32_t i = 0; i < 2; i++) {
        const double limit = 1.3 * size[i] / 2 / focal;
        jacobian.m[i][i] = focal / seen[2];
        jacobian.m[i][2] = -focal / seen[2] * fmax(-limit, fmin(limit, seen[i] / seen[2]));
        out->centre[i] = size[i] / 2 + focal * seen[i] / seen[2];
    }
    const matrix to_screen = product(jacobian, w, false);
    const matrix flat = product(product(to_screen, covariance_of(splat), false), to_screen, true);
    out->xx = flat.m[0][0] + 0.3;
    out->xy = flat.m[0][1];
    out->yy = flat.m[1][1] + 0.3;
    if (scene->antialiased) {
        out->opacity *= sqrt(fmax(0, flat.m[0][0] * flat.m[1][1] - out->xy * out->xy) /
                             (out->xx * out->yy - out->xy * out->xy));
    }
    for (uint32_t i = 0; i < 2; i++) {
        const double reach = sqrt(2 * log(fmax(1, 255 * out->opacity)) * (i ? out->yy : out->xx));
        out->low[i] = (uint32_t)fmin(size[i], fmax(0, floor(out->centre[i] - reach)));
        out->high[i] = (uint32_t)fmin(size[i], fmax(0, ceil(out->centre[i] + reach)));
    }
    return true;
}

static double alpha_at(const footprint *splat, uint32_t column, uint32_t row) {
    const double x = column + 0.5 - splat->centre[0];
    const double y = row + 0.5 - splat->centre[1];
    const double squared = (splat->yy * x * x - 2 * splat->xy * x * y + splat->xx * y * y) /
                           (splat->xx * splat->yy - splat->xy * splat->xy);
    const double alpha = fmin(0.99, splat->opacity * exp(-squared / 2));
    return alpha < 1.0 / 255 ? 0 : alpha;
}

/* The real spherical harmonic of degree l and order m, with the Condon-Shortley phase, from the
 * recurrence for the associated Legendre polynomials. */
static double harmonic(int32_t l, int32_t m, const double d[3]) {
    const int32_t order = abs(m);
    double legendre = 1;
    double before = 0;
    for (int32_t i = 1; i <= order; i++) {
        legendre *= -(2 * i - 1) * hypot(d[0], d[1]);
    }
    for (int32_t i = order + 1; i <= l; i++) {
        const double next =
            ((2 * i - 1) * d[2] * legendre - (i + order - 1) * before) / (i - order);
        before = legendre;
        legendre = next;
    }
    const double norm =
        sqrt((2 * l + 1) / (4 * M_PI) * tgamma(l - order + 1) / tgamma(l + order + 1));
    const double angle = order * atan2(d[1], d[0]);
    return norm * legendre * (m == 0 ? 1 : M_SQRT2 * (m > 0 ? cos(angle) : sin(angle)));
}

static void colour_of(const test_splats *scene, footprint *seen, double colour[3]) {
    const sl_splat *splat = &scene->splats[seen->index];
    make_unit(seen->direction, 3);
    for (uint32_t k = 0; k < 3; k++) {
        colour[k] = splat->colour[k];
    }
    const float *coefficient = splat->sh;
    for (int32_t l = 1; l <= (int32_t)scene->sh_degree; l++) {
        for (int32_t m = -l; m <= l; m++) {
            const double basis = harmonic(l, m, seen->direction);
            for (uint32_t k = 0; k < 3; k++) {
                colour[k] += basis * *coefficient++;
            }
        }
    }
}

static int farthest_first(const void *first, const void *second) {
    const footprint *a = first;
    const footprint *b = second;
    return a->depth != b->depth ? (a->depth < b->depth) - (a->depth > b->depth)
                                : (a->index < b->index) - (a->index > b->index);
}

static void blend(const test_splats *scene, footprint *splat, uint32_t width, double *pixels) {
    double colour[3];
    colour_of(scene, splat, colour);
    for (uint32_t row = splat->low[1]; row < splat->high[1]; row++) {
        for (uint32_t column = splat->low[0]; column < splat->high[0]; column++) {
            const double alpha = alpha_at(splat, column, row);
            double *pixel = pixels + 3 * ((size_t)row * width + column);
            for (uint32_t k = 0; k < 3; k++) {
                pixel[k] = alpha * fmax(0, colour[k]) + (1 - alpha) * pixel[k];
            }
        }
    }
}

test_picture test_reference_render(const test_splats *scene, const sl_camera *camera,
                                   const double background[3]) {
    const size_t values = (size_t)camera->width * camera->height * 3;
    footprint *footprints = calloc(scene->count + 1, sizeof *footprints);
    double *pixels = calloc(values, sizeof *pixels);
    CHECK(footprints && pixels, "out of memory");
    const matrix w = world_to_camera(camera);
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->count; i++) {
        count += project(scene, i, camera, w, &footprints[count]);
    }
    qsort(footprints, count, sizeof *footprints, farthest_first);
    for (size_t i = 0; i < values; i++) {
        pixels[i] = background[i % 3];
    }
    for (uint32_t i = 0; i < count; i++) {
        blend(scene, &footprints[i], camera->width, pixels);
    }
    const test_picture picture = {test_alloc(values, 1), camera->width, camera->height};
    for (size_t i = 0; i < values; i++) {
        picture.rgb[i] = (uint8_t)round(255 * fmin(1, pixels[i]));
    }
    free(pixels);
    free(footprints);
    return picture;
}

bool test_reference_draws(const test_splats *scene, uint32_t index, const sl_camera *camera) {
    footprint splat;
    if (!project(scene, index, camera, world_to_camera(camera), &splat)) {
        return false;
    }
    for (uint32_t row = splat.low[1]; row < splat.high[1]; row++) {
        for (uint32_t column = splat.low[0]; column < splat.high[0]; column++) {
            if (alpha_at(&splat, column, row) > 0) {
                return true;
            }
        }
    }
    return false;
}

double test_psnr(test_picture a, test_picture b) {
    CHECK(a.width == b.width && a.height == b.height, "the pictures differ in size");
    const size_t values = (size_t)a.width * a.height * 3;
    double sum = 0;
    for (size_t i = 0; i < values; i++) {
        sum += pow(a.rgb[i] - b.rgb[i], 2);
    }
    return 10 * log10(255.0 * 255 * (double)values / sum);
}
