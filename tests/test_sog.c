/* SOG files made here from the specification, each of two splats in a 2x2 image. */
#include "formats/sog.h"
#include "tests/samples/samples.h"

#include <sys/stat.h>

static const char *const names[] = {"meta.json", "l.webp", "u.webp",       "s.webp",
                                    "q.webp",    "c.webp", "palette.webp", "labels.webp"};

/* Every codebook maps i to i / 100 - 1. */
static void write_sog(const char *folder, bool with_sh, const char *members) {
    static const uint8_t images[][16] = {{0, 255, 0, 255, 255, 0, 0, 255},
                                         {0, 255, 128, 255, 255, 0, 0, 255},
                                         {0, 100, 200, 255, 1, 2, 3, 255},
                                         {255, 51, 153, 254, 0, 0, 0, 7},
                                         {100, 150, 50, 51, 1, 1, 1, 255}};
    (void)mkdir(folder, 0777);
    for (uint32_t i = 0; i < COUNT(images); i++) {
        test_write_webp(test_text("%s/%s", folder, names[1 + i]), images[i], 2, 2);
    }
    uint8_t palette[2][192][4];
    memset(palette, 255, sizeof palette);
    for (uint32_t i = 0; i < 9; i++) {
        palette[1][3 + i / 3][i % 3] = (uint8_t)(110 + 10 * i);
    }
    test_write_webp(test_text("%s/%s", folder, names[6]), &palette[0][0][0], 192, 2);
    test_write_webp(test_text("%s/%s", folder, names[7]),
                    (uint8_t[16]){65, 0, 0, 255, 0, 0, 0, 255}, 2, 2);
    const char *book = "-1";
    for (uint32_t i = 1; i < 256; i++) {
        book = test_text("%s,%g", book, i / 100.0 - 1);
    }
    const char *sh = test_json(", 'shN': {'count': 128, 'bands': 1, 'codebook': [%s],"
                               " 'files': ['palette.webp', 'labels.webp']}",
                               book);
    test_write_text(test_text("%s/meta.json", folder),
                    test_json("{%s, 'means': {'mins': [-1, 0, 0], 'maxs': [1, 2, 0],"
                              " 'files': ['l.webp', 'u.webp']}, 'quats': {'files': ['q.webp']},"
                              " 'scales': {'codebook': [%s], 'files': ['s.webp']},"
                              " 'sh0': {'codebook': [%s], 'files': ['c.webp']}%s}",
                              members, book, book, with_sh ? sh : ""));
}

#define USUAL "'version': 2, 'count': 2"

static void check_first_splat(const sl_splat *splat, bool with_sh) {
    const double kept[3] = {M_SQRT1_2, -0.6 * M_SQRT1_2, 0.2 * M_SQRT1_2};
    const double expected[] = {1 - M_E,
                               M_E * M_E - 1,
                               0,
                               -1,
                               0,
                               1,
                               kept[0],
                               kept[1],
                               sqrt(0.3),
                               kept[2],
                               0.5,
                               0.5 + 0.5 * SL_SH_C0,
                               0.5 - 0.5 * SL_SH_C0,
                               0.2};
    float values[COUNT(expected)];
    memcpy(values, splat, sizeof values);
    for (uint32_t i = 0; i < COUNT(expected); i++) {
        CHECK_NEAR(values[i], expected[i], 1e-6);
    }
    for (uint32_t i = 0; i < 9; i++) {
        CHECK_NEAR(splat->sh[i], with_sh ? 0.1 * (i + 1) : 0, 1e-6);
    }
}

static void check_refused(const char *path, const char *message) {
    test_splats read;
    assert_false(test_splats_read(path, &read, &test_error));
    assert_int_equal(test_error.status, SL_FAILED);
    CHECK_HAS(test_error.message, message);
}

TEST(loose_and_zipped_give_the_specified_values) {
    write_sog("loose", true, USUAL ", 'model': 'antialiased'");
    test_write_zip("flat.sog", "loose", "");
    test_write_zip("by hand.zip", "loose", "scene/");
    const char *const paths[] = {"loose/meta.json", "loose", "flat.sog", "by hand.zip"};
    for (uint32_t i = 0; i < COUNT(paths); i++) {
        test_splats read;
        CHECK_OK(test_splats_read(paths[i], &read, &test_error));
        assert_true(read.count == 2 && read.sh_degree == 1 && read.antialiased);
        check_first_splat(&read.splats[0], true);
        /* Its quaternion has a reserved mode. */
        assert_false(sl_splat_valid(&read.splats[1], 1));
    }
}

#define LEAF(lods) "{'bound': {'min': [-9, -9, -9], 'max': [9, 9, 9]}, 'lods': {" lods "}}"

