#include "tests/support/splats.h"

#include "formats/reader.h"
#include "plugins/simd/isa.h"

static void ignore_log(const sl_host *host, const char *message) {
    (void)host;
    (void)message;
}

static void ignore_progress(const sl_host *host, const char *work, double fraction) {
    (void)fraction;
    ignore_log(host, work);
}

static void ignore_count(const sl_host *host, const char *name, uint64_t amount) {
    (void)amount;
    ignore_log(host, name);
}

static void *allocate(const sl_host *host, size_t bytes) {
    (void)host;
    void *memory = aligned_alloc(64, (bytes / 64 + 1) * 64);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static void deallocate(const sl_host *host, void *memory) {
    (void)host;
    free(memory);
}

static void run_in_turn(const sl_host *host, uint32_t count, sl_task task, void *context) {
    (void)host;
    for (uint32_t i = 0; i < count; i++) {
        task(context, i);
    }
}

const sl_host test_host = {1,          ignore_log,  ignore_progress, allocate,
                           deallocate, run_in_turn, ignore_count};

typedef struct collector {
    sl_sink sink;
    test_splats *scene;
} collector;

static bool begin(sl_sink *sink, const sl_scene_info *info, sl_error *error) {
    (void)error;
    *((collector *)sink)->scene =
        (test_splats){test_alloc(info->splats, sizeof(sl_splat)),
                      (uint32_t)info->splats,
                      info->sh_degree,
                      info->antialiased,
                      {info->origin[0], info->origin[1], info->origin[2]}};
    return true;
}

static void put(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count) {
    memcpy(((collector *)sink)->scene->splats + first, splats, count * sizeof *splats);
}

bool test_splats_read(const char *source, test_splats *scene, sl_error *error) {
    collector into = {{&test_host, begin, put}, scene};
    *scene = (test_splats){0};
    return (sl_is_synthetic(source) ? sl_read_synthetic : sl_read_file)(source, &into.sink, error);
}

test_splats test_splats_make(uint32_t count) {
    const test_splats scene = {test_alloc(count, sizeof(sl_splat)), count};
    for (uint32_t i = 0; i < count; i++) {
        scene.splats[i] =
            (sl_splat){{0, 0, 0}, {-3, -3, -3}, {1, 0, 0, 0}, {0.5F, 0.5F, 0.5F}, 0.5F};
    }
    return scene;
}

test_splats test_splats_random(test_random *random, uint32_t count, uint32_t sh_degree,
                               const double middle[3], double reach) {
    test_splats scene = test_splats_make(count);
    scene.sh_degree = sh_degree;
    double clump[3] = {0, 0, 0};
    double size = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i % 700 == 0) {
            for (uint32_t k = 0; k < 3; k++) {
                clump[k] = middle[k] + test_between(random, -0.8 * reach, 0.8 * reach);
            }
            size = log(reach) + test_between(random, -7, -3.5);
        }
        sl_dice_splat(random, clump, 0.2 * reach, size, sh_degree, &scene.splats[i]);
    }
    return scene;
}

void test_splats_save(const test_splats *scene, const char *path) {
    static const char *const names[] = {"x",      "y",       "z",       "f_dc_0",  "f_dc_1",
                                        "f_dc_2", "opacity", "scale_0", "scale_1", "scale_2",
                                        "rot_0",  "rot_1",   "rot_2",   "rot_3"};
    const uint32_t coefficients = sl_sh_coefficients(scene->sh_degree);
    FILE *file = fopen(path, "wbe");
    CHECK(file, "cannot write %s", path);
    (void)fprintf(file, "ply\nformat binary_little_endian 1.0\n%selement vertex %u\n",
                  scene->antialiased ? "comment SplatRenderMode: mip\n" : "", scene->count);
    for (uint32_t i = 0; i < COUNT(names); i++) {
        (void)fprintf(file, "property float %s\n", names[i]);
    }
    for (uint32_t i = 0; i < 3 * coefficients; i++) {
        (void)fprintf(file, "property float f_rest_%u\n", i);
    }
    (void)fputs("end_header\n", file);
    for (const sl_splat *splat = scene->splats; splat < scene->splats + scene->count; splat++) {
        float row[COUNT(names) + 45];
        for (uint32_t k = 0; k < 3; k++) {
            row[k] = splat->centre[k];
            row[3 + k] = (splat->colour[k] - 0.5F) / SL_SH_C0;
            row[7 + k] = splat->log_scale[k];
            for (uint32_t c = 0; c < coefficients; c++) {
                row[14 + k * coefficients + c] = splat->sh[3 * c + k];
            }
        }
        row[6] = logf(splat->opacity / (1 - splat->opacity));
        memcpy(row + 10, splat->rotation, sizeof splat->rotation);
        (void)fwrite(row, sizeof *row, 14 + 3 * coefficients, file);
    }
    CHECK(fclose(file) == 0, "cannot write %s", path);
}

