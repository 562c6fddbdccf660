/* The adapter `probe`: a seeded quadtree of the splats that plugins get wrong. Tiles are of uneven
 * size, splats run from specks to large needles, some share a centre or are more than opaque, and
 * the unused part of a page holds splats that would show. */
#include "app/sdk/dice.h"
#include "app/sdk/trial.h"
#include "formats/io_queue.h"

enum { MAX_LEVELS = 6, MAX_TILES = 5461, UNEVEN_SPLATS = 600 };

#define REACH 10.0
#define FAR_OFF 40000.0

enum { SEED, STYLE, LEVELS, SPLATS };
static const sl_param params[] = {
    [SEED] = {"seed", SL_PARAM_INTEGER, "1", 0, UINT32_MAX, .help = "For all of its chance."},
    [STYLE] = {"style", SL_PARAM_INTEGER, "0", 0, SL_MAX_SH_DEGREE,
               .help = "The SH degree. 1 is also anti-aliased, and 2 far from the origin."},
    [LEVELS] = {"levels", SL_PARAM_INTEGER, "2", 0, MAX_LEVELS, .help = "Below the root."},
    [SPLATS] = {"splats", SL_PARAM_INTEGER, "600", 0, 1e6, .help = "The most in a tile."},
    {0},
};

typedef struct probe {
    const sl_host *host;
    const sl_value *values;
    sl_tile tiles[MAX_TILES];
    struct cell {
        double middle[3], reach, size;
    } cells[MAX_TILES];
} probe;

static uint32_t claim(const char *source) { return strcmp(source, SL_PROBE_SOURCE) == 0; }

static void make_tile(probe *self, uint32_t id, uint32_t levels_below, sl_dice *dice,
                      sl_scene_info *info) {
    struct cell *cell = &self->cells[id];
    sl_tile *tile = &self->tiles[id];
    const uint32_t most = (uint32_t)self->values[SPLATS].integer;
    cell->size = log(REACH) + sl_dice_between(dice, -7, -3.5);
    tile->splat_count = most - sl_dice_below(dice, most < UNEVEN_SPLATS ? most : UNEVEN_SPLATS);
    tile->source_bytes = tile->splat_count * sizeof(sl_packed_splat);
    tile->bounds.radius = (float)(4 * exp(cell->size + 1));
    for (uint32_t k = 0; k < 3; k++) {
        tile->bounds.min[k] = (float)(cell->middle[k] - cell->reach);
        tile->bounds.max[k] = (float)(cell->middle[k] + cell->reach);
    }
    info->tile_count++;
    if (levels_below == 0) {
        info->splats += tile->splat_count;
        return;
    }
    tile->first_child = 4 * id + 1;
    tile->child_count = 4;
    tile->error = (float)cell->reach / 20;
    for (uint32_t i = 0; i < 4; i++) {
        const double half = cell->reach / 2;
        self->cells[tile->first_child + i] =
            (struct cell){{cell->middle[0] + (i & 1 ? half : -half),
                           cell->middle[1] + sl_dice_between(dice, -half, half),
                           cell->middle[2] + (i & 2 ? half : -half)},
                          half};
        make_tile(self, tile->first_child + i, levels_below - 1, dice, info);
        sl_bounds_add(&tile->bounds, &self->tiles[tile->first_child + i].bounds);
    }
}

static bool open_probe(void *instance, const char *source, bool facts_only, sl_scene_info *info,
                       sl_error *error) {
    (void)source;
    (void)facts_only;
    (void)error;
    probe *self = instance;
    const uint32_t style = (uint32_t)self->values[STYLE].integer;
    *info = (sl_scene_info){.format = "probe",
                            .sh_degree = style,
                            .antialiased = style == 1,
                            .mean_opacity = NAN,
                            .up = {0, 1, 0},
                            .tiles = self->tiles};
    self->cells[0] = (struct cell){{style == 2 ? FAR_OFF : 0}, REACH};
    make_tile(self, 0, (uint32_t)self->values[LEVELS].integer,
              &(sl_dice){(uint64_t)self->values[SEED].integer}, info);
    for (uint32_t k = 0; k < 3; k++) {
        info->min[k] = info->focus_min[k] = self->tiles[0].bounds.min[k];
        info->max[k] = info->focus_max[k] = self->tiles[0].bounds.max[k];
    }
    return true;
}

static uint64_t load_tile(void *instance, const sl_load *load) {
    const probe *self = instance;
    const uint32_t id = load->ticket.tile;
    const uint32_t degree = (uint32_t)self->values[STYLE].integer;
    const struct cell *cell = &self->cells[id];
    sl_dice dice = {sl_hash((uint64_t)self->values[SEED].integer, MAX_TILES + id)};
    sl_packed_splat packed = {0};
    for (uint32_t i = 0; i < load->page_count * SL_PAGE_SPLATS; i++) {
        if (i < self->tiles[id].splat_count) {
            sl_splat splat;
            sl_dice_splat(&dice, cell->middle, cell->reach, cell->size, degree, &splat);
            splat.opacity *= i % 23 ? 1 : 3;
            if (i > 0 && i % 16 == 0) {
                memcpy(splat.centre, packed.centre, sizeof splat.centre);
            }
            sl_splat_pack(&splat, degree, &packed);
        }
        sl_page_put(sl_load_page(load, i / SL_PAGE_SPLATS), i % SL_PAGE_SPLATS, &packed, degree);
    }
    load->port->finish(load->port, load->ticket, SL_LOADED, 0);
    return self->tiles[id].source_bytes;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    probe *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        self->host = host;
        self->values = values;
    }
    return self;
}

static void destroy(void *instance) {
    const probe *self = instance;
    self->host->deallocate(self->host, instance);
}

static const sl_adapter vtable = {claim, open_probe, load_tile, .release = sl_io_release};

const sl_plugin sl_probe = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "probe",
    .summary = "The scenes of `plugin check`.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