TEST(streamed_sog_gives_its_finest_level_and_its_environment) {
    write_sog("fine", true, USUAL);
    write_sog("sky", false, "'version': 2, 'count': 1");
    const char *const index =
        "{'lodLevels': 2, 'environment': 'sky/meta.json', 'filenames': ['absent/meta.json', "
        "'fine/meta.json'], 'tree': {'children': [" LEAF(
            "'0': {'file': 1, 'offset': 0, 'count': 1}, '1': {'file': 0, 'offset': 0, 'count': "
            "1}") "," LEAF("'0': {'file': %u, 'offset': 1, 'count': %u}") "]}}";
    test_splats read;
    test_write_text("lod-meta.json", test_json(index, 1, 1));
    CHECK_OK(test_splats_read("lod-meta.json", &read, &test_error));
    assert_true(read.count == 3 && read.sh_degree == 1);
    check_first_splat(&read.splats[0], true);
    check_first_splat(&read.splats[2], false);

    test_write_text("lod-meta.json", test_json(index, 1, 5));
    check_refused("lod-meta.json", "fine/meta.json: holds 2 splats, but the tree takes 6");
    test_write_text("lod-meta.json", test_json(index, 2, 1));
    check_refused("lod-meta.json", "a leaf has a bad file");
    test_write_text("lod-meta.json", test_json(index, 0, 1));
    check_refused("lod-meta.json", "absent/meta.json");
}

static uint64_t folder_bytes(const char *folder) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < COUNT(names); i++) {
        size_t size;
        test_read(test_text("%s/%s", folder, names[i]), &size);
        total += size;
    }
    return total;
}

/* The counters of one session that holds still. */
static sl_counters stream(sl_scene *scene, const char *members, sl_frame_report *report) {
    sl_session *session = sl_session_create(scene, test_settings("%s", members), 0, &test_error);
    CHECK_OK(session);
    sl_frame frame = {test_camera((double[]){0, 0, 40}, (double[]){0, 0, 0})};
    for (uint32_t i = 0; i < 3; i++) {
        frame.time_s = i;
        CHECK_OK(sl_session_frame(session, &frame, report, &test_error));
    }
    const sl_summary summary = sl_session_summary(session);
    assert_true(summary.adapter_bytes > sizeof(sl_sog));
    sl_session_destroy(session);
    return summary.counters;
}

TEST(streamed_sog_loads_its_own_levels_on_demand_and_an_image_set_once) {
    assert_int_equal(mkdir("tree", 0777), 0);
    write_sog("tree/fine", true, USUAL);
    write_sog("tree/coarse", true, USUAL);
    test_write_text(
        "tree/lod-meta.json",
        test_json(
            "{'lodLevels': 2, 'filenames': ['fine/meta.json', 'coarse/meta.json'], 'tree': "
            "{'children': [" LEAF(
                "'0': {'file': 0, 'offset': 0, 'count': 1}, '1': {'file': "
                "1, 'offset': 0, 'count': 1}") "," LEAF("'0': {'file': 0, 'offset': 1, 'count': "
                                                        "1}, '1': {'file': 1, 'offset': 1, "
                                                        "'count': 1}") "]}}"));
    const sl_settings *settings = test_settings("'threads': 2");
    sl_scene *scene = sl_scene_open(settings, "tree", false, &test_error);
    CHECK_OK(scene);
    /* From the splats, and not from the boxes. */
    CHECK_NEAR(sl_scene_describe(scene)->focus_min[0], 1 - M_E, 1e-6);
    sl_frame_report report;
    const uint64_t page_bytes = sl_page_bytes(1);
    sl_counters counters = stream(scene, "'detail': 1000", &report);
    assert_true(counters.loaded_bytes == 2 * page_bytes &&
                counters.fetched_bytes == folder_bytes("tree/coarse"));
    for (uint32_t again = 0; again < 2; again++) {
        counters = stream(scene, "'detail': 0", &report);
        assert_int_equal(counters.loaded_bytes, 4 * page_bytes);
        assert_int_equal(counters.fetched_bytes,
                         folder_bytes("tree/coarse") + folder_bytes("tree/fine"));
    }
    counters = stream(scene, "'detail': 1000, 'link.failure_rate': 1", &report);
    assert_true(counters.fetched_bytes >= 6 * folder_bytes("tree/coarse"));
    stream(scene, "'working_share': 1, 'budget': 20000", &report);
    assert_int_equal(report.state, SL_BUDGET_UNSATISFIABLE);
    assert_int_equal(report.smallest_budget_bytes, 2 * page_bytes);
    sl_scene_destroy(scene);

    test_write_text("tree/fine/q.webp", "damaged");
    for (uint32_t missing = 0; missing < 2; missing++) {
        scene = sl_scene_open(settings, "tree", false, &test_error);
        CHECK_OK(scene);
        assert_int_equal(stream(scene, "'detail': 0", &report).corrupt, 2);
        assert_true(report.unloadable_tiles == 2 && report.stand_in_tiles == 2 && !report.has_hole);
        sl_scene_destroy(scene);
        (void)remove("tree/fine/q.webp");
    }
}