test_pool test_pool_make(const test_splats *scene, test_random *random) {
    uint32_t *counts = test_alloc(scene->count, sizeof *counts);
    test_pool made = {.slots = test_alloc(scene->count, sizeof(uint32_t))};
    for (uint32_t left = scene->count; left > 0; left -= counts[made.page_count++]) {
        const uint32_t room = test_below(random, 8) ? SL_PAGE_SPLATS : 1 + test_below(random, 255);
        counts[made.page_count] = room < left ? room : left;
    }
    made.pages = test_alloc(made.page_count, sizeof *made.pages);
    for (uint32_t i = 0; i < made.page_count; i++) {
        const uint32_t other = test_below(random, 2) ? i : test_below(random, i + 1);
        made.pages[i] = made.pages[other];
        made.pages[other] = i;
    }
    const uint32_t page_bytes = sl_page_bytes(scene->sh_degree);
    uint8_t *base = test_alloc((size_t)made.page_count * page_bytes, 1);
    sl_page_info *info = test_alloc(made.page_count, sizeof *info);
    made.pool =
        (sl_pool){base, info, page_bytes, made.page_count, scene->sh_degree, scene->antialiased};
    for (uint32_t i = 0, next = 0; i < made.page_count; i++) {
        sl_page *page = (sl_page *)sl_pool_page(&made.pool, made.pages[i]);
        sl_packed_splat packed;
        for (uint32_t index = 0; index < SL_PAGE_SPLATS; index++) {
            if (index < counts[i] || index == 0) {
                sl_splat_pack(&scene->splats[next], scene->sh_degree, &packed);
                made.slots[next++] = made.pages[i] * SL_PAGE_SPLATS + index;
            }
            sl_page_put(page, index, &packed, scene->sh_degree);
        }
        info[made.pages[i]] = (sl_page_info){sl_page_bounds(page, counts[i]), (uint16_t)counts[i]};
    }
    return made;
}

void test_pool_repeat(test_pool *self, uint32_t page_count, test_random *random) {
    uint32_t *pages = test_alloc(page_count, sizeof *pages);
    for (uint32_t i = 0; i < page_count; i++) {
        pages[i] = self->pages[test_below(random, self->page_count)];
    }
    self->pages = pages;
    self->page_count = page_count;
}

const char *const *test_isas(void) {
    static const char *names[COUNT(sl_isa_names)];
    if (names[0]) {
        return names;
    }
    uint32_t count = 0;
    for (sl_isa isa = SL_ISA_AVX512; isa <= SL_ISA_PORTABLE; isa++) {
        if (sl_isa_supported(isa)) {
            names[count++] = sl_isa_names[isa];
        } else {
            print_message("this processor has no %s, which is left untested\n", sl_isa_names[isa]);
        }
    }
    return names;
}

const char *const *test_rasters(void) {
    static const struct {
        const char *members;
        bool on_each_isa;
    } rasters[] = {
        {"'plugin': 'gl-instanced'"}, {"'plugin': 'gl-tiles'"}, {"'plugin': 'cpu-tiles'", true}};
    const char *const *isas = test_isas();
    const char **all = test_alloc(COUNT(rasters) * COUNT(sl_isa_names), sizeof *all);
    for (uint32_t i = 0, count = 0; i < COUNT(rasters); i++) {
        if (!rasters[i].on_each_isa) {
            all[count++] = test_json("{%s}", rasters[i].members);
        }
        for (const char *const *isa = isas; rasters[i].on_each_isa && *isa; isa++) {
            all[count++] = test_json("{%s, 'isa': '%s'}", rasters[i].members, *isa);
        }
    }
    return all;
}
