/* Affine transforms of whole splats. A matrix is 4x4 and goes by columns, as in glTF. */
#ifndef SL_FORMATS_TRANSFORM_H
#define SL_FORMATS_TRANSFORM_H

#include <splatloom/splat.h>

#define SL_IDENTITY                                                                                \
    { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 }

/* out = a * b, which applies b first; `out` may be either. */
void sl_matrix_multiply(const double a[16], const double b[16], double out[16]);

/* Scales, then turns by a quaternion of any length but 0, then moves. */
void sl_matrix_compose(const double translation[3], const double xyzw[4], const double scale[3],
                       double out[16]);

typedef struct sl_transform {
    double matrix[16]; /* with the origin taken off */
    uint32_t sh_degree;
    bool turns;      /* or mirrors */
    bool is_uniform; /* shapes only turn, by `rotation`, and grow, by `log_scale` */
    float rotation[4], log_scale;
    float sh[15][15]; /* new coefficients by old ones; zero between degrees */
} sl_transform;

void sl_transform_init(sl_transform *transform, const double matrix[16], const double origin[3],
                       uint32_t sh_degree);

/* Transforms centres, in doubles, and shapes and SH. A splat that is not valid stays so. */
void sl_transform_splats(const sl_transform *transform, sl_splat *splats, uint32_t count);

#endif
