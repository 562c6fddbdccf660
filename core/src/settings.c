#include "settings.h"

#include "base/params.h"
#include "base/units.h"
#include "context.h"

#include <stdlib.h>

enum {
    WORKING_SHARE,
    DETAIL,
    MAX_SPLATS,
    REVISIT_MS,
    CLOCK,
    PIPELINE,
    THREADS,
    REPLAY,
    PARAM_COUNT
};
static const char *const clocks[] = {"virtual", "wall", NULL};
static const char *const pipelines[] = {"sync", "async", NULL};
static const sl_param params[PARAM_COUNT + 1] = {
    [WORKING_SHARE] = {"working_share", SL_PARAM_NUMBER, "0.7", 0.01, 1,
                       .help = "The share of the budget that one view may want."},
    [DETAIL] = {"detail", SL_PARAM_NUMBER, "1", 0, 1e6,
                .help = "The screen-space error allowed, in pixels. 0 is every splat."},
    [MAX_SPLATS] = {"max_splats", SL_PARAM_INTEGER, "unlimited", 1, INFINITY,
                    .help = "The most splats that one view may want."},
    [REVISIT_MS] =
        {"revisit_ms", SL_PARAM_MS, "0", 0, 3.6e6,
         .help = "For this long, a tile that has left the view is evicted only after the others."},
    [CLOCK] =
        {"clock", SL_PARAM_CHOICE, "virtual", .choices = clocks,
         .help = "virtual steps by a fixed time, so that counters repeat. wall runs in real time."},
    [PIPELINE] = {"pipeline", SL_PARAM_CHOICE, "sync", .choices = pipelines,
                  .help = "async culls and sorts off the render thread."},
    [THREADS] = {"threads", SL_PARAM_INTEGER, "unlimited", 1, INFINITY,
                 .help = "For plugins' work. By default one for each core."},
    [REPLAY] = {"replay", SL_PARAM_BOOL, "false",
                .help = "Run only the policies: no tile is read, and nothing is drawn."},
};

enum { MAX_PARALLEL = 1024, MOST_BURST = 16 };

enum { BANDWIDTH, LATENCY, JITTER, PARALLEL, REORDER, FAILURE_RATE, SEED, LINK_PARAM_COUNT };
static const sl_param link_params[LINK_PARAM_COUNT + 1] = {
    [BANDWIDTH] = {"bandwidth", SL_PARAM_RATE, "unlimited", 1000, INFINITY,
                   .help = "Of the modelled link, in bytes a second."},
    [LATENCY] = {"latency", SL_PARAM_MS, "0", 0, 6e4, .help = "A fixed time before each transfer."},
    [JITTER] = {"jitter", SL_PARAM_MS, "0", 0, 6e4,
                .help = "A random time up to this is added to the latency."},
    [PARALLEL] = {"parallel", SL_PARAM_INTEGER, "16", 1, MAX_PARALLEL,
                  .help =
                      "The most loads under way at once. On the wall clock, with no latency and no "
                      "limit on bandwidth, up to 16 times as many if the source keeps up."},
    [REORDER] = {"reorder", SL_PARAM_NUMBER, "0", 0, 1,
                 .help = "The share of requests that are held back."},
    [FAILURE_RATE] = {"failure_rate", SL_PARAM_NUMBER, "0", 0, 1,
                      .help = "The share of requests that fail."},
    [SEED] = {"seed", SL_PARAM_INTEGER, "1", 0, UINT32_MAX,
              .help = "For all of the link's chance."},
};

enum { DEADLINE, TURN, MOVE, BATCH, DELAY, JOB_JITTER, PER_MILLION, JOB_SEED, JOB_PARAM_COUNT };
static const sl_param job_params[JOB_PARAM_COUNT + 1] = {
    [DEADLINE] = {"deadline", SL_PARAM_MS, "8", 0, 6e4,
                  .help = "How long an async frame waits for its list."},
    [TURN] = {"turn", SL_PARAM_NUMBER, "10", 0, 60,
              .help = "The margin of an async list, in degrees."},
    [MOVE] = {"move", SL_PARAM_NUMBER, "0.01", 0, 1,
              .help = "The margin of an async list, as a share of the scene's size."},
    [BATCH] = {"batch", SL_PARAM_BYTES, "16MB", 1024, 4e9,
               .help = "The most of a list that is uploaded at once, at 4 bytes a splat."},
    [DELAY] = {"delay", SL_PARAM_MS, "0", 0, 6e4, .help = "Holds each job back by this time."},
    [JOB_JITTER] = {"jitter", SL_PARAM_MS, "0", 0, 6e4,
                    .help = "A random time up to this is added to the delay."},
    [PER_MILLION] = {"per_million", SL_PARAM_MS, "2", 0, 6e4,
                     .help = "A job's duration for a million splats, on the virtual clock."},
    [JOB_SEED] = {"seed", SL_PARAM_INTEGER, "1", 0, UINT32_MAX,
                  .help = "For the jobs' durations and jitter."},
};

