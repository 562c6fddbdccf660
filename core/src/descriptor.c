#include "descriptor.h"

#include "base/file.h"
#include "base/params.h"

#include <splatloom/adapter.h>
#include <splatloom/culling.h>
#include <splatloom/eviction.h>
#include <splatloom/prefetch.h>
#include <splatloom/raster.h>
#include <splatloom/sorting.h>

static const uint32_t vtable_sizes[SL_KIND_COUNT] = {
    [SL_EVICTION] = sizeof(sl_eviction), [SL_PREFETCH] = sizeof(sl_prefetch),
    [SL_CULLING] = sizeof(sl_culling),   [SL_SORTING] = sizeof(sl_sorting),
    [SL_RASTER] = sizeof(sl_raster),     [SL_ADAPTER] = sizeof(sl_adapter),
};

/* What the vtable lacks, or NULL. */
static const char *missing_slots(const sl_plugin *plugin) {
    const sl_eviction *eviction = plugin->vtable;
    const sl_culling *culling = plugin->vtable;
    const sl_sorting *sorting = plugin->vtable;
    const sl_raster *raster = plugin->vtable;
    const sl_adapter *adapter = plugin->vtable;
    switch (plugin->kind) {
    case SL_EVICTION:
        return !eviction->score != !eviction->choose ? NULL : "exactly one of score and choose";
    case SL_PREFETCH:
        return ((const sl_prefetch *)plugin->vtable)->choose ? NULL : "choose";
    case SL_CULLING:
        return !culling->cull != !culling->cull_on_device ? NULL : "cull or else cull_on_device";
    case SL_SORTING:
        return !sorting->sort != !sorting->sort_on_device ? NULL : "sort or else sort_on_device";
    case SL_RASTER:
        return !raster->draw == !raster->read ? NULL : "both draw and read, or neither";
    default:
        return adapter->claim && adapter->open && adapter->load && adapter->release
                   ? NULL
                   : "claim, open, load and release";
    }
}

bool sl_descriptor_fits_device(const sl_plugin *plugin, bool has_joined) {
    switch (plugin->kind) {
    case SL_CULLING:
        return has_joined == !((const sl_culling *)plugin->vtable)->cull;
    case SL_SORTING:
        return has_joined == !((const sl_sorting *)plugin->vtable)->sort;
    case SL_RASTER:
        return !has_joined || !((const sl_raster *)plugin->vtable)->upload;
    default:
        return !has_joined;
    }
}

static bool check_params(const sl_param *table, sl_error *error) {
    cJSON *seen = cJSON_CreateObject();
    bool ok = seen || SL_NO_MEMORY(error);
    for (uint32_t i = 0; ok && i < sl_params_count(table); i++) {
        const sl_param *param = &table[i];
        sl_value value;
        if ((uint32_t)param->type > SL_PARAM_TEXT || !param->default_value || !param->help ||
            (param->type == SL_PARAM_CHOICE && !param->choices)) {
            ok = SL_FAIL(error, "its parameter \"%s\" lacks a type, default, help or choices",
                         param->key);
        } else if (strcmp(param->key, "plugin") == 0 || strchr(param->key, '.') ||
                   sl_json_get(seen, param->key)) {
            ok = SL_FAIL(error, "its parameter key \"%s\" is reserved, repeated or has a dot",
                         param->key);
        } else {
            ok = sl_param_read(param, NULL, &value, seen, error) ||
                 SL_FAIL_IN(error, "its default for ");
        }
    }
    cJSON_Delete(seen);
    return ok;
}

bool sl_descriptor_check(const sl_plugin *plugin, sl_error *error) {
    if (plugin->abi_version != SL_ABI_VERSION) {
        return SL_FAIL(error,
                       "was built for plugin ABI %u, but this splatloom has ABI %u; rebuild it "
                       "with this version's headers",
                       plugin->abi_version, SL_ABI_VERSION);
    }
    if (plugin->struct_size < sizeof(sl_plugin) || (uint32_t)plugin->kind >= SL_KIND_COUNT ||
        !plugin->vtable || plugin->vtable_size < vtable_sizes[plugin->kind]) {
        return SL_FAIL(error, "its descriptor has the wrong kind, size or vtable size; fill it "
                              "with SL_PLUGIN() and rebuild");
    }
    if (!plugin->name || !*plugin->name || sl_names_plugin_file(plugin->name) || !plugin->summary) {
        return SL_FAIL(error, "its descriptor needs a summary, and a name that is not a path");
    }
    const char *missing = missing_slots(plugin);
    return missing ? SL_FAIL(error, "its vtable needs %s", missing)
                   : check_params(plugin->params, error);
}
