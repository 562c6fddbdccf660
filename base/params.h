/* JSON validated against a parameter table. Every message starts with the dotted key at fault. */
#ifndef SL_BASE_PARAMS_H
#define SL_BASE_PARAMS_H

#include "base/json.h"

#include <splatloom/plugin.h>

uint32_t sl_params_count(const sl_param *table);
const char *sl_param_type_name(sl_param_type type);

/* Whether it has a min and a max. */
static inline bool sl_param_is_number(const sl_param *param) {
    return param->type != SL_PARAM_BOOL && param->type != SL_PARAM_CHOICE &&
           param->type != SL_PARAM_TEXT;
}

/* What a parameter admits, in words: "a number from 0 to 1". */
typedef struct sl_phrase {
    char text[256];
} sl_phrase;

sl_phrase sl_param_range(const sl_param *param);

/* Reads one value, or the default if `item` is NULL, and adds it to `resolved` in its plain form.
 * A text points into `resolved`. */
bool sl_param_read(const sl_param *param, const cJSON *item, sl_value *value, cJSON *resolved,
                   sl_error *error);

/* Reads each row from `object`, which may be NULL. Other keys are not looked at. */
bool sl_params_read(const sl_param *table, const cJSON *object, sl_value *values, cJSON *resolved,
                    sl_error *error);

/* Refuses a key that is in neither the table nor the NULL-ended lists; any may be NULL. */
bool sl_params_check_keys(const cJSON *object, const sl_param *table, const char *const *keys,
                          const char *const *more_keys, sl_error *error);

/* Checks and reads the object under `key`, which may be absent, into one under the same key. The
 * caller reads `other_keys` itself. */
bool sl_params_read_group(const sl_param *table, const char *const *other_keys, const cJSON *parent,
                          const char *key, sl_value *values, cJSON *resolved_parent,
                          sl_error *error);

#endif
