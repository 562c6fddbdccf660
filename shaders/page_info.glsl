// sl_page_info of splatloom/page.h, for every page of the pool.
struct PageInfo {
    uvec4 first, second;
};

layout(std430, binding = 1) readonly buffer PageInfos { PageInfo infos[]; };

vec3 sl_info_min(PageInfo info) { return uintBitsToFloat(info.first.xyz); }
vec3 sl_info_max(PageInfo info) { return uintBitsToFloat(uvec3(info.first.w, info.second.xy)); }
float sl_info_radius(PageInfo info) { return uintBitsToFloat(info.second.z); }
uint sl_info_count(PageInfo info) { return info.second.w & 0xffffu; }
uint sl_info_level(PageInfo info) { return info.second.w >> 16; }
