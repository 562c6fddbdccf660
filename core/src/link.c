#include "link.h"

#include "base/hash.h"

/* A reordered request is held for up to this many times its own latency and transfer. */
#define LONGEST_HOLD 4

enum { SHARED_TRIES = 6 };

void sl_link_pace(const sl_link *link, sl_traffic *traffic) {
    const bool kept_up = traffic->count == 0 && traffic->started >= traffic->parallel;
    traffic->parallel = kept_up ? MIN(2 * traffic->parallel, link->most_parallel)
                                : MAX(traffic->parallel / 2, link->parallel);
    traffic->started = 0;
}

void sl_link_request(const sl_link *link, sl_traffic *traffic, uint32_t attempt, double now_s) {
    sl_transfer *added = &traffic->transfers[traffic->count - 1];
    traffic->started++;
    const uint64_t luck = sl_hash(sl_hash(link->seed, added->tile), attempt);
    added->time_s = now_s + link->latency_s + link->jitter_s * sl_random(luck, 0);
    if (sl_random(luck, 1) < link->reorder_rate) {
        added->time_s += LONGEST_HOLD * sl_random(luck, 2) *
                         (link->latency_s + (double)added->bytes / link->bytes_per_s);
    }
    added->fails = sl_random(luck, 3) < link->failure_rate;
    /* Later loads have been promised a shared transfer, so the link itself repeats that. */
    const uint64_t once_bytes = added->bytes;
    for (uint32_t i = 1; added->group && added->fails && i < SHARED_TRIES; i++) {
        added->bytes += once_bytes;
        added->time_s += link->latency_s;
        added->fails = sl_random(luck, 3 + i) < link->failure_rate;
    }
    if (added->group && added->bytes == 0) {
        /* It asks nothing of the link. */
        added->time_s = now_s;
        added->fails = false;
    }
    /* It cannot overtake a transfer that it shares. */
    for (const sl_transfer *other = traffic->transfers; added->group && other < added; other++) {
        if (other->group == added->group && other->leg == SL_WAITING) {
            added->time_s = fmax(added->time_s, other->time_s);
        }
    }
}

uint64_t sl_link_advance(const sl_link *link, sl_traffic *traffic, double now_s) {
    sl_transfer *const end = traffic->transfers + traffic->count;
    uint64_t bytes = 0;
    for (sl_transfer *place = traffic->transfers; place < end; place++) {
        if (place->leg != SL_WAITING) {
            continue;
        }
        sl_transfer *first = place;
        for (sl_transfer *other = place + 1; other < end; other++) {
            first = other->leg == SL_WAITING && other->time_s < first->time_s ? other : first;
        }
        sl_transfer begun = *first;
        const double start_s = fmax(begun.time_s, traffic->free_s);
        if (start_s > now_s) {
            break;
        }
        begun.leg = SL_ON_LINK;
        begun.time_s = traffic->free_s = start_s + (double)begun.bytes / link->bytes_per_s;
        bytes += begun.bytes;
        memmove(place + 1, place, (size_t)(first - place) * sizeof *place);
        *place = begun;
    }
    return bytes;
}
