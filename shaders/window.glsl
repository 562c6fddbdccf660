// One window of an array whose count only the GPU knows: see gpu/window.h. A window is its first
// item and its room. Indices count from that first item.

layout(std140, binding = 1) uniform Count { uint whole_count; };

layout(location = 1) uniform uvec2 window;

uint sl_count_in(uvec2 which) { return min(whole_count - min(whole_count, which.x), which.y); }
uint sl_window_count() { return sl_count_in(window); }
uint sl_units_for(uint items, uint unit) { return (items + unit - 1u) / unit; }
