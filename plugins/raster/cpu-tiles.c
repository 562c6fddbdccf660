/* Drives the kernel in tiles/: owns its memory, and cuts a frame into the steps of job.h. */
#include "base/stopwatch.h"
#include "tiles/job.h"

enum {
    MAX_WITNESSES = 1 << 20, /* pages beyond this many are drawn even where they are hidden */
    MIN_CHUNKS = 32,         /* in a batch; a larger one learns later of what is hidden */
    TASKS_PER_THREAD = 8
};

enum { MIN_TRANSMITTANCE, ISA };
static const sl_param params[] = {
    [MIN_TRANSMITTANCE] = {"min_transmittance", SL_PARAM_NUMBER, "0.002", 1e-9, 0.5,
                           .help = "A pixel that lets less than this through takes no more "
                                   "splats. The original 3DGS renderer stops at 0.0001."},
    [ISA] = SL_ISA_PARAM,
    {0},
};

typedef struct raster {
    const sl_host *host;
    const sl_tiles_kernel *kernel;
    sl_tiles_job job;
    uint32_t batch_chunks;

    uint8_t *memory; /* all the job's arrays */
    size_t memory_bytes;
    size_t picture_bytes; /* 0 if there is no picture */

    sl_draw_figures figures[SL_DRAWS_IN_FLIGHT];
    uint64_t drawn, told;
} raster;

static uint32_t parts_of(uint32_t total, uint32_t part) { return (total + part - 1) / part; }

static void place_panel(raster *self, uint32_t left, uint32_t top) {
    sl_tiles_job *job = &self->job;
    const sl_camera *camera = &job->request->view->camera;
    job->corner[0] = left;
    job->corner[1] = top;
    job->size[0] = MIN(camera->width - left, SL_PANEL_WIDTH);
    job->size[1] = MIN(camera->height - top, SL_PANEL_HEIGHT);
    for (uint32_t i = 0; i < 2; i++) {
        job->bin_count[i] = parts_of(job->size[i], self->kernel->tile_size[i] * SL_BIN_SIDE);
    }
    /* Each strip reads all of its band, so there are only as many as keep the threads busy. */
    const uint32_t wanted =
        parts_of(self->host->thread_count * TASKS_PER_THREAD, job->bin_count[1]);
    const uint32_t fewest = parts_of(job->bin_count[0], SL_MAX_STRIP_BINS);
    job->strip_bins = parts_of(job->bin_count[0], MAX(wanted, fewest));
    job->row_strips = parts_of(job->bin_count[0], job->strip_bins);
}

/* Returns the offset of an array of this size, on a cache line of its own. */
static size_t take(size_t *used, size_t bytes) {
    const size_t offset = *used;
    *used += (bytes + 63) / 64 * 64;
    return offset;
}

/* The size of the list plays no part, and the first panel is the largest. */
static bool fit_memory(raster *self, sl_error *error) {
    sl_tiles_job *job = &self->job;
    const sl_camera *camera = &job->request->view->camera;
    place_panel(self, 0, 0);
    job->witness_count = MIN(job->request->pool->page_limit, MAX_WITNESSES) + 1;
    const size_t bin_count = (size_t)job->bin_count[0] * job->bin_count[1];
    const size_t tile_count = bin_count * SL_BIN_TILES;
    const size_t tile_pixels = (size_t)self->kernel->tile_size[0] * self->kernel->tile_size[1];
    const size_t batch_splats = (size_t)self->batch_chunks * SL_CHUNK_SPLATS;
    const size_t picture_bytes = (size_t)camera->width * camera->height * 3;
    size_t used = 0;
    const size_t pixels = take(&used, tile_count * tile_pixels * 4 * sizeof(float));
    const size_t footprints = take(&used, batch_splats * sizeof *job->footprints);
    const size_t bands = take(&used, sizeof *job->bands * SL_BANDS * self->batch_chunks);
    const size_t bins = take(&used, bin_count * sizeof *job->bins);
    const size_t states = take(&used, tile_count + SL_SPARE_STATES);
    const size_t witnesses = take(&used, job->witness_count * sizeof *job->witnesses);
    const size_t picture = take(&used, picture_bytes);
    self->picture_bytes = 0;
    if (!self->memory || used > self->memory_bytes) {
        self->host->deallocate(self->host, self->memory);
        self->memory = sl_allocate(self->host, used, error);
        self->memory_bytes = used;
        if (!self->memory) {
            return false;
        }
    }
    job->pixels = (void *)(self->memory + pixels);
    job->footprints = (void *)(self->memory + footprints);
    job->bands = (void *)(self->memory + bands);
    job->bins = (void *)(self->memory + bins);
    job->tile_states = self->memory + states;
    job->witnesses = (void *)(self->memory + witnesses);
    job->picture = self->memory + picture;
    self->picture_bytes = picture_bytes;
    return true;
}

