/* The View block of shaders/projection.glsl. */
#ifndef SL_GPU_VIEW_H
#define SL_GPU_VIEW_H

#include <float.h>
#include <splatloom/view.h>

typedef struct sl_gpu_view {
    float rotation[16];
    float eye[4], eye_rest[4];
    float tan_half_fov[2];
    float half_size_px[2];
    float focal_px, near, far;
    uint32_t antialiased;
} sl_gpu_view;

static_assert(sizeof(sl_gpu_view) == 128 && offsetof(sl_gpu_view, eye) == 64 &&
                  offsetof(sl_gpu_view, eye_rest) == 80 &&
                  offsetof(sl_gpu_view, tan_half_fov) == 96 &&
                  offsetof(sl_gpu_view, half_size_px) == 104 &&
                  offsetof(sl_gpu_view, focal_px) == 112 &&
                  offsetof(sl_gpu_view, antialiased) == 124,
              "std140");

static inline sl_gpu_view sl_gpu_view_make(const sl_view *view, const sl_pool *pool) {
    sl_gpu_view block = {
        .tan_half_fov = {view->tan_half_fov[0], view->tan_half_fov[1]},
        .half_size_px = {(float)view->camera.width / 2, (float)view->camera.height / 2},
        .focal_px = view->focal_px,
        .near = (float)view->camera.near,
        .far = (float)fmin(view->camera.far, FLT_MAX),
        .antialiased = pool->antialiased};
    memcpy(block.rotation, view->rotation, sizeof view->rotation);
    memcpy(block.eye, view->eye, sizeof view->eye);
    memcpy(block.eye_rest, view->eye_rest, sizeof view->eye_rest);
    return block;
}

#endif
