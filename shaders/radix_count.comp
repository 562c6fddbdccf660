// Counts the digits of each block.
#include "radix.glsl"

// The high bytes of nearby splats' keys are mostly equal. Several copies of each count keep the
// threads from all queueing for one.
const uint COPIES = 4u;
shared uint counts[COPIES * GROUP];

void main() {
    for (uint i = 0u; i < COPIES; i++) {
        counts[i * GROUP + THREAD] = 0u;
    }
    barrier();
    uint count = sl_window_count();
    for (uint i = 0u; i < EACH; i++) {
        if (sl_block_item(i) < count) {
            atomicAdd(counts[sl_digit(keys_in[sl_block_item(i)]) * COPIES + THREAD % COPIES], 1u);
        }
    }
    barrier();
    uint sum = 0u;
    for (uint i = 0u; i < COPIES; i++) {
        sum += counts[THREAD * COPIES + i];
    }
    table[sl_table_index()] = sum;
}