static bool any_bin_open(const sl_tiles_job *job) {
    for (uint32_t i = 0; i < job->bin_count[0] * job->bin_count[1]; i++) {
        if (job->bins[i].open) {
            return true;
        }
    }
    return false;
}

/* Adds the panel's blends and covered pixels to the figures. */
static void draw_panel(raster *self, sl_draw_figures *figures) {
    const sl_host *host = self->host;
    const sl_tiles_kernel *kernel = self->kernel;
    sl_tiles_job *job = &self->job;
    const sl_list *list = &job->request->list;
    const uint32_t strip_count = job->row_strips * job->bin_count[1];
    uint64_t projected = 0;
    kernel->begin_panel(job);
    for (uint32_t done = 0; done < list->count && any_bin_open(job); done += job->slot_count) {
        job->slots = list->slots + done;
        job->slot_count = MIN(list->count - done, self->batch_chunks * SL_CHUNK_SPLATS);
        job->chunk_count = parts_of(job->slot_count, SL_CHUNK_SPLATS);
        host->parallel_for(host, job->chunk_count, kernel->project_chunk, job);
        host->parallel_for(host, strip_count, kernel->blend_strip, job);
        for (uint32_t i = 0; i < job->chunk_count; i++) {
            projected += job->projected[i];
        }
    }
    host->parallel_for(host, strip_count, kernel->finish_strip, job);
    for (uint32_t i = 0; i < job->bin_count[0] * job->bin_count[1]; i++) {
        figures->overdraw += (double)job->bins[i].blends;
        figures->coverage += job->bins[i].covered;
    }
    host->count(host, "projected_splats", projected);
}

static bool draw(void *instance, const sl_draw_request *request, sl_error *error) {
    raster *self = instance;
    const sl_camera *camera = &request->view->camera;
    const double start_ms = sl_now_ms();
    self->job.request = request;
    if (!fit_memory(self, error)) {
        return false;
    }
    sl_draw_figures figures = {0};
    for (uint32_t top = 0; top < camera->height; top += SL_PANEL_HEIGHT) {
        for (uint32_t left = 0; left < camera->width; left += SL_PANEL_WIDTH) {
            place_panel(self, left, top);
            draw_panel(self, &figures);
        }
    }
    figures.overdraw /= (double)camera->width * camera->height;
    figures.coverage /= (double)camera->width * camera->height;
    figures.draw_ms = sl_now_ms() - start_ms;
    self->figures[self->drawn++ % SL_DRAWS_IN_FLIGHT] = figures;
    return true;
}

static bool read_picture(void *instance, uint8_t *rgb, sl_error *error) {
    const raster *self = instance;
    if (self->picture_bytes == 0) {
        return SL_FAIL(error, "has drawn no picture to read");
    }
    memcpy(rgb, self->job.picture, self->picture_bytes);
    return true;
}

static bool tell_figures(void *instance, bool wait, sl_draw_figures *figures) {
    raster *self = instance;
    (void)wait;
    if (self->told == self->drawn) {
        return false;
    }
    *figures = self->figures[self->told++ % SL_DRAWS_IN_FLIGHT];
    return true;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    sl_isa isa;
    raster *self =
        sl_isa_choose(&values[ISA], &isa, error) ? sl_allocate(host, sizeof *self, error) : NULL;
    if (self) {
        self->host = host;
        self->kernel = SL_KERNEL_FOR(sl_tiles, isa);
        self->job.min_transmittance = (float)values[MIN_TRANSMITTANCE].number;
        const uint32_t chunks = MIN(host->thread_count * TASKS_PER_THREAD, SL_MAX_CHUNKS);
        self->batch_chunks = MAX(chunks, MIN_CHUNKS);
    }
    return self;
}

static void destroy(void *instance) {
    raster *self = instance;
    self->host->deallocate(self->host, self->memory);
    self->host->deallocate(self->host, self);
}

/* The default loses about half of one level of 255. */
static bool is_approximate(const sl_value *values) {
    return values[MIN_TRANSMITTANCE].number > 0.002;
}

static const sl_raster vtable = {.draw = draw, .read = read_picture, .figures = tell_figures};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_RASTER, vtable),
    .name = "cpu-tiles",
    .summary = "Blends tiles from near to far in vector registers, and skips what is hidden. "
               "Needs no GL.",
    .params = params,
    .create = create,
    .destroy = destroy,
    .is_approximate = is_approximate,
};
