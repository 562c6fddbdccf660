#include "tests/fuzz/targets.h"

#include "app/experiment.h"
#include "formats/gltf/gltf.h"
#include "formats/loom/loom.h"
#include "formats/survey.h"
#include "tests/support/splats.h"

#include <xxhash.h>

/* Honest files of a few bytes can unpack to far more than a fuzzer has time or memory for. */
enum { MAX_ALLOCATION_BYTES = 16 << 20, MAX_SPLATS = 100000 };

static void *allocate_little(const sl_host *host, size_t bytes) {
    return bytes <= MAX_ALLOCATION_BYTES ? test_host.allocate(host, bytes) : NULL;
}

/* Checks the sink's contract, and packs the splats as a scene's tiles would. */
typedef struct packer {
    sl_sink sink;
    uint32_t sh_degree;
    uint64_t next;
    uint64_t digest;
} packer;

static bool begin(sl_sink *sink, const sl_scene_info *header, sl_error *error) {
    ((packer *)sink)->sh_degree = header->sh_degree;
    CHECK(header->sh_degree <= SL_MAX_SH_DEGREE, "the SH degree is %u", header->sh_degree);
    return header->splats <= MAX_SPLATS || SL_FAIL(error, "is too large to fuzz");
}

static void put(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count) {
    packer *self = (packer *)sink;
    CHECK(first == self->next && first + count <= sink->total, "splats were put out of place");
    self->next += count;
    for (uint32_t i = 0; i < count; i++) {
        sl_packed_splat packed = {0};
        if (sl_splat_valid(&splats[i], self->sh_degree)) {
            sl_splat_pack(&splats[i], self->sh_degree, &packed);
        }
        self->digest = XXH3_64bits_withSeed(&packed, sizeof packed, self->digest);
    }
}

static bool read_gltf(sl_bytes input, sl_sink *sink, sl_error *error) {
    return sl_read_gltf(input, &(sl_bundle){.host = sink->host, .path = "gltf/input"}, NULL, sink,
                        error);
}

/* A file beside the target's samples, so that the names in it hold. */
static const char *save(const char *path, sl_bytes input) {
    (void)remove(path); /* some file systems flush a file that is overwritten */
    test_write(path, input.data, input.size);
    return path;
}

static bool read_sog(sl_bytes input, sl_sink *sink, sl_error *error) {
    const bool zipped = input.size > 0 && *input.data == 'P';
    return sl_read_sog(save(zipped ? "sets/input.sog" : "sets/input.json", input), sink, error);
}

/* Opens it as a tree of tiles, and runs frames until those have loaded. */
static void stream(const char *path, const sl_settings *settings) {
    sl_error error;
    sl_scene *scene = sl_scene_open(settings, path, false, &error);
    sl_session *session = scene ? sl_session_create(scene, settings, 0, &error) : NULL;
    sl_frame frame = {test_camera((double[]){0, 0, 9}, (double[]){0, 0, 0})};
    sl_frame_report report;
    while (session && frame.time_s < 3 && sl_session_frame(session, &frame, &report, &error)) {
        frame.time_s++;
    }
    sl_session_destroy(session);
    sl_scene_destroy(scene);
}

#define STREAMING "'threads': 1, 'detail': 0, 'budget': '1MB', 'adapter': "

static bool read_streamed_sog(sl_bytes input, sl_sink *sink, sl_error *error) {
    static const sl_settings *settings;
    settings = settings ? settings : test_settings(STREAMING "'streamed-sog'");
    stream(save("sets/lod-meta.json", input), settings);
    return sl_read_streamed_sog("sets/lod-meta.json", sink, error);
}

static bool read_tileset(sl_bytes input, sl_sink *sink, sl_error *error) {
    static const sl_settings *settings;
    settings = settings ? settings : test_settings(STREAMING "'3d-tiles'");
    stream(save("tileset/.input", input), settings);
    return sl_read_tileset("tileset/.input", input, sink, error);
}

