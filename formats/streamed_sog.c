/* The finest level of a streamed SOG, and its environment, as one flat scene. */
#include "formats/sog.h"

#include <stdlib.h>

enum { MAX_FILES = 1 << 20 };

typedef struct chunk {
    const char *name;
    char *path;
    uint64_t used; /* splats that level 0 takes from it */
} chunk;

typedef struct scene {
    const char *path;
    sl_sink *sink;
    chunk *chunks; /* those of `filenames`, then the environment */
    uint32_t file_count;
    sl_source_header header;
} scene;

/* cJSON's nesting limit bounds the recursion. */
static bool count_runs(scene *state, const cJSON *node, sl_error *error) {
    const cJSON *run = sl_json_get(sl_json_get(node, "lods"), "0");
    uint32_t file;
    uint32_t count;
    if (run) {
        if (!sl_json_index(sl_json_get(run, "file"), MAX_FILES, &file) ||
            file >= state->file_count ||
            !sl_json_index(sl_json_get(run, "count"), UINT32_MAX, &count)) {
            return SL_FAIL(error, "a leaf has a bad file or count: %s", sl_json_quote(run).text);
        }
        state->chunks[file].used += count;
    }
    const cJSON *children = sl_json_get(node, "children");
    for (const cJSON *child = children ? children->child : NULL; child; child = child->next) {
        if (!count_runs(state, child, error)) {
            return false;
        }
    }
    return true;
}

/* By the specification a chunk holds one level and its runs cover it, so it is taken whole. */
static bool survey(scene *state, uint32_t index, sl_error *error) {
    chunk *part = &state->chunks[index];
    const bool is_environment = index == state->file_count;
    if (is_environment ? !part->name : part->used == 0) {
        return true;
    }
    if (!part->name) {
        return SL_FAIL(error, "filenames[%u] is not a string", index);
    }
    part->path = sl_path_beside(state->path, part->name);
    sl_sog sog = {0};
    bool ok =
        part->path ? sl_sog_open(&sog, state->sink->host, part->path, error) : SL_NO_MEMORY(error);
    ok = ok && (is_environment || part->used == sog.count ||
                SL_FAIL(error, "holds %u splats, but the tree takes %.0f from it", sog.count,
                        (double)part->used));
    sl_scene_info *info = &state->header.info;
    part->used = sog.count;
    info->splats += sog.count;
    info->sh_degree = sog.sh_degree > info->sh_degree ? sog.sh_degree : info->sh_degree;
    info->antialiased = info->antialiased || sog.antialiased;
    state->header.source_bytes += sog.source_bytes;
    sl_sog_close(&sog);
    return ok || SL_FAIL_IN(error, "%s: ", part->name);
}

static bool read_chunk(const scene *state, const chunk *part, uint64_t place, sl_error *error) {
    sl_sog sog;
    const bool ok = sl_sog_open(&sog, state->sink->host, part->path, error) &&
                    (sog.count == part->used || SL_FAIL(error, "changed while it was read")) &&
                    sl_sog_load(&sog, error);
    if (ok) {
        sl_sink_fill(state->sink, place, sl_sog_decode, &sog, 0, sog.count);
    }
    sl_sog_close(&sog);
    return ok || SL_FAIL_IN(error, "%s: ", part->name);
}

static bool read_scene(scene *state, const cJSON *meta, sl_error *error) {
    const cJSON *version = sl_json_get(meta, "version");
    const cJSON *names = sl_json_get(meta, "filenames");
    const cJSON *tree = sl_json_get(meta, "tree");
    if (version && cJSON_GetNumberValue(version) != 1) {
        return SL_FAIL(error, "is streamed SOG version %s, and only version 1 can be read",
                       sl_json_quote(version).text);
    }
    if (!cJSON_IsArray(names) || !cJSON_IsObject(tree) || cJSON_GetArraySize(names) > MAX_FILES) {
        return SL_FAIL(error, "needs a tree, and up to %d filenames", MAX_FILES);
    }
    state->chunks = calloc((size_t)cJSON_GetArraySize(names) + 1, sizeof *state->chunks);
    if (!state->chunks) {
        return SL_NO_MEMORY(error);
    }
    for (const cJSON *name = names->child; name; name = name->next) {
        state->chunks[state->file_count++].name = cJSON_GetStringValue(name);
    }
    state->chunks[state->file_count].name = cJSON_GetStringValue(sl_json_get(meta, "environment"));
    state->header.info.antialiased = sl_sog_is_antialiased(meta);

    bool ok = count_runs(state, tree, error);
    for (uint32_t i = 0; ok && i <= state->file_count; i++) {
        ok = survey(state, i, error);
    }
    ok = ok && sl_sink_begin(state->sink, &state->header, error);
    uint64_t place = 0;
    for (uint32_t i = 0; ok && i <= state->file_count; i++) {
        ok = !state->chunks[i].path || read_chunk(state, &state->chunks[i], place, error);
        place += state->chunks[i].used;
    }
    return ok;
}

bool sl_read_streamed_sog(const char *path, sl_sink *sink, sl_error *error) {
    scene state = {path, sink, .header.info.format = "streamed-sog"};
    cJSON *meta = sl_json_load(path, error);
    const bool ok = meta && read_scene(&state, meta, error);
    for (uint32_t i = 0; state.chunks && i <= state.file_count; i++) {
        free(state.chunks[i].path);
    }
    free(state.chunks);
    cJSON_Delete(meta);
    return ok;
}