bool sl_settings_table(uint32_t index, const char **key, const sl_param **table) {
    static const struct {
        const char *key;
        const sl_param *table;
    } groups[] = {{NULL, params}, {"link", link_params}, {"jobs", job_params}};
    if (index >= sizeof groups / sizeof *groups) {
        return false;
    }
    *key = groups[index].key;
    *table = groups[index].table;
    return true;
}

static const char *const other_keys[] = {"budget",   "link",     "jobs",    "background",
                                         "eviction", "prefetch", "culling", "sorting",
                                         "raster",   "adapter",  NULL};

static bool read_budget(sl_settings *settings, const cJSON *item, sl_error *error) {
    static const sl_unit percent[] = {{"%", 0.01}, {NULL, 0}};
    static const sl_unit times[] = {{"x", 1}, {NULL, 0}};
    const char *text = item ? cJSON_GetStringValue(item) : "1GB";
    double *budget = &settings->budget;
    *budget = cJSON_GetNumberValue(item);
    if (text && sl_units_parse(text, percent, "", budget)) {
        settings->budget_unit = SL_IN_SCENES;
    } else if (text && sl_units_parse(text, times, "", budget)) {
        settings->budget_unit = SL_IN_PEAK_DEMANDS;
    } else if (text) {
        (void)sl_units_parse(text, sl_byte_units, "", budget);
    }
    const bool in_bytes = settings->budget_unit == SL_IN_BYTES;
    return (in_bytes ? *budget >= 1 && *budget <= 1e14 : *budget > 0 && *budget <= 1000) ||
           SL_REFUSE(error,
                     "budget: found %s, but it must be a size up to 100TB such as \"100MB\", a "
                     "share of the scene such as \"25%%\", or a multiple of the peak demand such "
                     "as \"1.5x\"",
                     sl_json_quote(item).text);
}

static bool read_jobs(sl_settings *settings, const cJSON *json, bool async, sl_error *error) {
    sl_value values[JOB_PARAM_COUNT];
    if (!sl_params_read_group(job_params, NULL, json, "jobs", values, settings->resolved, error)) {
        return false;
    }
    settings->jobs =
        (sl_job_settings){async,
                          async ? values[DEADLINE].number / 1000 : INFINITY,
                          values[TURN].number * M_PI / 180,
                          values[MOVE].number,
                          (uint32_t)((uint64_t)values[BATCH].integer / sizeof(uint32_t)),
                          values[DELAY].number / 1000,
                          values[JOB_JITTER].number / 1000,
                          values[PER_MILLION].number / 1e9,
                          (uint64_t)values[JOB_SEED].integer};
    return true;
}

static bool read_background(sl_settings *settings, const cJSON *item, sl_error *error) {
    double colour[3] = {0, 0, 0};
    bool ok = !item || sl_json_numbers(item, 3, colour);
    for (uint32_t i = 0; ok && i < 3; i++) {
        ok = colour[i] >= 0 && colour[i] <= 1;
        settings->background[i] = ok ? (float)colour[i] : 0;
    }
    if (!ok) {
        return SL_REFUSE(error, "background: found %s, but it must be [r, g, b], each from 0 to 1",
                         sl_json_quote(item).text);
    }
    return sl_json_put(settings->resolved, "background", cJSON_CreateDoubleArray(colour, 3)) ||
           SL_NO_MEMORY(error);
}

bool sl_choice_read(const sl_plugin *plugin, const cJSON *object, cJSON *resolved,
                    sl_choice *choice, sl_error *error) {
    static const char *const name_key[] = {"plugin", NULL};
    choice->plugin = plugin;
    choice->values = calloc(sl_params_count(plugin->params) + 1, sizeof *choice->values);
    if (!choice->values) {
        return SL_NO_MEMORY(error);
    }
    return sl_params_check_keys(object, plugin->params, name_key, NULL, error) &&
           sl_params_read(plugin->params, object, choice->values, resolved, error);
}

static bool read_plugin(sl_settings *settings, sl_kind kind, const cJSON *item, sl_error *error) {
    const char *key = sl_kind_name(kind);
    const cJSON *object = cJSON_IsObject(item) ? item : NULL;
    const char *name = cJSON_GetStringValue(object ? sl_json_get(object, "plugin") : item);
    if (!name) {
        return SL_REFUSE(error,
                         "%s: found %s, but it must be a plugin's name, or an object with "
                         "\"plugin\" and its parameters",
                         key, sl_json_quote(item).text);
    }
    const sl_plugin *plugin = sl_context_find(settings->context, kind, name, error);
    if (!plugin) {
        return SL_FAIL_IN(error, "%s: ", key);
    }
    cJSON *resolved = cJSON_AddObjectToObject(settings->resolved, key);
    if (!cJSON_AddStringToObject(resolved, "plugin", name)) {
        return SL_NO_MEMORY(error);
    }
    return sl_choice_read(plugin, object, resolved, &settings->choices[kind], error) ||
           SL_FAIL_IN(error, "%s.", key);
}

