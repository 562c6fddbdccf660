/* An adapter that can load on a thread of its own, and can misbehave. It also watches the core: its
 * counter peak_pages is the most pages that it had been given for loads and leases at once. */
#include "row.h"

#include <pthread.h>
#include <splatloom/adapter.h>
#include <splatloom/splat.h>
#include <stdatomic.h>
#include <unistd.h>

typedef enum fault { NONE, LEAK, CLOSE_TWICE, FINISH_TWICE, FAIL_TWICE, FAIL, CYCLE } fault;
static const char *const faults[] = {"none",       "leak", "close-twice", "finish-twice",
                                     "fail-twice", "fail", "cycle",       NULL};

static const sl_param params[] = {
    {"fault", SL_PARAM_CHOICE, "none", .choices = faults, .help = "What to do wrong."},
    {"threaded", SL_PARAM_BOOL, "false", .help = "Finish late and out of order."},
    {"held", SL_PARAM_BOOL, "false", .help = "Finish only when cancelled, or in row_finish_held."},
    {0},
};

typedef struct job {
    struct adapter *self;
    sl_load load;
    pthread_t thread;
    bool started, is_held;
    atomic_bool cancelled;
    uint32_t tries;
} job;

typedef struct adapter {
    const sl_host *host;
    fault fault;
    bool threaded, holds;
    sl_tile tiles[ROW_TILES + 1];
    job jobs[ROW_TILES + 1];
    uint64_t pages, peak_pages;
} adapter;

static uint32_t claim(const char *source) { return strcmp(source, "row:") == 0 ? 100 : 0; }

static bool open_row(void *instance, const char *source, bool facts_only, sl_scene_info *info,
                     sl_error *error) {
    (void)source;
    (void)facts_only;
    (void)error;
    adapter *self = instance;
    self->tiles[0] = (sl_tile){{{0, 0, 0}, {ROW_TILES * ROW_SPACING, 0.5F, 0}, 0.1F}, 1, ROW_TILES};
    for (uint32_t i = 1; i <= ROW_TILES; i++) {
        const float x = (float)(i * ROW_SPACING);
        self->tiles[i] = (sl_tile){{{x, 0, 0}, {x, 0.5F, 0}, 0.1F},
                                   0,
                                   self->fault == CYCLE,
                                   ROW_TILE_SPLATS,
                                   ROW_SOURCE_BYTES};
    }
    *info = (sl_scene_info){.format = "row",
                            .splats = (uint64_t)ROW_TILES * ROW_TILE_SPLATS,
                            .focus_max = {ROW_TILES * ROW_SPACING, 1, 1},
                            .up = {0, 1, 0},
                            .tiles = self->tiles,
                            .tile_count = ROW_TILES + 1};
    return true;
}

static void *fill(void *argument) {
    job *task = argument;
    const sl_load load = task->load;
    const fault wrong = task->self->fault;
    if (task->self->threaded) {
        usleep((uint32_t)(load.ticket.serial * 7919 % 400));
    }
    for (uint32_t i = 0; i < ROW_TILE_SPLATS; i++) {
        const sl_splat splat = {{(float)(load.ticket.tile * ROW_SPACING), (float)i / 1000, 0},
                                {-4, -4, -4},
                                {1, 0, 0, 0},
                                {1, 1, 1},
                                1};
        sl_packed_splat packed;
        sl_splat_pack(&splat, 0, &packed);
        sl_page_put(sl_load_page(&load, i / SL_PAGE_SPLATS), i % SL_PAGE_SPLATS, &packed, 0);
    }
    const bool fails = wrong == FAIL || (wrong == FAIL_TWICE && task->tries++ < 2);
    const sl_outcome outcome = fails             ? SL_LOAD_FAILED
                               : task->cancelled ? SL_LOAD_CANCELLED
                                                 : SL_LOADED;
    const sl_lease lease = load.port->open_lease(load.port);
    load.port->finish(load.port, load.ticket, outcome, lease);
    if (wrong == FINISH_TWICE) {
        load.port->finish(load.port, load.ticket, outcome, lease);
    }
    return NULL;
}

static void join(job *task) {
    if (task->started) {
        pthread_join(task->thread, NULL);
    }
    task->started = false;
}

static uint64_t load_tile(void *instance, const sl_load *load) {
    adapter *self = instance;
    self->pages += load->page_count;
    if (self->pages > self->peak_pages) {
        self->host->count(self->host, "peak_pages", self->pages - self->peak_pages);
        self->peak_pages = self->pages;
    }
    job *task = &self->jobs[load->ticket.tile];
    join(task);
    task->self = self;
    task->load = *load;
    task->cancelled = false;
    task->started = self->threaded && pthread_create(&task->thread, NULL, fill, task) == 0;
    task->is_held = self->holds;
    if (!task->started && !task->is_held) {
        fill(task);
    }
    return ROW_SOURCE_BYTES;
}

static void let_go(job *task) {
    if (task->is_held) {
        task->is_held = false;
        fill(task);
    }
}

SL_EXPORT void row_finish_held(void *instance);
void row_finish_held(void *instance) {
    for (uint32_t i = 0; i <= ROW_TILES; i++) {
        let_go(&((adapter *)instance)->jobs[i]);
    }
}

static void cancel(void *instance, sl_port *port, sl_ticket ticket) {
    (void)port;
    job *task = &((adapter *)instance)->jobs[ticket.tile];
    task->cancelled = true;
    let_go(task);
}

static void release(void *instance, sl_port *port, uint32_t tile, sl_lease lease) {
    adapter *self = instance;
    self->pages -= ROW_TILE_BYTES / sizeof(sl_page);
    if (self->fault != LEAK || tile % 2) {
        port->close_lease(port, lease);
    }
    if (self->fault == CLOSE_TWICE) {
        port->close_lease(port, lease);
    }
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    adapter *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        self->host = host;
        self->fault = (fault)values[0].integer;
        self->threaded = values[1].integer;
        self->holds = values[2].integer;
    }
    return self;
}

static void destroy(void *instance) {
    adapter *self = instance;
    for (uint32_t i = 0; i <= ROW_TILES; i++) {
        join(&self->jobs[i]);
    }
    self->host->deallocate(self->host, self);
}

static const sl_adapter vtable = {claim, open_row, load_tile, cancel, release};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "row",
    .summary = "A row of tiles, for tests.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
