#include "formats/streamed_tiles.h"

#include "formats/own_levels.h"
#include "formats/survey.h"

/* A leaf's box holds one sigma of each splat, and a splat shows out to 3.4. */
#define SIGMAS_SHOWN 3.4F

/* The file tells no error. This share of the splats' spacing agrees with what `pack` measures. */
#define ERROR_PER_SPACING 0.25F

enum { SAMPLES = 4096 };

/* A tile for each node, and one for each level of a leaf. */
static uint32_t count_tiles(const cJSON *node) {
    uint32_t count = 1 + (uint32_t)cJSON_GetArraySize(sl_json_get(node, "lods"));
    const cJSON *children = sl_json_get(node, "children");
    for (const cJSON *child = children ? children->child : NULL; child; child = child->next) {
        count += count_tiles(child);
    }
    return count;
}

static bool read_box(const cJSON *node, sl_bounds *box, sl_error *error) {
    const cJSON *bound = sl_json_get(node, "bound");
    double ends[2][3];
    bool ok = sl_json_numbers(sl_json_get(bound, "min"), 3, ends[0]) &&
              sl_json_numbers(sl_json_get(bound, "max"), 3, ends[1]);
    double diagonal = 0;
    for (uint32_t axis = 0; ok && axis < 3; axis++) {
        ok = ends[0][axis] <= ends[1][axis] &&
             fmax(-ends[0][axis], ends[1][axis]) <= SL_MAX_COORDINATE;
        box->min[axis] = ok ? (float)ends[0][axis] : 0;
        box->max[axis] = ok ? (float)ends[1][axis] : 0;
        diagonal = hypot(diagonal, box->max[axis] - box->min[axis]);
    }
    box->radius = SIGMAS_SHOWN * (float)diagonal / 2;
    return ok || SL_FAIL(error, "a leaf has a bad bound: %s", sl_json_quote(bound).text);
}

/* As if the splats lay on a sheet across the box. */
static float spacing(const sl_bounds *box, uint32_t count) {
    const float x = box->max[0] - box->min[0];
    const float y = box->max[1] - box->min[1];
    const float z = box->max[2] - box->min[2];
    return sqrtf(fmaxf(x * y, fmaxf(y * z, z * x)) / (float)count);
}

static void set_run(const sl_streamed_sog *scene, sl_streamed_tiles *made, uint32_t id,
                    sl_sog_run run, sl_bounds box) {
    const sl_sog_chunk *chunk = &scene->chunks[run.chunk];
    box.radius = chunk->broken ? box.radius : fminf(box.radius, chunk->bounds.radius);
    made->runs[id] = run;
    made->tiles[id] = (sl_tile){box, .splat_count = run.count, .source_group = run.chunk + 1,
                                .source_bytes = (uint64_t)((double)chunk->source_bytes * run.count /
                                                           fmax(chunk->count, 1))};
}

static bool add_levels(sl_streamed_sog *scene, sl_streamed_tiles *made, const cJSON *leaf,
                       uint32_t id, sl_error *error) {
    sl_bounds box;
    if (!read_box(leaf, &box, error)) {
        return false;
    }
    made->tiles[id].bounds = box;
    for (uint32_t level = SL_SOG_MAX_LEVELS; level-- > 0;) {
        sl_sog_run run;
        if (!sl_streamed_run(scene, leaf, level, made->tiles[id].splat_count > 0, &run, error)) {
            return false;
        }
        if (run.count == 0) {
            continue;
        }
        sl_tile *coarser = &made->tiles[id];
        if (coarser->splat_count > 0) {
            coarser->error = ERROR_PER_SPACING * spacing(&box, coarser->splat_count);
            coarser->child_count = 1;
            id = coarser->first_child = made->count++;
        }
        set_run(scene, made, id, run, box);
    }
    return true;
}

