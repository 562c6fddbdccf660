/* Every format's samples: their values, and what happens when they are cut, renamed or wrong. */
#include "app/metrics.h"
#include "base/vec3d.h"
#include "formats/gltf/gltf.h"
#include "formats/survey.h"
#include "tests/fuzz/targets.h"
#include "tests/samples/samples.h"
#include "tests/support/command.h"

#include <glob.h>
#include <sys/param.h>
#include <unistd.h>

static test_splats read_splats(const char *path) {
    test_splats scene;
    CHECK(test_splats_read(path, &scene, &test_error), "%s: %s", path, test_error.message);
    return scene;
}

static void check_refused(const char *path, const char *message) {
    test_splats scene;
    CHECK(!test_splats_read(path, &scene, &test_error), "no \"%s\" from %s", message, path);
    assert_int_equal(test_error.status, SL_FAILED);
    CHECK_HAS(test_error.message, message);
}

static sl_scene_info describe(const char *path) {
    sl_scene_info info;
    CHECK_OK(sl_survey_source(&test_host, NULL, sl_read_file, path, &info, &test_error));
    return info;
}

static void check_sample(const test_sample *sample, const char *path) {
    const test_splats scene = read_splats(path);
    assert_string_equal(describe(path).format, sample->format);
    assert_int_equal(scene.count, SAMPLE_SPLATS);
    assert_int_equal(scene.sh_degree, sample->sh_degree < 3 ? sample->sh_degree : 3);
    for (uint32_t index = 0; index < SAMPLE_SPLATS; index++) {
        sl_splat got = scene.splats[index];
        const float length = copysignf(sqrtf(sl_rotation_length2(got.rotation)), got.rotation[0]);
        for (uint32_t k = 0; k < 4; k++) {
            got.rotation[k] /= length;
        }
        for (uint32_t k = 0; k < 3; k++) {
            got.centre[k] += (float)scene.origin[k];
        }
        float values[2][sizeof got / sizeof(float)];
        memcpy(values[0], &got, sizeof got);
        memcpy(values[1], (sl_splat[]){sample_splat(index)}, sizeof got);
        for (uint32_t i = 0; i < 14 + 3 * sl_sh_coefficients(scene.sh_degree); i++) {
            CHECK(fabsf(values[0][i] - values[1][i]) <= sample->tolerance,
                  "%s: number %u of splat %u is %.9g, not %.9g", path, i, index, values[0][i],
                  values[1][i]);
        }
    }
}

TEST(each_form_gives_the_values_that_were_written) {
    test_samples_write();
    for (const test_sample *sample = test_samples; sample->path; sample++) {
        check_sample(sample, sample->path);
    }
}

TEST(all_but_dot_splat_and_loose_sog_are_known_by_content) {
    for (const test_sample *sample = test_samples; sample->path; sample++) {
        if (!sl_text_ends_with(sample->path, ".splat") &&
            !sl_text_ends_with(sample->path, ".json")) {
            assert_int_equal(link(sample->path, "sets/NO NAME.PLY"), 0);
            check_sample(sample, "sets/NO NAME.PLY");
            assert_int_equal(remove("sets/NO NAME.PLY"), 0);
        }
    }
}

TEST(a_folder_stands_for_its_one_scene) {
    test_succeeds(
        "mkdir -p one/empty run/point_cloud/iteration_7000 run/point_cloud/iteration_30000"
        " && cp spz/4.spz camera/cameras.json one && cp spz/3.spz one/notes.gz"
        " && cp ply/big.ply one/._hidden.ply && cp ply/old.ply run/input.ply"
        " && cp ply/ascii.ply run/point_cloud/iteration_7000/point_cloud.ply"
        " && cp ply/big.ply run/point_cloud/iteration_30000/point_cloud.ply");
    assert_int_equal(describe("one").sh_degree, 3);
    assert_int_equal(describe("run").sh_degree, 2);
    CHECK_HAS(test_succeeds("splatloom info loom/").out, "loom");
    check_refused("ksplat", "3 scene files, such as 0.ksplat and 1.ksplat");
    check_refused("one/empty", "no scene file");
    check_refused("one/cameras.json", "is JSON, but in none of the formats");
    test_write_text("scan.LAS", "LASF");
    check_refused("scan.LAS", "is a point cloud, not Gaussian splats");
}

