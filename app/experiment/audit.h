/* How wrong a frame's list is, against exact answers that are worked out here in doubles. */
#ifndef SL_APP_EXPERIMENT_AUDIT_H
#define SL_APP_EXPERIMENT_AUDIT_H

#include <splatloom/splatloom.h>

/* Sums over the frames audited. Start it zeroed. */
typedef struct sl_audit {
    uint32_t frames;
    uint64_t shown;      /* splats of the list's tiles that reach the picture, */
    uint64_t dropped;    /* and those among them that the list lacks */
    uint64_t listed;     /* splats in the list, */
    uint64_t needless;   /* those among them that do not reach the picture, */
    uint64_t misordered; /* and those that come after a deeper one */
    double worst_depth;  /* the most by which they did, in the scene's units */
} sl_audit;

bool sl_audit_add(sl_audit *audit, const sl_listing *listing, sl_error *error);

#endif
