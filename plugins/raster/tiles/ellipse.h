/* A vector of splats as ellipses on the screen, by the equations of the original 3DGS renderer. */
#ifndef SL_TILES_ELLIPSE_H
#define SL_TILES_ELLIPSE_H

#include "kernel.h"

#define DILATION_PX2 0.3F

/* The view, from the corner of a panel with y down. */
typedef struct lens {
    float eye[3], eye_rest[3];
    float axes[2][3], forward[3];
    float slope_limit[2], middle[2], size[2];
    float focal_px, near, far, splat_scale;
    bool antialiased;
} lens;

typedef struct ellipse {
    vf centre[2];  /* in pixels */
    vf xx, xy, yy; /* the dilated covariance, where a pixel is `pixel` long, */
    vf determinant;
    vf pixel; /* so that the determinant of a vast splat fits a float */
    vf peak;  /* log2 of the opacity */
    vi in_range;
} ellipse;

static inline lens lens_of(const sl_tiles_job *job) {
    const sl_view *view = job->request->view;
    const uint32_t picture[2] = {view->camera.width, view->camera.height};
    lens made = {.focal_px = view->focal_px,
                 .near = (float)view->camera.near,
                 .far = (float)fmin(view->camera.far, 1e30),
                 .splat_scale = job->request->splat_scale,
                 .antialiased = job->request->pool->antialiased};
    for (uint32_t i = 0; i < 3; i++) {
        made.eye[i] = view->eye[i];
        made.eye_rest[i] = view->eye_rest[i];
        made.axes[0][i] = view->right[i];
        made.axes[1][i] = -view->up[i];
        made.forward[i] = view->forward[i];
    }
    for (uint32_t i = 0; i < 2; i++) {
        made.slope_limit[i] = 1.3F * view->tan_half_fov[i];
        made.middle[i] = (float)picture[i] / 2 - (float)job->corner[i];
        made.size[i] = (float)job->size[i];
    }
    return made;
}

SL_INLINE vf along(const float axis[3], const vf v[3]) {
    return axis[0] * v[0] + axis[1] * v[1] + axis[2] * v[2];
}

/* The inverse of sl_rotation_pack. */
SL_INLINE void unpack_rotation(vi packed, vf wxyz[4]) {
    vf rest[3];
    SL_UNROLL for (int32_t i = 0; i < 3; i++) {
        rest[i] = vf_from((packed >> 10 * i & 1023) - 512) * (0.70710678F / 511);
    }
    const vf largest = vf_sqrt(vf_max(1 - vf_dot(rest, rest), vf_all(0)));
    const vi left_out = (vi)((vu)packed >> 30);
    wxyz[0] = vf_select(left_out == 0, largest, rest[0]);
    wxyz[1] = vf_select(left_out == 1, largest, vf_select(left_out < 1, rest[0], rest[1]));
    wxyz[2] = vf_select(left_out == 2, largest, vf_select(left_out < 2, rest[1], rest[2]));
    wxyz[3] = vf_select(left_out == 3, largest, rest[2]);
}

/* From the scene's axes to the splat's own. */
SL_INLINE void rotate_back(const vf wxyz[4], vf v[3]) {
    vf once[3];
    vf twice[3];
    vf_cross(v, wxyz + 1, once);
    vf_cross(once, wxyz + 1, twice);
    SL_UNROLL for (uint32_t i = 0; i < 3; i++) { v[i] += 2 * (wxyz[0] * once[i] + twice[i]); }
}

/* `shape` is the words of sl_shape. */
SL_INLINE ellipse project(const lens *view, const vf from_eye[3], const vi shape[4], vf opacity) {
    const vf depth = along(view->forward, from_eye);
    const vf nearness = 1 / vf_max(depth, vf_all(view->near));
    const vi scales[3] = {shape[1] & 0xffff, (vi)((vu)shape[1] >> 16), shape[2] & 0xffff};
    ellipse out = {.in_range = (depth >= view->near) & (depth <= view->far)};
    vf wxyz[4];
    unpack_rotation(shape[0], wxyz);

    /* The covariance is M * transpose(M), where M has these rows. */
    vf rows[2][3];
    SL_UNROLL for (uint32_t i = 0; i < 2; i++) {
        const vf slope = along(view->axes[i], from_eye) * nearness;
        const vf held = vf_clamp(slope, -view->slope_limit[i], view->slope_limit[i]);
        out.centre[i] = view->middle[i] + view->focal_px * slope;
        SL_UNROLL for (uint32_t k = 0; k < 3; k++) {
            rows[i][k] = view->axes[i][k] - held * view->forward[k];
        }
        rotate_back(wxyz, rows[i]);
    }
    vf largest = vf_all(0x1p20F);
    SL_UNROLL for (uint32_t k = 0; k < 3; k++) {
        const vf sigma_px = vf_exp2(vf_from(scales[k]) * (1.0F / 1024) - 40) *
                            (view->focal_px * view->splat_scale * nearness);
        SL_UNROLL for (uint32_t i = 0; i < 2; i++) {
            rows[i][k] *= sigma_px;
            largest = vf_max(largest, vf_abs(rows[i][k]));
        }
    }
    out.pixel = 0x1p20F / largest;
    SL_UNROLL for (uint32_t i = 0; i < 6; i++) { rows[i / 3][i % 3] *= out.pixel; }

    /* xx * yy - xy * xy would cancel for a long, thin splat; the cross product does not. */
    vf normal[3];
    vf_cross(rows[0], rows[1], normal);
    const vf undilated = vf_dot(normal, normal);
    const vf dilation = DILATION_PX2 * out.pixel * out.pixel;
    out.xx = vf_dot(rows[0], rows[0]) + dilation;
    out.xy = vf_dot(rows[0], rows[1]);
    out.yy = vf_dot(rows[1], rows[1]) + dilation;
    out.determinant = undilated + dilation * (out.xx + out.yy - dilation);
    out.peak =
        vf_log2(view->antialiased ? opacity * vf_sqrt(undilated / out.determinant) : opacity);
    return out;
}

#endif
