#include "app/config.h"

#include "base/file.h"

#include <splatloom/splatloom.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_KEY = 256 };

static bool is_kind(const char *key) {
    for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
        if (strcmp(key, sl_kind_name(kind)) == 0) {
            return true;
        }
    }
    return false;
}

/* `key` is dotted, and has at least two parts. */
static bool names_file(const char *key, const char *value, const char *as_path) {
    const char *last = strrchr(key, '.') + 1;
    if (strcmp(last, "scene") == 0) {
        return *value && (!sl_source_has_scheme(value) || access(as_path, F_OK) == 0);
    }
    if (sl_text_ends_with(key, ".camera.path")) {
        return strpbrk(value, "./") != NULL;
    }
    return (is_kind(last) || strcmp(last, "plugin") == 0) && sl_names_plugin_file(value);
}

static bool rebase_paths(cJSON *item, const char *key, const char *config_path) {
    if (cJSON_IsString(item)) {
        char *path = sl_path_beside(config_path, item->valuestring);
        const bool ok =
            path && (!names_file(key, item->valuestring, path) || cJSON_SetValuestring(item, path));
        free(path);
        return ok;
    }
    for (cJSON *child = item->child; child; child = child->next) {
        if (!rebase_paths(child, sl_key_below(key, child->string).text, config_path)) {
            return false;
        }
    }
    return true;
}

const char *sl_config_plugin(const cJSON *config, sl_kind kind) {
    const cJSON *choice = sl_json_get(config, sl_kind_name(kind));
    return cJSON_IsString(choice) ? choice->valuestring : sl_result_text(choice, "plugin");
}

bool sl_config_spells_out(const cJSON *object, const char *key) {
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item;
         item = item->next) {
        const size_t length = strlen(item->string);
        if (strncmp(item->string, key, length) == 0 &&
            (!key[length] ||
             (key[length] == '.' && sl_config_spells_out(item, key + length + 1)))) {
            return true;
        }
    }
    return false;
}

/* Gives an object one spelling, so that a later --set finds every key where it looks. */
static cJSON *without_dots(const cJSON *object, sl_error *error) {
    cJSON *plain = cJSON_CreateObject();
    bool ok = plain || SL_NO_MEMORY(error);
    /* A plugin's name goes first wherever it stands, or it would replace its own parameters. */
    for (uint32_t dotted = 0; dotted < 2; dotted++) {
        for (const cJSON *item = object->child; ok && item; item = item->next) {
            if ((strchr(item->string, '.') != NULL) != dotted) {
                continue;
            }
            ok =
                (!dotted || !sl_config_spells_out(plain, item->string) ||
                 SL_REFUSE(error, "%s: is given twice, once with a dot; keep one", item->string)) &&
                (cJSON_GetArraySize(plain) < MAX_KEY ||
                 SL_REFUSE(error, "an object has more than the limit of %d keys", MAX_KEY)) &&
                sl_config_put(plain, item->string, item, error);
        }
    }
    return sl_whole(plain, ok);
}

static bool remove_dots(cJSON **config, sl_error *error) {
    cJSON *plain = without_dots(*config, error);
    cJSON_Delete(*config);
    *config = plain;
    cJSON *variants = sl_json_get(plain, "variants");
    bool ok = plain != NULL;
    for (cJSON *variant = cJSON_IsArray(variants) ? variants->child : NULL; ok && variant;
         variant = variant->next) {
        if (cJSON_IsObject(variant)) {
            cJSON *same = without_dots(variant, error);
            ok = same && cJSON_ReplaceItemViaPointer(variants, variant, same);
            variant = ok ? same : variant;
        }
    }
    return ok;
}

cJSON *sl_config_load(const char *path, sl_error *error) {
    cJSON *config = path ? sl_json_load(path, error) : cJSON_CreateObject();
    bool ok = config || (!path && SL_NO_MEMORY(error));
    ok = ok && (cJSON_IsObject(config) ||
                SL_REFUSE(error, "must be a JSON object such as {\"scene\": \"garden.ply\"}"));
    /* It is there for editors. */
    cJSON_DeleteItemFromObjectCaseSensitive(ok ? config : NULL, "$schema");
    ok = ok && remove_dots(&config, error);
    ok = ok && (!path || rebase_paths(config, "config", path) || SL_NO_MEMORY(error));
    if (ok) {
        return config;
    }
    if (path) {
        sl_error_prefix(error, "%s: ", path);
    }
    cJSON_Delete(config);
    return NULL;
}

