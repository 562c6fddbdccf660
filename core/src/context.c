/* Finding and loading plugins. */
#include "context.h"

#include "base/file.h"
#include "base/suggest.h"
#include "descriptor.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const kind_names[SL_KIND_COUNT] = {"eviction", "prefetch", "culling",
                                                      "sorting",  "raster",   "adapter"};

const char *sl_version(void) { return SL_VERSION; }
const char *sl_kind_name(sl_kind kind) { return kind_names[kind]; }

/* dlopen would map what is missing, and die on touching it. The section headers come last. */
static bool is_whole(sl_bytes file, sl_error *error) {
    const ElfW(Ehdr) *header = (const void *)file.data;
    return file.size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
           header->e_ehsize != sizeof *header ||
           header->e_shoff + (uint64_t)header->e_shnum * header->e_shentsize <= file.size ||
           SL_FAIL(error, "is cut short; build it again");
}

/* Writes the name to load it by, which is absolute to keep dlopen from searching. dlopen takes a
 * name that it knows for the same file, so the copy's descriptor stays open. */
static bool place_module(sl_module *module, bool copies, char name[PATH_MAX], sl_error *error) {
    if (!copies) {
        return realpath(module->path, name) || SL_FAIL(error, "%m");
    }
    size_t size;
    char *bytes = sl_file_read(module->path, INT32_MAX, &size, error);
    module->copy = bytes ? memfd_create("plugin", MFD_CLOEXEC) : -1;
    const bool ok = bytes && (sl_write_at(module->copy, bytes, size, 0) ||
                              SL_FAIL(error, "cannot be copied (%m)"));
    free(bytes);
    (void)snprintf(name, PATH_MAX, "/proc/%d/fd/%d", getpid(), module->copy);
    return ok;
}

static bool open_module(const sl_context *context, sl_module *module, sl_error *error) {
    char name[PATH_MAX];
    sl_bytes file = {0};
    module->stamp = sl_file_stamp(module->path);
    const bool ok =
        place_module(module, context->hooks.reloads_plugins && !module->is_bundled, name, error) &&
        sl_file_map(name, &file, error) && is_whole(file, error);
    sl_file_unmap(&file);
    if (!ok) {
        return false;
    }
    module->handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!module->handle) {
        const char *reason = dlerror();
        const size_t length = strlen(name);
        return SL_FAIL(error, "cannot be loaded (%s)",
                       strncmp(reason, name, length) == 0 ? reason + length + 2 : reason);
    }
    const sl_plugin *plugin = dlsym(module->handle, "sl_plugin_descriptor");
    if (!plugin) {
        return SL_FAIL(error, "is not a splatloom plugin: it exports no sl_plugin_descriptor");
    }
    module->plugin = sl_descriptor_check(plugin, error) ? plugin : NULL;
    return module->plugin != NULL;
}

/* With its earlier versions, which share its path. */
static void close_module(sl_module *module) {
    if (module->earlier) {
        close_module(module->earlier);
    }
    if (module->handle) {
        dlclose(module->handle);
    }
    sl_close(&module->copy);
    free(module->earlier);
    free(module->refusal);
}

static sl_module *append_module(sl_context *context, const char *path, bool searched) {
    sl_module *modules = reallocarray(context->modules, context->module_count + 1, sizeof *modules);
    if (!modules) {
        return NULL;
    }
    context->modules = modules;
    sl_module *module = &modules[context->module_count];
    *module = (sl_module){.path = strdup(path), .copy = -1, .searched = searched};
    context->module_count += module->path != NULL;
    return module->path ? module : NULL;
}

/* A refused file is a module too. NULL only without memory. */
static const sl_module *load_module(sl_context *context, const char *path, bool searched) {
    for (uint32_t i = 0; i < context->module_count; i++) {
        if (strcmp(context->modules[i].path, path) == 0) {
            return &context->modules[i];
        }
    }
    sl_module *module = append_module(context, path, searched);
    if (!module) {
        return NULL;
    }
    char folder[PATH_MAX];
    sl_path_folder(path, folder);
    module->is_bundled = sl_same_file(folder, context->bundled_folder);
    sl_error refusal;
    if (!open_module(context, module, &refusal)) {
        module->refusal = strdup(refusal.message);
    }
    return module->plugin || module->refusal ? module : NULL;
}

const sl_plugin *sl_context_load(sl_context *context, const char *path, sl_error *error) {
    const sl_module *module = load_module(context, path, false);
    if (!module) {
        (void)SL_NO_MEMORY(error);
    } else if (!module->plugin) {
        sl_error_set(error, SL_FAILED, "%s: %s", path, module->refusal);
    }
    return module ? module->plugin : NULL;
}

bool sl_context_add(sl_context *context, const sl_plugin *plugin, sl_error *error) {
    if (!sl_descriptor_check(plugin, error) ||
        !(append_module(context, plugin->name, true) || SL_NO_MEMORY(error))) {
        return false;
    }
    sl_module *modules = context->modules;
    const sl_module added = modules[context->module_count - 1];
    memmove(modules + 1, modules, (context->module_count - 1) * sizeof added);
    modules[0] = added;
    modules[0].plugin = plugin;
    return true;
}

bool sl_context_reload(sl_context *context, uint32_t index, sl_error *error) {
    assert(index < context->module_count && context->hooks.reloads_plugins);
    sl_module *module = &context->modules[index];
    sl_module fresh = {.path = module->path, .copy = -1, .searched = module->searched};
    if (open_module(context, &fresh, error) &&
        ((fresh.earlier = malloc(sizeof fresh)) || SL_NO_MEMORY(error))) {
        *fresh.earlier = *module;
        *module = fresh;
        return true;
    }
    close_module(&fresh);
    return SL_FAIL_IN(error, "%s: ", module->path);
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
    context->bundled_folder =
        dladdr(kind_names, &library) ? sl_path_beside(library.dli_fname, "splatloom") : NULL;
    bool ok = folders && context->bundled_folder;
    /* strtok_r skips empty entries, which in other search paths mean the working directory. */
    char *rest = NULL;
    for (const char *folder = ok ? strtok_r(folders, ":", &rest) : NULL; ok && folder;
         folder = strtok_r(NULL, ":", &rest)) {
        ok = search_folder(context, folder);
    }
    ok = ok && search_folder(context, context->bundled_folder);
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
        close_module(&context->modules[i]);
        free(context->modules[i].path);
    }
    free(context->bundled_folder);
    free(context->modules);
    free(context);
}

bool sl_context_plugin(const sl_context *context, uint32_t index, sl_plugin_file *file) {
    if (index >= context->module_count) {
        return false;
    }
    const sl_module *module = &context->modules[index];
    *file = (sl_plugin_file){module->path, module->plugin, module->refusal, module->is_bundled,
                             module->stamp};
    return true;
}

static const sl_plugin *find_by_path(sl_context *context, sl_kind kind, const char *path,
                                     sl_error *error) {
    const sl_plugin *plugin = access(path, F_OK) == 0 || SL_REFUSE(error, "%s: %m", path)
                                  ? sl_context_load(context, path, error)
                                  : NULL;
    return plugin && (plugin->kind == kind ||
                      SL_REFUSE(error, "%s is a plugin for %s, not for %s", path,
                                kind_names[plugin->kind], kind_names[kind]))
               ? plugin
               : NULL;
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
