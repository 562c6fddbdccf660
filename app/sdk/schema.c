/* `plugin schema`: a JSON Schema for configs, from the tables that validate them. It admits all
 * that `run` does. Rules that span keys, and the range of a value with a unit, are left to `run`.
 */
#include "app/json.h"
#include "app/sdk/sdk.h"
#include "app/setup.h"
#include "base/params.h"
#include "base/units.h"

#include <ctype.h>
#include <stdlib.h>

/* Without memory, a part is NULL and `ok` becomes false. */
typedef struct schema {
    cJSON *keys; /* by dotted key */
    bool ok;
} schema;

#define PATH_SCHEMA "{'type': 'string', 'pattern': '/|[.][sS][oO]$'}"

/* JSON written with ' for ". */
SL_PRINTF(2, 3) static cJSON *make(schema *self, const char *format, ...) {
    char text[1024];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    cJSON *json = cJSON_Parse(text);
    self->ok &= json != NULL;
    return json;
}

static cJSON *put(schema *self, cJSON *parent, const char *key, cJSON *value) {
    return sl_json_add(&self->ok, parent, key, value);
}

static cJSON *describe(schema *self, cJSON *json, const char *help) {
    put(self, json, "description", cJSON_CreateString(help));
    return json;
}

static cJSON *make_closed(schema *self) {
    return make(self, "{'type': 'object', 'additionalProperties': false, 'properties': {}}");
}

/* A number and a unit, in either case, as sl_units_parse reads them. */
static cJSON *make_measure(schema *self, const sl_unit *units, const char *more,
                           const char *ending) {
    char names[256] = "";
    char *end = names;
    for (; units->name; units++) {
        for (const char *c = units->name; *c; c++) {
            end += sprintf(end, "[%c%c]", tolower(*c), toupper(*c));
        }
        end += sprintf(end, "%s", units[1].name ? "|" : "");
    }
    return make(self,
                "{'type': 'string', 'pattern': '^ *[+]?[0-9.]+([eE][-+]?[0-9]+)? *(%s%s) *%s *$'}",
                names, more, ending);
}

static cJSON *make_param(schema *self, const sl_param *param) {
    const sl_param_type type = param->type;
    cJSON *json = make(self, "%s",
                       sl_param_is_number(param) ? "{'anyOf': []}"
                       : type == SL_PARAM_BOOL   ? "{'type': 'boolean'}"
                                                 : "{'type': 'string'}");
    cJSON *forms = sl_json_get(json, "anyOf");
    if (forms) {
        cJSON *number =
            put(self, forms, NULL,
                make(self, "{'type': '%s'}", type == SL_PARAM_INTEGER ? "integer" : "number"));
        if (isfinite(param->min)) {
            put(self, number, "minimum", cJSON_CreateNumber(param->min));
        }
        if (isfinite(param->max)) {
            put(self, number, "maximum", cJSON_CreateNumber(param->max));
        } else {
            put(self, forms, NULL, make(self, "{'const': 'unlimited'}"));
        }
    }
    if (type == SL_PARAM_BYTES || type == SL_PARAM_RATE || type == SL_PARAM_MS) {
        put(self, forms, NULL,
            make_measure(self, type == SL_PARAM_MS ? sl_ms_units : sl_byte_units, "",
                         type == SL_PARAM_RATE ? "/[sS]" : ""));
    }
    self->ok &= sl_sdk_put_default(json, param, "enum");
    return describe(self, json, param->help);
}

/* Takes `json`. A dotted key is also put in the object of its group. */
static void add_key(schema *self, const char *group, const char *key, cJSON *json) {
    sl_key whole = sl_key_below(group ? group : "", key);
    char *dotted = whole.text;
    put(self, self->keys, dotted, json);
    char *dot = strchr(dotted, '.');
    if (dot) {
        cJSON *reference = make(self, "{'$ref': '#/definitions/%s'}", dotted);
        *dot = '\0';
        cJSON *object = sl_json_get(self->keys, dotted);
        object = object ? object : put(self, self->keys, dotted, make_closed(self));
        put(self, sl_json_get(object, "properties"), dot + 1, reference);
    }
}

static void add_table(schema *self, const char *group, const sl_param *table) {
    for (; table->key; table++) {
        add_key(self, group, table->key, make_param(self, table));
    }
}

/* Those that fit no table. */
static void add_other_keys(schema *self) {
    static const char *const shapes[][2] = {
        {"size", "{'type': 'array', 'minItems': 2, 'maxItems': 2, "
                 "'items': {'type': 'integer', 'minimum': 1, 'maximum': 16384}}"},
        {"camera.up",
         "{'type': 'array', 'minItems': 3, 'maxItems': 3, 'items': {'type': 'number'}}"},
        {"expect", "{'type': 'object'}"},
        {"variants", "{'type': 'array', 'items': {'$ref': '#/definitions/variant'}}"},
        {"sweep", "{'allOf': [{'$ref': '#/definitions/axes'}]}"}};
    for (const sl_setup_key *key = sl_setup_keys; key->key; key++) {
        const char *shape = "{}";
        for (uint32_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
            shape = strcmp(shapes[i][0], key->key) == 0 ? shapes[i][1] : shape;
        }
        add_key(self, NULL, key->key, describe(self, make(self, "%s", shape), key->help));
    }
    add_key(self, NULL, "background",
            make(self,
                 "{'type': 'array', 'minItems': 3, 'maxItems': 3, 'items': {'type': 'number', "
                 "'minimum': 0, 'maximum': 1}, 'description': 'Red, green and blue.'}"));
    cJSON *budget = make(self, "{'anyOf': [{'type': 'number', 'minimum': 1}], 'default': '1GB'}");
    put(self, sl_json_get(budget, "anyOf"), NULL, make_measure(self, sl_byte_units, "|%|[xX]", ""));
    add_key(self, NULL, "budget",
            describe(self, budget,
                     "Bytes (\"100MB\"), a share of the scene (\"25%\"), or a multiple of the "
                     "path's peak demand (\"1.5x\")."));
}

