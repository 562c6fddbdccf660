/* The user's folder of scenes that were packed when they were opened. */
#ifndef SL_FORMATS_CACHE_H
#define SL_FORMATS_CACHE_H

#include "formats/fetch.h"

typedef struct sl_cache_entry {
    char path[PATH_MAX]; /* empty if the user has no cache folder */
    uint64_t stamp;      /* changes with the source, and with the way that it is packed */
} sl_cache_entry;

/* Makes nothing. `folder` is empty for the usual one. A remote source must have been sniffed. */
void sl_cache_find(const char *folder, sl_fetch *fetch, const char *source, sl_cache_entry *entry);

/* Makes the folder, and removes the entries that were used longest ago, and abandoned drafts,
 * until `bytes` more fit under the limit. Other files are left alone. */
bool sl_cache_make_room(const sl_cache_entry *entry, uint64_t bytes, uint64_t limit_bytes,
                        sl_error *error);

#endif
