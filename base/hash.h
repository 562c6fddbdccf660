/* Seeded randomness without state: the same on every machine, thread and order of asking. */
#ifndef SL_BASE_HASH_H
#define SL_BASE_HASH_H

#include <stdint.h>

/* Number `index` of SplitMix64's sequence from `seed`. */
static inline uint64_t sl_hash(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* From 0 up to 1. */
static inline float sl_random(uint64_t seed, uint64_t index) {
    return (float)(sl_hash(seed, index) >> 40) * 0x1p-24F;
}

#endif
