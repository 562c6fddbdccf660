#include "app/sdk/sdk.h"
#include "base/suggest.h"

static const sl_option options[] = {
    [SL_SDK_JSON] = {"json", NULL, "list, check: print JSON"},
    [SL_SDK_SCENE] = {"scene", "SCENE", "bench, and check of an adapter: use this scene"},
    [SL_SDK_SEED] = {"seed", "N", "check: make other scenes and paths (default: 1)"},
    [SL_SDK_CASE] = {"case", "NAME", "check: run this case alone, in this process"},
    [SL_SDK_LIMIT] = {"limit", "SECONDS", "check: the time that one case may take (default: 30)"},
    [SL_SDK_SET] = {"set", "KEY=VALUE", "check: set a parameter, as KIND.KEY; bench: any setting"},
    {0},
};

static const struct subcommand {
    const char *name, *operands;
    uint32_t operand_count;
    uint32_t options; /* as bits */
    bool finds_plugins;
    sl_subcommand *run;
} subcommands[] = {
    {"list", "", 0, 1 << SL_SDK_JSON, true, sl_sdk_list},
    {"new", " KIND NAME", 2, 0, false, sl_sdk_new},
    {"check", " PATH.so", 1, ~0U, false, sl_sdk_check},
    {"bench", " PATH.so", 1, 1 << SL_SDK_SCENE | 1 << SL_SDK_SET, true, sl_sdk_bench},
    {SL_SDK_CHILD, " PATH.so", 1, ~0U, false, sl_sdk_child},
    {"schema", "", 0, 0, true, sl_sdk_schema},
    {0},
};

static bool run(const struct subcommand *chosen, sl_app *app, const sl_arguments *arguments,
                sl_error *error) {
    if (arguments->operand_count != chosen->operand_count + 1) {
        return SL_REFUSE(error, "usage: splatloom plugin %s%s", chosen->name, chosen->operands);
    }
    for (uint32_t i = 0; options[i].name; i++) {
        const bool is_given = i == SL_SDK_SET ? arguments->set_count > 0 : !!arguments->options[i];
        if (is_given && !(chosen->options >> i & 1)) {
            return SL_REFUSE(error, "plugin %s takes no --%s", chosen->name, options[i].name);
        }
    }
    return (!chosen->finds_plugins || (app->context = sl_context_create(&app->hooks, error))) &&
           chosen->run(app, arguments, error);
}

static bool plugin(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    sl_suggestion suggestion = {.typed = arguments->operands[0]};
    for (const struct subcommand *each = subcommands; each->name; each++) {
        if (strcmp(each->name, suggestion.typed) == 0) {
            return run(each, app, arguments, error);
        }
        if (each->run != sl_sdk_child) {
            sl_suggest_add(&suggestion, each->name);
        }
    }
    return SL_REFUSE(error, "plugin: no command \"%s\"; %s", suggestion.typed,
                     sl_suggest_text(&suggestion));
}

const sl_command sl_plugin_command = {
    "plugin",
    "COMMAND",
    1,
    3,
    "List the plugins, or start, check and time one of your own.",
    "\n"
    "  list            show those that configs can name, with their parameters\n"
    "  new KIND NAME   write a folder NAME with a plugin that works, and an experiment for it\n"
    "  check PATH.so   run the conformance cases, each in a process of its own\n"
    "  bench PATH.so   time it beside the bundled plugins of its kind\n"
    "  schema          print a JSON Schema of configs, for editors\n"
    "\n"
    "KIND is eviction, prefetch, culling, sorting, raster or adapter. Plugins are found in the\n"
    "folders of SPLATLOOM_PLUGIN_PATH, and then where splatloom is installed. A config may also\n"
    "give the path of a .so in place of a name. docs/writing-a-plugin.md is the tutorial.\n",
    options,
    plugin,
    .makes_context = true,
};
