/* What makes a job the same as one that was run before: its settings, and the contents of its
 * scene, its camera path, its plugins and splatloom itself. Where those lie plays no part. */
#ifndef SL_APP_EXPERIMENT_IDENTITY_H
#define SL_APP_EXPERIMENT_IDENTITY_H

#include "app/setup.h"

/* Each source is read once. Start it zeroed, but for `context`. */
typedef struct sl_sources {
    sl_context *context;
    struct sl_source *list;
    uint32_t count;
} sl_sources;

typedef struct sl_identity {
    uint64_t scene, camera_path, splatloom; /* the second is 0 for a built-in path */
    uint64_t pictures; /* of what gives the reference pictures, but the views */
    uint64_t demand;   /* of what gives the peak demand */
    uint64_t run;
} sl_identity;

bool sl_identify(sl_sources *sources, const sl_setup *setup, sl_identity *identity,
                 sl_error *error);

/* False, with its name, if a file has been written since it was read. */
bool sl_sources_unchanged(const sl_sources *sources, sl_error *error);
void sl_sources_free(sl_sources *sources);

/* Each accepts NULL. The order of an object's keys plays no part. */
uint64_t sl_text_hash(const char *text, uint64_t seed);
uint64_t sl_json_hash(const cJSON *json);

/* Adds `plugins`: the hash of the file of each that the session used. */
bool sl_plugin_hashes_put(cJSON *hashes, sl_context *context, const sl_session *session,
                          sl_error *error);

#endif
