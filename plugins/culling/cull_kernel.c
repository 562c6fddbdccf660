/* Every test here rounds exactly as sl_plane_reach does. Rounding is monotonic, so a verdict on a
 * page's bounds is the verdict that each of its splats would get. */
#include "cull_kernel.h"

#include "plugins/simd/maths.h"

/* A page's bounds meet all planes at once. Lane p has the corner that lies farthest inside plane p
 * with the largest radius, and lane 8 + p the opposite corner with no radius. */
enum { BOX_LANES = 16, BOX_VECTORS = BOX_LANES / SL_LANES, ALL_PLANES = (1 << SL_PLANES) - 1 };

typedef struct box_test {
    vf normal[3][BOX_VECTORS];
    vi takes_max[3][BOX_VECTORS];
    vf offset[BOX_VECTORS], radius_scale[BOX_VECTORS];
} box_test;

static box_test make_box_test(const sl_view *view) {
    box_test test = {0};
    for (uint32_t i = 0; i < 2 * SL_PLANES; i++) {
        const sl_plane *plane = &view->planes[i / 2];
        const bool inner = i % 2 == 0;
        const uint32_t vector = (i / 2 + i % 2 * 8) / SL_LANES;
        const uint32_t lane = (i / 2 + i % 2 * 8) % SL_LANES;
        for (uint32_t axis = 0; axis < 3; axis++) {
            test.normal[axis][vector][lane] = plane->normal[axis];
            test.takes_max[axis][vector][lane] = (plane->normal[axis] >= 0) == inner ? -1 : 0;
        }
        test.offset[vector][lane] = plane->offset;
        test.radius_scale[vector][lane] = inner ? plane->radius_scale : 0;
    }
    return test;
}

/* Bit p: some splat may pass plane p. Bit 8 + p: all do. */
SL_INLINE uint32_t test_box(const box_test *test, const float eye[3], const sl_bounds *bounds) {
    uint32_t bits = 0;
    SL_UNROLL for (uint32_t v = 0; v < BOX_VECTORS; v++) {
        vf terms[3];
        SL_UNROLL for (uint32_t axis = 0; axis < 3; axis++) {
            const vi corner = vi_select(test->takes_max[axis][v], (vi)vf_all(bounds->max[axis]),
                                        (vi)vf_all(bounds->min[axis]));
            terms[axis] = test->normal[axis][v] * ((vf)corner - eye[axis]);
        }
        const vf slack = test->offset[v] + test->radius_scale[v] * bounds->radius;
        bits |= vf_at_least_0(terms[0] + terms[1] + terms[2] + slack) << (v * SL_LANES);
    }
    return bits;
}

/* Clears the bits of the splats that are outside the plane, while the next page is fetched. */
SL_INLINE void test_splats(const sl_page *page, const sl_page *next, const float eye[3],
                           const sl_plane plane, uint16_t kept[SL_PAGE_SPLATS / 16]) {
    for (uint32_t group = 0; group < SL_PAGE_SPLATS / 16; group++) {
        __builtin_prefetch(next->x + group * 16);
        __builtin_prefetch(next->y + group * 16);
        __builtin_prefetch(next->z + group * 16);
        __builtin_prefetch(next->radius + group * 16);
        uint32_t bits = 0;
        SL_UNROLL for (uint32_t lane = 0; lane < 16; lane += SL_LANES) {
            const uint32_t i = group * 16 + lane;
            const vf radius = (vf)((vu)vi_load_u16(page->radius + i) << 16);
            const vf reach = plane.normal[0] * (vf_load(page->x + i) - eye[0]) +
                             plane.normal[1] * (vf_load(page->y + i) - eye[1]) +
                             plane.normal[2] * (vf_load(page->z + i) - eye[2]) +
                             (plane.offset + plane.radius_scale * radius);
            bits |= vf_at_least_0(reach) << lane;
        }
        kept[group] &= (uint16_t)bits;
    }
}

/* The same for those below the floor. */
static void test_contributions(const sl_page *page, const sl_view *view, float least,
                               uint16_t kept[SL_PAGE_SPLATS / 16]) {
    for (uint32_t i = 0; i < SL_PAGE_SPLATS; i += SL_LANES) {
        const vf radius = (vf)((vu)vi_load_u16(page->radius + i) << 16);
        const vf opacity = vf_half((vu)vi_load_u16(page->opacity + i));
        const vf depth = vf_max(view->forward[0] * (vf_load(page->x + i) - view->eye[0]) +
                                    view->forward[1] * (vf_load(page->y + i) - view->eye[1]) +
                                    view->forward[2] * (vf_load(page->z + i) - view->eye[2]),
                                vf_all((float)view->camera.near));
        const uint32_t faint =
            ~vf_at_least_0(opacity * radius * radius - least * depth * depth) & SL_ALL_LANES;
        kept[i / 16] &= (uint16_t) ~(faint << i % 16);
    }
}

