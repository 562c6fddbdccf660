#include "formats/streamed_sog.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_FILES = 1 << 20 };

static bool name_chunk(sl_streamed_sog *scene, uint32_t index, const char *index_path,
                       const cJSON *item, sl_error *error) {
    sl_sog_chunk *chunk = &scene->chunks[index];
    const char *name = cJSON_GetStringValue(item);
    if (!name) {
        return true;
    }
    chunk->name = strdup(sl_fetch_label(scene->fetch, name).text);
    if (!chunk->name) {
        return SL_NO_MEMORY(error);
    }
    chunk->path = sl_fetch_beside(scene->fetch, index_path, name, error);
    return chunk->path || SL_FAIL_IN(error, "%s: ", chunk->name);
}

static bool read_chunk_facts(sl_streamed_sog *scene, sl_sog_chunk *chunk, sl_error *error) {
    sl_sog sog;
    chunk->surveyed = sl_sog_open(&sog, scene->host, scene->fetch, chunk->path, error);
    if (chunk->surveyed) {
        chunk->count = sog.count;
        chunk->sh_degree = sog.sh_degree;
        chunk->is_cut = sog.stored_sh_degree > sog.sh_degree;
        chunk->antialiased = sog.antialiased;
        chunk->source_bytes = sog.source_bytes;
        chunk->decoded_bytes = sl_sog_decoded_bytes(&sog);
        chunk->bounds = sl_sog_bounds(&sog);
    }
    sl_sog_close(&sog);
    return chunk->surveyed || SL_FAIL_IN(error, "%s: ", chunk->name);
}

/* A server is asked about all chunks at once. One that is bad is reported where the tree needs it,
 * but a passing failure must not mark a chunk as broken. */
static bool survey_ahead(void *context, uint32_t index, sl_error *error) {
    sl_streamed_sog *scene = context;
    sl_sog_chunk *chunk = &scene->chunks[index];
    return !chunk->name || read_chunk_facts(scene, chunk, error) || !scene->fetch->may_pass;
}

bool sl_streamed_open(sl_streamed_sog *scene, const sl_host *host, sl_fetch *fetch,
                      const char *path, sl_error *error) {
    *scene = (sl_streamed_sog){host, fetch, .info.format = "streamed-sog"};
    sl_bytes text;
    if (sl_fetch_map(fetch, path, &text, error)) {
        scene->meta = sl_bytes_json(text, SL_JSON_LIMIT_BYTES, error);
    }
    sl_file_unmap(&text);
    if (!scene->meta) {
        return false;
    }
    const cJSON *version = sl_json_get(scene->meta, "version");
    const cJSON *names = sl_json_get(scene->meta, "filenames");
    scene->tree = sl_json_get(scene->meta, "tree");
    scene->info.antialiased = sl_sog_is_antialiased(scene->meta);
    if (version && cJSON_GetNumberValue(version) != 1) {
        return SL_FAIL(error, "is streamed SOG version %s, and only version 1 can be read",
                       sl_json_quote(version).text);
    }
    if (!cJSON_IsArray(names) || !cJSON_IsObject(scene->tree) ||
        cJSON_GetArraySize(names) > MAX_FILES) {
        return SL_FAIL(error, "needs a tree, and up to %d filenames", MAX_FILES);
    }
    scene->chunks = calloc((size_t)cJSON_GetArraySize(names) + 1, sizeof *scene->chunks);
    bool ok = scene->chunks || SL_NO_MEMORY(error);
    for (const cJSON *name = names->child; ok && name; name = name->next) {
        ok = name_chunk(scene, scene->file_count++, path, name, error);
    }
    const uint32_t count = scene->file_count + 1;
    return ok &&
           name_chunk(scene, scene->file_count, path, sl_json_get(scene->meta, "environment"),
                      error) &&
           (!fetch || sl_fetch_each(fetch, 0, count, count, survey_ahead, scene, error));
}

void sl_streamed_close(sl_streamed_sog *scene) {
    for (uint32_t i = 0; scene->chunks && i <= scene->file_count; i++) {
        free(scene->chunks[i].name);
        free(scene->chunks[i].path);
    }
    free(scene->chunks);
    cJSON_Delete(scene->meta);
}

static bool survey(sl_streamed_sog *scene, uint32_t index, sl_error *error) {
    sl_sog_chunk *chunk = &scene->chunks[index];
    if (!chunk->name) {
        return SL_FAIL(error, "filenames[%u] is not a string", index);
    }
    if (!chunk->surveyed) {
        scene->host->progress(scene->host, "looking at the image sets",
                              (double)scene->asked_count++ / (scene->file_count + 1));
        if (!read_chunk_facts(scene, chunk, error)) {
            return false;
        }
    }
    scene->info.sh_degree = MAX(scene->info.sh_degree, chunk->sh_degree);
    if (chunk->is_cut && !scene->is_cut) {
        scene->host->log(scene->host, SL_SH_NOTICE);
        scene->is_cut = true;
    }
    scene->info.antialiased = scene->info.antialiased || chunk->antialiased;
    return true;
}

