// See gpu/scan.h.
#include "group.glsl"
#include "group_scan.glsl"
#include "window.glsl"

layout(std430, binding = 2) buffer Table { uint table[]; };
layout(std430, binding = 3) buffer Totals { uint totals[]; };

layout(location = 3) uniform uint unit;
layout(location = 4) uniform bool continues;
layout(location = 5) uniform uint short_rows; // how many, if each has just a thread

const uint EACH = 8u;

void scan_short_row(uint count) {
    uint row = THREAD * sl_units_for(window.y, unit);
    uint sum = continues ? totals[THREAD] : 0u;
    for (uint i = 0u; i < count; i++) {
        uint next = table[row + i];
        table[row + i] = sum;
        sum = sl_add(sum, next);
    }
    totals[THREAD] = sum;
}

void scan_long_row(uint count) {
    uint row = gl_WorkGroupID.x * sl_units_for(window.y, unit);
    uint carried = continues ? totals[gl_WorkGroupID.x] : 0u;
    for (uint start = 0u; start < count; start += GROUP * EACH) {
        uint first = start + THREAD * EACH;
        uint before[EACH];
        uint sum = 0u;
        for (uint i = 0u; i < EACH; i++) {
            before[i] = sum;
            sum = sl_add(sum, first + i < count ? table[row + first + i] : 0u);
        }
        uint total;
        uint base = sl_add(carried, sl_group_scan(sum, total));
        for (uint i = 0u; i < EACH; i++) {
            if (first + i < count) {
                table[row + first + i] = sl_add(base, before[i]);
            }
        }
        carried = sl_add(carried, total);
    }
    if (THREAD == 0u) {
        totals[gl_WorkGroupID.x] = carried;
    }
}

void main() {
    uint count = sl_units_for(sl_window_count(), unit);
    if (short_rows == 0u) {
        scan_long_row(count);
    } else if (THREAD < short_rows) {
        scan_short_row(count);
    }
}
