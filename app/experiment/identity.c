#include "app/experiment/identity.h"

#include "app/cli.h"
#include "app/config.h"
#include "app/experiment/seeds.h"
#include "app/json.h"
#include "base/hash.h"
#include "formats/fetch.h"
#include "formats/loom/loom.h"
#include "formats/loom/stamp.h"
#include "formats/reader.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define THIS_PROGRAM "/proc/self/exe"

typedef struct sl_source {
    char *name;
    uint64_t hash;
    uint64_t stamp;
} source;

uint64_t sl_text_hash(const char *text, uint64_t seed) {
    return text ? XXH3_64bits_withSeed(text, strlen(text), seed) : seed;
}

uint64_t sl_json_hash(const cJSON *json) {
    if (!json) {
        return 0;
    }
    const double number = cJSON_IsNumber(json) ? json->valuedouble : 0;
    uint64_t hash = sl_text_hash(json->valuestring,
                                 XXH3_64bits_withSeed(&number, sizeof number, (uint8_t)json->type));
    for (const cJSON *item = json->child; item; item = item->next) {
        hash = cJSON_IsObject(json) ? hash + sl_text_hash(item->string, sl_json_hash(item))
                                    : sl_hash(hash, sl_json_hash(item));
    }
    return hash;
}

/* 0 for what is no file. */
static uint64_t stamp_of(const char *name) {
    char path[PATH_MAX];
    sl_scene_file(name, path);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? sl_hash(sl_hash((uint64_t)status.st_size, (uint64_t)status.st_mtim.tv_sec),
                         (uint64_t)status.st_mtim.tv_nsec)
               : 0;
}

static bool hash_file(const char *path, uint64_t *hash, sl_error *error) {
    sl_bytes bytes;
    if (!sl_file_map(path, &bytes, error)) {
        return SL_FAIL_IN(error, "%s: ", path);
    }
    *hash = XXH3_64bits(bytes.data, bytes.size);
    sl_file_unmap(&bytes);
    return true;
}

/* A .loom by its header, whose checksums cover all of it, so that a token may be renewed. Any other
 * by its name, query, size and version, as the server tells them. A user and password stay out. */
static bool hash_url(const sl_setup *setup, uint64_t *hash, sl_error *error) {
    const char *url = setup->scene;
    const sl_host *host = sl_host_create(setup->settings, "scene", error);
    sl_fetch *fetch = NULL;
    uint8_t head[sizeof(sl_loom_header)] = {0};
    uint64_t size;
    const bool ok = host && sl_fetch_create(host, url, &fetch, error) &&
                    sl_fetch_head(fetch, url, head, sizeof head, &size, error);
    if (ok) {
        *hash = memcmp(head, SL_LOOM_MAGIC, strlen(SL_LOOM_MAGIC)) == 0
                    ? XXH3_64bits(head, sizeof head)
                    : sl_text_hash(
                          sl_source_label(url).text,
                          sl_text_hash(strchr(url, '?'), sl_hash(size, sl_fetch_stamp(fetch))));
    }
    sl_fetch_destroy(fetch);
    sl_host_destroy(host);
    return ok || SL_FAIL_IN(error, "%s: ", sl_source_label(url).text);
}

/* A source that only its adapter understands is known by its name. */
static bool hash_scene(const sl_setup *setup, uint64_t *hash, sl_error *error) {
    const char *scene = setup->scene;
    if (sl_source_is_url(scene)) {
        return hash_url(setup, hash, error);
    }
    if (!sl_source_has_scheme(scene) && access(scene, R_OK) != 0) {
        return SL_FAIL(error, "%s: %s", scene, strerror(errno));
    }
    char path[PATH_MAX];
    sl_scene_file(scene, path);
    *hash = stamp_of(scene) ? sl_hash_scene(path, sl_progress)
                            : sl_text_hash(sl_source_label(scene).text, 0);
    return true;
}

/* Of a file, or with `setup` of its scene. */
static bool hash_once(sl_sources *sources, const char *name, const sl_setup *setup, uint64_t *hash,
                      sl_error *error) {
    for (uint32_t i = 0; i < sources->count; i++) {
        if (strcmp(sources->list[i].name, name) == 0) {
            *hash = sources->list[i].hash;
            return true;
        }
    }
    const uint64_t stamp = stamp_of(name);
    if (!(setup ? hash_scene(setup, hash, error) : hash_file(name, hash, error))) {
        return false;
    }
    source *list = reallocarray(sources->list, sources->count + 1, sizeof *list);
    sources->list = list ? list : sources->list;
    char *copy = list ? strdup(name) : NULL;
    if (copy) {
        list[sources->count++] = (source){copy, *hash, stamp};
    }
    return copy || SL_NO_MEMORY(error);
}

static const char *plugin_path(const sl_context *context, const sl_plugin *plugin) {
    sl_plugin_file file;
    for (uint32_t i = 0; sl_context_plugin(context, i, &file); i++) {
        if (file.plugin == plugin) {
            return file.path;
        }
    }
    return THIS_PROGRAM;
}

