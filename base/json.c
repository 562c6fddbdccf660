#include "base/json.h"

#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>

static void refuse_at(const char *text, const char *place, const char *what, sl_error *error) {
    size_t line = 1;
    size_t column = 1;
    const bool has_bom = place - text >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0;
    for (const char *c = has_bom ? text + 3 : text; c < place; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xc0) != 0x80);
    }
    sl_error_set(error, SL_BAD_SETTINGS, "line %zu, column %zu: %s", line, column, what);
}

static bool check_text(const char *text, size_t size, sl_error *error) {
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1) {
        return SL_NO_MEMORY(error);
    }
    char *in = (char *)text;
    size_t left = size;
    for (errno = E2BIG; left > 0 && errno == E2BIG;) {
        char sink[4096];
        char *out = sink;
        size_t room = sizeof sink;
        (void)iconv(decoder, &in, &left, &out, &room);
    }
    iconv_close(decoder);
    const char *bad = left > 0 ? in : memchr(text, 0, size);
    if (bad) {
        refuse_at(text, bad, "not UTF-8 text; save the file as UTF-8", error);
    }
    return !bad;
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool check_keys(const cJSON *item, sl_error *error) {
    const size_t count = cJSON_IsObject(item) ? (size_t)cJSON_GetArraySize(item) : 0;
    bool ok = true;
    if (count > 1) {
        const char **keys = malloc(count * sizeof *keys);
        if (!keys) {
            return SL_NO_MEMORY(error);
        }
        size_t used = 0;
        for (const cJSON *child = item->child; child; child = child->next) {
            keys[used++] = child->string;
        }
        qsort(keys, used, sizeof *keys, compare_keys);
        for (size_t i = 1; ok && i < used; i++) {
            ok = strcmp(keys[i - 1], keys[i]) != 0 ||
                 SL_REFUSE(error, "the key \"%s\" appears twice; keep one", keys[i]);
        }
        free(keys);
    }
    for (const cJSON *child = item->child; ok && child; child = child->next) {
        ok = check_keys(child, error);
    }
    return ok;
}

cJSON *sl_json_parse(const char *text, size_t size, sl_error *error) {
    if (!check_text(text, size, error)) {
        return NULL;
    }
    const char *end = text;
    errno = 0; /* cJSON has no other way to tell bad syntax from a lack of memory */
    cJSON *json = cJSON_ParseWithLengthOpts(text, size, &end, false);
    while (json && end < text + size && strchr(" \t\r\n", *end)) {
        end++;
    }
    if (!json && errno == ENOMEM) {
        (void)SL_NO_MEMORY(error);
    } else if (!json && end < text + size && *end == '\\') {
        refuse_at(text, end, "a backslash in a string must be doubled; paths may use /", error);
    } else if (!json) {
        refuse_at(text, end,
                  size ? "not valid JSON; look for a missing or extra comma, quote or bracket, or "
                         "a comment"
                       : "the file is empty",
                  error);
    } else if (end < text + size) {
        refuse_at(text, end, "text after the end of the JSON value", error);
    } else if (check_keys(json, error)) {
        return json;
    }
    cJSON_Delete(json);
    return NULL;
}

cJSON *sl_json_load(const char *path, sl_error *error) {
    size_t size;
    char *text = sl_file_read(path, SL_JSON_LIMIT_BYTES, &size, error);
    cJSON *json = text ? sl_json_parse(text, size, error) : NULL;
    free(text);
    return json;
}

cJSON *sl_json_value(const char *text) {
    sl_error ignored;
    cJSON *value = sl_json_parse(text, strlen(text), &ignored);
    return value ? value : cJSON_CreateString(text);
}

cJSON *sl_json_get(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

bool sl_json_put(cJSON *object, const char *key, cJSON *value) {
    const bool put = sl_json_get(object, key)
                         ? cJSON_ReplaceItemInObjectCaseSensitive(object, key, value)
                         : cJSON_AddItemToObject(object, key, value);
    if (!put) {
        cJSON_Delete(value);
    }
    return put;
}

bool sl_json_numbers(const cJSON *array, uint32_t count, double *numbers) {
    const cJSON *item = cJSON_IsArray(array) ? array->child : NULL;
    for (uint32_t i = 0; i < count; i++, item = item->next) {
        if (!item || !cJSON_IsNumber(item) || !isfinite(item->valuedouble)) {
            return false;
        }
        numbers[i] = item->valuedouble;
    }
    return item == NULL;
}

bool sl_json_index(const cJSON *item, uint32_t max, uint32_t *index) {
    const double number = cJSON_GetNumberValue(item);
    if (!(number >= 0 && number <= max && number == floor(number))) {
        return false;
    }
    *index = (uint32_t)number;
    return true;
}

sl_quote sl_json_quote(const cJSON *item) {
    sl_quote quote;
    char *text = item ? cJSON_PrintUnformatted(item) : NULL;
    (void)snprintf(quote.text, sizeof quote.text, "%.80s%s", text ? text : "nothing",
                   text && strlen(text) > 80 ? "..." : "");
    cJSON_free(text);
    return quote;
}
