#include "app/view/painter.h"

#include "base/file.h"
#include "painter.frag.h"
#include "painter.vert.h"

#include <assert.h>
#include <math.h>
#include <stb_truetype.h>
#include <stdlib.h>

/* Latin, Greek and Cyrillic. Any other character is shown as a question mark. */
enum { FIRST_GLYPH = ' ', GLYPH_COUNT = 0x500 - FIRST_GLYPH };
enum { FONT_PX = 14, LINE_PX = 17, ATLAS_PX = 512, MAX_VERTICES = 6 * 2048, MAX_PLACED = 16 };

typedef struct vertex {
    float x, y, u, v; /* a negative u stands for no texture */
    uint32_t colour;
} vertex;

struct sl_painter {
    const GladGLContext *gl;
    GLuint program, vertex_array, atlas;
    sl_gl_buffer buffer;
    sl_bytes font;
    stbtt_packedchar glyphs[GLYPH_COUNT];
    float scale;
    uint32_t height;
    vertex vertices[MAX_VERTICES];
    uint32_t count;
    sl_box placed[MAX_PLACED];
    uint32_t placed_count;
};

sl_painter *sl_painter_create(const GladGLContext *gl, sl_error *error) {
    const sl_shader shaders[] = {{GL_VERTEX_SHADER, painter_vert},
                                 {GL_FRAGMENT_SHADER, painter_frag}};
    sl_painter *self = calloc(1, sizeof *self);
    if (!self) {
        (void)SL_NO_MEMORY(error);
        return NULL;
    }
    self->gl = gl;
    const bool has_font =
        sl_file_map(SL_FONT_PATH, &self->font, error) ||
        SL_FAIL_IN(error, "the viewer's font (fonts-dejavu-core), %s: ", SL_FONT_PATH);
    self->program = has_font ? sl_gl_program(gl, "", shaders, 2, error) : 0;
    if (!self->program) {
        sl_painter_destroy(self);
        return NULL;
    }
    gl->GenTextures(1, &self->atlas);
    gl->GenVertexArrays(1, &self->vertex_array);
    gl->BindVertexArray(self->vertex_array);
    sl_gl_buffer_fit(gl, &self->buffer, GL_ARRAY_BUFFER, sizeof self->vertices);
    gl->BindVertexBuffer(0, self->buffer.name, 0, sizeof(vertex));
    gl->VertexAttribFormat(0, 4, GL_FLOAT, GL_FALSE, 0);
    gl->VertexAttribIFormat(1, 1, GL_UNSIGNED_INT, offsetof(vertex, colour));
    for (GLuint i = 0; i < 2; i++) {
        gl->VertexAttribBinding(i, 0);
        gl->EnableVertexAttribArray(i);
    }
    return self;
}

void sl_painter_destroy(sl_painter *painter) {
    if (painter) {
        const GladGLContext *gl = painter->gl;
        gl->DeleteProgram(painter->program);
        gl->DeleteVertexArrays(1, &painter->vertex_array);
        gl->DeleteTextures(1, &painter->atlas);
        gl->DeleteBuffers(1, &painter->buffer.name);
        sl_file_unmap(&painter->font);
        free(painter);
    }
}

/* Without memory for it, the text keeps its size. */
static void make_atlas(sl_painter *self, float scale) {
    const int side = ATLAS_PX * (int)ceilf(scale);
    uint8_t *pixels = malloc((size_t)side * (size_t)side);
    stbtt_pack_context packer;
    if (pixels && stbtt_PackBegin(&packer, pixels, side, side, 0, 1, NULL)) {
        stbtt_PackFontRange(&packer, self->font.data, 0, FONT_PX * scale, FIRST_GLYPH, GLYPH_COUNT,
                            self->glyphs);
        stbtt_PackEnd(&packer);
        self->gl->TexImage2D(GL_TEXTURE_2D, 0, GL_R8, side, side, 0, GL_RED, GL_UNSIGNED_BYTE,
                             pixels);
        self->gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        self->scale = scale;
    }
    free(pixels);
}

void sl_painter_begin(sl_painter *painter, uint32_t width, uint32_t height, float scale) {
    const GladGLContext *gl = painter->gl;
    painter->height = height;
    painter->placed_count = 0;
    gl->BindTexture(GL_TEXTURE_2D, painter->atlas);
    if (scale != painter->scale) {
        make_atlas(painter, scale);
    }
    gl->BindFramebuffer(GL_FRAMEBUFFER, 0);
    gl->Viewport(0, 0, (GLsizei)width, (GLsizei)height);
    gl->ClearColor(0, 0, 0, 1);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    gl->Enable(GL_SCISSOR_TEST);
    gl->Scissor(0, 0, (GLsizei)width, (GLsizei)height);
    gl->Enable(GL_BLEND);
    gl->BlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    gl->UseProgram(painter->program);
    gl->Uniform2f(0, (float)width, (float)height);
    gl->BindVertexArray(painter->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, painter->buffer.name);
}

static void flush(sl_painter *self) {
    /* New storage each time, so that it need not wait for the last draw. */
    self->gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(self->count * sizeof(vertex)),
                         self->vertices, GL_STREAM_DRAW);
    self->gl->DrawArrays(GL_TRIANGLES, 0, (GLsizei)self->count);
    self->count = 0;
}

void sl_painter_end(sl_painter *painter) {
    flush(painter);
    painter->gl->Disable(GL_SCISSOR_TEST);
}

float sl_painter_unit(const sl_painter *painter) { return roundf(painter->scale); }
float sl_painter_gap(const sl_painter *painter) { return roundf(8 * painter->scale); }

