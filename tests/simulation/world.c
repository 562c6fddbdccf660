/* The made-up scenes, and the adapter and culler that serve and watch them. */
#include "model.h"

static uint32_t add_tile(model *self, uint32_t parent) {
    const uint32_t id = self->puppet.info.tile_count++;
    self->tiles[parent].first_child =
        self->tiles[parent].child_count++ ? self->tiles[parent].first_child : id;
    self->states[id].parent = parent;
    return id;
}

/* The ground from `corner` on, in up to four parts or, as streamed SOG has it, in one. */
static void grow(model *self, uint32_t id, const float corner[2], float size, uint32_t depth,
                 uint32_t empty_depth, bool covered) {
    test_random *random = &self->random;
    const bool is_leaf =
        depth == 3 || (depth >= empty_depth && depth > 0 && test_below(random, 7) == 0);
    const bool is_empty =
        !is_leaf && (depth < empty_depth || (depth > 0 && test_below(random, 9) == 0));
    self->tiles[id] =
        (sl_tile){{{corner[0], 0, corner[1]}, {corner[0] + size, 1, corner[1] + size}, size / 20},
                  .splat_count = is_empty ? 0 : 1 + test_below(random, 3 * SL_PAGE_SPLATS),
                  .error = is_leaf ? 0 : size / 40};
    self->states[id].is_base = !is_empty && !covered;
    self->has_levels |= self->states[id].is_base && !is_leaf;
    const uint32_t count = is_leaf                        ? 0
                           : !is_empty && empty_depth > 0 ? 1
                                                          : 2 + test_below(random, 3);
    for (uint32_t i = 0; i < count; i++) {
        add_tile(self, id);
    }
    const float part = count == 1 ? size : size / 2;
    for (uint32_t i = 0; i < count; i++) {
        const float at[2] = {corner[0] + part * (float)(i & 1), corner[1] + part * (float)(i >> 1)};
        grow(self, self->tiles[id].first_child + i, at, part, depth + 1, empty_depth,
             covered || !is_empty);
    }
}

void model_finish(model *self, uint32_t tile, sl_outcome outcome) {
    model_tile *state = &self->states[tile];
    sl_port *port = state->load.port;
    state->pending = false;
    state->outcome = outcome;
    state->lease = port->open_lease(port);
    self->leases_out++;
    port->finish(port, state->load.ticket, outcome, state->lease);
    if (test_below(&self->random, 20) == 0) {
        const bool fresh = test_below(&self->random, 2);
        self->leases_out += fresh;
        port->finish(port, state->load.ticket, SL_LOADED,
                     fresh ? port->open_lease(port) : state->lease);
    }
}

static uint64_t load_tile(void *instance, const sl_load *load) {
    model *self = instance;
    model_tile *state = &self->states[load->ticket.tile];
    RULE(self, !state->held && !self->switching);
    RULE(self, load->page_count == sl_pages_for(self->tiles[load->ticket.tile].splat_count));
    for (uint32_t i = 0; i < load->page_count; i++) {
        const uint32_t page = state->pages[i] = load->pages[i];
        RULE(self, page < MAX_PAGES && self->owners[page] == 0 && !self->listed[page]);
        self->owners[page] = load->ticket.tile + 1;
        self->page_count = page < self->page_count ? self->page_count : page + 1;
    }
    /* At this very instant, and by the budget asked for, in force or not. */
    uint64_t bytes = 0;
    for (uint32_t page = 0; page < self->page_count; page++) {
        bytes += self->owners[page] || self->listed[page] ? self->page_bytes : 0;
    }
    RULE(self, bytes <= self->budget_bytes);
    state->held = state->pending = true;
    state->cancelled = false;
    state->load = *load;
    if (!self->wall_clock || test_below(&self->random, 4) == 0) {
        model_finish(self, load->ticket.tile,
                     self->calm || test_below(&self->random, 15) ? SL_LOADED : SL_LOAD_FAILED);
    }
    return 1000 * (uint64_t)load->page_count;
}

static void cancel(void *instance, sl_port *port, sl_ticket ticket) {
    (void)port;
    model *self = instance;
    model_tile *state = &self->states[ticket.tile];
    RULE(self, state->held && !state->cancelled && state->load.ticket.serial == ticket.serial);
    state->cancelled = true;
    if (state->pending && (self->switching || test_below(&self->random, 2))) {
        model_finish(self, ticket.tile,
                     test_below(&self->random, 2) ? SL_LOADED : SL_LOAD_CANCELLED);
    }
}

static void release(void *instance, sl_port *port, uint32_t tile, sl_lease lease) {
    model *self = instance;
    model_tile *state = &self->states[tile];
    RULE(self, self->leases_out-- > 0);
    port->close_lease(port, lease);
    if (state->held && !state->pending && lease == state->lease) {
        state->held = false;
        for (uint32_t i = 0; i < state->load.page_count; i++) {
            self->owners[state->pages[i]] = 0;
        }
    }
}

static bool cull(void *instance, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error) {
    (void)error;
    model *self = instance;
    memset(self->listed, 0, self->page_count);
    for (uint32_t i = 0; i < request->page_count; i++) {
        const uint32_t page = request->pages[i];
        RULE(self, page < self->page_count && self->owners[page] && !self->listed[page]);
        self->listed[page] = true;
    }
    *count = request->page_count > 0;
    slots[0] = *count ? request->pages[0] * SL_PAGE_SPLATS : 0;
    return true;
}

void model_new_scene(model *self) {
    const uint32_t degree = test_below(&self->random, 4);
    const size_t kept = offsetof(model, tiles);
    memset((char *)self + kept, 0, sizeof *self - kept);
    self->page_bytes = sl_page_bytes(degree);
    self->puppet =
        (test_puppet){{"puppet", .sh_degree = degree, .tiles = self->tiles, .tile_count = 1},
                      {.load = load_tile, .cancel = cancel, .release = release},
                      {cull}};
    const uint32_t empty_depths[] = {0, 0, 0, 1, 2, 3};
    grow(self, 0, (float[]){0, 0}, 100, 0,
         empty_depths[test_below(&self->random, COUNT(empty_depths))], false);
}
