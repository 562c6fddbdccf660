/* The tile rasteriser of Kerbl, Kopanas, Leimkühler and Drettakis (2023), in compute shaders. For
 * each window of the list: project the splats, pair each with the tiles that it touches, sort the
 * pairs by tile, which keeps them in depth order, and blend each tile from near to far.
 *
 * Only the GPU knows how many pairs a view has. Splats whose pairs find no room are blended by a
 * slower way to the same picture, and the buffers grow once the host hears of it. */
#include "gpu/projector.h"
#include "gpu/radix.h"
#include "gpu/rehearsal.h"
#include "tiles_blend.comp.h"
#include "tiles_count.comp.h"
#include "tiles_pair.comp.h"
#include "tiles_project.comp.h"
#include "tiles_start.comp.h"

enum { SH_CACHE, MAX_BUFFER, TIMER };
static const sl_param params[] = {[SH_CACHE] = SL_SH_CACHE_PARAM,
                                  [MAX_BUFFER] = SL_MAX_BUFFER_PARAM,
                                  [TIMER] = SL_TIMER_PARAM,
                                  {0}};

enum { TILE = 16, GROUP = 256, SHARED_BYTES = GROUP * 48 + 12 + SL_SCAN_SHARED_BYTES };
enum { BOXES, STARTS, FIRSTS = 3, QUADS, KEYS, SPLATS, TALLY }; /* bindings */
enum { PASS = 3, BACKGROUND, COUNTS_LAYERS };                   /* locations */
enum { BLENDED_LOW, BLENDED_HIGH, COVERED, MOST_PAIRS };        /* shaders/tile_tally.glsl */

/* llvmpipe ends a shader's loops after 65535 turns in all, and one tile may hold a whole window. */
enum { MAX_WINDOW = 1 << 22, SOFTWARE_WINDOW = 1 << 15 };

/* Pairs take 16 bytes each. The first two are a guess, until a draw has been heard of. */
enum { PAIRS_A_SPLAT = 3, PAIRS_A_TILE = 32, MAX_PAIRS = 1 << 25 };

typedef struct raster {
    sl_gpu_user user;
    sl_projector projector;
    GLuint count, pair, start, blend;
    sl_radix radix;
    sl_gl_buffer quads, boxes, firsts, group_firsts, starts;
    sl_gpu_list pairs; /* their splats */
    sl_gpu_list tally; /* only its count */
    sl_target target;

    uint32_t window, max_window; /* splats */
    uint32_t pair_room, max_pairs;
    sl_gauge gauge;
    struct kept_draw {
        double pixels;
        uint32_t window;
    } draws[SL_DRAWS_IN_FLIGHT];
} raster;

static uint32_t tiles_across(const raster *self) { return sl_units_for(self->target.width, TILE); }
static uint32_t tiles_down(const raster *self) { return sl_units_for(self->target.height, TILE); }
static uint32_t tile_count(const raster *self) { return tiles_across(self) * tiles_down(self); }

static void want_pairs(raster *self, double pairs) {
    self->pair_room = (uint32_t)fmin(fmax(pairs, self->pair_room), self->max_pairs);
}

static bool make_room(raster *self, uint32_t splats, sl_error *error) {
    sl_gpu *gpu = self->user.gpu;
    const size_t groups = sl_units_for(splats, GROUP);
    want_pairs(self, (double)PAIRS_A_SPLAT * splats + (double)PAIRS_A_TILE * tile_count(self));
    return sl_gpu_fit(gpu, &self->quads, (size_t)splats * SL_QUAD_BYTES, error) &&
           sl_gpu_fit(gpu, &self->boxes, groups * GROUP * sizeof(uint32_t[2]), error) &&
           sl_gpu_fit(gpu, &self->firsts, groups * GROUP * sizeof(uint32_t), error) &&
           sl_gpu_fit(gpu, &self->group_firsts, groups * sizeof(uint32_t), error) &&
           sl_gpu_fit_table(gpu, &self->starts, (tile_count(self) + 4) * sizeof(uint32_t), error) &&
           sl_gpu_list_reset(gpu, &self->pairs, self->pair_room, 0, error) &&
           sl_gpu_list_reset(gpu, &self->tally, 0, 0, error);
}

