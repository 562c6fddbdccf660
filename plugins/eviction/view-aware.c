/* Keeps the tiles that the user is likely to want next, by attention.h, for what they would cost
 * to fetch again. While loads arrive late, a miss shows on screen, so it leans to the tiles whose
 * absence would show most, and to the coarser ones that can stand in for them. */
#include "attention.h"
#include "policy.h"

/* A tile that has been wanted before is worth this much more for each time, up to a few. */
#define WORTH_PER_VISIT 0.056F
enum { MOST_VISITS = 4 };

/* Whatever the model says, a tile that has just left may be back. That halves over this much of the
 * odometer. */
#define RETURN_CHANCE 0.046F
#define RETURN_MEMORY 1.0F

/* A short budget reaches another detail in each direction, so its mean over this much tells more.
 */
#define DETAIL_MEMORY 10.0

/* Lateness is judged over about this many loads. A little of it outweighs the bytes. */
#define REMEMBERED_LOADS 100.0F
#define LATENESS_WEIGHT 20.0F
#define LEAST_LATENESS 0.01F

/* A worth is reckoned again once the odometer has run on by the first, and by the second for each
 * unit of chance: the tiles that are next to go are the freshest. Among more candidates than the
 * third, each waits longer for its turn to go, and its worth is kept longer by as much. */
#define STALE_AFTER 0.05
#define STALE_PER_CHANCE 0.25
#define FEW_CANDIDATES 700.0

typedef struct record {
    double stale_odometer, left_odometer;
    uint64_t wanted_frame; /* when it entered the demand, or 0 if it is not in it */
    float worth;
    uint32_t visits;
} record;

typedef struct view_aware {
    sl_policy base;
    sl_attention attention;
    double detail_px, detail_odometer; /* the mean, and when it was last brought up to date */
    float lateness;                    /* the share of recent loads that were waited for */
} view_aware;

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_policy_create(sizeof(view_aware), host, values, error);
}

static bool begin(void *self, const sl_eviction_scene *scene, sl_error *error) {
    return sl_policy_begin(self, scene, scene->tile_count, sizeof(record), error);
}

static void watch(void *self, const sl_view *view) {
    sl_attention_watch(&((view_aware *)self)->attention, view);
}

static void observe(void *instance, const sl_event *events, uint32_t count) {
    view_aware *self = instance;
    for (const sl_event *event = events; event < events + count; event++) {
        record *tile = (record *)self->base.records + event->tile;
        tile->stale_odometer = -1;
        if (event->type == SL_EVENT_WANTED) {
            sl_attention_sample(&self->attention, &self->base.scene.tiles[event->tile]);
            tile->visits += tile->visits < MOST_VISITS;
            tile->wanted_frame = event->frame;
        } else if (event->type == SL_EVENT_LEFT) {
            tile->wanted_frame = 0;
            tile->left_odometer = self->attention.odometer;
        } else if (event->type == SL_EVENT_ADMITTED) {
            /* Even an instant load may wait a frame for its pages. */
            const bool was_late = tile->wanted_frame > 0 && event->frame > tile->wanted_frame + 1;
            self->lateness += ((float)was_late - self->lateness) / REMEMBERED_LOADS;
        }
    }
}

/* The nearest tile with splats above another, or NULL. */
static const sl_tile *tile_above(const sl_eviction_scene *scene, uint32_t id) {
    while (id > 0) {
        id = scene->parents[id];
        if (scene->tiles[id].splat_count > 0) {
            return &scene->tiles[id];
        }
    }
    return NULL;
}

static void reckon(const view_aware *self, const sl_candidate *candidate, double patience,
                   record *known) {
    const sl_attention *attention = &self->attention;
    const float detail_px = (float)self->detail_px;
    sl_tile tile = self->base.scene.tiles[candidate->tile];
    const sl_tile *above = tile_above(&self->base.scene, candidate->tile);
    const float chance = sl_attention_chance(attention, &tile, above, detail_px);
    const float since = (float)(attention->odometer - known->left_odometer);
    float worth = chance + RETURN_CHANCE / (1 + since / RETURN_MEMORY);
    if (self->lateness > LEAST_LATENESS) {
        /* It now counts wherever tiles below it are wanted, as one without children would. */
        tile.child_count = 0;
        worth += LATENESS_WEIGHT * self->lateness *
                 sl_attention_chance(attention, &tile, above, detail_px) *
                 sl_view_spread(&attention->view, above ? &above->bounds : &tile.bounds);
    }
    const float cost =
        tile.source_bytes > 0 ? (float)tile.source_bytes / (float)candidate->bytes : 1;
    known->worth = worth * cost * (1 + WORTH_PER_VISIT * (float)known->visits);
    known->stale_odometer =
        attention->odometer + patience * (STALE_AFTER + STALE_PER_CHANCE * fminf(chance, 1));
}

static void score(void *instance, const sl_eviction_request *request, double *scores) {
    view_aware *self = instance;
    const double step = self->attention.odometer - self->detail_odometer;
    self->detail_px += (request->detail_px - self->detail_px) *
                       (self->detail_px > 0 ? step / (step + DETAIL_MEMORY) : 1);
    self->detail_odometer = self->attention.odometer;
    const double patience = fmax(1, request->candidate_count / FEW_CANDIDATES);
    for (uint32_t i = 0; i < request->candidate_count; i++) {
        record *known = (record *)self->base.records + request->candidates[i].tile;
        if (self->attention.odometer > known->stale_odometer) {
            reckon(self, &request->candidates[i], patience, known);
        }
        scores[i] = -known->worth;
    }
}

static const sl_eviction vtable = {
    .begin = begin, .watch = watch, .observe = observe, .score = score};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_EVICTION, vtable),
    .name = "view-aware",
    .summary =
        "Evicts the tile that the user is least likely to miss, by how they have been moving.",
    .create = create,
    .destroy = sl_policy_destroy,
};
