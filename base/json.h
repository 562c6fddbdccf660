/* cJSON, made strict: one value, UTF-8, no repeated keys, and errors that give their place. */
#ifndef SL_BASE_JSON_H
#define SL_BASE_JSON_H

#include <cJSON.h>
#include <splatloom/error.h>
#include <stdint.h>

enum { SL_JSON_LIMIT_BYTES = 64 << 20 };

/* Messages leave the path to the caller. Bad syntax has the status SL_BAD_SETTINGS. */
cJSON *sl_json_parse(const char *text, size_t size, sl_error *error);
cJSON *sl_json_load(const char *path, sl_error *error);

/* A JSON value, or else the text as a string: what follows --set KEY=. NULL without memory. */
cJSON *sl_json_value(const char *text);

/* The member with exactly this key; NULL if there is none, or no object. */
cJSON *sl_json_get(const cJSON *object, const char *key);

/* Adds or replaces a member, and owns `value` either way. False if it is NULL or memory ran out. */
bool sl_json_put(cJSON *object, const char *key, cJSON *value);

/* Reads an array of exactly `count` finite numbers. */
bool sl_json_numbers(const cJSON *array, uint32_t count, double *numbers);

/* Reads a whole number from 0 to `max`. */
bool sl_json_index(const cJSON *item, uint32_t max, uint32_t *index);

/* A value as a message quotes it, cut short if it is long. */
typedef struct sl_quote {
    char text[96];
} sl_quote;

sl_quote sl_json_quote(const cJSON *item);

#endif
