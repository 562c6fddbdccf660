/* Stands between the plugins and the GL driver: it counts, and can play a GPU that is slow or full.
 */
#ifndef SL_TEST_GL_SPY_H
#define SL_TEST_GL_SPY_H

#include "tests/support/test.h"

typedef struct test_spy {
    bool is_behind; /* no fence is reached */
    bool is_full;   /* the next check for errors finds GL_OUT_OF_MEMORY */

    uint32_t waits;        /* calls that return only once the GPU has caught up */
    uint32_t dispatches;   /* of compute shaders */
    uint32_t allocations;  /* of buffers and textures */
    uint32_t other_thread; /* calls, of those that it sees */
    int32_t fences;        /* that exist */
    uint64_t written_bytes;
} test_spy;

extern test_spy test_gl;

/* For every plugin made from now on. */
void test_gl_watch(void);

/* Of the objects that exist in the tests' context. Only buffers and textures have bytes. */
typedef struct test_gl_census {
    uint32_t count;
    uint64_t bytes;
} test_gl_census;

test_gl_census test_gl_objects(void);

#endif
