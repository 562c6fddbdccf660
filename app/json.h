/* Reading JSON by dotted keys, and building it. */
#ifndef SL_APP_JSON_H
#define SL_APP_JSON_H

#include "base/json.h"

#include <inttypes.h>

typedef struct sl_key {
    char text[256];
} sl_key;

/* "PARENT.NAME". `parent` may be empty, and `name` NULL, as that of an array's item is. */
sl_key sl_key_below(const char *parent, const char *name);

double sl_result_number(const cJSON *json, const char *dotted_key);     /* or NAN */
const char *sl_result_text(const cJSON *json, const char *dotted_key);  /* or "" */
const cJSON *sl_result_list(const cJSON *json, const char *dotted_key); /* its first, or NULL */

/* With its quotes, for cJSON_free. NULL without memory. */
char *sl_json_string(const char *text);

/* cJSON's adders accept a NULL object and return NULL, so failures can be gathered in one flag.
 * This one adds to an array if `key` is NULL, owns `item`, and returns it or clears *ok. */
cJSON *sl_json_add(bool *ok, cJSON *parent, const char *key, cJSON *item);

/* The object, or else NULL, and it is deleted. */
static inline cJSON *sl_whole(cJSON *object, bool ok) {
    if (!ok) {
        cJSON_Delete(object);
    }
    return ok ? object : NULL;
}

/* NAN is written as null. */
static inline bool sl_put_number(cJSON *object, const char *key, double number) {
    return sl_json_put(object, key, cJSON_CreateNumber(number));
}

/* And so is a text that is NULL or empty. */
static inline bool sl_put_text(cJSON *object, const char *key, const char *text) {
    return sl_json_put(object, key, text && *text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static inline bool sl_put_vector(cJSON *object, const char *key, const double *numbers, int count) {
    return sl_json_put(object, key, cJSON_CreateDoubleArray(numbers, count));
}

/* Copies a member, if `from` has it. */
static inline bool sl_put_copy(cJSON *object, const cJSON *from, const char *key) {
    const cJSON *item = sl_json_get(from, key);
    return !item || sl_json_put(object, key, cJSON_Duplicate(item, true));
}

typedef struct sl_hex {
    char text[17];
} sl_hex;

static inline sl_hex sl_hex_of(uint64_t hash) {
    sl_hex hex;
    (void)snprintf(hex.text, sizeof hex.text, "%016" PRIx64, hash);
    return hex;
}

static inline bool sl_put_hash(cJSON *object, const char *key, uint64_t hash) {
    return sl_put_text(object, key, sl_hex_of(hash).text);
}

#endif
