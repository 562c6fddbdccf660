/* One frame's answer of the `motion` prefetch: which tiles, and in what order. */
#ifndef SL_PREFETCH_NAMING_H
#define SL_PREFETCH_NAMING_H

#include <splatloom/prefetch.h>

/* A tile's record. It is kept from call to call, so each flag is the last call in which it held. */
typedef struct sl_mark {
    uint64_t named;
    uint64_t needed;    /* by one of the views, */
    uint64_t on_a_way;  /* or above a tile that is */
    uint64_t opened;    /* what its siblings need has been named */
    float weight;       /* of the views that need it */
    uint32_t gap_count; /* needed tiles at or below it that nothing resident or named covers */
} sl_mark;

typedef struct sl_naming {
    const sl_prefetch_request *request;
    uint64_t call;  /* from 1 */
    sl_mark *marks; /* by tile */
    uint64_t *keys; /* working space, with room for every tile twice */
    uint32_t key_count;
    uint32_t there_count;   /* needed and resident tiles, which fill `keys` from its end */
    uint32_t *tiles, count; /* the answer */
    bool has_groups;        /* then one tile more can cost a whole transfer, or nothing */
} sl_naming;

/* These are called in this order. */

/* Names a whole copy of the scene, finest near the eye, in at most this many bytes. */
void sl_name_surround(sl_naming *naming, uint64_t bytes);

/* Notes what one view wants, and how much that view counts. */
void sl_note_demand(sl_naming *naming, const sl_view *view, const uint32_t *tiles, uint32_t count,
                    float weight);

/* Names those tiles, the missing ones first, and returns how many of all the named are urgent. */
uint32_t sl_name_needed(sl_naming *naming);

/* Names the coarsest tiles that complete the scene outside those views. */
void sl_name_edge(sl_naming *naming);

#endif
