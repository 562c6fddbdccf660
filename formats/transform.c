#include "formats/transform.h"

#include "base/vec3d.h"
#include "formats/lod/blob.h"
#include "formats/unpack.h"

#include <cglm/cglm.h>

void sl_matrix_multiply(const double a[16], const double b[16], double out[16]) {
    double product[16] = {0};
    for (uint32_t i = 0; i < 16; i++) {
        for (uint32_t k = 0; k < 4; k++) {
            product[i] += a[4 * k + i % 4] * b[i / 4 * 4 + k];
        }
    }
    memcpy(out, product, sizeof product);
}

void sl_matrix_compose(const double translation[3], const double xyzw[4], const double scale[3],
                       double out[16]) {
    const double factor = 2 / (sl_dot(xyzw, xyzw) + xyzw[3] * xyzw[3]);
    memcpy(out, (double[])SL_IDENTITY, 16 * sizeof *out);
    for (uint32_t axis = 0; axis < 3; axis++) {
        double *column = out + 4 * axis;
        double once[3];
        double twice[3];
        sl_cross(xyzw, column, once);
        sl_cross(xyzw, once, twice);
        for (uint32_t k = 0; k < 3; k++) {
            column[k] = scale[axis] * (column[k] + factor * (xyzw[3] * once[k] + twice[k]));
        }
        out[12 + axis] = translation[axis];
    }
}

static void sh_basis(const double direction[3], double basis[15]) {
    const double x = direction[0];
    const double y = direction[1];
    const double z = direction[2];
    const double values[15] = {-0.4886025119 * y,
                               0.4886025119 * z,
                               -0.4886025119 * x,
                               1.0925484306 * x * y,
                               -1.0925484306 * y * z,
                               0.3153915653 * (3 * z * z - 1),
                               -1.0925484306 * x * z,
                               0.5462742153 * (x * x - y * y),
                               -0.5900435899 * y * (3 * x * x - y * y),
                               2.8906114426 * x * y * z,
                               -0.4570457995 * y * (5 * z * z - 1),
                               0.3731763326 * z * (5 * z * z - 3),
                               -0.4570457995 * x * (5 * z * z - 1),
                               1.4453057213 * z * (x * x - y * y),
                               -0.5900435899 * x * (x * x - 3 * y * y)};
    memcpy(basis, values, sizeof values);
}

/* Projects each turned basis function on the basis. Four Gauss-Legendre heights by seven longitudes
 * integrate the products, which have degree 6 at most, exactly. */
static void turn_sh_basis(double axes[3][3], float turned[15][15]) {
    enum { LONGITUDES = 7 };
    static const double heights[2] = {0.3399810436, 0.8611363116};
    static const double weights[2] = {0.6521451549, 0.3478548451};
    for (uint32_t point = 0; point < 4 * LONGITUDES; point++) {
        const double z = point & 2 ? heights[point & 1] : -heights[point & 1];
        const double angle = 2 * M_PI * (point >> 2) / LONGITUDES;
        const double radius = sqrt(1 - z * z);
        const double to[3] = {radius * cos(angle), radius * sin(angle), z};
        double after[15];
        double before[15];
        sh_basis(to, after);
        sh_basis((double[]){sl_dot(axes[0], to), sl_dot(axes[1], to), sl_dot(axes[2], to)}, before);
        for (uint32_t i = 0; i < 15; i++) {
            for (uint32_t k = 0; k < 15; k++) {
                turned[i][k] +=
                    (float)(weights[point & 1] * 2 * M_PI / LONGITUDES * after[i] * before[k]);
            }
        }
    }
}

