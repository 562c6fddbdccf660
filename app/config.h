/* A config as a JSON document: loading it, editing it by dotted keys, and layering it. */
#ifndef SL_APP_CONFIG_H
#define SL_APP_CONFIG_H

#include "app/json.h"

#include <splatloom/plugin.h>

/* Paths in it come back as seen from the working directory. NULL gives an empty config. */
cJSON *sl_config_load(const char *path, sl_error *error);

/* Puts a copy of `value` at a dotted key. An object is merged into what is there, unless it names
 * a plugin; and a plugin's name becomes {"plugin": name} when it is given a parameter. */
bool sl_config_put(cJSON *config, const char *key, const cJSON *value, sl_error *error);

/* The same, taking ownership of `value`, which may be NULL for lack of memory. */
bool sl_config_give(cJSON *config, const char *key, cJSON *value, sl_error *error);

/* Puts each member of `layer` but those in `except`, which is NULL or ends with NULL. */
bool sl_config_overlay(cJSON *config, const cJSON *layer, const char *const *except,
                       sl_error *error);

/* Applies "KEY=VALUE". */
bool sl_config_set(cJSON *config, const char *assignment, sl_error *error);

/* The name or path that it gives for a kind, or "". */
const char *sl_config_plugin(const cJSON *config, sl_kind kind);

/* Whether `layer` says anything of the first `length` bytes of a dotted key. */
bool sl_config_mentions(const cJSON *layer, const char *key, size_t length);

/* Whether `object` gives that very key, or keys below it. */
bool sl_config_spells_out(const cJSON *object, const char *key);

#endif