#define RUN(file) LEAF("'0': {'file': " #file ", 'offset': 0, 'count': 1}")

TEST(an_image_set_is_charged_again_only_if_it_is_neither_decoded_nor_on_disk) {
    write_sog("first", true, USUAL);
    write_sog("second", true, USUAL);
    test_write_text(
        "lod-meta.json",
        test_json("{'lodLevels': 1, 'filenames': ['first/meta.json', 'second/meta.json'],"
                  " 'tree': {'children': [" RUN(0) "," RUN(1) "," RUN(0) "," RUN(1) "]}}"));
    const uint64_t set_bytes = folder_bytes("first");
    for (uint32_t room = 0; room <= 2; room++) {
        sl_instance *instance = sl_instance_create(
            test_settings(
                "'adapter': {'plugin': 'streamed-sog', 'decoded_limit': 0, 'disk_limit': %u}",
                room * (uint32_t)set_bytes),
            SL_ADAPTER, &test_error);
        CHECK_OK(instance);
        const sl_adapter *adapter = instance->plugin->vtable;
        sl_scene_info scene;
        CHECK_OK(adapter->open(instance->self, "lod-meta.json", false, &scene, &test_error));
        for (uint32_t session = 0; session < 2; session++) {
            uint64_t bytes = 0;
            for (uint32_t tile = scene.tile_count - 4; tile < scene.tile_count; tile++) {
                bytes += adapter->charge(instance->self, tile);
            }
            assert_int_equal(bytes, (4 - room) * set_bytes);
            adapter->forget(instance->self);
        }
        sl_instance_destroy(instance);
    }
}

TEST(bad_sogs_are_refused_with_the_cause) {
    write_sog("bad", true, "'version': 9, 'count': 2");
    check_refused("bad", "SOG version 9");
    write_sog("bad", true, "'version': 2, 'count': 5");
    check_refused("bad", "too few for 5 splats");
    write_sog("bad", true, "'version': 2, 'count': 1e12");
    check_refused("bad", "out of range");
    write_sog("bad", true, USUAL ",");
    check_refused("bad", "line 1, column");
    write_sog("bad", true, USUAL);
    size_t size;
    char *image = test_read("bad/q.webp", &size);
    memset(image + 21, 0xfe, 3); /* its width and height */
    image[24] |= 15;
    test_write("bad/q.webp", image, size);
    check_refused("bad", "far too many for 2 splats");
    assert_int_equal(remove("bad/q.webp"), 0);
    check_refused("bad", "q.webp: No such file");

    /* Loaded on demand too, bad JSON in the index or in an image set is a bad file. */
    const char *const indexes[] = {"{'lodLevels': 1,}",
                                   "{'lodLevels': 1, 'filenames': ['meta.json'], 'tree': " LEAF(
                                       "'0': {'file': 0, 'offset': 0, 'count': 2}") "}"};
    write_sog("bad", true, USUAL ",");
    for (uint32_t i = 0; i < COUNT(indexes); i++) {
        test_write_text("bad/lod-meta.json", test_json("%s", indexes[i]));
        assert_null(
            sl_scene_open(test_settings("'adapter': 'streamed-sog'"), "bad", false, &test_error));
        assert_int_equal(test_error.status, SL_FAILED);
        CHECK_HAS(test_error.message, "line 1, column");
    }
}

TEST(cut_at_any_length_they_are_refused) {
    write_sog("cut", true, USUAL);
    test_write_zip("cut.sog", "cut", "");
    const char *const cases[][2] = {
        {"cut.sog", "cut.sog"}, {"cut/s.webp", "cut"}, {"cut/palette.webp", "cut"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        size_t size;
        const char *bytes = test_read(cases[i][0], &size);
        /* A WebP may end in a byte of padding, and its decoder can do without one more. */
        for (size_t length = 0; length + (i > 0 ? 2 : 0) < size; length++) {
            test_splats read;
            test_write(cases[i][0], bytes, length);
            CHECK(!test_splats_read(cases[i][1], &read, &test_error),
                  "%s was read with %zu of %zu bytes", cases[i][0], length, size);
        }
        test_write(cases[i][0], bytes, size);
    }
}

RUN_TESTS(cmocka_unit_test(loose_and_zipped_give_the_specified_values),
          cmocka_unit_test(streamed_sog_gives_its_finest_level_and_its_environment),
          cmocka_unit_test(streamed_sog_loads_its_own_levels_on_demand_and_an_image_set_once),
          cmocka_unit_test(an_image_set_is_charged_again_only_if_it_is_neither_decoded_nor_on_disk),
          cmocka_unit_test(bad_sogs_are_refused_with_the_cause),
          cmocka_unit_test(cut_at_any_length_they_are_refused))