/* The sort and the scans use the same binding points, so each step binds all anew. */
static void use(const raster *self, GLuint program, sl_windows windows) {
    const GladGLContext *gl = self->user.gl;
    const sl_gl_buffer *const whole[] = {[BOXES] = &self->boxes,
                                         [STARTS] = &self->starts,
                                         [SL_SCAN_TABLE] = &self->group_firsts,
                                         [FIRSTS] = &self->firsts,
                                         [TALLY] = &self->tally.count};
    for (GLuint i = 0; i < sizeof whole / sizeof(void *); i++) {
        if (whole[i]) {
            gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, i, whole[i]->name);
        }
    }
    if (windows.most > 0) {
        gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, QUADS, self->quads.name, 0,
                            (GLsizeiptr)sl_window_room(windows, 0) * SL_QUAD_BYTES);
    }
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, SPLATS, self->pairs.items.name, 0,
                        (GLsizeiptr)self->pair_room * 4);
    gl->UseProgram(program);
}

static void count_pairs(const raster *self, sl_list list, sl_windows windows, uint32_t index) {
    const GladGLContext *gl = self->user.gl;
    use(self, self->projector.program, windows);
    sl_projector_run(&self->projector, &self->user, list, windows, index);
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    use(self, self->count, windows);
    sl_window_select(gl, SL_WINDOW, windows, index);
    gl->DispatchComputeIndirect(sl_window_step(index));
    sl_scan(gl, self->radix.scan, windows, index, 1, false, &self->pairs.count);
}

/* For a program that includes shaders/tile_pairs.glsl. */
static void use_on_pairs(const raster *self, GLuint program, sl_windows windows, uint32_t index) {
    const GladGLContext *gl = self->user.gl;
    use(self, program, windows);
    sl_window_select(gl, SL_WINDOW, self->radix.windows, 0);
    sl_window_select(gl, SL_OUT_WINDOW, windows, index);
    sl_window_bind(gl, KEYS, &self->radix.keys, self->radix.windows, 0);
}

static bool bin(raster *self, sl_list list, sl_windows windows, uint32_t index, sl_error *error) {
    const GladGLContext *gl = self->user.gl;
    count_pairs(self, list, windows, index);
    sl_window_bind_count(gl, &self->pairs.count);
    if (!sl_radix_plan(&self->radix, &self->user, self->pair_room, error)) {
        return false;
    }
    gl->BindBufferBase(GL_UNIFORM_BUFFER, 2, self->user.gpu->store->lists[list.copy].count.name);
    use_on_pairs(self, self->pair, windows, index);
    gl->DispatchComputeIndirect(0);
    sl_radix_sort(&self->radix, gl, tile_count(self) <= UINT16_MAX ? 2 : 4, &self->pairs.items,
                  &self->pairs.items, true);
    use_on_pairs(self, self->start, windows, index);
    gl->DispatchCompute(tile_count(self) / GROUP + 1, 1, 1);
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    return true;
}

