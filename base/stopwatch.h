/* Real time, for measuring work. Decisions use the time that each frame is given instead. */
#ifndef SL_BASE_STOPWATCH_H
#define SL_BASE_STOPWATCH_H

#include <time.h>

static inline double sl_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#endif
