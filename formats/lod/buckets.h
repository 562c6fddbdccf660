/* Deals a scene that is too large for memory into buckets of neighbours, through a scratch file. */
#ifndef SL_FORMATS_BUCKETS_H
#define SL_FORMATS_BUCKETS_H

#include "formats/lod/tree.h"
#include "formats/survey.h"

/* A record of this radius, which is a NaN, stands for a skipped splat. */
enum { SL_SKIPPED_RADIUS = 0xffff };

/* False, with the cause that errno gives. */
static inline bool sl_scratch_failure(sl_error *error) {
    return SL_FAIL(error, "cannot use its scratch file: %m");
}

/* Gives the tree its upper tiles and builds every tile. `spool` holds `count` records in the
 * source's order, and is used up. Reorders the survey's sample. */
bool sl_buckets_build(sl_tree *tree, sl_survey *survey, int spool, uint64_t count,
                      uint32_t bucket_splats, sl_error *error);

/* The most buckets that there can be. */
uint32_t sl_buckets_most(uint64_t splats, uint32_t bucket_splats);

/* Builds tile `id` and all below it from the records that are not skipped. */
bool sl_buckets_build_one(sl_tree *tree, uint32_t id, const uint8_t *records, uint32_t count,
                          sl_error *error);

#endif
