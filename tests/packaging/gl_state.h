/* An embedder's GL context: odd in every way that we can think of, and read back in full. */
#ifndef SL_TEST_GL_STATE_H
#define SL_TEST_GL_STATE_H

#include "gpu/gl.h"
#include "tests/support/reference.h"

/* Its framebuffer has two sRGB attachments, and its viewport is within that. */
enum { TEST_WIDTH = 120, TEST_HEIGHT = 80, TEST_LEFT = 9, TEST_BOTTOM = 5, TEST_CLEAR = 51 };
enum { TEST_VIEW_WIDTH = 101, TEST_VIEW_HEIGHT = 63 };

extern GladGLContext test_own_gl;

/* Makes a new context current, with that framebuffer bound. */
sl_gl_loader test_embedder_open(bool is_compatibility, int32_t samples);
void test_embedder_close(void);

/* Sets the odd state, in which a timer query is active. */
void test_embedder_misbehave(void);

/* Asks for every name that GL answers to, so it shares no list with the product. */
void test_embedder_remember(void);
void test_embedder_check_unchanged(void);

/* The whole of an attachment. It spoils the odd state. */
test_picture test_embedder_picture(uint32_t attachment);

#endif
