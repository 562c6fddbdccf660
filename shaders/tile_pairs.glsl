// Finds the splat that a pair belongs to. The count that is bound is that of the pairs.

// The number of the first pair: of each workgroup's splats, and of each splat within those.
layout(std430, binding = 2) readonly buffer GroupFirsts { uint group_firsts[]; };
layout(std430, binding = 3) readonly buffer Firsts { uint firsts[]; };

layout(std140, binding = 2) uniform ListCount { uint list_count; };
layout(location = 2) uniform uvec2 list_window;

uint sl_splat_count() { return min(list_count - min(list_count, list_window.x), list_window.y); }

// The splat, and which of its pairs this is. The pair must exist.
uvec2 sl_pair_owner(uint pair) {
    uint groups = sl_units_for(sl_splat_count(), GROUP);
    uint group = 0u;
    for (uint step = 1u << findMSB(groups); step > 0u; step /= 2u) {
        group += group + step < groups && group_firsts[group + step] <= pair ? step : 0u;
    }
    uint rest = pair - group_firsts[group];
    uint splat = group * GROUP;
    for (uint step = GROUP / 2u; step > 0u; step /= 2u) {
        splat += firsts[splat + step] <= rest ? step : 0u;
    }
    return uvec2(splat, rest - firsts[splat]);
}
