#include "base/params.h"

#include "base/file.h"
#include "base/suggest.h"
#include "base/units.h"

#include <math.h>

static const struct {
    const char *name, *phrase, *unit, *example;
} types[] = {
    [SL_PARAM_BOOL] = {"bool", "true or false", "", ""},
    [SL_PARAM_INTEGER] = {"integer", "a whole number", "", ""},
    [SL_PARAM_NUMBER] = {"number", "a number", "", ""},
    [SL_PARAM_BYTES] = {"bytes", "a size", " bytes", ", such as \"10MB\""},
    [SL_PARAM_MS] = {"duration", "a time", " ms", ", such as \"30ms\""},
    [SL_PARAM_RATE] = {"rate", "a rate in bytes", " B/s", ", such as \"50MB/s\""},
    [SL_PARAM_CHOICE] = {"choice", "one of", "", ""},
    [SL_PARAM_TEXT] = {"text", "a string", "", ""},
};

uint32_t sl_params_count(const sl_param *table) {
    uint32_t count = 0;
    while (table && table[count].key) {
        count++;
    }
    return count;
}

const char *sl_param_type_name(sl_param_type type) { return types[type].name; }

sl_phrase sl_param_range(const sl_param *param) {
    sl_phrase range;
    const char *phrase = types[param->type].phrase;
    const char *unit = types[param->type].unit;
    const char *example = types[param->type].example;
    if (param->type == SL_PARAM_BOOL || param->type == SL_PARAM_TEXT) {
        (void)snprintf(range.text, sizeof range.text, "%s", phrase);
    } else if (param->type == SL_PARAM_CHOICE) {
        sl_suggestion choices = {.typed = ""};
        sl_suggest_add_all(&choices, param->choices);
        (void)snprintf(range.text, sizeof range.text, "%s %.200s", phrase, choices.known);
    } else if (isinf(param->max)) {
        (void)snprintf(range.text, sizeof range.text, "%s of at least %.10g%s%s, or \"unlimited\"",
                       phrase, param->min, unit, example);
    } else {
        (void)snprintf(range.text, sizeof range.text, "%s from %.10g to %.10g%s%s", phrase,
                       param->min, param->max, unit, example);
    }
    return range;
}

static bool read_number(const sl_param *param, const cJSON *item, double *number) {
    const char *text = cJSON_GetStringValue(item);
    *number = cJSON_GetNumberValue(item);
    if (!text) {
        return isfinite(*number);
    }
    if (strcmp(text, "unlimited") == 0) {
        *number = INFINITY;
        return true;
    }
    switch (param->type) {
    case SL_PARAM_BYTES:
        return sl_units_parse(text, sl_byte_units, "", number);
    case SL_PARAM_RATE:
        return sl_units_parse(text, sl_byte_units, "/s", number);
    case SL_PARAM_MS:
        return sl_units_parse(text, sl_ms_units, "", number);
    default:
        return false;
    }
}

static bool read_value(const sl_param *param, const cJSON *item, sl_value *value) {
    const char *text = cJSON_GetStringValue(item);
    switch (param->type) {
    case SL_PARAM_BOOL:
        value->integer = cJSON_IsTrue(item);
        return cJSON_IsBool(item);
    case SL_PARAM_TEXT:
        return text != NULL;
    case SL_PARAM_CHOICE:
        for (; text && param->choices[value->integer]; value->integer++) {
            if (strcmp(text, param->choices[value->integer]) == 0) {
                return true;
            }
        }
        return false;
    default:
        if (!read_number(param, item, &value->number)) {
            return false;
        }
        if (param->type == SL_PARAM_BYTES) {
            value->number = round(value->number);
        }
        value->integer =
            value->number >= 0x1p63 ? INT64_MAX : (int64_t)fmax(value->number, -0x1p63);
        return value->number >= param->min && value->number <= param->max &&
               (param->type != SL_PARAM_INTEGER || value->number == floor(value->number));
    }
}

static cJSON *plain_form(const sl_param *param, const cJSON *item, const sl_value *value) {
    const bool has_unit = *types[param->type].unit != '\0';
    return has_unit && isfinite(value->number) ? cJSON_CreateNumber(value->number)
                                               : cJSON_Duplicate(item, false);
}

bool sl_param_read(const sl_param *param, const cJSON *item, sl_value *value, cJSON *resolved,
                   sl_error *error) {
    cJSON *fallback = NULL;
    if (!item) {
        const bool is_text = param->type == SL_PARAM_TEXT || param->type == SL_PARAM_CHOICE;
        item = fallback = (is_text ? cJSON_CreateString : sl_json_value)(param->default_value);
    }
    *value = (sl_value){0};
    bool ok = item || SL_NO_MEMORY(error);
    ok = ok && (read_value(param, item, value) ||
                SL_REFUSE(error, "%s: found %s, but it must be %s", param->key,
                          sl_json_quote(item).text, sl_param_range(param).text));
    ok = ok &&
         (sl_json_put(resolved, param->key, plain_form(param, item, value)) || SL_NO_MEMORY(error));
    value->text = cJSON_GetStringValue(sl_json_get(resolved, param->key));
    cJSON_Delete(fallback);
    return ok;
}

bool sl_params_read(const sl_param *table, const cJSON *object, sl_value *values, cJSON *resolved,
                    sl_error *error) {
    for (uint32_t i = 0; i < sl_params_count(table); i++) {
        if (!sl_param_read(&table[i], sl_json_get(object, table[i].key), &values[i], resolved,
                           error)) {
            return false;
        }
    }
    return true;
}

bool sl_params_check_keys(const cJSON *object, const sl_param *table, const char *const *keys,
                          const char *const *more_keys, sl_error *error) {
    const uint32_t count = sl_params_count(table);
    for (const cJSON *item = object ? object->child : NULL; item; item = item->next) {
        bool known = sl_text_listed(item->string, keys) || sl_text_listed(item->string, more_keys);
        for (uint32_t i = 0; i < count; i++) {
            known = known || strcmp(item->string, table[i].key) == 0;
        }
        if (!known) {
            sl_suggestion suggestion = {.typed = item->string};
            sl_suggest_add_all(&suggestion, more_keys);
            sl_suggest_add_all(&suggestion, keys);
            for (uint32_t i = 0; i < count; i++) {
                sl_suggest_add(&suggestion, table[i].key);
            }
            return SL_REFUSE(error, "%s: unknown key; %s", item->string,
                             sl_suggest_text(&suggestion));
        }
    }
    return true;
}

bool sl_params_read_group(const sl_param *table, const char *const *other_keys, const cJSON *parent,
                          const char *key, sl_value *values, cJSON *resolved_parent,
                          sl_error *error) {
    const cJSON *group = sl_json_get(parent, key);
    if (group && !cJSON_IsObject(group)) {
        return SL_REFUSE(error, "%s: found %s, but it must be an object such as {\"%s\": ...}", key,
                         sl_json_quote(group).text, table[0].key);
    }
    cJSON *resolved = cJSON_AddObjectToObject(resolved_parent, key);
    if (!resolved) {
        return SL_NO_MEMORY(error);
    }
    return (sl_params_check_keys(group, table, other_keys, NULL, error) &&
            sl_params_read(table, group, values, resolved, error)) ||
           SL_FAIL_IN(error, "%s.", key);
}
