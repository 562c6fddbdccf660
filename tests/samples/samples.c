#include "tests/samples/samples.h"

#include "formats/lod/pack.h"
#include "formats/reader.h"

#include <fcntl.h>

sl_splat sample_splat(uint32_t index) {
    static const sl_splat splats[SAMPLE_SPLATS] = {
        {{1, -2, 0.5F}, {-1, -2, -3}, {0.8F, 0.2F, -0.4F, 0.4F}, {0.2F, 0.4F, 0.8F}, 0.6F},
        {{-1.5F, 0.25F, 2}, {-2.5F, -1.5F, -2}, {0.4F, -0.8F, 0.4F, 0.2F}, {1, 0, 0.6F}, 0.2F},
        {{0, 1.75F, -1}, {-3, -2.25F, -1.25F}, {0.4F, 0.4F, 0.2F, 0.8F}, {0.6F, 0.8F, 0}, 0.8F}};
    sl_splat splat = splats[index];
    for (uint32_t i = 0; i < 45; i++) {
        splat.sh[i] = sample_sh(index, i / 3, i % 3);
    }
    return splat;
}

float sample_sh(uint32_t index, uint32_t coefficient, uint32_t channel) {
    return (float)((index * 5 + coefficient * 7 + channel * 11) % 29) / 16 - 0.875F;
}

float sample_dc(const sl_splat *splat, uint32_t channel) {
    return (splat->colour[channel] - 0.5F) / SL_SH_C0;
}

float sample_logit(const sl_splat *splat) { return logf(splat->opacity / (1 - splat->opacity)); }

void put_integer(FILE *file, uint64_t value, uint32_t bytes) {
    for (uint32_t i = 0; i < bytes; i++, value >>= 8) {
        (void)fputc((int)(value & 255), file);
    }
}

void put_floats(FILE *file, const float *values, uint32_t count) {
    assert_int_equal(fwrite(values, sizeof *values, count, file), count);
}

uint32_t quantise(double value, double low, double high, uint32_t top) {
    return (uint32_t)fmin(round((value - low) / (high - low) * top), top);
}

uint32_t smallest_three(const float quaternion[4], float parts[3]) {
    uint32_t largest = 0;
    while (fabsf(quaternion[largest]) < 0.7F) {
        largest++;
    }
    for (uint32_t i = 0, used = 0; i < 4; i++) {
        if (i != largest) {
            parts[used++] = quaternion[largest] < 0 ? -quaternion[i] : quaternion[i];
        }
    }
    return largest;
}

static void write_copy(const char *path, FILE *file) {
    size_t size;
    const char *bytes = test_read(path, &size);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
}

static void write_zipped_sog(const test_sample *sample, FILE *file) {
    test_write_zip("scratch", test_text("sets/%u", sample->form), "");
    write_copy("scratch", file);
}

static void write_streamed_sog(const test_sample *sample, FILE *file) {
    const char *leaves[2];
    for (uint32_t i = 0; i < 2; i++) {
        leaves[i] = test_json("{'bound': {'min': [-3, -3, -3], 'max': [3, 3, 3]}, 'lods': {"
                              "'0': {'file': 0, 'offset': %u, 'count': %u},"
                              "'1': {'file': 1, 'offset': %u, 'count': 1}}}",
                              i, i + 1, i);
    }
    (void)fputs(test_json("{'version': 1, 'lodLevels': 2, 'filenames': ['../sets/%u/meta.json',"
                          " '../sets/1/meta.json'], 'tree': {'children': [%s, %s]}}",
                          sample->form, leaves[0], leaves[1]),
                file);
}

