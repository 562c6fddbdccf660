/* The subcommands of `splatloom plugin`. */
#ifndef SL_SDK_H
#define SL_SDK_H

#include "app/cli.h"

#include <limits.h>

/* The options of them all. */
enum { SL_SDK_JSON, SL_SDK_SCENE, SL_SDK_SEED, SL_SDK_CASE, SL_SDK_LIMIT, SL_SDK_SET };

typedef bool sl_subcommand(sl_app *app, const sl_arguments *arguments, sl_error *error);
sl_subcommand sl_sdk_list, sl_sdk_new, sl_sdk_check, sl_sdk_bench, sl_sdk_schema;

/* The one that `check` starts for each case, and that no user needs. */
#define SL_SDK_CHILD "check-child"
sl_subcommand sl_sdk_child;

/* Whether the file loads as a plugin, found out in another process. */
bool sl_sdk_try_loading(const char *path, sl_error *error);

/* The file that a name means: the first with this kind and name. Zeroes if there is none. */
sl_plugin_file sl_sdk_named(const sl_context *context, sl_kind kind, const char *name);

/* Adds a parameter's default to `object` as "default", and its choices under `choices_key`. */
bool sl_sdk_put_default(cJSON *object, const sl_param *param, const char *choices_key);

/* Puts a JSON object of settings over a config. */
SL_PRINTF(3, 4) bool sl_sdk_add_layer(cJSON *config, sl_error *error, const char *format, ...);

/* `scene` if that is not NULL, or else the example of the adapter in the file at `path`. */
bool sl_sdk_source(const sl_plugin *adapter, const char *path, const char *scene,
                   char source[PATH_MAX], sl_error *error);

#endif
