#include "formats/lod/blob.h"

#include "formats/unpack.h"

#include <cglm/cglm.h>
#include <float.h>

/* Opacity above 1 widens a splat's solid core. Far more only swells outlines. */
#define MAX_OPACITY 4

static const uint32_t rows[6] = {0, 1, 2, 0, 0, 1};
static const uint32_t columns[6] = {0, 1, 2, 1, 2, 2};

/* In proportion to the root mean square of the projected area, over all directions. */
static float area_of(const double variances[3], float blur) {
    const double a = variances[0] + blur;
    const double b = variances[1] + blur;
    const double c = variances[2] + blur;
    return (float)sqrt(a * b + b * c + c * a);
}

sl_blob sl_blob_of(const sl_splat *splat, float blur) {
    const float *q = splat->rotation;
    mat3 axes;
    glm_quat_mat3((versor){q[1], q[2], q[3], q[0]}, axes);
    sl_blob blob = {0};
    double variances[3];
    for (uint32_t k = 0; k < 3; k++) {
        const float variance = expf(2 * splat->log_scale[k]);
        variances[k] = variance;
        blob.centre[k] = splat->centre[k];
        blob.colour[k] = splat->colour[k];
        for (uint32_t i = 0; i < 6; i++) {
            blob.covariance[i] += variance * axes[k][rows[i]] * axes[k][columns[i]];
        }
    }
    blob.mass = sl_clamp(splat->opacity * area_of(variances, blur), 1e-30F, 1e30F);
    return blob;
}

float sl_blob_merge(sl_blob *into, const sl_blob *other) {
    const float share = other->mass / (into->mass + other->mass);
    const float both = share * (1 - share);
    vec3 gap;
    glm_vec3_sub((float *)other->centre, into->centre, gap);
    for (uint32_t i = 0; i < 6; i++) {
        into->covariance[i] += share * (other->covariance[i] - into->covariance[i]) +
                               both * gap[rows[i]] * gap[columns[i]];
    }
    for (uint32_t k = 0; k < 3; k++) {
        into->centre[k] += share * gap[k];
        into->colour[k] += share * (other->colour[k] - into->colour[k]);
    }
    into->spread += share * (other->spread - into->spread) + both * glm_vec3_norm2(gap);
    into->mass += other->mass;
    into->merged = true;
    return share;
}

/* Jacobi's method: turns the axes until the matrix is diagonal. */
static void diagonalise(double m[3][3], mat3 axes) {
    glm_mat3_identity(axes);
    for (uint32_t step = 0; step < 12; step++) {
        const uint32_t p = step % 3;
        const uint32_t q = (step + 1) % 3;
        const uint32_t r = (step + 2) % 3;
        if (fabs(m[p][q]) <= 1e-7 * (m[p][p] + m[q][q])) {
            continue;
        }
        const double theta = (m[q][q] - m[p][p]) / (2 * m[p][q]);
        const double tangent = copysign(1, theta) / (fabs(theta) + sqrt(theta * theta + 1));
        const double cosine = 1 / sqrt(tangent * tangent + 1);
        const double sine = tangent * cosine;
        const double pr = m[p][r];
        m[p][p] -= tangent * m[p][q];
        m[q][q] += tangent * m[p][q];
        m[p][q] = m[q][p] = 0;
        m[p][r] = m[r][p] = cosine * pr - sine * m[q][r];
        m[q][r] = m[r][q] = sine * pr + cosine * m[q][r];
        for (uint32_t k = 0; k < 3; k++) {
            const float first = axes[p][k];
            axes[p][k] = (float)(cosine * first - sine * axes[q][k]);
            axes[q][k] = (float)(sine * first + cosine * axes[q][k]);
        }
    }
}

void sl_blob_to_splat(const sl_blob *blob, float blur, sl_splat *splat) {
    double matrix[3][3];
    for (uint32_t i = 0; i < 6; i++) {
        matrix[rows[i]][columns[i]] = matrix[columns[i]][rows[i]] = blob->covariance[i];
    }
    mat3 axes;
    versor xyzw;
    diagonalise(matrix, axes);
    glm_mat3_quat(axes, xyzw);
    sl_wxyz_from_xyzw(xyzw, splat->rotation);
    double variances[3];
    for (uint32_t k = 0; k < 3; k++) {
        variances[k] = sl_clamp((float)matrix[k][k], FLT_MIN, FLT_MAX);
        splat->log_scale[k] = logf((float)variances[k]) / 2;
        splat->centre[k] = blob->centre[k];
        splat->colour[k] = blob->colour[k];
    }
    splat->opacity = sl_clamp(blob->mass / area_of(variances, blur), 0, MAX_OPACITY);
}