TEST(configs_work_as_people_save_them) {
    const char *const budgets[][2] = {
        {"100MB", "100000000"}, {"100 mb", "100000000"}, {" 1.5GiB ", "1610612736"}};
    test_succeeds("mkdir 'mes scènes' && cp spz/4.spz 'mes scènes/植物 1.SPZ'");
    for (uint32_t i = 0; i < COUNT(budgets); i++) {
        test_write_text(
            "mes scènes/é.json",
            test_json("\xef\xbb\xbf{\r\n\t'scene': '植物 1.SPZ',\r\n\t'budget': '%s',\r\n"
                      "\t'raster': 'none', 'camera.path': '../camera/cameras.json'\r\n}\r\n",
                      budgets[i][0]));
        test_succeeds("splatloom run 'mes scènes/é.json' --out out --replace");
        CHECK_NEAR(sl_result_number(test_run("out", 0), "counters.budget_bytes"),
                   strtod(budgets[i][1], NULL), 0);
    }
}

static bool replay(const char *path, const char *bytes, size_t size) {
    /* In memory of its exact size, where a sanitizer sees a read past the end. */
    uint8_t *copy = malloc(size ? size : 1);
    CHECK(copy, "out of memory");
    const bool accepted = fuzz_run(path, (sl_bytes){memcpy(copy, bytes, size), size});
    free(copy);
    return accepted;
}

TEST(cut_at_any_length_they_are_refused_or_whole) {
    glob_t files;
    assert_int_equal(
        glob("{camera,config,gltf,ksplat,loom,ply,sog,splat,spz,streamed-sog,tileset}/*",
             GLOB_BRACE, NULL, &files),
        0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        size_t size;
        const char *bytes = test_read(path, &size);
        CHECK(replay(path, bytes, size), "%s was refused", path);
        for (size_t length = 0; length < size; length++) {
            /* A .splat has no count, and the last number in ASCII can do without its spaces. */
            const bool whole = sl_text_ends_with(path, ".splat")
                                   ? length % 32 == 0
                                   : sl_text_ends_with(path, "ascii.ply") && length + 16 > size;
            CHECK(!replay(path, bytes, length) || whole, "%s was read with %zu of %zu bytes", path,
                  length, size);
        }
    }
    globfree(&files);
}