static void write_loom(const test_sample *sample, FILE *file) {
    (void)sample;
    sl_pack_job job = {.host = &test_host,
                       .read = sl_read_file,
                       .source = "ply/little.ply",
                       .bucket_splats = SL_BUCKET_SPLATS,
                       .beside = "scratch",
                       .descriptor = open("scratch", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
    CHECK_OK(sl_pack(&job, &test_error));
    sl_close(&job.descriptor);
    write_copy("scratch", file);
}

#define EXACT 1e-6
#define BYTES 0.01

const test_sample test_samples[] = {
    {"ply/little.ply", "ply", sample_write_ply, PLY_LITTLE, 0, EXACT},
    {"ply/big.ply", "ply", sample_write_ply, PLY_BIG, 2, EXACT},
    {"ply/ascii.ply", "ply", sample_write_ply, PLY_ASCII, 1, EXACT},
    {"ply/types.ply", "ply", sample_write_ply, PLY_MIXED_TYPES, 0, EXACT},
    {"ply/degree-4.ply", "ply", sample_write_ply, PLY_LITTLE, 4, EXACT},
    {"ply/old.ply", "compressed-ply", sample_write_compressed_ply, 1, 0, BYTES},
    {"ply/new.ply", "compressed-ply", sample_write_compressed_ply, 2, 2, 1.0 / 63},
    {"splat/a.splat", "splat", sample_write_splat, 0, 0, BYTES},
    {"ksplat/0.ksplat", "ksplat", sample_write_ksplat, 0, 1, EXACT},
    {"ksplat/1.ksplat", "ksplat", sample_write_ksplat, 1, 2, 0.001},
    {"ksplat/2.ksplat", "ksplat", sample_write_ksplat, 2, 2, BYTES},
    {"spz/1.spz", "spz", sample_write_spz, 1, 0, 0.015},
    {"spz/2.spz", "spz", sample_write_spz, 2, 1, 0.015},
    {"spz/3.spz", "spz", sample_write_spz, 3, 4, BYTES},
    {"spz/unzipped.spz", "spz", sample_write_spz, SPZ_UNZIPPED + 3, 2, BYTES},
    {"spz/4.spz", "spz", sample_write_spz, 4, 3, BYTES},
    {"spz/4-no-sh.spz", "spz", sample_write_spz, 4, 0, BYTES},
    {"gltf/a.glb", "gltf", sample_write_gltf, GLTF_BINARY, 3, EXACT},
    {"gltf/embedded.gltf", "gltf", sample_write_gltf, GLTF_EMBEDDED, 0, EXACT},
    {"gltf/beside.gltf", "gltf", sample_write_gltf, GLTF_BESIDE, 1, EXACT},
    {"gltf/draft.glb", "gltf", sample_write_gltf, GLTF_DRAFT, 1, 1e-4},
    {"gltf/spz.glb", "gltf", sample_write_gltf, GLTF_SPZ, 2, BYTES},
    {"sog/1-meta.json", "sog", sample_write_sog, 1, 1, BYTES},
    {"sog/2-meta.json", "sog", sample_write_sog, 2, 2, BYTES},
    {"sog/3-meta.json", "sog", sample_write_sog, 3, 4, BYTES},
    {"sog/2.sog", "sog", write_zipped_sog, 2, 2, BYTES},
    {"streamed-sog/lod-meta.json", "streamed-sog", write_streamed_sog, 2, 2, BYTES},
    {"tileset/tileset.json", "3d-tiles", sample_write_tileset, 0, 3, EXACT},
    {"loom/a.loom", "loom", write_loom, 0, 0, 0.002},
    {0}};

static const char *const texts[][2] = {
    {"config/a.json",
     "{'scene': 'a.ply', 'size': [64, 48], 'budget': '1.5GiB', 'detail': 2, 'clock': 'virtual',"
     " 'camera': {'path': 'walk', 'frames': 9, 'fov': 62, 'near': 0.1, 'far': 80, 'up': [0, 0, 1]},"
     " 'link': {'bandwidth': '50MB/s', 'latency': '30ms'}, 'sorting.metric': 'radial',"
     " 'variants': [{'name': 'a', 'eviction': 'lru'}, {'name': 'b', 'eviction':"
     " {'plugin': 'distance-weighted', 'recency_weight': 0.2}}],"
     " 'sweep': {'budget': ['25%', '1.5x'], 'camera.path': ['turn', '../camera/own.json']}}"},
    {"tileset/earth.json",
     "{'asset':{'version':'1.0','gltfUpAxis':'Z'},'extensionsRequired':['3DTILES_content_gltf'],"
     "'root':{'boundingVolume':{'region':[-1e-6,-1e-6,1e-6,1e-6,-5,5]},'geometricError':4,"
     "'transform':[0,1,0,0,0,0,1,0,1,0,0,0,6378137,0,0,1],'refine':'ADD','contents':["
     "{'uri':'../gltf/beside.gltf'},{'url':'../gltf/spz.glb'}],'children':[{'boundingVolume':"
     "{'sphere':[0,0,0,3]},'geometricError':0,'content':{'uri':'tileset.json'}}]}}"},
    {"camera/own.json", "{'up': [0, 0, 1], 'keyframes': [{'t': 0, 'eye': [4, 6, 1], 'target': "
                        "[4, -4, 1]}, {'t': 2.5, 'eye': [4, 0, 1], 'target': [-6, 0, 1]}]}"},
    {"camera/cameras.json",
     "[{'id': 0, 'img_name': 'a', 'width': 300, 'height': 200, 'fx': 99, 'fy': 100,"
     " 'position': [1, 2, 3], 'rotation': [[0, 0, 1], [-1, 0, 0], [0, -1, 0]]},"
     " {'position': [3, 2, 3], 'rotation': [[0, 0, 1], [0, -1, 0], [1, 0, 0]]}]"},
    {"camera/nerfstudio.json",
     "{'camera_type': 'perspective', 'fps': 30, 'seconds': 4, 'keyframes': [], 'camera_path': ["
     "{'camera_to_world': [0, 0, -1, 1, -1, 0, 0, 2, 0, 1, 0, 3, 0, 0, 0, 1], 'fov': 75},"
     "{'camera_to_world': [[0, 0, -1, 3], [0, 1, 0, 2], [1, 0, 0, 3], [0, 0, 0, 1]], 'fov': "
     "50}]}"}};

static FILE *create(const char *path) {
    char folder[PATH_MAX];
    sl_path_folder(path, folder);
    CHECK_OK(sl_folder_reach(folder, 0777, &test_error));
    FILE *file = fopen(path, "wbe");
    assert_non_null(file);
    return file;
}

void test_samples_write(void) {
    for (const test_sample *sample = test_samples; sample->path; sample++) {
        FILE *file = create(sample->path);
        sample->write(sample, file);
        assert_int_equal(fclose(file), 0);
    }
    for (uint32_t i = 0; i < COUNT(texts); i++) {
        FILE *file = create(texts[i][0]);
        (void)fputs(test_json("%s", texts[i][1]), file);
        assert_int_equal(fclose(file), 0);
    }
}
