// Sorts a block by its digits in shared memory, four bits at a time, so that each digit's items go
// out as one run of neighbouring words.
#include "radix.glsl"
#include "group_scan.glsl"

layout(std430, binding = 3) readonly buffer Totals { uint totals[]; };
layout(std430, binding = 5) readonly buffer ValuesIn { uint values_in[]; };
layout(std430, binding = 6) writeonly buffer KeysOut { uint keys_out[]; };
layout(std430, binding = 7) writeonly buffer ValuesOut { uint values_out[]; };

layout(location = 2) uniform uvec2 out_window;
layout(location = 4) uniform bool with_keys;

shared uint items[BLOCK];  // while sorting: the digit << 16 | the index in the block
shared uint places[GROUP]; // by digit: where its run goes, less where it starts in the block

// Eight rows with a word for each thread. Row n counts nibble n in its low half and n + 8 in its
// high half. A word of padding after every 32 spreads the reads of the scan over the banks.
shared uint counters[8u * GROUP + 8u * GROUP / 32u];
#define COUNTER(index) counters[(index) + (index) / 32u]

// Turns the counts into their prefix sums, and returns the total of the low halves.
uint scan_counters() {
    uint before[8];
    uint sum = 0u;
    for (uint i = 0u; i < 8u; i++) {
        before[i] = sum;
        sum += COUNTER(THREAD * 8u + i);
    }
    uint total;
    uint base = sl_group_scan(sum, total);
    for (uint i = 0u; i < 8u; i++) {
        COUNTER(THREAD * 8u + i) = base + before[i];
    }
    return total & 0xffffu;
}

// A stable sort of `items` by the nibble at this bit. A thread ranks its own run of them in
// registers, and keeps each rank in the item's top byte.
void split(uint bit) {
    uint own[EACH];
    uvec2 seen = uvec2(0u); // 16 counts of 4 bits
    for (uint i = 0u; i < EACH; i++) {
        uint item = items[THREAD * EACH + i];
        uint at = (item >> bit & 7u) * 4u;
        bool is_high = (item >> bit & 8u) != 0u;
        own[i] = item | ((is_high ? seen.y : seen.x) >> at & 15u) << 24;
        seen += is_high ? uvec2(0u, 1u << at) : uvec2(1u << at, 0u);
    }
    for (uint n = 0u; n < 8u; n++) {
        uvec2 two = seen >> (4u * n) & 15u;
        COUNTER(n * GROUP + THREAD) = two.x | two.y << 16;
    }
    barrier();
    uint low_total = scan_counters();
    barrier();
    for (uint i = 0u; i < EACH; i++) {
        uint two = COUNTER((own[i] >> bit & 7u) * GROUP + THREAD);
        uint first = (own[i] >> bit & 8u) != 0u ? low_total + (two >> 16) : two & 0xffffu;
        items[first + (own[i] >> 24)] = own[i] & 0xffffffu;
    }
    barrier();
}

void main() {
    uint count = sl_window_count();
    uint keys[EACH];
    for (uint i = 0u; i < EACH; i++) {
        // What lies past the end has the last digit, and so stays there.
        keys[i] = sl_block_item(i) < count ? keys_in[sl_block_item(i)] : 0xffffffffu;
        items[sl_block_index(i)] = sl_digit(keys[i]) << 16 | sl_block_index(i);
    }
    uint total;
    places[THREAD] = sl_group_scan(totals[THREAD], total) + table[sl_table_index()] - out_window.x;
    for (uint bit = 16u; bit < 24u; bit += 4u) {
        split(bit);
    }

    uint sorted[EACH];
    for (uint i = 0u; i < EACH; i++) {
        uint index = sl_block_index(i);
        sorted[i] = items[index];
        if (index > 0u && items[index - 1u] >> 16 != sorted[i] >> 16) {
            places[sorted[i] >> 16] -= index;
        }
    }
    barrier();
    uint to[EACH];
    for (uint i = 0u; i < EACH; i++) {
        bool is_real = sl_block_item(i) < count;
        to[i] = is_real ? places[sorted[i] >> 16] + sl_block_index(i) : out_window.y;
        items[sl_block_index(i)] = is_real ? values_in[sl_block_item(i)] : 0u;
    }
    barrier();
    for (uint i = 0u; i < EACH; i++) {
        if (to[i] < out_window.y) {
            values_out[to[i]] = items[sorted[i] & 0xffffu];
        }
    }
    if (with_keys) {
        barrier();
        for (uint i = 0u; i < EACH; i++) {
            items[sl_block_index(i)] = keys[i];
        }
        barrier();
        for (uint i = 0u; i < EACH; i++) {
            if (to[i] < out_window.y) {
                keys_out[to[i]] = items[sorted[i] & 0xffffu];
            }
        }
    }
}
