/* The counters that must stay 0, and what each means when it does not. */
#include <inttypes.h>
#include <splatloom/splatloom.h>

bool sl_counters_check(const sl_counters *counters, sl_error *error) {
    if (counters->peak_bytes > counters->budget_bytes) {
        return SL_FAIL(error, "peak_bytes is %" PRIu64 ", over the budget of %" PRIu64,
                       counters->peak_bytes, counters->budget_bytes);
    }
#define RULE(name, meaning)                                                                        \
    { #name, counters->name, meaning }
    const struct {
        const char *name;
        uint64_t value;
        const char *meaning;
    } rules[] = {
        RULE(over_budget_frames, "the pool held more than the budget then in force"),
        RULE(ledger_mismatches, "the ledger disagreed with the pool"),
        RULE(stale_commits, "lists were swapped in after their epoch"),
        RULE(pinned_evictions, "the eviction plugin named tiles that are in use"),
        RULE(invalid_victims, "the eviction plugin named no candidate, or scored one NaN"),
        RULE(eviction_shortfalls, "the eviction plugin freed less than it was asked to"),
        RULE(invalid_prefetches, "the prefetch plugin named tiles that do not exist"),
        RULE(leaked_leases, "the adapter left leases open"),
        RULE(misused_leases, "the adapter closed leases twice, or before they were released"),
    };
#undef RULE
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        if (rules[i].value > 0) {
            return SL_FAIL(error, "%s is %" PRIu64 ": %s", rules[i].name, rules[i].value,
                           rules[i].meaning);
        }
    }
    return true;
}