static bool add_node(sl_streamed_sog *scene, sl_streamed_tiles *made, const cJSON *node,
                     uint32_t id, sl_error *error) {
    const cJSON *children = sl_json_get(node, "children");
    if (!children || !children->child) {
        return add_levels(scene, made, node, id, error);
    }
    uint32_t next = made->tiles[id].first_child = made->count;
    made->count += made->tiles[id].child_count = (uint32_t)cJSON_GetArraySize(children);
    for (const cJSON *child = children->child; child; child = child->next) {
        if (!add_node(scene, made, child, next++, error)) {
            return false;
        }
    }
    return true;
}

/* The boxes are too loose to tell where a scene's bulk lies, so the centres of its coarsest level,
 * which is about to be loaded anyway, are sampled. */
static bool find_focus(sl_streamed_sog *scene, const sl_streamed_tiles *made, bool *is_coarsest,
                       sl_error *error) {
    for (const sl_tile *tile = made->tiles; tile < made->tiles + made->count; tile++) {
        for (uint32_t i = 0; tile->splat_count == 0 && i < tile->child_count; i++) {
            const sl_sog_run *run = &made->runs[tile->first_child + i];
            is_coarsest[run->chunk] |= run->count > 0;
        }
    }
    uint64_t total = 0;
    for (uint32_t i = 0; i < scene->file_count; i++) {
        total += is_coarsest[i] ? scene->chunks[i].count : 0;
    }
    sl_point sample[SAMPLES];
    uint32_t count = 0;
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->file_count; i++) {
        const uint64_t share =
            is_coarsest[i] ? SAMPLES * (uint64_t)scene->chunks[i].count / total : 0;
        scene->host->progress(scene->host, "sampling the coarsest level",
                              (double)i / scene->file_count);
        sl_sog sog = {0};
        ok = share == 0 || sl_streamed_load(scene, scene->fetch, i, true, &sog, error);
        for (uint64_t k = 0; ok && k < share; k++) {
            sl_sog_centre(&sog, sog.count * k / share, sample[count].centre);
            count += sl_centre_valid(sample[count].centre);
        }
        sl_sog_close(&sog);
    }
    sl_survey_focus(sample, count, &scene->info);
    return ok;
}

static bool describe(sl_streamed_sog *scene, const sl_streamed_tiles *made, sl_error *error) {
    sl_scene_info *info = &scene->info;
    for (uint32_t id = 0; id < made->count; id++) {
        info->splats += made->tiles[id].child_count == 0 ? made->tiles[id].splat_count : 0;
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        info->min[axis] = made->tiles[0].bounds.min[axis];
        info->max[axis] = made->tiles[0].bounds.max[axis];
    }
    info->mean_opacity = NAN;
    info->tiles = made->tiles;
    info->tile_count = made->count;
    bool *is_coarsest = sl_allocate(scene->host, scene->file_count + 1, error);
    const bool ok = is_coarsest && find_focus(scene, made, is_coarsest, error);
    scene->host->deallocate(scene->host, is_coarsest);
    return ok;
}

bool sl_streamed_make_tiles(sl_streamed_sog *scene, sl_streamed_tiles *made, sl_error *error) {
    const size_t most = count_tiles(scene->tree) + 2;
    made->tiles = sl_allocate(scene->host, most * sizeof *made->tiles, error);
    made->runs = sl_allocate(scene->host, most * sizeof *made->runs, error);
    sl_sog_run environment;
    if (!made->tiles || !made->runs || !sl_streamed_environment(scene, &environment, error)) {
        return false;
    }
    made->tiles[0] = (sl_tile){.first_child = 1, .child_count = environment.count > 0 ? 2 : 1};
    made->count = 1 + made->tiles[0].child_count;
    if (environment.count > 0) {
        set_run(scene, made, 2, environment, scene->chunks[environment.chunk].bounds);
    }
    if (!add_node(scene, made, scene->tree, 1, error)) {
        return false;
    }
    sl_tiles_enclose(made->tiles, made->count);
    return describe(scene, made, error);
}
