/* Splats as plain values: read from a source, made up, saved, or packed into a pool. */
#ifndef SL_TEST_SPLATS_H
#define SL_TEST_SPLATS_H

#include "tests/support/test.h"

typedef struct test_splats {
    sl_splat *splats;
    uint32_t count;
    uint32_t sh_degree;
    bool antialiased;
    double origin[3];
} test_splats;

/* Runs everything on the calling thread. */
extern const sl_host test_host;

/* The source's own values, in its own order, invalid splats included. */
bool test_splats_read(const char *source, test_splats *scene, sl_error *error);

/* Small, round, grey and half opaque, at the origin. */
test_splats test_splats_make(uint32_t count);

/* Of all shapes, sizes and opacities, in clumps within `reach` of `middle`. */
test_splats test_splats_random(test_random *random, uint32_t count, uint32_t sh_degree,
                               const double middle[3], double reach);

/* As the original trainer does. */
void test_splats_save(const test_splats *scene, const char *path);

/* Pages that are filled unevenly, lie in shuffled places, and have junk in their unused part. */
typedef struct test_pool {
    sl_pool pool;
    uint32_t *pages;
    uint32_t page_count;
    uint32_t *slots; /* of each splat */
} test_pool;

test_pool test_pool_make(const test_splats *scene, test_random *random);

/* Makes the list `page_count` long by drawing from its pages, each any number of times. */
void test_pool_repeat(test_pool *self, uint32_t page_count, test_random *random);

/* The names of the instruction sets that this processor has; ends with NULL. */
const char *const *test_isas(void);

/* Every raster that must draw the reference picture, as JSON for the key `raster`; ends with NULL.
 */
const char *const *test_rasters(void);
#define EACH_RASTER(raster)                                                                        \
    for (const char *const *(raster) = test_rasters(); *(raster); (raster)++)

#endif
