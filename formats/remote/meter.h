/* Tells whoever opens a scene how its downloads are going. */
#ifndef SL_FORMATS_METER_H
#define SL_FORMATS_METER_H

#include "base/stopwatch.h"
#include "base/units.h"

#include <pthread.h>
#include <splatloom/plugin.h>
#include <stdatomic.h>

/* Work of many short requests is left to tell its own progress. */
#define SL_METER_QUIET_MS 200.0

typedef struct sl_meter {
    const sl_host *host;
    pthread_t opener;
    atomic_uint_fast64_t received_bytes;
    uint64_t expected_bytes; /* when all is there, or 0 if that is not known. The opener's */
} sl_meter;

/* For a wait that began at `since_ms`, and is `fraction` done. It does nothing without a meter, or
 * on another thread than the opener. */
static inline void sl_meter_tell(const sl_meter *meter, double since_ms, double fraction) {
    if (meter && pthread_equal(meter->opener, pthread_self()) &&
        sl_now_ms() - since_ms >= SL_METER_QUIET_MS) {
        const double received = (double)meter->received_bytes;
        const double expected = (double)meter->expected_bytes;
        char work[64];
        (void)snprintf(work, sizeof work, "downloading (%s)", sl_bytes_label(received).text);
        meter->host->progress(meter->host, work,
                              received < expected ? received / expected : fraction);
    }
}

#endif
