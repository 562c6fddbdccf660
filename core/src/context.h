#ifndef SL_CONTEXT_H
#define SL_CONTEXT_H

#include "workers.h"

#include <splatloom/splatloom.h>

typedef struct sl_module {
    char *path;
    void *handle;
    const sl_plugin *plugin;
    char *refusal;
    bool searched; /* found in a plugin folder, and so known by name */
} sl_module;

struct sl_context {
    sl_hooks hooks;
    sl_workers *workers;
    sl_module *modules;
    uint32_t module_count;
    uint32_t scenes_opened;
};

/* By name, or by the path of its file. */
const sl_plugin *sl_context_find(sl_context *context, sl_kind kind, const char *name,
                                 sl_error *error);

#endif
