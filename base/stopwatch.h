/* Real time, for measuring work. Decisions use the time that each frame is given instead. */
#ifndef SL_BASE_STOPWATCH_H
#define SL_BASE_STOPWATCH_H

#include <stdint.h>
#include <time.h>

static inline double sl_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline struct timespec sl_timespec(double ms) {
    const time_t seconds = (time_t)(ms / 1e3);
    return (struct timespec){seconds, (int32_t)((ms / 1e3 - (double)seconds) * 1e9)};
}

/* `until_ms` is a time of sl_now_ms. */
static inline void sl_sleep_until(double until_ms) {
    while (sl_now_ms() < until_ms) {
        const struct timespec until = sl_timespec(until_ms);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
}

#endif