static bool read_adapter_list(sl_settings *settings, const cJSON *list, sl_error *error) {
    if (!list->child || cJSON_GetArraySize(list) > SL_MAX_LISTED_ADAPTERS) {
        return SL_REFUSE(error, "adapter: a list must have from 1 to %d names",
                         SL_MAX_LISTED_ADAPTERS);
    }
    for (const cJSON *item = list->child; item; item = item->next) {
        if (!cJSON_IsString(item)) {
            return SL_REFUSE(error, "adapter: found %s, but a list takes names only",
                             sl_json_quote(item).text);
        }
        const sl_plugin *plugin =
            sl_context_find(settings->context, SL_ADAPTER, item->valuestring, error);
        if (!plugin) {
            return SL_FAIL_IN(error, "adapter: ");
        }
        settings->listed_adapters[settings->listed_count++] = plugin;
    }
    return true;
}

/* A modelled link keeps to the setting, which is part of the model. */
static uint32_t most_parallel(const sl_link *link, bool wall_clock) {
    const bool is_modelled =
        link->latency_s > 0 || link->jitter_s > 0 || isfinite(link->bytes_per_s);
    return wall_clock && !is_modelled ? MIN(MOST_BURST * link->parallel, MAX_PARALLEL)
                                      : link->parallel;
}

static bool read_settings(sl_settings *settings, const cJSON *json, const char *const *own_keys,
                          sl_error *error) {
    if (!cJSON_IsObject(json)) {
        return SL_REFUSE(error, "settings must be a JSON object");
    }
    sl_value values[PARAM_COUNT];
    sl_value link[LINK_PARAM_COUNT];
    if (!sl_params_check_keys(json, params, other_keys, own_keys, error) ||
        !read_budget(settings, sl_json_get(json, "budget"), error) ||
        !sl_params_read(params, json, values, settings->resolved, error) ||
        !sl_params_read_group(link_params, NULL, json, "link", link, settings->resolved, error) ||
        !read_jobs(settings, json, values[PIPELINE].integer == 1, error) ||
        !read_background(settings, sl_json_get(json, "background"), error)) {
        return false;
    }
    settings->replay = values[REPLAY].integer;
    if (settings->replay && settings->jobs.async) {
        return SL_REFUSE(error, "replay: makes no lists, so pipeline must be \"sync\"");
    }
    settings->working_share = values[WORKING_SHARE].number;
    settings->max_splats = (uint64_t)values[MAX_SPLATS].integer;
    settings->revisit_s = values[REVISIT_MS].number / 1000;
    settings->wall_clock = values[CLOCK].integer == 1;
    settings->threads = isinf(values[THREADS].number)
                            ? sl_cpu_count()
                            : (uint32_t)fmin(values[THREADS].number, SL_MAX_THREADS);
    settings->detail_px = values[DETAIL].number;
    settings->link = (sl_link){link[LATENCY].number / 1000, link[JITTER].number / 1000,
                               link[BANDWIDTH].number,      link[REORDER].number,
                               link[FAILURE_RATE].number,   (uint32_t)link[PARALLEL].integer,
                               (uint64_t)link[SEED].integer};
    settings->link.most_parallel = most_parallel(&settings->link, settings->wall_clock);
    if (!sl_json_put(settings->resolved, "threads", cJSON_CreateNumber(settings->threads))) {
        return SL_NO_MEMORY(error);
    }
    for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
        const cJSON *item = sl_json_get(json, sl_kind_name(kind));
        if (item && !(kind == SL_ADAPTER && cJSON_IsArray(item)
                          ? read_adapter_list(settings, item, error)
                          : read_plugin(settings, kind, item, error))) {
            return false;
        }
    }
    return true;
}

sl_settings *sl_settings_parse(sl_context *context, const char *json, const char *const *own_keys,
                               sl_error *error) {
    sl_settings *settings = calloc(1, sizeof *settings);
    if (settings) {
        settings->context = context;
        settings->resolved = cJSON_CreateObject();
    }
    const bool allocated = (settings && settings->resolved) || SL_NO_MEMORY(error);
    cJSON *parsed = allocated ? sl_json_parse(json, strlen(json), error) : NULL;
    if (!parsed || !read_settings(settings, parsed, own_keys, error)) {
        sl_settings_destroy(settings);
        settings = NULL;
    }
    cJSON_Delete(parsed);
    return settings;
}

void sl_settings_destroy(sl_settings *settings) {
    if (!settings) {
        return;
    }
    for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
        free(settings->choices[kind].values);
    }
    cJSON_Delete(settings->resolved);
    free(settings);
}

const sl_plugin *sl_settings_plugin(const sl_settings *settings, sl_kind kind) {
    return settings->choices[kind].plugin;
}

bool sl_settings_need_peak_demand(const sl_settings *settings) {
    return settings->budget_unit == SL_IN_PEAK_DEMANDS;
}

bool sl_settings_is_replay(const sl_settings *settings) { return settings->replay; }
