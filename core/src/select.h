/* Selection: the tiles that a view wants. It never looks at what is resident. */
#ifndef SL_SELECT_H
#define SL_SELECT_H

#include "memory.h"
#include "scene.h"

typedef struct sl_limits {
    uint64_t bytes, splats;
    double detail_px;
    uint64_t budget_bytes; /* the least that shows anything may take all of this */
} sl_limits;

typedef struct sl_demand {
    uint32_t *tiles; /* in the order of loading: the coarsest level, and then nearest first */
    uint32_t count;
    uint64_t bytes, left_out_bytes;
    bool counts_left_out; /* set by its owner, since that may take a walk to the finest level */
    double detail_px;     /* that it reaches */
    sl_budget_state state;
    sl_limits least;  /* if unsatisfiable, what would do */
    bool covers_view; /* false if visible tiles were left out, and not just made coarser */

    uint64_t pass;
    uint64_t *refined_pass; /* by tile: the last pass that put its children in its place */

    uint64_t *keys, *heap; /* working space */
} sl_demand;

bool sl_demand_init(sl_demand *demand, const sl_scene *scene, sl_memory *memory);
void sl_demand_free(sl_demand *demand, sl_memory *memory); /* and zeroes it */

static inline bool sl_is_refined(const sl_demand *demand, uint32_t tile) {
    return demand->refined_pass[tile] == demand->pass;
}

/* Of a tile that has children. */
static inline bool sl_is_too_coarse(float error_px, double detail_px) {
    return detail_px == 0 || error_px > detail_px;
}

static inline void sl_demand_forget(sl_demand *demand) {
    demand->pass++;
    demand->state = SL_BUDGET_STABLE;
}

/* What `before` has refined stays so until it is clearly too fine. It may be `demand` itself. */
void sl_select(const sl_scene *scene, const sl_view *view, sl_limits limits,
               const sl_demand *before, sl_demand *demand);

#endif
