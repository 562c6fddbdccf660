#ifndef SL_FORMATS_LOOM_STAMP_H
#define SL_FORMATS_LOOM_STAMP_H

#include <stdint.h>

/* A number that changes with a scene's file, and with any file that it leads to. */
uint64_t sl_stamp_files(const char *path, uint64_t seed);

typedef void (*sl_hash_progress)(const char *work, double fraction);

/* The same from their contents, so that copies give one number. */
uint64_t sl_hash_scene(const char *path, sl_hash_progress progress);

#endif