/* The object or array under `key`, made if need be. NULL without memory. */
static cJSON *container_at(cJSON *parent, const char *key, bool may_be_array) {
    cJSON *child = sl_json_get(parent, key);
    if (cJSON_IsObject(child) || (may_be_array && cJSON_IsArray(child))) {
        return child;
    }
    cJSON *object = cJSON_CreateObject();
    if (is_kind(key) && cJSON_IsString(child) &&
        !cJSON_AddStringToObject(object, "plugin", child->valuestring)) {
        cJSON_Delete(object);
        return NULL;
    }
    return sl_json_put(parent, key, object) ? object : NULL;
}

static bool put_in_variant(cJSON *variants, const char *key, const cJSON *value, sl_error *error) {
    char *rest;
    const uint64_t index = strtoull(key, &rest, 10);
    cJSON *variant = index < INT32_MAX ? cJSON_GetArrayItem(variants, (int)index) : NULL;
    if (rest == key || *rest != '.' || !cJSON_IsObject(variant)) {
        return SL_REFUSE(error, "variants.%s: name a variant by its number from 0, and then a key",
                         key);
    }
    return sl_config_put(variant, rest + 1, value, error);
}

bool sl_config_put(cJSON *config, const char *key, const cJSON *value, sl_error *error) {
    const size_t length = strcspn(key, ".");
    const char *rest = key[length] ? key + length + 1 : NULL;
    if (strlen(key) >= MAX_KEY) {
        return SL_REFUSE(error, "%.40s...: unknown key", key);
    }
    char head[MAX_KEY];
    (void)snprintf(head, sizeof head, "%.*s", (int)length, key);
    /* A sweep's keys are dotted themselves. */
    const bool is_sweep = strcmp(head, "sweep") == 0;
    if (!rest && (is_sweep || !cJSON_IsObject(value) || sl_json_get(value, "plugin"))) {
        return sl_json_put(config, head, cJSON_Duplicate(value, true)) || SL_NO_MEMORY(error);
    }
    cJSON *inner = container_at(config, head, rest && strcmp(head, "variants") == 0);
    if (!inner) {
        return SL_NO_MEMORY(error);
    }
    if (!rest) {
        return sl_config_overlay(inner, value, NULL, error);
    }
    if (is_sweep) {
        return sl_json_put(inner, rest, cJSON_Duplicate(value, true)) || SL_NO_MEMORY(error);
    }
    return cJSON_IsArray(inner) ? put_in_variant(inner, rest, value, error)
                                : sl_config_put(inner, rest, value, error);
}

bool sl_config_give(cJSON *config, const char *key, cJSON *value, sl_error *error) {
    const bool ok = value ? sl_config_put(config, key, value, error) : SL_NO_MEMORY(error);
    cJSON_Delete(value);
    return ok;
}

bool sl_config_overlay(cJSON *config, const cJSON *layer, const char *const *except,
                       sl_error *error) {
    /* Merging is quadratic, and no config has a use for so many. */
    if (cJSON_GetArraySize(layer) > MAX_KEY) {
        return SL_REFUSE(error, "an object has more than the limit of %d keys", MAX_KEY);
    }
    for (const cJSON *item = layer ? layer->child : NULL; item; item = item->next) {
        if (!sl_text_listed(item->string, except) &&
            !sl_config_put(config, item->string, item, error)) {
            return false;
        }
    }
    return true;
}

bool sl_config_set(cJSON *config, const char *assignment, sl_error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment) {
        return SL_REFUSE(error, "--set %s: write it as KEY=VALUE, such as budget=50MB", assignment);
    }
    char *key = strndup(assignment, (size_t)(equals - assignment));
    const bool ok =
        key ? sl_config_give(config, key, sl_json_value(equals + 1), error) : SL_NO_MEMORY(error);
    free(key);
    return ok || SL_FAIL_IN(error, "--set ");
}

bool sl_config_mentions(const cJSON *layer, const char *key, size_t length) {
    for (const cJSON *item = cJSON_IsObject(layer) ? layer->child : NULL; item; item = item->next) {
        const size_t own = strlen(item->string);
        if (strncmp(item->string, key, own < length ? own : length) != 0) {
            continue;
        }
        /* Naming a plugin replaces all its parameters. */
        const bool names_plugin =
            is_kind(item->string) && (!cJSON_IsObject(item) || sl_json_get(item, "plugin"));
        if (own >= length
                ? own == length || item->string[length] == '.'
                : key[own] == '.' &&
                      (names_plugin || sl_config_mentions(item, key + own + 1, length - own - 1))) {
            return true;
        }
    }
    return false;
}