void sl_transform_init(sl_transform *transform, const double matrix[16], const double origin[3],
                       uint32_t sh_degree) {
    const double size = sqrt(sl_dot(matrix, matrix));
    *transform = (sl_transform){
        .sh_degree = sh_degree, .is_uniform = size > 0, .log_scale = (float)log(size)};
    memcpy(transform->matrix, matrix, sizeof transform->matrix);
    sl_add_scaled(matrix + 12, -1, origin, transform->matrix + 12);

    /* The turn in the matrix: its columns, made orthonormal. */
    double axes[3][3];
    for (uint32_t i = 0; i < 3; i++) {
        memcpy(axes[i], matrix + 4 * i, sizeof axes[i]);
        for (uint32_t k = 0; k < i; k++) {
            const double along = sl_dot(axes[i], axes[k]);
            transform->is_uniform &= fabs(along) <= 1e-5 * size;
            sl_add_scaled(axes[i], -along, axes[k], axes[i]);
        }
        transform->is_uniform &= fabs(sl_normalize(axes[i]) - size) <= 1e-5 * size;
        transform->turns |=
            axes[i][i] != 1 || axes[i][(i + 1) % 3] != 0 || axes[i][(i + 2) % 3] != 0;
    }
    if (transform->turns && sh_degree > 0) {
        turn_sh_basis(axes, transform->sh);
    }

    /* An ellipsoid is its own image through its centre, so a mirror can be negated to a turn. */
    double normal[3];
    sl_cross(axes[0], axes[1], normal);
    const double sign = copysign(1, sl_dot(normal, axes[2]));
    mat3 turn;
    versor xyzw;
    for (uint32_t i = 0; i < 9; i++) {
        turn[i / 3][i % 3] = (float)(sign * axes[i / 3][i % 3]);
    }
    glm_mat3_quat(turn, xyzw);
    memcpy(transform->rotation, xyzw, sizeof xyzw);
}

static void turn_shape(const sl_transform *transform, sl_splat *splat) {
    const float *q = splat->rotation;
    versor turn;
    versor own = {q[1], q[2], q[3], q[0]};
    versor both;
    memcpy(turn, transform->rotation, sizeof turn);
    glm_quat_mul(turn, own, both);
    sl_wxyz_from_xyzw(both, splat->rotation);
    for (uint32_t k = 0; k < 3; k++) {
        splat->log_scale[k] += transform->log_scale;
    }
}

/* Under an uneven scale the axes change too: they are those of the transformed covariance. */
static void stretch_shape(const sl_transform *transform, sl_splat *splat) {
    static const uint32_t entry[3][3] = {
        {SL_XX, SL_XY, SL_XZ}, {SL_XY, SL_YY, SL_YZ}, {SL_XZ, SL_YZ, SL_ZZ}};
    const float length = sqrtf(sl_rotation_length2(splat->rotation));
    for (uint32_t k = 0; k < 4; k++) {
        splat->rotation[k] /= length;
    }
    const sl_blob before = sl_blob_of(splat, 0);
    sl_blob after = before;
    for (uint32_t row = 0; row < 3; row++) {
        for (uint32_t column = row; column < 3; column++) {
            double sum = 0;
            for (uint32_t i = 0; i < 9; i++) {
                sum += transform->matrix[i / 3 * 4 + row] * before.covariance[entry[i / 3][i % 3]] *
                       transform->matrix[i % 3 * 4 + column];
            }
            after.covariance[entry[row][column]] = (float)sum;
        }
    }
    const float opacity = splat->opacity;
    sl_blob_to_splat(&after, 0, splat);
    splat->opacity = opacity;
}

static void turn_sh(const sl_transform *transform, float sh[45]) {
    float turned[45] = {0};
    for (uint32_t degree = 1; degree <= transform->sh_degree; degree++) {
        const uint32_t first = sl_sh_coefficients(degree - 1);
        for (uint32_t i = first; i < sl_sh_coefficients(degree); i++) {
            for (uint32_t k = first; k < sl_sh_coefficients(degree); k++) {
                for (uint32_t channel = 0; channel < 3; channel++) {
                    turned[3 * i + channel] += transform->sh[i][k] * sh[3 * k + channel];
                }
            }
        }
    }
    memcpy(sh, turned, sizeof turned);
}

void sl_transform_splats(const sl_transform *transform, sl_splat *splats, uint32_t count) {
    const double *m = transform->matrix;
    for (sl_splat *splat = splats; splat < splats + count; splat++) {
        const double at[3] = {splat->centre[0], splat->centre[1], splat->centre[2]};
        for (uint32_t k = 0; k < 3; k++) {
            splat->centre[k] =
                (float)(m[k] * at[0] + m[4 + k] * at[1] + m[8 + k] * at[2] + m[12 + k]);
        }
        if (transform->is_uniform) {
            turn_shape(transform, splat);
        } else if (sl_splat_valid(splat, 0)) {
            stretch_shape(transform, splat);
        }
        if (transform->turns && transform->sh_degree > 0) {
            turn_sh(transform, splat->sh);
        }
    }
}
