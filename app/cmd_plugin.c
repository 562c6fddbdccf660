#include "app/cli.h"
#include "base/params.h"

enum { JSON };
static const sl_option options[] = {[JSON] = {"json", NULL, "print JSON"}, {0}};

static void print_plugin(const sl_plugin *plugin) {
    printf("  %-18s %s\n", plugin->name, plugin->summary);
    for (uint32_t i = 0; i < sl_params_count(plugin->params); i++) {
        const sl_param *param = &plugin->params[i];
        printf("%21s%s = %s (%s)\n%25s%s\n", "", param->key, param->default_value,
               sl_param_range(param).text, "", param->help);
    }
}

static bool add_param(cJSON *params, const sl_param *param) {
    cJSON *json = cJSON_CreateObject();
    sl_param as_default = *param;
    as_default.key = "default";
    sl_value value;
    sl_error ignored;
    bool ok = cJSON_AddItemToArray(params, json) &&
              cJSON_AddStringToObject(json, "key", param->key) &&
              cJSON_AddStringToObject(json, "type", sl_param_type_name(param->type)) &&
              sl_param_read(&as_default, NULL, &value, json, &ignored) &&
              cJSON_AddStringToObject(json, "help", param->help);
    if (param->type == SL_PARAM_CHOICE) {
        int count = 0;
        while (param->choices[count]) {
            count++;
        }
        ok = ok && sl_json_put(json, "choices", cJSON_CreateStringArray(param->choices, count));
    } else if (param->type != SL_PARAM_BOOL && param->type != SL_PARAM_TEXT) {
        ok = ok && cJSON_AddNumberToObject(json, "min", param->min) &&
             cJSON_AddNumberToObject(json, "max", param->max);
    }
    return ok;
}

static bool add_plugin(cJSON *list, const sl_plugin_file *file) {
    const sl_plugin *plugin = file->plugin;
    cJSON *json = cJSON_CreateObject();
    bool ok = cJSON_AddItemToArray(list, json) &&
              cJSON_AddStringToObject(json, "kind", sl_kind_name(plugin->kind)) &&
              cJSON_AddStringToObject(json, "name", plugin->name) &&
              cJSON_AddStringToObject(json, "summary", plugin->summary) &&
              cJSON_AddStringToObject(json, "path", file->path) &&
              cJSON_AddArrayToObject(json, "params");
    for (uint32_t i = 0; ok && i < sl_params_count(plugin->params); i++) {
        ok = add_param(sl_json_get(json, "params"), &plugin->params[i]);
    }
    return ok;
}

/* True if an earlier file has the same kind and name, and is used instead. */
static bool is_shadowed(const sl_app *app, uint32_t index, const sl_plugin_file *file) {
    sl_plugin_file earlier;
    for (uint32_t i = 0; i < index && sl_context_plugin(app->context, i, &earlier); i++) {
        if (earlier.plugin && earlier.plugin->kind == file->plugin->kind &&
            strcmp(earlier.plugin->name, file->plugin->name) == 0) {
            sl_note("%s is hidden by %s", file->path, earlier.path);
            return true;
        }
    }
    return false;
}

static bool plugin(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    if (strcmp(arguments->operands[0], "list") != 0) {
        return SL_REFUSE(error, "plugin: no command \"%s\"; there is `splatloom plugin list`",
                         arguments->operands[0]);
    }
    sl_note_refused_plugins(app);
    const bool as_json = arguments->options[JSON] != NULL;
    cJSON *list = as_json ? cJSON_CreateArray() : NULL;
    for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
        if (!as_json) {
            printf("%s%s\n", kind > 0 ? "\n" : "", sl_kind_name(kind));
        }
        sl_plugin_file file;
        for (uint32_t i = 0; sl_context_plugin(app->context, i, &file); i++) {
            if (!file.plugin || file.plugin->kind != kind || is_shadowed(app, i, &file)) {
                continue;
            }
            if (!as_json) {
                print_plugin(file.plugin);
            } else if (list && !add_plugin(list, &file)) {
                cJSON_Delete(list);
                list = NULL;
            }
        }
    }
    return !as_json || sl_print_json(list, error);
}

const sl_command sl_plugin_command = {
    "plugin",
    "list",
    1,
    1,
    "Show the plugins that configs can name, with their parameters.",
    "They are found in the folders of SPLATLOOM_PLUGIN_PATH, and then where splatloom is\n"
    "installed. A config may also give the path of a .so in place of a name.\n",
    options,
    plugin,
};
