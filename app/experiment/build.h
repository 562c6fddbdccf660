/* Building JSON. cJSON's adders accept a NULL object and return NULL, so failures are gathered in
 * one flag. */
#ifndef SL_APP_EXPERIMENT_BUILD_H
#define SL_APP_EXPERIMENT_BUILD_H

#include "base/json.h"

#include <inttypes.h>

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