static bool draw_windows(raster *self, const sl_draw_request *request, sl_windows windows,
                         sl_error *error) {
    const GladGLContext *gl = self->user.gl;
    const bool counts = request->shading == SL_SHADE_OVERDRAW;
    gl->ProgramUniform3fv(self->blend, BACKGROUND, 1,
                          counts ? (const float[3]){0} : request->background);
    gl->ProgramUniform1ui(self->blend, COUNTS_LAYERS, counts);
    gl->BindImageTexture(0, self->target.colour, 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
    if (!sl_projector_begin(&self->projector, &self->user, request, windows, 1, 0, error)) {
        return false;
    }
    /* An empty list still needs its background. */
    const uint32_t count = sl_window_count(windows);
    for (uint32_t i = 0; i == 0 || i < count; i++) {
        if (count > 0 && !bin(self, request->list, windows, i, error)) {
            return false;
        }
        use(self, self->blend, windows);
        gl->Uniform3ui(PASS, i == 0, i + 1 >= count, count > 0);
        gl->DispatchCompute(tiles_across(self), tiles_down(self), 1);
        gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
    }
    return true;
}

static bool draw(void *instance, const sl_draw_request *request, sl_error *error) {
    raster *self = instance;
    const GladGLContext *gl = self->user.gl;
    const sl_windows windows = {request->list.count, self->window, GROUP};
    if (!sl_gpu_bind_target(self->user.gpu, &self->target, request->view, error) ||
        !make_room(self, sl_window_room(windows, 0), error)) {
        return false;
    }
    self->draws[self->gauge.kept_count % SL_DRAWS_IN_FLIGHT] =
        (struct kept_draw){(double)self->target.width * self->target.height, self->window};
    sl_gauge_start(&self->gauge, gl, self->user.waits);
    const bool ok = draw_windows(self, request, windows, error);
    sl_gauge_stop(&self->gauge, gl, self->tally.count.name);
    return ok && sl_gauge_keep(&self->gauge, gl, "drawing", error);
}

/* Keeps a margin, so that a view that changes gradually never overflows. Where the buffers can grow
 * no more, fewer splats are taken at a time. */
static void adapt(raster *self, uint32_t pairs, uint32_t window) {
    if (1.25 * pairs > self->pair_room) {
        want_pairs(self, 1.5 * pairs);
    }
    const double fitting = (double)window * self->max_pairs / (1.5 * fmax(pairs, 1));
    const double wanted =
        pairs > self->max_pairs ? fitting : fmin(fmax(fitting, window), 2 * window);
    self->window = (uint32_t)fmin(fmax(wanted, GROUP), self->max_window) / GROUP * GROUP;
}

static bool figures(void *instance, bool wait, sl_draw_figures *told) {
    raster *self = instance;
    const struct kept_draw *kept = &self->draws[self->gauge.told_count % SL_DRAWS_IN_FLIGHT];
    sl_reading reading;
    if (!sl_gauge_read(&self->gauge, self->user.gl, wait, &reading)) {
        return false;
    }
    const double blended = ldexp(reading.words[BLENDED_HIGH], 32) + reading.words[BLENDED_LOW];
    *told = (sl_draw_figures){reading.work_ms, blended / kept->pixels,
                              reading.words[COVERED] / kept->pixels};
    adapt(self, reading.words[MOST_PAIRS], kept->window);
    return true;
}

static uint32_t texture(void *instance) { return ((const raster *)instance)->target.colour; }

static bool read_picture(void *instance, uint8_t *rgb, sl_error *error) {
    const raster *self = instance;
    return sl_target_read(&self->target, self->user.gl, rgb, error);
}

static bool rehearse(void *self, const sl_draw_request *scene, sl_error *error) {
    return draw(self, scene, error) && figures(self, true, &(sl_draw_figures){0});
}

static bool prepare(void *instance, const sl_pool *pool, sl_error *error) {
    raster *self = instance;
    const sl_gpu *gpu = self->user.gpu;
    return sl_projector_init(&self->projector, gpu, tiles_project_comp, pool, error) &&
           sl_radix_init(&self->radix, gpu, error) &&
           sl_gpu_kernel(gpu, tiles_count_comp, &self->count, error) &&
           sl_gpu_kernel(gpu, tiles_pair_comp, &self->pair, error) &&
           sl_gpu_kernel(gpu, tiles_start_comp, &self->start, error) &&
           sl_gpu_kernel(gpu, tiles_blend_comp, &self->blend, error) &&
           sl_rehearse(self, pool->sh_degree, rehearse, error);
}

static void destroy(void *instance) {
    raster *self = instance;
    sl_gpu *gpu = self->user.gpu;
    sl_projector_free(&self->projector, gpu);
    sl_radix_free(&self->radix, gpu);
    SL_GPU_DELETE_PROGRAMS(gpu, self->count, self->pair, self->start, self->blend);
    SL_GPU_RELEASE(gpu, &self->quads, &self->boxes, &self->firsts, &self->group_firsts,
                   &self->starts, &self->pairs.items, &self->pairs.count, &self->tally.count);
    sl_gauge_free(&self->gauge, &gpu->gl);
    sl_gpu_free_target(gpu, &self->target);
    self->user.host->deallocate(self->user.host, self);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    raster *self = sl_gpu_join(host, sizeof *self, &values[MAX_BUFFER], &values[TIMER], error);
    if (!self) {
        return NULL;
    }
    const sl_gpu_user *user = &self->user;
    self->projector.caches = values[SH_CACHE].integer;
    self->target.format = GL_RGBA32F;
    self->window = self->max_window =
        (uint32_t)fmin(sl_windows_make(user, 0, SL_QUAD_BYTES, GROUP).size,
                       sl_gl_is_software(user->gl) ? SOFTWARE_WINDOW : MAX_WINDOW);
    self->max_pairs = (uint32_t)fmin(sl_windows_make(user, 0, 4, SL_RADIX_BLOCK).size, MAX_PAIRS);
    if (!sl_gpu_require(user->gpu, SHARED_BYTES, error)) {
        destroy(self);
        return NULL;
    }
    return self;
}

static const sl_raster vtable = {
    .prepare = prepare, .draw = draw, .read = read_picture, .figures = figures, .texture = texture};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_RASTER, vtable),
    .name = "gl-tiles",
    .summary = "Blends tiles of 16 x 16 pixels in compute shaders, from near to far until opaque.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