void sl_paint_clip(sl_painter *painter, sl_box box) {
    flush(painter);
    painter->gl->Scissor((GLint)box.x, (GLint)((float)painter->height - box.y - box.height),
                         (GLsizei)fmaxf(box.width, 0), (GLsizei)fmaxf(box.height, 0));
}

/* In the order of a triangle strip. */
static void add_quad(sl_painter *self, const vertex corners[4]) {
    static const uint32_t order[6] = {0, 1, 2, 2, 1, 3};
    if (self->count == MAX_VERTICES) {
        flush(self);
    }
    for (uint32_t i = 0; i < 6; i++) {
        self->vertices[self->count++] = corners[order[i]];
    }
}

static void add_box(sl_painter *self, sl_box box, sl_box texels, uint32_t colour) {
    vertex corners[4];
    for (uint32_t i = 0; i < 4; i++) {
        const float across = (float)(i & 1);
        const float down = (float)(i >> 1);
        corners[i] =
            (vertex){box.x + across * box.width, box.y + down * box.height,
                     texels.x + across * texels.width, texels.y + down * texels.height, colour};
    }
    add_quad(self, corners);
}

void sl_paint_picture(sl_painter *painter, GLuint texture, bool top_row_first, sl_box box) {
    const GladGLContext *gl = painter->gl;
    flush(painter);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    gl->Uniform1i(1, GL_TRUE);
    gl->Disable(GL_BLEND);
    add_box(painter, box,
            (sl_box){0, top_row_first ? 0 : box.height, box.width,
                     top_row_first ? box.height : -box.height},
            0);
    flush(painter);
    gl->Enable(GL_BLEND);
    gl->Uniform1i(1, GL_FALSE);
    gl->BindTexture(GL_TEXTURE_2D, painter->atlas);
}

void sl_paint_box(sl_painter *painter, sl_box box, uint32_t colour) {
    add_box(painter, box, (sl_box){-1}, colour);
}

void sl_paint_outline(sl_painter *painter, sl_box box, uint32_t colour) {
    const float unit = sl_painter_unit(painter);
    sl_paint_box(painter, (sl_box){box.x, box.y, box.width, unit}, colour);
    sl_paint_box(painter, (sl_box){box.x, box.y + box.height - unit, box.width, unit}, colour);
    sl_paint_box(painter, (sl_box){box.x, box.y, unit, box.height}, colour);
    sl_paint_box(painter, (sl_box){box.x + box.width - unit, box.y, unit, box.height}, colour);
}

void sl_paint_line(sl_painter *painter, const float from[2], const float to[2], uint32_t colour) {
    const float along[2] = {to[0] - from[0], to[1] - from[1]};
    const float half = sl_painter_unit(painter) / fmaxf(hypotf(along[0], along[1]), 1e-3F);
    vertex corners[4];
    for (uint32_t i = 0; i < 4; i++) {
        const float *end = i < 2 ? from : to;
        const float side = i & 1 ? half : -half;
        corners[i] = (vertex){end[0] - side * along[1], end[1] + side * along[0], -1, 0, colour};
    }
    add_quad(painter, corners);
}

/* The font has one width, so text is a grid. */
sl_box sl_painter_cell(const sl_painter *painter) {
    return (sl_box){0, 0, fmaxf(roundf(painter->glyphs[0].xadvance), 1),
                    roundf(LINE_PX * painter->scale)};
}

void sl_paint_character(sl_painter *painter, uint32_t character, float x, float y,
                        uint32_t colour) {
    const uint32_t index = character - FIRST_GLYPH;
    const stbtt_packedchar *glyph =
        &painter->glyphs[index < GLYPH_COUNT ? index : '?' - FIRST_GLYPH];
    const sl_box texels = {glyph->x0, glyph->y0, (float)(glyph->x1 - glyph->x0),
                           (float)(glyph->y1 - glyph->y0)};
    const float baseline = y + roundf(0.75F * sl_painter_cell(painter).height);
    add_box(painter, (sl_box){x + glyph->xoff, baseline + glyph->yoff, texels.width, texels.height},
            texels, colour);
}

static bool is_free(const sl_painter *self, sl_box box, sl_box room) {
    const float gap = sl_painter_gap(self);
    bool fits = box.y >= room.y + gap && box.y + box.height + gap <= room.y + room.height;
    for (const sl_box *other = self->placed; other < self->placed + self->placed_count; other++) {
        fits = fits && (box.x >= other->x + other->width || other->x >= box.x + box.width ||
                        box.y >= other->y + other->height || other->y >= box.y + box.height);
    }
    return fits;
}

bool sl_painter_place(sl_painter *painter, sl_box *box, sl_box room, float across, float down) {
    const float gap = sl_painter_gap(painter);
    const float wanted = floorf(room.y + gap + down * (room.height - box->height - 2 * gap));
    box->x = roundf(room.x + gap + across * fmaxf(room.width - box->width - 2 * gap, 0));
    box->y = wanted;
    float best = is_free(painter, *box, room) ? wanted : INFINITY;
    for (uint32_t i = 0; i < 2 * painter->placed_count; i++) {
        const sl_box *other = &painter->placed[i / 2];
        box->y = i % 2 ? other->y + other->height + gap : other->y - box->height - gap;
        if (is_free(painter, *box, room) && fabsf(box->y - wanted) < fabsf(best - wanted)) {
            best = box->y;
        }
    }
    box->y = best;
    if (isfinite(best)) {
        assert(painter->placed_count < MAX_PLACED);
        painter->placed[painter->placed_count++] = *box;
    }
    return isfinite(best);
}
