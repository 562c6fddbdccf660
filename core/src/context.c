/* Finding and loading plugins. */
#include "context.h"

#include "base/file.h"
#include "base/suggest.h"
#include "descriptor.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

static const char *const kind_names[SL_KIND_COUNT] = {"eviction", "prefetch", "culling",
                                                      "sorting",  "raster",   "adapter"};

const char *sl_version(void) { return SL_VERSION; }
const char *sl_kind_name(sl_kind kind) { return kind_names[kind]; }

static bool open_module(sl_module *module, sl_error *error) {
    /* An absolute path keeps dlopen from searching. */
    char absolute[PATH_MAX];
    if (!realpath(module->path, absolute)) {
        return SL_FAIL(error, "%m");
    }
    module->handle = dlopen(absolute, RTLD_NOW | RTLD_LOCAL);
    if (!module->handle) {
        return SL_FAIL(error, "cannot be loaded (%s)", dlerror());
    }
    const sl_plugin *plugin = dlsym(module->handle, "sl_plugin_descriptor");
    if (!plugin) {
        return SL_FAIL(error, "is not a splatloom plugin: it exports no sl_plugin_descriptor");
    }
    module->plugin = sl_descriptor_check(plugin, error) ? plugin : NULL;
    return module->plugin != NULL;
}

/* A refused file is a module too. NULL only without memory. */
static const sl_module *load_module(sl_context *context, const char *path, bool searched) {
    for (uint32_t i = 0; i < context->module_count; i++) {
        if (strcmp(context->modules[i].path, path) == 0) {
            return &context->modules[i];
        }
    }
    sl_module *modules = reallocarray(context->modules, context->module_count + 1, sizeof *modules);
    if (!modules) {
        return NULL;
    }
    context->modules = modules;
    sl_module *module = &modules[context->module_count];
    *module = (sl_module){.path = strdup(path), .searched = searched};
    if (!module->path) {
        return NULL;
    }
    context->module_count++;
    sl_error refusal;
    if (!open_module(module, &refusal)) {
        module->refusal = strdup(refusal.message);
    }
    return module->plugin || module->refusal ? module : NULL;
}

static int is_shared_object(const struct dirent *entry) {
    return entry->d_name[0] != '.' && sl_text_ends_with(entry->d_name, ".so");
}

static bool search_folder(sl_context *context, const char *folder) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_shared_object, alphasort);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX + 2];
        (void)snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        ok = ok && load_module(context, path, true);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool search(sl_context *context) {
    const char *variable = getenv("SPLATLOOM_PLUGIN_PATH");
    char *folders = strdup(variable ? variable : "");
    Dl_info library;
    char *installed =
        dladdr(kind_names, &library) ? sl_path_beside(library.dli_fname, "splatloom") : NULL;
    bool ok = folders && installed;
    /* strtok_r skips empty entries, which in other search paths mean the working directory. */
    char *rest = NULL;
    for (const char *folder = ok ? strtok_r(folders, ":", &rest) : NULL; ok && folder;
         folder = strtok_r(NULL, ":", &rest)) {
        ok = search_folder(context, folder);
    }
    ok = ok && search_folder(context, installed);
    free(installed);
    free(folders);
    return ok;
}

sl_context *sl_context_create(const sl_hooks *hooks, sl_error *error) {
    sl_context *context = calloc(1, sizeof *context);
    if (context) {
        context->hooks = hooks ? *hooks : (sl_hooks){0};
        context->workers = sl_workers_create();
    }
    if (!context || !context->workers || !search(context)) {
        sl_context_destroy(context);
        (void)SL_NO_MEMORY(error);
        return NULL;
    }
    return context;
}

void sl_context_destroy(sl_context *context) {
    if (!context) {
        return;
    }
    sl_workers_destroy(context->workers);
    for (uint32_t i = 0; i < context->module_count; i++) {
        if (context->modules[i].handle) {
            dlclose(context->modules[i].handle);
        }
        free(context->modules[i].path);
        free(context->modules[i].refusal);
    }
    free(context->modules);
    free(context);
}

bool sl_context_plugin(const sl_context *context, uint32_t index, sl_plugin_file *file) {
    if (index >= context->module_count) {
        return false;
    }
    const sl_module *module = &context->modules[index];
    *file = (sl_plugin_file){module->path, module->plugin, module->refusal};
    return true;
}

static const sl_plugin *find_by_path(sl_context *context, sl_kind kind, const char *path,
                                     sl_error *error) {
    const sl_module *module = load_module(context, path, false);
    if (!module) {
        (void)SL_NO_MEMORY(error);
    } else if (!module->plugin) {
        sl_error_set(error, SL_FAILED, "%s: %s", path, module->refusal);
    } else if (module->plugin->kind != kind) {
        sl_error_set(error, SL_BAD_SETTINGS, "%s is a plugin for %s, not for %s", path,
                     kind_names[module->plugin->kind], kind_names[kind]);
    } else {
        return module->plugin;
    }
    return NULL;
}

const sl_plugin *sl_context_find(sl_context *context, sl_kind kind, const char *name,
                                 sl_error *error) {
    if (sl_names_plugin_file(name)) {
        return find_by_path(context, kind, name, error);
    }
    sl_suggestion suggestion = {.typed = name};
    const sl_module *refused = NULL;
    for (uint32_t i = 0; i < context->module_count; i++) {
        const sl_module *module = &context->modules[i];
        if (!module->plugin) {
            refused = !refused || strstr(sl_path_name(module->path), name) ? module : refused;
        } else if (module->searched && module->plugin->kind == kind) {
            if (strcmp(module->plugin->name, name) == 0) {
                return module->plugin;
            }
            sl_suggest_add(&suggestion, module->plugin->name);
        }
    }
    /* A refused file's name cannot be read, so it may be the one that was meant. */
    if (refused) {
        sl_error_set(error, SL_BAD_SETTINGS, "no plugin \"%s\"; %s (not loaded: %s: %s)", name,
                     sl_suggest_text(&suggestion), refused->path, refused->refusal);
    } else {
        sl_error_set(error, SL_BAD_SETTINGS, "no plugin \"%s\"; %s", name,
                     sl_suggest_text(&suggestion));
    }
    return NULL;
}
