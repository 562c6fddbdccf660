/* The double-precision vectors that cameras need; cglm has floats only. */
#ifndef SL_BASE_VEC3D_H
#define SL_BASE_VEC3D_H

#include <math.h>
#include <stdint.h>

static inline double sl_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* For floats too. */
#define sl_same_vector(a, b) ((a)[0] == (b)[0] && (a)[1] == (b)[1] && (a)[2] == (b)[2])

/* out = a + scale * b; `out` may be either. */
static inline void sl_add_scaled(const double a[3], double scale, const double b[3],
                                 double out[3]) {
    for (uint32_t i = 0; i < 3; i++) {
        out[i] = a[i] + scale * b[i];
    }
}

static inline void sl_cross(const double a[3], const double b[3], double out[3]) {
    for (uint32_t i = 0; i < 3; i++) {
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
}

/* Returns the length that it had. A zero vector stays as it is. */
static inline double sl_normalize(double v[3]) {
    const double length = sqrt(sl_dot(v, v));
    for (uint32_t i = 0; length > 0 && i < 3; i++) {
        v[i] /= length;
    }
    return length;
}

/* The coordinate axis that is most nearly at right angles to v. */
static inline uint32_t sl_smallest_axis(const double v[3]) {
    const uint32_t first = fabs(v[1]) < fabs(v[0]);
    return fabs(v[2]) < fabs(v[first]) ? 2 : first;
}

/* The unit vector to the right of a unit `forward`. Looking along `up`, any is as good as another.
 */
static inline void sl_right_of(const double forward[3], const double up[3], double right[3]) {
    sl_cross(forward, up, right);
    if (sl_normalize(right) < 1e-9) {
        double other[3] = {0, 0, 0};
        other[sl_smallest_axis(forward)] = 1;
        sl_cross(forward, other, right);
        sl_normalize(right);
    }
}

#endif
