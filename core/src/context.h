#ifndef SL_CONTEXT_H
#define SL_CONTEXT_H

#include "workers.h"

#include <splatloom/splatloom.h>

typedef struct sl_module {
    char *path;
    void *handle;
    int copy; /* the descriptor of what was loaded in the file's place, or -1 */
    const sl_plugin *plugin;
    char *refusal;
    bool searched; /* found in a plugin folder, and so known by name */
    bool is_bundled;
    uint64_t stamp;
    struct sl_module *earlier; /* the version that it replaced */
} sl_module;

struct sl_context {
    sl_hooks hooks;
    sl_workers *workers;
    char *bundled_folder;
    sl_module *modules;
    uint32_t module_count;
    uint32_t scenes_opened;
};

/* By name, or by the path of its file. */
const sl_plugin *sl_context_find(sl_context *context, sl_kind kind, const char *name,
                                 sl_error *error);

#endif
