/* Lines of text on a backdrop, wrapped to the room that there is. */
#ifndef SL_VIEW_PANEL_H
#define SL_VIEW_PANEL_H

#include "app/view/painter.h"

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

/* The size of a panel whose lines are wrapped to fit `room`, and its painting in such a box. */
sl_box sl_panel_measure(sl_painter *painter, const sl_panel *panel, sl_box room);
void sl_paint_panel_at(sl_painter *painter, const sl_panel *panel, sl_box room, sl_box box);

/* Measures, places and paints it. A panel that finds no place gives up its last lines. */
void sl_paint_panel(sl_painter *painter, sl_panel *panel, sl_box room, float across, float down);

#endif
