/* The GL state that plugins may rely on or change. docs/embedding.md lists it. */
#ifndef SL_EMBED_STATE_H
#define SL_EMBED_STATE_H

#include "gpu/gl.h"

/* What OpenGL 4.3 promises of each kind of numbered binding, and of viewports. */
enum { SL_GL_SLOTS = 8, SL_GL_VIEWPORTS = 16 };
enum { SL_GL_SWITCHES = 24, SL_GL_BUFFER_TARGETS = 11, SL_GL_PIXEL_STORES = 16 };

/* A context, and which state it has beyond that of OpenGL 4.3 core. */
typedef struct sl_gl_driver {
    GladGLContext gl;
    bool is_compatibility, has_query_buffer;
    void(GLAD_API_PTR *clip_control)(GLenum origin, GLenum depth); /* or NULL */
} sl_gl_driver;

/* Call it once driver->gl is loaded. */
void sl_gl_driver_survey(sl_gl_driver *driver, sl_gl_loader loader);

typedef struct sl_gl_range {
    GLint buffer;
    GLint64 start, size; /* a size of 0 is the whole buffer */
} sl_gl_range;

typedef struct sl_gl_slot {
    sl_gl_range storage, uniforms;
    GLint texture, sampler;
    GLint image[6]; /* the arguments of glBindImageTexture */
    GLint blend[6]; /* the draw buffer's four factors and two equations */
    GLboolean blends, colour_mask[4];
} sl_gl_slot;

typedef struct sl_gl_state {
    GLboolean switches[SL_GL_SWITCHES];
    GLint buffers[SL_GL_BUFFER_TARGETS];
    GLint pixel_stores[SL_GL_PIXEL_STORES];
    sl_gl_slot slots[SL_GL_SLOTS];
    GLfloat viewports[SL_GL_VIEWPORTS][4];
    GLboolean scissors[SL_GL_VIEWPORTS];
    GLint program, vertex_array, draw_framebuffer, read_framebuffer, active_texture;
    GLint polygon_modes[2], provoking_vertex, clip_origin, clip_depth;
    GLfloat clear_colour[4];
} sl_gl_state;

void sl_gl_state_get(const sl_gl_driver *driver, sl_gl_state *state);
void sl_gl_state_set(const sl_gl_driver *driver, const sl_gl_state *state);

/* That of a new context, but for dithering, which is off, and empty viewports. */
sl_gl_state sl_gl_state_plain(void);

#endif