/* No fuzzer would get past the checksums, so they are made right. */
static void seal_loom(uint8_t *bytes, size_t size) {
    sl_loom_header header;
    memcpy(&header, bytes, sizeof header);
    const uint64_t index_bytes = (uint64_t)header.tile_count * sizeof(sl_loom_entry);
    if (header.index_offset <= size && index_bytes <= size - header.index_offset) {
        uint8_t *index = bytes + header.index_offset;
        for (uint8_t *at = index; at < index + index_bytes; at += sizeof(sl_loom_entry)) {
            sl_loom_entry entry;
            memcpy(&entry, at, sizeof entry);
            const uint64_t tile_bytes = ((uint64_t)entry.splat_count + SL_PAGE_SPLATS - 1) /
                                        SL_PAGE_SPLATS * sl_page_bytes(header.sh_degree % 4);
            if (entry.offset <= size && tile_bytes <= size - entry.offset) {
                entry.checksum = XXH3_64bits(bytes + entry.offset, tile_bytes);
                memcpy(at, &entry, sizeof entry);
            }
        }
        header.index_checksum = XXH3_64bits(index, index_bytes);
    }
    header.checksum = XXH3_64bits(&header, offsetof(sl_loom_header, checksum));
    memcpy(bytes, &header, sizeof header);
}

static bool read_loom(sl_bytes input, sl_sink *sink, sl_error *error) {
    static const sl_settings *settings;
    settings = settings ? settings : test_settings(STREAMING "'loom'");
    uint8_t *copy = calloc(1, input.size + sizeof(sl_loom_header));
    CHECK(copy, "out of memory");
    seal_loom(memcpy(copy, input.data, input.size), input.size);
    stream(save("sets/input.loom", (sl_bytes){copy, input.size}), settings);
    free(copy);
    return sl_read_loom("sets/input.loom", sink, error);
}

/* Planning opens no scene. */
static bool read_config(sl_bytes input, sl_sink *sink, sl_error *error) {
    (void)sink;
    sl_app app = {test_context()};
    sl_experiment experiment = {0};
    const bool ok = sl_experiment_load(&experiment, save("sets/input.json", input), NULL,
                                       &(sl_arguments){0}, error) &&
                    sl_experiment_plan(&experiment, &app, false, error);
    sl_experiment_free(&experiment);
    return ok;
}

static bool read_camera(sl_bytes input, sl_sink *sink, sl_error *error) {
    (void)sink;
    sl_camera_path path = {0};
    bool ok = sl_camera_path_open(&path, save("sets/input.json", input), error);
    for (uint32_t frame = 0; ok && frame < 5; frame++) {
        sl_camera camera = test_camera((double[]){0, 0, 1}, (double[]){0, 0, 0});
        sl_view view;
        sl_camera_path_pose(&path, &(sl_scene_info){0}, frame, 5, &camera);
        ok = sl_view_make(&camera, (double[]){0, 0, 0}, &view, error);
    }
    sl_camera_path_free(&path);
    return ok;
}

static const struct {
    const char *name;
    bool (*read)(sl_bytes input, sl_sink *sink, sl_error *error);
} targets[] = {{"camera", read_camera},  {"config", read_config},
               {"gltf", read_gltf},      {"ksplat", sl_read_ksplat},
               {"loom", read_loom},      {"ply", sl_read_ply},
               {"sog", read_sog},        {"splat", sl_read_dot_splat},
               {"spz", sl_read_spz},     {"streamed-sog", read_streamed_sog},
               {"tileset", read_tileset}};

bool fuzz_run(const char *path, sl_bytes input) {
    const size_t length = strcspn(path, "/");
    for (uint32_t i = 0; i < COUNT(targets); i++) {
        if (strlen(targets[i].name) == length && strncmp(path, targets[i].name, length) == 0) {
            sl_host host = test_host;
            host.allocate = allocate_little;
            packer into = {{&host, begin, put}};
            sl_error error = {0};
            const bool ok = targets[i].read(input, &into.sink, &error);
            CHECK(ok ? into.next == into.sink.total : *error.message,
                  "%s: splats are missing, or the message is", path);
            return ok;
        }
    }
    test_fail(__FILE__, __LINE__, "%s names no target", path);
}
