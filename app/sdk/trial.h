/* One conformance case at work. Cases fly the plugin through real sessions, so that it meets what
 * it will meet in use, and the core's own checks apply. */
#ifndef SL_SDK_TRIAL_H
#define SL_SDK_TRIAL_H

#include "app/experiment/audit.h"
#include "app/experiment/quality.h"
#include "app/sdk/sdk.h"

typedef struct sl_trial {
    sl_app *app;
    const sl_arguments *arguments;
    uint32_t seed;
    const sl_plugin *plugin;
    char source[PATH_MAX];  /* for an adapter, */
    char folder[PATH_MAX];  /* with a place for its files */
    sl_instance *reference; /* for a raster: one that is exact */

    /* What its trips have measured. */
    sl_counters totals;
    sl_audit audit;
    uint64_t sorted, misordered;
    sl_quality quality;

    bool has_flown; /* from then on, a refusal is the plugin's fault and not the user's */
    bool is_skipped;
    char note[256];
} sl_trial;

/* ---- cases.c ---- */

typedef bool sl_case_function(sl_trial *trial, sl_error *error);

typedef struct sl_case {
    const char *name; /* NULL ends the list */
    uint32_t kinds;   /* as bits */
    sl_case_function *run;
    const char *rule;
} sl_case;

/* From the basic to the subtle, so that the first to fail names the fault. */
extern const sl_case sl_cases[];

SL_PRINTF(2, 3) void sl_trial_note(sl_trial *trial, const char *format, ...);

/* ---- case_run.c ---- */

typedef struct sl_finding {
    enum { SL_PASSED, SL_SKIPPED, SL_BROKEN, SL_MISUSED } verdict; /* the last blames an option */
    sl_kind kind;
    char name[128]; /* the plugin's; empty if it did not load */
    char note[1024];
} sl_finding;

/* Makes the context, and loads the plugin into this process. */
void sl_case_run(sl_app *app, const sl_arguments *arguments, const sl_case *chosen, uint32_t seed,
                 sl_finding *finding);

/* ---- case_leaks.c and case_adapter.c ---- */

sl_case_function sl_case_leaks, sl_case_failed_allocation;
sl_case_function sl_case_claims, sl_case_leases, sl_case_contents, sl_case_charges,
    sl_case_bad_source;

/* Whether the first holds the second, but for rounding. */
bool sl_bounds_hold(const sl_bounds *outer, const sl_bounds *inner);

/* ---- probe.c ---- */

#define SL_PROBE_SOURCE "probe:"
extern const sl_plugin sl_probe;

/* ---- trip.c ---- */

enum { SL_MAX_TRIP_FRAMES = 240, SL_STYLES = 4 };

/* Start it zeroed, but for the first part, of which only `trial` is needed. */
typedef struct sl_trip {
    sl_trial *trial;
    uint32_t number;     /* each has another scene and path */
    uint32_t frames;     /* 0 is enough for the kind */
    const char *layer;   /* a JSON object of settings */
    const cJSON *choice; /* put under the plugin's key, such as parameters */
    const char *source;  /* in place of the trial's */
    sl_scene *borrowed;  /* or a scene that is open */
    bool looks_away;
    bool is_upset;    /* by a pause, another budget, a fresh instance and a change of scene */
    bool may_fail;    /* with a message, and then go on */
    bool is_unjudged; /* but for the core's checks */

    bool is_async;
    sl_settings *settings;
    sl_scene *scene;
    sl_session *session;
    sl_camera cameras[SL_MAX_TRIP_FRAMES];
    uint32_t frames_done;
    uint32_t metrics_broken; /* as bits */
    sl_picture picture;
    sl_counters counters; /* at its end */
    uint64_t digest;      /* of all that the plugin decided */
} sl_trip;

/* The settings alone, for the caller to destroy. */
sl_settings *sl_trip_settings(sl_trip *trip, sl_error *error);

/* End it after a failure too. `ok` says whether all went well so far, and is passed on. */
bool sl_trip_begin(sl_trip *trip, sl_error *error);
bool sl_trip_step(sl_trip *trip, sl_error *error);
bool sl_trip_end(sl_trip *trip, bool ok, sl_error *error);

/* All three. */
bool sl_trip_make(sl_trip *trip, sl_error *error);

/* Whether a failure is allowed, and came with the plugin's own message. */
bool sl_trip_excuses(const sl_trip *trip, const sl_error *error);

/* ---- judge.c ---- */

extern const float sl_trip_background[3];

/* Holds a frame to the rule of the plugin's kind, and adds it to the digest and the figures. */
bool sl_judge_frame(sl_trip *trip, const sl_frame *frame, const sl_frame_report *report,
                    sl_error *error);

#endif
