/* Any source as a .loom, with levels of detail. Memory does not grow with the source. */
#ifndef SL_FORMATS_PACK_H
#define SL_FORMATS_PACK_H

#include "formats/reader.h"

enum { SL_BUCKET_SPLATS = 1 << 21 };

typedef struct sl_pack_job sl_pack_job;
struct sl_pack_job {
    const sl_host *host;
    sl_reader read;
    const char *source;
    uint64_t stamp;         /* saved in the header */
    uint32_t bucket_splats; /* the most to keep in memory at once; at least 4096 */

    /* Optional. Called once the source's size is known, to set the two below. If it fails, so does
     * the packing. */
    bool (*prepare)(sl_pack_job *job, uint64_t pool_bytes, sl_error *error);
    int descriptor;     /* of an empty file, open for reading and writing */
    const char *beside; /* a path; the scratch file goes into its folder */
    sl_fetch *fetch;    /* as in sl_sink */

    sl_scene_info packed; /* set on success, without tiles but with their count */
};

bool sl_pack(sl_pack_job *job, sl_error *error);

#endif
