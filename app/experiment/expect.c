#include "app/experiment/expect.h"

#include "app/experiment/figures.h"
#include "app/json.h"
#include "base/file.h"
#include "base/suggest.h"
#include "base/units.h"

#define PLUGINS_PART "plugin_counters."
#define EXAMPLE "{\"blank_frames\": {\"max\": 0}, \"cull.p95\": {\"max\": \"4ms\"}}"

/* Adds the dotted key of each figure below `item`. */
static bool list_figures(const cJSON *item, const char *parent, cJSON *keys) {
    bool ok = true;
    for (const cJSON *child = item->child; ok && child; child = child->next) {
        const sl_key key = sl_key_below(parent, child->string);
        ok = cJSON_IsObject(child) ? list_figures(child, key.text, keys)
                                   : cJSON_AddItemToArray(keys, cJSON_CreateString(key.text));
    }
    return ok;
}

static bool check_counter(const char *name, sl_error *error) {
    const char *rest = name + strlen(PLUGINS_PART);
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        const size_t length = strlen(sl_kind_name(kind));
        if (strncmp(rest, sl_kind_name(kind), length) == 0 && rest[length] == '.') {
            return true;
        }
    }
    return SL_REFUSE(error,
                     "expect.%s: name the plugin's kind too, as in " PLUGINS_PART "eviction.%s",
                     name, rest);
}

/* A name may leave out the key's first part. */
static const char *find_figure(const cJSON *keys, const char *name, sl_error *error) {
    if (strncmp(name, PLUGINS_PART, strlen(PLUGINS_PART)) == 0) {
        return check_counter(name, error) ? name : NULL;
    }
    sl_suggestion suggestion = {.typed = name};
    for (const cJSON *key = keys->child; key; key = key->next) {
        const char *dot = strchr(key->valuestring, '.');
        const char *brief = dot ? dot + 1 : key->valuestring;
        if (strcmp(name, key->valuestring) == 0 || strcmp(name, brief) == 0) {
            return key->valuestring;
        }
        sl_suggest_add(&suggestion, brief);
        sl_suggest_add(&suggestion, key->valuestring);
    }
    /* They are too many to list. */
    const char *hint = sl_suggest_text(&suggestion);
    (void)SL_REFUSE(error, "expect.%s: no such figure; %s", name,
                    strchr(hint, '?') ? hint
                                      : "docs/results.md lists them, such as blank_frames, "
                                        "cull.p95 and psnr");
    return NULL;
}

static bool add_limit(cJSON *list, const char *name, const char *figure, const cJSON *limit,
                      sl_error *error) {
    static const sl_unit percent[] = {{"%", 0.01}, {NULL, 0}};
    const bool is_time = strstr(figure, "_ms") && !sl_text_ends_with(figure, ".samples");
    const bool is_size = sl_text_ends_with(figure, "_bytes");
    double number = cJSON_GetNumberValue(limit);
    if (cJSON_IsString(limit)) {
        (void)sl_units_parse(limit->valuestring,
                             is_time   ? sl_ms_units
                             : is_size ? sl_byte_units
                                       : percent,
                             "", &number);
    }
    if (!isfinite(number)) {
        return SL_REFUSE(error, "expect.%s.%s: found %s, but it must be a number%s", name,
                         limit->string, sl_json_quote(limit).text,
                         is_time   ? " or a time such as \"4ms\""
                         : is_size ? " or a size such as \"100MB\""
                                   : "");
    }
    cJSON *entry = cJSON_CreateObject();
    return (cJSON_AddItemToArray(list, entry) && sl_put_text(entry, "figure", figure) &&
            sl_put_number(entry, limit->string, number)) ||
           SL_NO_MEMORY(error);
}

/* Dotted keys have become nested objects, so a figure's name is the way down to its limits. */
static bool read_limits(const cJSON *object, const char *name, const cJSON *keys, cJSON *list,
                        sl_error *error) {
    static const char *const limits[] = {"min", "max", NULL};
    if (!cJSON_IsObject(object) || (*name && !object->child)) {
        return SL_REFUSE(error, "expect%s%s: found %s, but limits are written as " EXAMPLE,
                         *name ? "." : "", name, sl_json_quote(object).text);
    }
    bool ok = true;
    for (const cJSON *item = object->child; ok && item; item = item->next) {
        if (*name && !cJSON_IsObject(item) && sl_text_listed(item->string, limits)) {
            const char *figure = find_figure(keys, name, error);
            ok = figure && add_limit(list, name, figure, item, error);
        } else {
            ok = read_limits(item, sl_key_below(name, item->string).text, keys, list, error);
        }
    }
    return ok;
}

cJSON *sl_expect_read(const cJSON *expect, sl_error *error) {
    cJSON *list = cJSON_CreateArray();
    if (!(list || SL_NO_MEMORY(error)) || !expect) {
        return list;
    }
    cJSON *keys = cJSON_CreateArray();
    cJSON *figures = cJSON_CreateObject();
    sl_measures blank = {.audit.frames = 1};
    const bool ok = ((sl_figures_put(figures, &blank) && list_figures(figures, "", keys)) ||
                     SL_NO_MEMORY(error)) &&
                    read_limits(expect, "", keys, list, error);
    cJSON_Delete(figures);
    cJSON_Delete(keys);
    return sl_whole(list, ok);
}

bool sl_expect_judge(cJSON *expectations, const cJSON *repeats) {
    bool ok = true;
    for (cJSON *entry = expectations ? expectations->child : NULL; ok && entry;
         entry = entry->next) {
        const bool is_most = sl_json_get(entry, "max") != NULL;
        const double sign = is_most ? 1 : -1;
        double worst = -INFINITY;
        for (const cJSON *repeat = repeats->child; repeat && !isnan(worst); repeat = repeat->next) {
            const double value = sign * sl_result_number(repeat, sl_result_text(entry, "figure"));
            worst = value <= worst ? worst : value;
        }
        ok = sl_put_number(entry, "worst", sign * worst) &&
             cJSON_AddBoolToObject(
                 entry, "met", worst <= sign * sl_result_number(entry, is_most ? "max" : "min"));
    }
    return ok;
}
