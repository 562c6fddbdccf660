/* The core's settings from a config: the default plugins, and what "auto" stands for. */
#ifndef SL_APP_SETTINGS_H
#define SL_APP_SETTINGS_H

#include "base/json.h"

#include <splatloom/splatloom.h>

/* The layer under every config. NULL without memory. */
cJSON *sl_default_plugins(void);

/* As sl_settings_parse. The values of `own_keys` are left out. */
sl_settings *sl_settings_from(sl_context *context, const cJSON *config, const char *const *own_keys,
                              sl_error *error);

#endif