static void judge_splats(const sl_cull_request *request, float least, sl_page_verdict *verdict,
                         const sl_page *next) {
    const float eye[3] = {request->view->eye[0], request->view->eye[1], request->view->eye[2]};
    const sl_page *page = sl_pool_page(request->pool, verdict->page);
    memset(verdict->kept, 0xff, sizeof verdict->kept);
    for (uint32_t i = verdict->count / 16U; i < SL_PAGE_SPLATS / 16; i++) {
        verdict->kept[i] =
            (uint16_t)(i == verdict->count / 16U ? (1U << verdict->count % 16U) - 1 : 0);
    }
    for (uint32_t planes = verdict->straddled & ALL_PLANES; planes; planes &= planes - 1) {
        test_splats(page, next, eye, request->view->planes[__builtin_ctz(planes)], verdict->kept);
    }
    if (least > 0) {
        test_contributions(page, request->view, least, verdict->kept);
    }
    uint32_t count = 0;
    SL_UNROLL for (uint32_t i = 0; i < SL_PAGE_SPLATS / 16; i++) {
        count += (uint32_t)__builtin_popcount(verdict->kept[i]);
    }
    verdict->straddled = count == verdict->count ? 0 : verdict->straddled;
    verdict->count = (uint16_t)count;
}

/* Writes a verdict for each page that may be visible, and returns how many. */
static uint32_t judge_boxes(const sl_cull_request *request, sl_page_verdict *verdicts) {
    const box_test test = make_box_test(request->view);
    const float eye[3] = {request->view->eye[0], request->view->eye[1], request->view->eye[2]};
    const sl_page_info *infos = request->pool->info;
    const uint32_t *pages = request->pages;
    uint32_t count = 0;
    for (uint32_t i = 0, end = request->page_count; i < end; i++) {
        const uint32_t page = pages[i];
        const uint32_t bits = test_box(&test, eye, &infos[page].bounds);
        if ((bits & ALL_PLANES) == ALL_PLANES) {
            verdicts[count].page = page;
            verdicts[count].count = infos[page].count;
            verdicts[count++].straddled = (uint8_t)(~bits >> 8 & ALL_PLANES);
        }
    }
    return count;
}

static uint32_t next_straddler(const sl_page_verdict *verdicts, uint32_t from, uint32_t count) {
    while (from < count && !verdicts[from].straddled) {
        from++;
    }
    return from;
}

static uint32_t judge(const sl_cull_request *request, float least, sl_page_verdict *verdicts) {
    const uint32_t count = judge_boxes(request, verdicts);
    for (uint32_t i = 0; least > 0 && i < count; i++) {
        verdicts[i].straddled |= 1 << SL_PLANES;
    }
    for (uint32_t i = next_straddler(verdicts, 0, count); i < count;) {
        const uint32_t next = next_straddler(verdicts, i + 1, count);
        judge_splats(request, least, &verdicts[i],
                     sl_pool_page(request->pool, verdicts[next < count ? next : i].page));
        i = next;
    }
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += verdicts[i].count;
    }
    return total;
}

/* May write a vector's width past the page's slots. */
SL_INLINE void list_page(const sl_page_verdict *verdict, uint32_t *slots) {
    const uint32_t first = verdict->page * SL_PAGE_SPLATS;
    const uint32_t count = verdict->count;
    vu run = (vu)vi_count_from(first);
    if (!verdict->straddled) {
        /* After the first, stores are aligned: one that spans two cache lines costs double. */
        vi_store(slots, (vi)run);
        const uint32_t lead = SL_LANES - (uint32_t)((uintptr_t)slots / sizeof *slots % SL_LANES);
        run += lead;
        for (uint32_t i = lead; i < count; i += SL_LANES, run += SL_LANES) {
            vi_store(slots + i, (vi)run);
        }
        return;
    }
    for (uint32_t i = 0; i < SL_PAGE_SPLATS; i += SL_LANES, run += SL_LANES) {
        const uint32_t bits = (uint32_t)verdict->kept[i / 16] >> i % 16 & SL_ALL_LANES;
        vi_store(slots, vi_compress((vi)run, bits));
        slots += sl_lane_count(bits);
    }
}

static void list(const sl_page_verdict *verdicts, uint32_t *slots, uint32_t slot_count) {
    for (; slot_count > 0; verdicts++) {
        if (verdicts->count == 0) {
            continue;
        }
        if (slot_count >= verdicts->count + SL_LANES) {
            list_page(verdicts, slots);
        } else {
            uint32_t padded[SL_PAGE_SPLATS + SL_LANES];
            list_page(verdicts, padded);
            memcpy(slots, padded, verdicts->count * sizeof *slots);
        }
        slots += verdicts->count;
        slot_count -= verdicts->count;
    }
}

const sl_cull_kernel SL_KERNEL(sl_cull) = {judge, list};
