/* A file that is written as PATH.partial and then renamed, so that PATH is always whole. The draft
 * is locked: a second writer waits, and one that was killed leaves a draft for the next to reuse.
 */
#ifndef SL_FORMATS_DRAFT_H
#define SL_FORMATS_DRAFT_H

#include <limits.h>
#include <splatloom/plugin.h>

#define SL_DRAFT_ENDING ".partial"

/* Start it zeroed. */
typedef struct sl_draft {
    char path[PATH_MAX], draft_path[PATH_MAX + sizeof SL_DRAFT_ENDING];
    int descriptor; /* of the empty draft */
    bool is_open;
} sl_draft;

bool sl_draft_open(sl_draft *draft, const sl_host *host, const char *path, sl_error *error);

/* Gives it its name, and lets go of it. */
bool sl_draft_publish(sl_draft *draft, sl_error *error);

/* Removes it, unless it was published. */
void sl_draft_discard(sl_draft *draft);

#endif
