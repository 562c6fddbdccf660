/* The core's side of a raster: what it has been sent, what it has drawn, and what that cost. */
#ifndef SL_CANVAS_H
#define SL_CANVAS_H

#include "sink.h"

enum { SL_KEPT_DRAWS = 2 * SL_DRAWS_IN_FLIGHT };

typedef struct sl_kept_draw {
    uint64_t frame;
    double before_ms; /* of the frame, up to the draw */
    sl_draw_figures figures;
} sl_kept_draw;

/* Start it zeroed, and then attach a raster. */
typedef struct sl_canvas {
    const sl_residency *residency;
    const sl_instance *raster;
    sl_sink sink;

    /* The last picture. */
    bool has_picture;
    uint64_t version;
    sl_camera camera;
    sl_shading shading;

    sl_kept_draw draws[SL_KEPT_DRAWS];
    uint64_t draw_count, told_count;
} sl_canvas;

/* Readies a raster that has seen nothing yet. After a failure, the one before it still serves. */
bool sl_canvas_attach(sl_canvas *canvas, const sl_residency *residency, const sl_instance *raster,
                      sl_error *error);

/* A list to draw. `version` changes whenever the list does. */
typedef struct sl_shown {
    sl_list list;
    uint32_t stride;
    uint64_t version;
} sl_shown;

/* Draws if the frame asks for it. `before_ms` is what the frame has taken so far. */
bool sl_canvas_draw(sl_canvas *canvas, const sl_frame *frame, const sl_view *view, sl_shown shown,
                    double before_ms, sl_frame_report *report, sl_error *error);

/* As sl_session_figures, for the draw. */
bool sl_canvas_figures(sl_canvas *canvas, sl_frame_report *report, bool wait);

#endif
