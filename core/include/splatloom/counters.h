/* What a session counts. docs/results.md defines each. On the virtual clock they are the same at
 * any thread count. */
#ifndef SPLATLOOM_COUNTERS_H
#define SPLATLOOM_COUNTERS_H

#include <stdint.h>

#define SL_COUNTERS(X)                                                                             \
    X(frames)                                                                                      \
    X(drawn_frames)                                                                                \
    X(budget_bytes)                                                                                \
    X(peak_bytes)                                                                                  \
    X(peak_wanted_bytes)                                                                           \
    X(peak_left_out_bytes)                                                                         \
    X(fetched_bytes)                                                                               \
    X(loaded_bytes)                                                                                \
    X(reloaded_bytes)                                                                              \
    X(uploaded_bytes)                                                                              \
    X(downloaded_bytes)                                                                            \
    X(requested)                                                                                   \
    X(bridged)                                                                                     \
    X(prefetched)                                                                                  \
    X(cancel_requested)                                                                            \
    X(cancelled)                                                                                   \
    X(completed)                                                                                   \
    X(accepted)                                                                                    \
    X(stale_dropped)                                                                               \
    X(failed)                                                                                      \
    X(corrupt)                                                                                     \
    X(evicted)                                                                                     \
    X(reloaded)                                                                                    \
    X(jobs)                                                                                        \
    X(culls)                                                                                       \
    X(sorts)                                                                                       \
    X(commits)                                                                                     \
    X(dropped_batches)                                                                             \
    X(reused_frames)                                                                               \
    X(proxy_frames)                                                                                \
    X(thinned_frames)                                                                              \
    X(longest_reuse_ms)                                                                            \
    X(stale_commits)                                                                               \
    X(startup_frames)                                                                              \
    X(blank_frames)                                                                                \
    X(hole_frames)                                                                                 \
    X(incomplete_frames)                                                                           \
    X(degraded_frames)                                                                             \
    X(unsatisfiable_frames)                                                                        \
    X(over_budget_frames)                                                                          \
    X(pinned_evictions)                                                                            \
    X(invalid_victims)                                                                             \
    X(eviction_shortfalls)                                                                         \
    X(invalid_prefetches)                                                                          \
    X(leaked_leases)                                                                               \
    X(misused_leases)                                                                              \
    X(ledger_mismatches)

typedef struct sl_counters {
#define SL_COUNTER_FIELD(name) uint64_t name;
    SL_COUNTERS(SL_COUNTER_FIELD)
#undef SL_COUNTER_FIELD
} sl_counters;

#endif
