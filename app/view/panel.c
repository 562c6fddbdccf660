#include "app/view/panel.h"

#include <limits.h>
#include <math.h>
#include <wchar.h>

void sl_panel_add(sl_panel *panel, uint32_t colour, uint32_t swatch, const char *format, ...) {
    if (panel->count < SL_PANEL_LINES) {
        struct sl_panel_line *line = &panel->lines[panel->count++];
        va_list args;
        va_start(args, format);
        (void)vsnprintf(line->text, sizeof line->text, format, args);
        va_end(args);
        line->colour = colour;
        line->swatch = swatch;
    }
}

static uint32_t next_character(const char **text) {
    wchar_t character = '?';
    const size_t length = mbrtowc(&character, *text, strlen(*text), &(mbstate_t){0});
    *text += length <= MB_LEN_MAX ? length : 1;
    return length <= MB_LEN_MAX ? (uint32_t)character : '?';
}

/* Returns the text's size; with no `origin`, only that. */
static sl_box lay_out(sl_painter *self, const sl_panel *panel, uint32_t columns,
                      const float *origin) {
    const sl_box cell = sl_painter_cell(self);
    sl_box size = {0};
    for (const struct sl_panel_line *line = panel->lines; line < panel->lines + panel->count;
         line++) {
        if (origin && line->swatch) {
            const float side = roundf(0.6F * cell.height);
            sl_paint_box(self, (sl_box){origin[0], origin[1] + size.height + side / 3, side, side},
                         line->swatch);
        }
        uint32_t column = line->swatch ? 2 : 0;
        for (const char *text = line->text; *text; column++) {
            const size_t word = text > line->text && text[-1] == ' ' ? strcspn(text, " ") : 1;
            if (column > 0 && column + (word < columns ? word : 1) > columns) {
                column = 0;
                size.height += cell.height;
            }
            const uint32_t character = next_character(&text);
            if (origin) {
                sl_paint_character(self, character, origin[0] + (float)column * cell.width,
                                   origin[1] + size.height, line->colour);
            }
            size.width = fmaxf(size.width, (float)(column + 1) * cell.width);
        }
        size.height += cell.height;
    }
    return size;
}

static uint32_t columns_in(const sl_painter *self, sl_box room) {
    return (uint32_t)fmaxf((room.width - 4 * sl_painter_gap(self)) / sl_painter_cell(self).width,
                           20);
}

sl_box sl_panel_measure(sl_painter *painter, const sl_panel *panel, sl_box room) {
    const float gap = sl_painter_gap(painter);
    const sl_box text = lay_out(painter, panel, columns_in(painter, room), NULL);
    return (sl_box){0, 0, text.width + 2 * gap, text.height + 2 * gap};
}

void sl_paint_panel_at(sl_painter *painter, const sl_panel *panel, sl_box room, sl_box box) {
    const float gap = sl_painter_gap(painter);
    sl_paint_box(painter, box, SL_BACKDROP);
    lay_out(painter, panel, columns_in(painter, room), (const float[]){box.x + gap, box.y + gap});
}

void sl_paint_panel(sl_painter *painter, sl_panel *panel, sl_box room, float across, float down) {
    while (panel->count > 0) {
        sl_box box = sl_panel_measure(painter, panel, room);
        if (sl_painter_place(painter, &box, room, across, down)) {
            sl_paint_panel_at(painter, panel, room, box);
            return;
        }
        panel->count = panel->count > 2 ? panel->count - 2 : 0;
        if (panel->count > 0) {
            sl_panel_add(panel, SL_GREY, 0, "...");
        }
    }
}
