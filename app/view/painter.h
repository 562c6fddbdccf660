/* Flat things on the window: pictures, boxes, lines and panels of text. Places are in pixels from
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

enum { SL_PANEL_LINES = 48, SL_LINE_BYTES = 1024 };

#define SL_WHITE 0xf2f2f2ffU
#define SL_GREY 0xa8b0b8ffU
#define SL_AMBER 0xffc24dffU
#define SL_BACKDROP 0x101418d8U

/* Start it zeroed. */
typedef struct sl_panel {
    struct sl_panel_line {
        char text[SL_LINE_BYTES];
        uint32_t colour;
        uint32_t swatch; /* a square of this colour stands in front, unless it is 0 */
    } lines[SL_PANEL_LINES];
    uint32_t count;
} sl_panel;

SL_PRINTF(4, 5)
void sl_panel_add(sl_panel *panel, uint32_t colour, uint32_t swatch, const char *format, ...);

/* Finds a place inside `room` for a box of this size that covers none placed since the window was
 * cleared, and keeps it. `across` and `down` run from 0, for the room's left and top, to 1; the box
 * moves up or down from there as little as it must. False if there is none. */
bool sl_painter_place(sl_painter *painter, sl_box *box, sl_box room, float across, float down);

/* The size of a panel whose lines are wrapped to fit `room`, and its painting in such a box. */
sl_box sl_panel_measure(sl_painter *painter, const sl_panel *panel, sl_box room);
void sl_paint_panel_at(sl_painter *painter, const sl_panel *panel, sl_box room, sl_box box);

/* All three. A panel that finds no place gives up its last lines. */
void sl_paint_panel(sl_painter *painter, sl_panel *panel, sl_box room, float across, float down);

#endif
