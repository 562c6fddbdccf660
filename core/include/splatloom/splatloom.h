/* libsplatloom, for programs that drive it.
 *
 * Objects are made in the order context, settings, scene, session; each must outlive those made
 * from it. One thread at a time may use a context and all that belongs to it. Every destroy
 * accepts NULL. */
#ifndef SPLATLOOM_SPLATLOOM_H
#define SPLATLOOM_SPLATLOOM_H

#include <splatloom/adapter.h>
#include <splatloom/counters.h>
#include <splatloom/device.h>

#ifdef __cplusplus
extern "C" {
#endif

SL_EXPORT const char *sl_version(void);
SL_EXPORT const char *sl_kind_name(sl_kind kind); /* also the kind's key in settings */
SL_EXPORT const char *sl_event_name(sl_event_type type);

/* ---- Context: the plugins that were found, and the worker threads ---- */

typedef struct sl_context sl_context;

/* Each slot may be NULL. They stand behind the slots of the same name in sl_host. */
typedef struct sl_hooks {
    void *user;
    void (*log)(void *user, const char *plugin, const char *message);
    void (*progress)(void *user, const char *work, double fraction);
    sl_gl_loader (*gl)(void *user, sl_error *error);

    /* Plugins that are not bundled run from private copies, so that their files may be written
     * over and sl_context_reload works. $ORIGIN in such a plugin's run path finds nothing. */
    bool reloads_plugins;
} sl_hooks;

typedef struct sl_plugin_file {
    const char *path;
    const sl_plugin *plugin; /* NULL if the file was refused */
    const char *refusal;     /* why */
    bool is_bundled;         /* it lies in the folder beside the library */
    uint64_t stamp;          /* differs between two versions of the file; of the one loaded */
} sl_plugin_file;

/* Finds the plugins in SPLATLOOM_PLUGIN_PATH and then those installed beside the library. Of two
 * with one kind and name, the first is used. */
SL_EXPORT sl_context *sl_context_create(const sl_hooks *hooks, sl_error *error);
SL_EXPORT void sl_context_destroy(sl_context *context);

/* The files in the order found; false past the last. */
SL_EXPORT bool sl_context_plugin(const sl_context *context, uint32_t index, sl_plugin_file *file);

/* The plugin in a file, whatever its kind. Settings name it by that path. */
SL_EXPORT const sl_plugin *sl_context_load(sl_context *context, const char *path, sl_error *error);

/* A plugin that is part of the program. Settings name it by its name, and it goes before all files.
 * It must outlive the context. */
SL_EXPORT bool sl_context_add(sl_context *context, const sl_plugin *plugin, sl_error *error);

/* Loads a file that is not bundled again, for settings that are parsed from now on. The old code
 * stays for as long as the context, and after a failure nothing has changed. */
SL_EXPORT bool sl_context_reload(sl_context *context, uint32_t index, sl_error *error);

/* ---- Settings: validated JSON; docs/configs.md lists the keys ---- */

typedef struct sl_settings sl_settings;

/* `own_keys` lists the top-level keys that the caller reads itself; it is NULL or ends with NULL.
 * A message starts with the dotted key at fault. No plugin is chosen by default. */
SL_EXPORT sl_settings *sl_settings_parse(sl_context *context, const char *json,
                                         const char *const *own_keys, sl_error *error);
SL_EXPORT void sl_settings_destroy(sl_settings *settings);

/* The keys that fit a parameter table: those at the top level, whose `key` is NULL, and then those
 * of each object. False past the last. */
SL_EXPORT bool sl_settings_table(uint32_t index, const char **key, const sl_param **table);

/* The plugin that they choose, or NULL. */
SL_EXPORT const sl_plugin *sl_settings_plugin(const sl_settings *settings, sl_kind kind);

/* True if only the policies run: no tile is read, and nothing is culled, sorted or drawn. */
SL_EXPORT bool sl_settings_is_replay(const sl_settings *settings);

/* True for a budget such as "1.5x". */
SL_EXPORT bool sl_settings_need_peak_demand(const sl_settings *settings);

/* ---- Instance: one plugin on its own, for tests and benchmarks ---- */

typedef struct sl_instance {
    const sl_plugin *plugin;
    void *self;
    const sl_device *device; /* NULL unless it has joined one: outside a session, its own */
    void *device_self;
} sl_instance;

SL_EXPORT sl_instance *sl_instance_create(const sl_settings *settings, sl_kind kind,
                                          sl_error *error);
SL_EXPORT void sl_instance_destroy(sl_instance *instance);

/* The counters that the plugin named through its host; false past the last. */
SL_EXPORT bool sl_instance_counter(const sl_instance *instance, uint32_t index, const char **name,
                                   uint64_t *value);

/* A host table without a plugin, for code that is written against one. It logs under `name`. */
SL_EXPORT const sl_host *sl_host_create(const sl_settings *settings, const char *name,
                                        sl_error *error);
SL_EXPORT void sl_host_destroy(const sl_host *host);

/* The view of a camera on a scene with this origin. Its time and epochs are 0. */
SL_EXPORT bool sl_view_make(const sl_camera *camera, const double origin[3], sl_view *view,
                            sl_error *error);

/* ---- Scene: an open source. Any number of sessions may share one ---- */

typedef struct sl_scene sl_scene;

/* Uses the adapter that the settings name, or else the one that claims the source. A scene opened
 * with facts_only serves sl_scene_describe and nothing else.
 *
 * This, and sl_scene_peak_demand of a scene that has no session yet, may run on a second thread
 * while the first goes on with other scenes' sessions, if neither opens another scene or loads a
 * plugin file meanwhile. */
SL_EXPORT sl_scene *sl_scene_open(const sl_settings *settings, const char *source, bool facts_only,
                                  sl_error *error);
SL_EXPORT void sl_scene_destroy(sl_scene *scene);
SL_EXPORT const sl_scene_info *sl_scene_describe(const sl_scene *scene);
SL_EXPORT uint64_t sl_scene_bytes(const sl_scene *scene); /* its finest level, in the pool */

/* The most pool bytes that any of the cameras would want if the budget set no limit. */
SL_EXPORT bool sl_scene_peak_demand(const sl_scene *scene, const sl_settings *settings,
                                    const sl_camera *cameras, uint32_t count, uint64_t *bytes,
                                    sl_error *error);

/* ---- Session: one budget, one set of plugins, frame after frame ---- */

typedef struct sl_session sl_session;

typedef enum sl_budget_state {
    SL_BUDGET_STABLE,
    SL_BUDGET_DEGRADED,     /* less detail than asked for */
    SL_BUDGET_UNSATISFIABLE /* not even the coarsest level fits */
} sl_budget_state;

SL_EXPORT const char *sl_budget_state_name(sl_budget_state state);

typedef enum sl_stage {
    SL_STAGE_PLAN,
    SL_STAGE_CULL,
    SL_STAGE_SORT,
    SL_STAGE_UPLOAD,
    SL_STAGE_DRAW,
    SL_STAGE_FRAME, /* all of a drawn frame but the loading */
    SL_STAGE_COUNT
} sl_stage;

SL_EXPORT const char *sl_stage_name(sl_stage stage);

typedef struct sl_frame {
    sl_camera camera;
    double time_s;       /* the session's only clock; it must not run backwards */
    bool skip_drawing;   /* do everything else */
    bool skip_unchanged; /* the same, but only if the picture would be the last one again */
    sl_shading shading;
    const sl_camera
        *observer; /* NULL, or from where to sort and draw what `camera` selects and culls */
    bool is_early; /* a step for loads and jobs, which the next frame takes the place of: it is not
                      counted, and prefetch does not see the camera stand still */
} sl_frame;

typedef enum sl_frame_state {
    SL_FRAME_STABLE, /* the list is one for this epoch */
    SL_FRAME_REUSED, /* it is late, and the last one stands in */
    SL_FRAME_PROXY   /* it is late, and the proxy stands in */
} sl_frame_state;

SL_EXPORT const char *sl_frame_state_name(sl_frame_state state);

enum { SL_MAX_DROPS = 4 };

/* A list that was never shown. */
typedef struct sl_drop {
    uint64_t epoch;     /* that it was made for */
    const char *reason; /* "epoch", "viewport", "hidden", "hole", "plugin" or "failed" */
} sl_drop;

/* reserved + resident + releasing never exceeds the budget. */
typedef struct sl_ledger {
    uint64_t reserved_bytes;  /* for loads under way */
    uint64_t resident_bytes;  /* loaded tiles */
    uint64_t releasing_bytes; /* evicted, but a recent list may still be reading them */
} sl_ledger;

static inline uint64_t sl_ledger_total(const sl_ledger *ledger) {
    return ledger->reserved_bytes + ledger->resident_bytes + ledger->releasing_bytes;
}

/* What a report still awaits from the device. It is for sl_session_figures. */
typedef struct sl_late {
    uint64_t last_work, counting_work;
    uint32_t work_count, splats;
    double work_ms; /* of what has been told */
} sl_late;

typedef struct sl_frame_report {
    uint64_t frame, epoch;
    sl_budget_state state;
    uint64_t budget_bytes;          /* in force */
    uint64_t wanted_bytes;          /* the view's tiles, and the coarsest level */
    uint64_t left_out_bytes;        /* what `detail` would take beyond that */
    uint64_t missing_bytes;         /* wanted, but not resident */
    uint64_t smallest_budget_bytes; /* when unsatisfiable, what would do, */
    uint64_t smallest_max_splats;   /* with at least this max_splats */
    uint32_t wanted_tiles, prefetch_tiles, resident_tiles;
    uint32_t drawn_tiles;
    uint32_t stand_in_tiles;   /* drawn in place of wanted ones */
    uint32_t loading_tiles;    /* wanted, or needed to stand in, and still to come */
    uint32_t unloadable_tiles; /* wanted, but missing or corrupt, or every try has failed */
    bool has_hole;             /* some part of the view has no tile at all */
    sl_ledger ledger;

    sl_frame_state frame_state;
    uint32_t splats;     /* in the list; only a bound while late.counting_work is not 0 */
    uint32_t stride;     /* above 1, the list was thinned to one splat in this many */
    uint64_t list_epoch; /* that it was made for; 0 for the proxy */
    double reused_ms;    /* since it was last current */
    bool is_final; /* no job is out, and none would better it with these tiles and this camera */
    sl_drop drops[SL_MAX_DROPS]; /* since the last frame */
    uint32_t drop_count;

    bool drawn;
    /* Measured, or NAN. A job's stages are given by the frame that first finds it ended. For the
     * draw, the frame, stages on the device and the last two, see sl_session_figures. */
    double stage_ms[SL_STAGE_COUNT];
    double overdraw, coverage; /* as in sl_draw_figures */
    sl_late late;

    const sl_event *events; /* since the last frame; valid until the session's next call */
    uint32_t event_count;
} sl_frame_report;

typedef struct sl_summary {
    sl_counters counters;
    uint64_t demand_hash;   /* of the tiles wanted in every frame */
    uint64_t scratch_bytes; /* the session's and its plugins' peaks, added up; not the pool */
    uint64_t gpu_bytes;     /* the peaks of the device and of a raster with its own copies */
    uint64_t adapter_bytes; /* the most that the scene's adapter held at the end of a frame */
} sl_summary;

/* peak_demand_bytes (sl_scene_peak_demand) matters only to a budget such as "1.5x". */
SL_EXPORT sl_session *sl_session_create(sl_scene *scene, const sl_settings *settings,
                                        uint64_t peak_demand_bytes, sl_error *error);
SL_EXPORT void sl_session_destroy(sl_session *session);

/* Before the first frame: the camera of every frame to come. An eviction policy that is an offline
 * reference needs this, and for any other it does nothing. */
SL_EXPORT bool sl_session_foresee(sl_session *session, const sl_camera *cameras, uint32_t count,
                                  sl_error *error);

/* Plans, loads, culls, sorts and draws. If culling, sorting or an upload fails, the active list
 * stays as it was, and the frame is still drawn and reported. Further frames may follow any
 * failure. */
SL_EXPORT bool sl_session_frame(sl_session *session, const sl_frame *frame, sl_frame_report *report,
                                sl_error *error);

/* A GPU tells only later what its work cost, and how many splats it kept. This fills in the report
 * of one of the last 16 frames that gave it work, or of any frame between them. It returns false if
 * something is still to come, which it never is with `wait`. */
SL_EXPORT bool sl_session_figures(sl_session *session, sl_frame_report *report, bool wait);

/* The share of the last frame's screen that was drawn coarser than `detail` asks, whatever the
 * budget allowed. docs/results.md has the method. */
SL_EXPORT double sl_session_missing_detail(const sl_session *session);

/* The last picture drawn: width * height RGB bytes, top row first. */
SL_EXPORT bool sl_session_read(sl_session *session, uint8_t *rgb, sl_error *error);

/* The same as a GL texture, bottom row first, or 0 if the raster offers none. */
SL_EXPORT uint32_t sl_session_texture(const sl_session *session);

/* The list that the last frame showed, and the pages that it was culled from. Valid until the next
 * frame or change. */
typedef struct sl_listing {
    const sl_view *view; /* that it was drawn for */
    const sl_pool *pool;
    const uint32_t *pages;
    uint32_t page_count;
    const uint32_t *slots; /* nearest first */
    uint32_t count;
} sl_listing;

/* Waits for a list that is on the GPU. No counter changes. */
SL_EXPORT bool sl_session_list(sl_session *session, sl_listing *listing, sl_error *error);

typedef enum sl_tile_status {
    SL_TILE_ABSENT,
    SL_TILE_LOST,    /* missing or corrupt, or every try has failed */
    SL_TILE_MISSING, /* wanted, and waiting for room or its turn */
    SL_TILE_LOADING,
    SL_TILE_CACHED,     /* resident, and free to be evicted */
    SL_TILE_PREFETCHED, /* resident, and named by the prefetch plugin */
    SL_TILE_PINNED,     /* resident and wanted, but not drawn */
    SL_TILE_STAND_IN,   /* drawn in place of wanted tiles */
    SL_TILE_DRAWN,
    SL_TILE_STATUS_COUNT
} sl_tile_status;

/* As of the last frame. */
SL_EXPORT sl_tile_status sl_session_tile(const sl_session *session, uint32_t tile);

/* Replaces the plugin of a kind, other than the adapter, by the one that `settings` choose. Those
 * must outlive its use, and the pool keeps its tiles. After a failure the old plugin goes on. */
SL_EXPORT bool sl_session_set_plugin(sl_session *session, sl_kind kind, const sl_settings *settings,
                                     sl_error *error);

/* A larger budget holds at once. Selection follows a smaller one from the next frame, and it comes
 * into force as loads end and lists let go of their pages, which go back to the system. */
SL_EXPORT bool sl_session_set_budget(sl_session *session, uint64_t budget_bytes, sl_error *error);

/* For a window that is hidden. Pausing voids the jobs that are out, stops prefetch and sheds the
 * tiles that are not on screen, now and in any frames that follow. Resuming starts a new epoch,
 * with no memory of the camera's motion. */
SL_EXPORT void sl_session_pause(sl_session *session);
SL_EXPORT void sl_session_resume(sl_session *session);

/* Cancels the old scene's loads, waits for them and drops them; that scene may then be destroyed.
 * The budget and the counters go on, and the plugins start afresh. A failure closes the session. */
SL_EXPORT bool sl_session_set_scene(sl_session *session, sl_scene *scene, sl_error *error);

/* Ends all jobs and loads and gives back every lease, which settles leaked_leases. No frame may
 * follow. */
SL_EXPORT void sl_session_close(sl_session *session);

SL_EXPORT sl_summary sl_session_summary(const sl_session *session);
SL_EXPORT const sl_instance *sl_session_instance(const sl_session *session, sl_kind kind);

/* JSON with every default filled in and the budget in bytes. Lives until a plugin is replaced. */
SL_EXPORT const char *sl_session_settings(const sl_session *session);

/* False, with the rule that was broken, if the counters show that a contract did not hold. */
SL_EXPORT bool sl_counters_check(const sl_counters *counters, sl_error *error);

#ifdef __cplusplus
}
#endif

#endif