static void add_plugin(schema *self, cJSON *forms, const sl_plugin *plugin) {
    cJSON *name = make(self, "{}");
    put(self, name, "const", cJSON_CreateString(plugin->name));
    cJSON *object = put(self, forms, NULL, make_closed(self));
    cJSON *properties = sl_json_get(object, "properties");
    put(self, object, "required", make(self, "['plugin']"));
    put(self, properties, "plugin", describe(self, name, plugin->summary));
    put(self, forms, NULL, cJSON_Duplicate(sl_json_get(properties, "plugin"), true));
    for (uint32_t i = 0; i < sl_params_count(plugin->params); i++) {
        put(self, properties, plugin->params[i].key, make_param(self, &plugin->params[i]));
    }
}

/* Nothing is known of the parameters of a file, or of a plugin that another layer names. */
static void add_kind(schema *self, const sl_context *context, sl_kind kind) {
    cJSON *json = make(
        self,
        "{'anyOf': [" PATH_SCHEMA ", {'type': 'object', 'properties': {'plugin': %s}}%s], "
        "'description': 'A name, the path of a .so, or an object with plugin and its "
        "parameters.'}",
        PATH_SCHEMA,
        kind == SL_RASTER    ? ", {'const': 'auto'}, {'const': {'plugin': 'auto'}}"
        : kind == SL_ADAPTER ? ", {'type': 'array', 'minItems': 1, 'items': {'type': 'string'}}"
                             : "");
    sl_plugin_file file;
    for (uint32_t i = 0; sl_context_plugin(context, i, &file); i++) {
        if (file.plugin && sl_sdk_named(context, kind, file.plugin->name).path == file.path) {
            add_plugin(self, sl_json_get(json, "anyOf"), file.plugin);
        }
    }
    add_key(self, NULL, sl_kind_name(kind), json);
}

/* An object with every key, as a layer has them, or as a sweep does, each with a list. */
static cJSON *make_layer(schema *self, bool is_top, bool is_sweep) {
    cJSON *layer = make_closed(self);
    for (const cJSON *key = self->keys ? self->keys->child : NULL; key; key = key->next) {
        if (is_top || (strcmp(key->string, "variants") != 0 && strcmp(key->string, "sweep") != 0)) {
            put(self, sl_json_get(layer, "properties"), key->string,
                make(self, "%s{'$ref': '#/definitions/%s'}%s",
                     is_sweep ? "{'type': 'array', 'minItems': 1, 'items': " : "", key->string,
                     is_sweep ? "}" : ""));
        }
    }
    cJSON *patterns = put(self, layer, "patternProperties", make(self, "{}"));
    for (sl_kind kind = 0; kind <= SL_KIND_COUNT; kind++) {
        char pattern[32];
        (void)snprintf(pattern, sizeof pattern, "^%s[.]",
                       kind < SL_KIND_COUNT ? sl_kind_name(kind) : "expect");
        put(self, patterns, pattern, make(self, is_sweep ? "{'type': 'array'}" : "{}"));
    }
    return layer;
}

bool sl_sdk_schema(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    (void)arguments;
    sl_note_refused_plugins(app);
    schema self = {cJSON_CreateObject(), true};
    add_table(&self, NULL, sl_setup_params);
    add_table(&self, "camera", sl_camera_params);
    const char *group;
    const sl_param *table;
    for (uint32_t i = 0; sl_settings_table(i, &group, &table); i++) {
        add_table(&self, group, table);
    }
    add_other_keys(&self);
    for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
        add_kind(&self, app->context, kind);
    }
    cJSON *root = make_layer(&self, true, false);
    cJSON *variant = make_layer(&self, false, false);
    cJSON *axes = make_layer(&self, false, true);
    put(&self, sl_json_get(root, "properties"), "$schema", make(&self, "{'type': 'string'}"));
    put(&self, sl_json_get(variant, "properties"), "name", make(&self, "{'type': 'string'}"));
    put(&self, self.keys, "variant", variant);
    put(&self, self.keys, "axes", axes);
    put(&self, root, "$schema", cJSON_CreateString("http://json-schema.org/draft-07/schema#"));
    put(&self, root, "title", cJSON_CreateString("A splatloom config"));
    put(&self, root, "definitions", self.keys);
    return sl_print_json(sl_whole(root, self.ok), error);
}