bool sl_streamed_run(sl_streamed_sog *scene, const cJSON *node, uint32_t level, bool dispensable,
                     sl_sog_run *run, sl_error *error) {
    char key[16];
    (void)snprintf(key, sizeof key, "%u", level);
    const cJSON *item = sl_json_get(sl_json_get(node, "lods"), key);
    *run = (sl_sog_run){0};
    if (item && (!sl_json_index(sl_json_get(item, "file"), MAX_FILES, &run->chunk) ||
                 run->chunk >= scene->file_count ||
                 !sl_json_index(sl_json_get(item, "offset"), INT32_MAX, &run->offset) ||
                 !sl_json_index(sl_json_get(item, "count"), INT32_MAX, &run->count))) {
        return SL_FAIL(error, "a leaf has a bad file, offset or count: %s",
                       sl_json_quote(item).text);
    }
    sl_sog_chunk *chunk = &scene->chunks[run->chunk];
    errno = 0;
    if (run->count > 0 && dispensable && chunk->name &&
        (chunk->broken || !survey(scene, run->chunk, error))) {
        if (sl_fetch_may_pass(scene->fetch)) {
            return false;
        }
        chunk->broken = true;
        return run->count <= SL_SOG_MAX_SPLATS;
    }
    return run->count == 0 || (survey(scene, run->chunk, error) &&
                               (run->offset + run->count <= chunk->count ||
                                SL_FAIL(error, "%s: holds %u splats, but the tree takes %u from it",
                                        chunk->name, chunk->count, run->offset + run->count)));
}

bool sl_streamed_environment(sl_streamed_sog *scene, sl_sog_run *run, sl_error *error) {
    const sl_sog_chunk *chunk = &scene->chunks[scene->file_count];
    const bool ok = !chunk->name || survey(scene, scene->file_count, error);
    *run = (sl_sog_run){scene->file_count, 0, chunk->count};
    return ok;
}

bool sl_streamed_load(const sl_streamed_sog *scene, sl_fetch *fetch, uint32_t index,
                      bool centres_only, sl_sog *sog, sl_error *error) {
    const sl_sog_chunk *chunk = &scene->chunks[index];
    return (sl_sog_open(sog, scene->host, fetch, chunk->path, error) &&
            ((chunk->surveyed && sog->count == chunk->count) ||
             SL_FAIL(error, "has changed since the scene was opened")) &&
            sl_sog_load(sog, centres_only, error)) ||
           SL_FAIL_IN(error, "%s: ", chunk->name);
}

/* ---- The finest level and the environment, as one flat scene ---- */

/* Adds each run to its chunk's count in `used`. cJSON's nesting limit bounds the recursion. */
static bool count_runs(sl_streamed_sog *scene, const cJSON *node, uint64_t *used, sl_error *error) {
    sl_sog_run run;
    bool ok = sl_streamed_run(scene, node, 0, false, &run, error);
    used[ok ? run.chunk : 0] += run.count;
    const cJSON *children = sl_json_get(node, "children");
    for (const cJSON *child = children ? children->child : NULL; ok && child; child = child->next) {
        ok = count_runs(scene, child, used, error);
    }
    return ok;
}

/* By the specification a chunk holds one level and its runs cover it, so it is taken whole. */
static bool read_chunks(sl_streamed_sog *scene, uint64_t *used, sl_sink *sink, sl_error *error) {
    sl_sog_run environment;
    if (!count_runs(scene, scene->tree, used, error) ||
        !sl_streamed_environment(scene, &environment, error)) {
        return false;
    }
    used[environment.chunk] = environment.count;
    uint64_t source_bytes = 0;
    for (uint32_t i = 0; i <= scene->file_count; i++) {
        scene->info.splats += used[i];
        source_bytes += used[i] > 0 ? scene->chunks[i].source_bytes : 0;
        if (used[i] > 0 && used[i] != scene->chunks[i].count) {
            return SL_FAIL(error, "%s: holds %u splats, but the tree takes %.0f from it",
                           scene->chunks[i].name, scene->chunks[i].count, (double)used[i]);
        }
    }
    sl_fetch_expect(scene->fetch, source_bytes);
    bool ok = sl_sink_begin(sink, &scene->info, error);
    uint64_t place = 0;
    for (uint32_t i = 0; ok && i <= scene->file_count; place += used[i++]) {
        sl_sog sog = {0};
        ok = used[i] == 0 || (sl_streamed_load(scene, scene->fetch, i, false, &sog, error) &&
                              sl_sink_fill(sink, place, sl_sog_decode, &sog, sog.count, error));
        sl_sog_close(&sog);
    }
    return ok;
}

bool sl_read_streamed_sog(const char *path, sl_sink *sink, sl_error *error) {
    sl_streamed_sog scene;
    uint64_t *used = sl_streamed_open(&scene, sink->host, sink->fetch, path, error)
                         ? sl_allocate(sink->host, (scene.file_count + 1) * sizeof *used, error)
                         : NULL;
    const bool ok = used && read_chunks(&scene, used, sink, error);
    sink->host->deallocate(sink->host, used);
    sl_streamed_close(&scene);
    return ok;
}
