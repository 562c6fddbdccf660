/* Flat things on the window: pictures, boxes, lines and characters. Places are in pixels from
 * the top left, and colours are 0xRRGGBBAA. */
#ifndef SL_VIEW_PAINTER_H
#define SL_VIEW_PAINTER_H

#include "gpu/gl.h"

typedef struct sl_box {
    float x, y, width, height;
} sl_box;

typedef struct sl_painter sl_painter;

sl_painter *sl_painter_create(const GladGLContext *gl, sl_error *error);
void sl_painter_destroy(sl_painter *painter);

/* Clears the window. Text and the unit follow `scale`. */
void sl_painter_begin(sl_painter *painter, uint32_t width, uint32_t height, float scale);
void sl_painter_end(sl_painter *painter);

/* The width of a hairline, and the gap between things. */
float sl_painter_unit(const sl_painter *painter);
float sl_painter_gap(const sl_painter *painter);

/* Nothing that follows is painted outside the box. */
void sl_paint_clip(sl_painter *painter, sl_box box);

/* A texture, pixel for pixel. */
void sl_paint_picture(sl_painter *painter, GLuint texture, bool top_row_first, sl_box box);
void sl_paint_box(sl_painter *painter, sl_box box, uint32_t colour);
void sl_paint_outline(sl_painter *painter, sl_box box, uint32_t colour);
void sl_paint_line(sl_painter *painter, const float from[2], const float to[2], uint32_t colour);

/* The size of a character, and one whose cell has its top left at x, y. */
sl_box sl_painter_cell(const sl_painter *painter);
void sl_paint_character(sl_painter *painter, uint32_t character, float x, float y, uint32_t colour);

/* Finds a place inside `room` for a box of this size that covers none placed since the window was
 * cleared, and keeps it. `across` and `down` run from 0, for the room's left and top, to 1; the box
 * moves up or down from there as little as it must. False if there is none. */
bool sl_painter_place(sl_painter *painter, sl_box *box, sl_box room, float across, float down);

#endif
