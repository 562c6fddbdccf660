/* The simulation's own account of a session, kept from what its adapter and culler are told and
 * from the events, and held against the residency contract. */
#ifndef SL_TEST_MODEL_H
#define SL_TEST_MODEL_H

#include "tests/plugins/puppet.h"
#include "tests/support/test.h"

enum { MAX_TILES = 128, MAX_PAGES = 1024, DETAIL_PX = 3, TRIES = 6 };

typedef struct model_tile {
    uint32_t parent;
    bool is_base;

    /* From the adapter's side. */
    bool held;      /* between the request and the release of its lease */
    bool pending;   /* not finished */
    bool cancelled; /* the core has said so */
    sl_load load;
    uint32_t pages[4];
    sl_lease lease;
    sl_outcome outcome;

    /* From the events. */
    bool wanted, resident, loading, corrupt;
    uint32_t failures;
    double failed_s;
    bool drawn;
} model_tile;

typedef struct model {
    test_puppet puppet;
    test_random random;
    uint32_t seed, step;
    bool wall_clock, paused;
    bool switching; /* cancelled loads must finish at once */
    bool calm;      /* no load may fail */
    double working_share;
    uint64_t budget_bytes, in_force_bytes;
    double time_s;

    sl_tile tiles[MAX_TILES];
    model_tile states[MAX_TILES];
    bool has_levels, base_fits;
    uint32_t page_bytes;
    uint32_t owners[MAX_PAGES]; /* the tile + 1 */
    bool listed[MAX_PAGES];     /* in the last list */
    uint32_t page_count;
    uint64_t leases_out;
} model;

#define RULE(self, condition)                                                                      \
    CHECK(condition, "step %u breaks `%s`; replay with SPLATLOOM_SEED=%u", (self)->step,           \
          #condition, (self)->seed)

/* Makes up a scene: levels under one root, levels under an empty root, or no levels. */
void model_new_scene(model *self);

/* Finishes a pending load, perhaps twice. */
void model_finish(model *self, uint32_t tile, sl_outcome outcome);

void model_check_frame(model *self, const sl_camera *camera, const sl_frame_report *report);

#endif
