/* What the subcommands share: their arguments, the context, and the user's terminal. */
#ifndef SL_APP_CLI_H
#define SL_APP_CLI_H

#include "base/json.h"
#include "gpu/headless.h"

#include <splatloom/splatloom.h>

enum { SL_MAX_OPTIONS = 12, SL_MAX_SETS = 256 };

typedef struct sl_option {
    const char *name;     /* NULL ends a list; "set" may be repeated */
    const char *argument; /* NULL for a flag */
    const char *help;
    char letter; /* or 0 */
} sl_option;

typedef struct sl_arguments {
    char *const *operands; /* ends with NULL */
    uint32_t operand_count;
    const char *options[SL_MAX_OPTIONS]; /* by index; NULL if not given, and "" for a flag */
    const char *sets[SL_MAX_SETS];
    uint32_t set_count;
} sl_arguments;

typedef struct sl_app {
    sl_context *context;
    sl_hooks hooks; /* for making one */
    sl_headless gl;
    sl_hooks window; /* a command with a window sets these, and gets GL and progress through them */
} sl_app;

typedef struct sl_command {
    const char *name;
    const char *operands; /* as the usage shows them */
    uint32_t least_operands, most_operands;
    const char *summary;
    const char *details;
    const sl_option *options;
    bool (*run)(sl_app *app, const sl_arguments *arguments, sl_error *error);
    bool makes_context; /* itself, from app->hooks, if it needs one */
} sl_command;

extern const sl_command sl_run_command, sl_report_command, sl_job_command, sl_view_command,
    sl_render_command, sl_info_command, sl_pack_command, sl_plugin_command;

#define SL_SET_OPTION                                                                              \
    { "set", "KEY=VALUE", "change a setting: a dotted key, and a JSON value or bare string" }

#define SL_REPLACE_OPTION                                                                          \
    { "replace", NULL, "discard the results of other settings that --out holds" }

#define SL_SCENE_HELP                                                                              \
    "SCENE is a PLY (plain or compressed), .spz, .sog or meta.json, lod-meta.json (streamed\n"     \
    "SOG), .gltf, .glb, tileset.json (3D Tiles), .splat, .ksplat or .loom, on disk or at an\n"     \
    "http(s) URL; a folder that holds one of them; or synthetic:museum[?splats=N&seed=N].\n"

/* Prints and deletes `json`, which is NULL if memory ran out. */
bool sl_print_json(cJSON *json, sl_error *error);

typedef struct sl_numbers {
    bool is_given;
    double values[3];
} sl_numbers;

/* Reads as many as the option's argument shows: "DEG", "WxH" or "X,Y,Z". `text` may be NULL. */
bool sl_numbers_read(const sl_option *option, const char *text, sl_numbers *numbers,
                     sl_error *error);

/* Reads the value of an option that numbers one of `count` things, from 0. */
bool sl_option_index(const char *name, const char *text, uint32_t count, uint32_t *index,
                     sl_error *error);

/* Takes the user, password and query out of each URL in a line, and makes it plain. */
void sl_make_showable(char *line);

/* A line on stderr. */
SL_PRINTF(1, 2) void sl_note(const char *format, ...);

/* Shown only once work has taken a while, and in a log only now and then. Clear it, with no work
 * under way, before writing to stdout. */
void sl_progress(const char *work, double fraction);
void sl_progress_clear(void);

/* Tells of files in the plugin folders that could not be loaded. */
void sl_note_refused_plugins(const sl_app *app);

#endif