/* Any of them may claim the scene. */
static bool hash_adapters(sl_sources *sources, uint64_t *sum, sl_error *error) {
    sl_plugin_file file;
    *sum = 0;
    for (uint32_t i = 0; sl_context_plugin(sources->context, i, &file); i++) {
        uint64_t hash = 0;
        if (file.plugin && file.plugin->kind == SL_ADAPTER &&
            !hash_once(sources, file.path, NULL, &hash, error)) {
            return false;
        }
        *sum += hash;
    }
    return true;
}

static bool hash_splatloom(sl_sources *sources, uint64_t *hash, sl_error *error) {
    Dl_info library = {.dli_fname = THIS_PROGRAM};
    (void)dladdr(sl_version(), &library);
    uint64_t parts[2];
    const bool ok = hash_once(sources, THIS_PROGRAM, NULL, &parts[0], error) &&
                    hash_once(sources, library.dli_fname, NULL, &parts[1], error);
    *hash = ok ? sl_hash(parts[0], parts[1]) : 0;
    return ok;
}

static bool replace(cJSON *config, const char *key, uint64_t hash, sl_error *error) {
    return sl_config_give(config, key, cJSON_CreateString(sl_hex_of(hash).text), error);
}

/* A text that names a file is taken to be one that the plugin reads, such as its weights. */
static bool hash_named_files(sl_sources *sources, const sl_plugin *plugin, const cJSON *choice,
                             uint64_t *sum, sl_error *error) {
    for (const sl_param *param = plugin->params; param && param->key; param++) {
        const char *given = cJSON_GetStringValue(sl_json_get(choice, param->key));
        const char *text = given ? given : param->default_value;
        struct stat status;
        uint64_t hash = 0;
        if (param->type == SL_PARAM_TEXT && stat(text, &status) == 0 && S_ISREG(status.st_mode) &&
            !hash_once(sources, text, NULL, &hash, error)) {
            return false;
        }
        *sum += hash ? sl_text_hash(param->key, hash) : 0;
    }
    return true;
}

bool sl_identify(sl_sources *sources, const sl_setup *setup, sl_identity *identity,
                 sl_error *error) {
    static const char *const no_matter[] = {"expect", "repeats", "timeout"};
    static const char *const no_demand[] = {"eviction", "prefetch", "budget", "link"};
    *identity = (sl_identity){0};
    uint64_t adapters = 0;
    const char *path = sl_result_text(setup->config, "camera.path");
    cJSON *config = sl_repeat_config(setup, 0, error);
    bool ok = config && hash_splatloom(sources, &identity->splatloom, error) &&
              hash_once(sources, setup->scene, setup, &identity->scene, error) &&
              replace(config, "scene", identity->scene, error) &&
              (!setup->path.keyframes ||
               (hash_once(sources, path, NULL, &identity->camera_path, error) &&
                replace(config, "camera.path", identity->camera_path, error))) &&
              (sl_settings_plugin(setup->settings, SL_ADAPTER) ||
               hash_adapters(sources, &adapters, error));
    for (sl_kind kind = 0; ok && kind < SL_KIND_COUNT; kind++) {
        const sl_plugin *plugin = sl_settings_plugin(setup->settings, kind);

        uint64_t hash;
        ok = !plugin ||
             (hash_once(sources, plugin_path(sources->context, plugin), NULL, &hash, error) &&
              hash_named_files(sources, plugin, sl_json_get(config, sl_kind_name(kind)), &hash,
                               error) &&
              replace(config, sl_key_below(sl_kind_name(kind), "plugin").text, hash, error));
    }
    for (size_t i = 0; i < sizeof no_matter / sizeof *no_matter; i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(config, no_matter[i]);
    }
    identity->pictures = sl_hash(sl_hash(identity->splatloom, identity->scene), adapters) +
                         sl_json_hash(sl_json_get(config, "adapter"));
    identity->run = sl_hash(identity->pictures, sl_json_hash(config));
    for (size_t i = 0; i < sizeof no_demand / sizeof *no_demand; i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(config, no_demand[i]);
    }
    identity->demand = sl_hash(identity->pictures, sl_json_hash(config));
    cJSON_Delete(config);
    return ok;
}

bool sl_sources_unchanged(const sl_sources *sources, sl_error *error) {
    for (uint32_t i = 0; i < sources->count; i++) {
        if (stamp_of(sources->list[i].name) != sources->list[i].stamp) {
            return SL_FAIL(error,
                           "%s changed while the jobs ran, so they were stopped; run again with "
                           "--replace, which keeps the finished jobs that did not use it",
                           sources->list[i].name);
        }
    }
    return true;
}

void sl_sources_free(sl_sources *sources) {
    for (uint32_t i = 0; i < sources->count; i++) {
        free(sources->list[i].name);
    }
    free(sources->list);
}

bool sl_plugin_hashes_put(cJSON *hashes, sl_context *context, const sl_session *session,
                          sl_error *error) {
    cJSON *plugins = cJSON_AddObjectToObject(hashes, "plugins");
    bool ok = true;
    for (sl_kind kind = 0; ok && kind < SL_KIND_COUNT; kind++) {
        uint64_t hash;
        ok = hash_file(plugin_path(context, sl_session_instance(session, kind)->plugin), &hash,
                       error) &&
             (sl_put_hash(plugins, sl_kind_name(kind), hash) || SL_NO_MEMORY(error));
    }
    return ok;
}
