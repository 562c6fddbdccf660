// What the host hears of a draw, some frames later.
layout(std430, binding = 7) buffer Tally {
    uint blended_low, blended_high; // fragments
    uint covered;                   // pixels
    uint most_pairs;                // that a window had
}
tally;