TEST(what_fuzzing_found_stays_fixed) {
    static const char folder[] = SL_TEST_SOURCE "/tests/fuzz/findings/";
    glob_t files;
    assert_int_equal(glob(test_text("%s*/*", folder), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        size_t size;
        const char *bytes = test_read(files.gl_pathv[i], &size);
        replay(files.gl_pathv[i] + strlen(folder), bytes, size);
    }
    globfree(&files);
}

/* A copy of a sample with some bytes changed: those at `at`, or else the first like `old`. */
static const char *edit(const char *path, size_t at, const char *old, const char *new) {
    size_t size;
    char *bytes = test_read(path, &size);
    char *place = old ? memmem(bytes, size, old, strlen(old)) : bytes + at;
    CHECK(place, "%s has no %s", path, old);
    for (; *new; new ++) {
        *place++ = *new;
    }
    const char *copy = test_text("sets/edited%s", strrchr(path, '.'));
    test_write(copy, bytes, size);
    return copy;
}

TEST(wrong_files_are_refused_with_the_cause) {
    const struct {
        const char *path;
        size_t at;
        const char *old, *new, *message;
    } cases[] = {
        {"ply/ascii.ply", 0, "-1.25", "-1,25", "vertex 3 of 3: has \"-1,25\" where a number"},
        {"ply/ascii.ply", 0, "-1.25", "     ", "vertex 3 of 3: has too few numbers"},
        {"ply/ascii.ply", 0, "-1.25", "-1 25", "vertex 3 of 3: has too many numbers"},
        {"ply/ascii.ply", 0, "vertex 3\r", "vertex 99", "it has room for"},
        {"ply/big.ply", 0, "f_rest_3\r", "f_rest_x", "lack f_rest_3"},
        {"ply/big.ply", 0, "f_rest_3\r", "g", "has 23 f_rest properties"},
        {"ply/big.ply", 0, "rot_2", "rot_9", "its vertices lack rot_2"},
        {"ply/new.ply", 0, "chunk 1", "chunk 0", "do not fit its 3 splats"},
        {"ply/new.ply", 0, "max_g", "max_q", "chunk element lacks max_g"},
        {"spz/4.spz", 4, NULL, "\5", "SPZ version 5"},
        {"spz/4.spz", 11, NULL, "\177", "cannot hold the 2130706435 splats"},
        {"spz/4.spz", 8, NULL, "\4", "do not fit its 4 splats"},
        {"spz/4.spz", 12, NULL, "\5", "SH degree 5"},
        {"spz/unzipped.spz", 8, NULL, "\4", "cannot hold the 4 splats"},
        {"ksplat/1.ksplat", 20, NULL, "\3", "compression level 3"},
        {"ksplat/1.ksplat", 7, NULL, "\177", "cut off in its headers"},
        {"ksplat/1.ksplat", 5120 + 32, NULL, "\3", "buckets do not hold"},
        {"gltf/a.glb", 4, NULL, "\1", "GLB version 1"},
        {"gltf/a.glb", 0, "{\"KHR_gaussian_splatting\"", "{\"x", "is a mesh or a point cloud"},
        {"gltf/a.glb", 0, "[\"KHR_gaussian", "[\"EXT", "requires the glTF extension \"EXT_"},
        {"gltf/a.glb", 0, "\"children\":[1", "\"children\":[0", "not a tree"},
        {"gltf/a.glb", 0, "\"mesh\":0", "\"mesh\":7", "found 7 where an index into its 1 meshes"},
        {"gltf/a.glb", 0, "\"count\":3", "\"count\":4", "POSITION: accessors[0] does not fit"},
        {"gltf/a.glb", 0, "\"count\":3", "\"count\":2", "for each of the 2 splats"},
        {"gltf/a.glb", 0, "2_COEF_4", "x", "lack SH_DEGREE_2_COEF_4"},
        {"gltf/embedded.gltf", 0, "base64,", "base64,!", "not base64"},
        {"gltf/beside.gltf", 0, "buffer.bin", "x", "the xuffer.bin: No such file"},
        {"sog/1-meta.json", 0, "-0.5,0]", "-0.50 ]", "scales.mins and maxs"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        check_refused(edit(cases[i].path, cases[i].at, cases[i].old, cases[i].new),
                      cases[i].message);
    }
}

TEST(what_is_not_drawn_as_asked_gets_a_notice) {
    const char *const paths[] = {"ply/degree-4.ply", "spz/3.spz", "sog/3-meta.json"};
    for (uint32_t i = 0; i < COUNT(paths); i++) {
        CHECK_HAS(test_succeeds(test_text("splatloom info %s", paths[i])).err, "above degree 3");
    }
    const char *streamed = edit("streamed-sog/lod-meta.json", 0, "sets/2", "sets/3");
    CHECK_HAS(test_succeeds(test_text("splatloom info %s", streamed)).err, "above degree 3");
    CHECK_HAS(test_succeeds("splatloom info gltf/draft.glb").err, "logarithms");
    const char *custom = edit("gltf/a.glb", 0, "ellipse", "pyramid");
    CHECK_HAS(test_succeeds(test_text("splatloom info %s", custom)).err, "drawn as ellipses");
    assert_string_equal(test_succeeds("splatloom info gltf/a.glb").err, "");
}

static void check_disc(const char *path) {
    const test_splats scene = read_splats(path);
    CHECK_NEAR(scene.splats->log_scale[1], -2, 0.01);
    assert_true(scene.splats->log_scale[2] == -INFINITY && sl_splat_valid(scene.splats, 0));
}

TEST(two_dimensional_splats_are_discs) {
    check_disc(edit("ply/little.ply", 0, "scale_2", "unknown"));
    check_disc(edit("ply/little.ply", 0, "made up\r\nobj_info none", "SplatRenderMode: 2dgs"));
    check_disc(edit("sog/2-meta.json", 0, "\"count\":3,\"means\":{\"shape\":[3, 3],",
                    "\"model\":\"2dgs\",\"count\":3,\"means\":{"));
}

TEST(a_ply_may_be_larger_than_4_gib) {
    size_t size;
    const char *bytes = test_read("ply/little.ply", &size);
    const char *elements = strstr(bytes, "element");
    const char *body = strstr(bytes, "end_header\r\n") + 12;
    FILE *file = fopen("huge.ply", "wbe");
    assert_non_null(file);
    (void)fprintf(file, "%.*selement hole 5000000000\nproperty uchar a\n%.*s",
                  (int)(elements - bytes), bytes, (int)(body - elements), elements);
    assert_int_equal(fseeko(file, 5000000000, SEEK_CUR), 0);
    assert_int_equal(fwrite(body, size - (size_t)(body - bytes), 1, file), 1);
    assert_int_equal(fclose(file), 0);
    check_sample(&test_samples[0], "huge.ply");
}

static uint64_t most_mapped_kb;

/* Sanitizers take other memory as they please. */
static bool note_mapped(sl_sink *sink, uint64_t end, sl_error *error) {
    (void)sink;
    (void)end;
    char status[8192] = "";
    size_t size;
    char *text = sl_file_read("/proc/self/status", sizeof status - 1, &size, error);
    assert_non_null(text);
    memcpy(status, text, size);
    free(text);
    /* The scratch folder may be in memory. */
    const uint64_t kb = strtoull(strstr(status, "RssFile:") + strlen("RssFile:"), NULL, 10) +
                        strtoull(strstr(status, "RssShmem:") + strlen("RssShmem:"), NULL, 10);
    most_mapped_kb = MAX(most_mapped_kb, kb);
    return true;
}

static bool accept_header(sl_sink *sink, const sl_scene_info *header, sl_error *error) {
    (void)header;
    return note_mapped(sink, 0, error);
}

static void drop_splats(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count) {
    (void)sink;
    (void)first;
    (void)splats;
    (void)count;
}

TEST(a_file_does_not_stay_in_memory_as_it_is_read) {
    test_write("long.splat", "", 0);
    assert_int_equal(truncate("long.splat", 3 * 32 * SL_SINK_STEP), 0);
    sl_sink sink = {&test_host, accept_header, drop_splats, note_mapped};
    CHECK_OK(note_mapped(&sink, 0, &test_error));
    const uint64_t before_kb = most_mapped_kb;
    CHECK_OK(sl_read_file("long.splat", &sink, &test_error));
    assert_in_range(most_mapped_kb - before_kb, 0, 32 * SL_SINK_STEP / 1024);
}

static double parsed_share;

static void note_parsing(const sl_host *host, const char *work, double fraction) {
    (void)host;
    parsed_share = strcmp(work, "parsing") == 0 ? fraction : parsed_share;
}

TEST(a_long_ascii_ply_tells_how_far_it_is_parsed) {
    test_succeeds("{ echo ply; echo format ascii 1.0; echo element vertex 200000;"
                  " printf 'property float %s\\n' x y z scale_0 scale_1 rot_0 rot_1 rot_2 rot_3 "
                  "f_dc_0 f_dc_1 f_dc_2 opacity;"
                  " echo end_header; yes 1 1 1 1 1 1 1 1 1 1 1 1 1 | head -n 200000; } >long.ply");
    sl_host host = test_host;
    host.progress = note_parsing;
    sl_scene_info scene;
    CHECK_OK(sl_survey_source(&host, NULL, sl_read_file, "long.ply", &scene, &test_error));
    assert_true(scene.splats == 200000 && parsed_share > 0.5 && parsed_share < 1);
}

static const char *write_nodes(const char *nodes) {
    FILE *file = fopen("nodes.glb", "wbe");
    assert_non_null(file);
    sample_write_nodes(&(test_sample){.form = GLTF_BINARY, .sh_degree = 3}, nodes, file);
    assert_int_equal(fclose(file), 0);
    return "nodes.glb";
}

static test_picture shoot(const char *nodes, const double eye[3], const double up[3]) {
    const test_splats scene = read_splats(write_nodes(nodes));
    sl_camera camera = test_camera(eye, (double[]){0, 0, 0});
    memcpy(camera.up, up, sizeof camera.up);
    return test_reference_render(&scene, &camera, (double[]){0, 0, 0});
}

/* The matrix is 1.5 times a turn, and has the quaternion 1,2,2,4 (xyzw). */
TEST(a_node_that_moves_with_the_camera_leaves_the_picture_alone) {
    const double eye[3] = {0, 0, 7};
    const double moved_eye[3] = {8.4, 0, 6.3};
    const double up[3] = {0, 1, 0};
    const double moved_up[3] = {-0.48, 0.6, 0.64};
    const test_picture still = shoot("{'mesh':0}", eye, up);
    const char *const nodes[] = {
        "{'mesh':0,'rotation':[0.2,0.4,0.4,0.8],'scale':[1.5,1.5,1.5]}",
        "{'mesh':0,'matrix':[0.54,1.2,-0.72,0,-0.72,0.9,0.96,0,1.2,0,0.9,0,0,0,0,1]}",
        /* Too uneven to pass for uniform, and too little to show. */
        "{'mesh':0,'rotation':[0.2,0.4,0.4,0.8],'scale':[1.5,1.5001,1.5]}"};
    for (uint32_t i = 0; i < COUNT(nodes); i++) {
        assert_true(test_psnr(still, shoot(nodes[i], moved_eye, moved_up)) > 60);
    }
    assert_true(test_psnr(still, shoot("{'mesh':0}", moved_eye, moved_up)) < 35);

    const test_picture mirrored = shoot("{'mesh':0,'scale':[-1,1,1]}", eye, up);
    for (uint32_t i = 0; i < still.width * still.height * 3; i++) {
        const uint32_t x = i / 3 % still.width;
        CHECK_NEAR(mirrored.rgb[i - 3 * x + 3 * (still.width - 1 - x)], still.rgb[i], 1);
    }
}

/* The variance of a splat along a direction, times that direction's squared length. */
static double variance_along(const sl_splat *splat, const double direction[3]) {
    const float *q = splat->rotation;
    const double axis[3] = {-q[1], -q[2], -q[3]};
    double once[3];
    double twice[3];
    sl_cross(axis, direction, once);
    sl_cross(axis, once, twice);
    double sum = 0;
    for (uint32_t k = 0; k < 3; k++) {
        sum += pow((direction[k] + 2 * (q[0] * once[k] + twice[k])) * expf(splat->log_scale[k]), 2);
    }
    return sum;
}

TEST(an_uneven_scale_stretches_shapes_and_each_node_has_its_copy) {
    const test_splats scene = read_splats(write_nodes(
        "{'children':[1,2]},{'mesh':0,'scale':[2,3,0.5]},{'mesh':0,'translation':[0,9,0]}"));
    assert_int_equal(scene.count, 2 * SAMPLE_SPLATS);
    for (uint32_t i = 0; i < 7 * SAMPLE_SPLATS; i++) {
        const sl_splat before = sample_splat(i / 7);
        const double d[3] = {(i % 7 + 1) & 1, (i % 7 + 1) & 2, (i % 7 + 1) & 4};
        CHECK_NEAR(variance_along(&scene.splats[i / 7], d),
                   variance_along(&before, (double[]){2 * d[0], 3 * d[1], 0.5 * d[2]}), 1e-5);
        CHECK_NEAR(scene.splats[i / 7].centre[1], 3 * before.centre[1], 0);
        CHECK_NEAR(scene.splats[i / 7].opacity, before.opacity, 0);
        CHECK_NEAR(scene.splats[SAMPLE_SPLATS + i / 7].centre[1], before.centre[1] + 9, 0);
    }
}

static bool read_placed(const char *path, sl_sink *sink, sl_error *error) {
    static const sl_placement placement = {
        {0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 4000000.002, 0, 0, 1}, {4e6, 6378137, 0}};
    size_t size;
    const uint8_t *bytes = (const uint8_t *)test_read(path, &size);
    return sl_read_gltf((sl_bytes){bytes, size}, &(sl_bundle){.host = sink->host, .path = path},
                        &placement, sink, error);
}

TEST(earth_centred_splats_keep_their_millimetres) {
    const char *path = write_nodes("{'mesh':0,'translation':[6378137.001,0,0]}");
    CHECK_NEAR(describe(path).max[0], 6378138.001, 1e-6);
    sl_scene_info placed;
    CHECK_OK(sl_survey_source(&test_host, NULL, read_placed, path, &placed, &test_error));
    CHECK_NEAR(placed.max[0], 4000002.002, 1e-6);
    CHECK_NEAR(placed.max[1], 6378138.001, 1e-6);
}

/* The first writes the samples. */
RUN_TESTS(cmocka_unit_test(each_form_gives_the_values_that_were_written),
          cmocka_unit_test(all_but_dot_splat_and_loose_sog_are_known_by_content),
          cmocka_unit_test(a_folder_stands_for_its_one_scene),
          cmocka_unit_test(configs_work_as_people_save_them),
          cmocka_unit_test(cut_at_any_length_they_are_refused_or_whole),
          cmocka_unit_test(what_fuzzing_found_stays_fixed),
          cmocka_unit_test(wrong_files_are_refused_with_the_cause),
          cmocka_unit_test(what_is_not_drawn_as_asked_gets_a_notice),
          cmocka_unit_test(two_dimensional_splats_are_discs),
          cmocka_unit_test(a_ply_may_be_larger_than_4_gib),
          cmocka_unit_test(a_file_does_not_stay_in_memory_as_it_is_read),
          cmocka_unit_test(a_long_ascii_ply_tells_how_far_it_is_parsed),
          cmocka_unit_test(a_node_that_moves_with_the_camera_leaves_the_picture_alone),
          cmocka_unit_test(an_uneven_scale_stretches_shapes_and_each_node_has_its_copy),
          cmocka_unit_test(earth_centred_splats_keep_their_millimetres))
