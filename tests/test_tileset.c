/* 3D Tiles tilesets made here from the specification. Every content has the three sample splats. */
#include "base/vec3d.h"
#include "tests/samples/samples.h"
#include "tests/support/command.h"
#include "tests/support/session.h"

#define BALL "'boundingVolume':{'sphere':[0,0,0,3]},"
#define LEAF(uri) BALL "'geometricError':0,'content':{'uri':'" uri "'}"

/* The node turns the splats to y up, so that a tileset turns them back. */
#define UPRIGHT "{'mesh':0,'matrix':[1,0,0,0,0,0,-1,0,0,1,0,0,0,0,0,1]}"

static void write_content(const char *path, uint32_t sh_degree, const char *nodes) {
    FILE *file = fopen(path, "wbe");
    assert_non_null(file);
    sample_write_nodes(&(test_sample){.sh_degree = sh_degree}, test_json("%s", nodes), file);
    assert_int_equal(fclose(file), 0);
}

static const char *write_tileset(const char *path, const char *root) {
    test_write_text(path,
                    test_json("{'asset':{'version':'1.1'},'geometricError':99,'root':{%s}}", root));
    return path;
}

static const char *moved(double x, double y, double z) {
    return test_text("'transform':[1,0,0,0,0,1,0,0,0,0,1,0,%.17g,%.17g,%.17g,1],", x, y, z);
}

static test_session open_tileset(const char *root, double detail) {
    return test_session_open(
        write_tileset("tileset.json", root),
        test_text("'raster': 'cpu-tiles', 'prefetch': 'none', 'detail': %g", detail));
}

/* The sample splats once at each place along x, and with SH only if `with_sh` says so. */
static test_picture expected_picture(const double *places, const bool *with_sh, uint32_t count,
                                     const sl_camera *camera) {
    test_splats scene = test_splats_make(count * SAMPLE_SPLATS);
    scene.sh_degree = 3;
    for (uint32_t copy = 0; copy < count; copy++) {
        for (uint32_t i = 0; i < SAMPLE_SPLATS; i++) {
            sl_splat *splat = &scene.splats[copy * SAMPLE_SPLATS + i];
            *splat = sample_splat(i);
            splat->centre[0] += (float)places[copy];
            if (with_sh && !with_sh[copy]) {
                memset(splat->sh, 0, sizeof splat->sh);
            }
        }
    }
    return test_reference_render(&scene, camera, (double[]){0, 0, 0});
}

static sl_camera camera_at(double x, double z) {
    return test_camera((double[]){x, 0, z}, (double[]){x, 0, 0});
}

static void check_shows(test_session *self, double distance, const double *places,
                        const bool *with_sh, uint32_t count) {
    const sl_camera camera = camera_at(0, distance);
    const double psnr = test_psnr(test_session_take(self, camera),
                                  expected_picture(places, with_sh, count, &camera));
    CHECK(psnr > 55, "%.1f dB from %g away", psnr, distance);
}

static void check_refused(const char *root, const char *message) {
    write_tileset("bad.json", root);
    test_refuses("splatloom info bad.json", 1, message);
    assert_null(sl_scene_open(test_settings(" "), "bad.json", false, &test_error));
    CHECK_HAS(test_error.message, message);
}

TEST(transforms_apply_from_the_gltf_up_to_the_root) {
    write_content("y-up.glb", 0, "{'mesh':0,'translation':[0,1,0]}");
    write_content("a.glb", 3, UPRIGHT);
    test_succeeds("mkdir deep");
    write_tileset("deep/outer.json", test_text("%s" LEAF("../y%%2Dup.glb"), moved(10, 0, 0)));
    /* The root doubles, turns x to y, and moves. */
    write_tileset("tileset.json", BALL "'geometricError':1,'refine':'REPLACE',"
                                       "'transform':[0,2,0,0,-2,0,0,0,0,0,2,0,100,200,300,1],"
                                       "'children':[{" LEAF("deep/outer.json") "}]");
    test_splats scene;
    CHECK_OK(test_splats_read(".", &scene, &test_error));
    assert_int_equal(scene.count, SAMPLE_SPLATS);
    for (uint32_t i = 0; i < SAMPLE_SPLATS; i++) {
        const sl_splat given = sample_splat(i);
        const double z_up[3] = {given.centre[0] + 10, -given.centre[2], given.centre[1] + 1};
        const double expected[3] = {100 - 2 * z_up[1], 200 + 2 * z_up[0], 300 + 2 * z_up[2]};
        for (uint32_t k = 0; k < 3; k++) {
            CHECK_NEAR(scene.origin[k] + scene.splats[i].centre[k], expected[k], 1e-5);
            CHECK_NEAR(scene.splats[i].log_scale[k], given.log_scale[k] + M_LN2, 1e-5);
        }
    }
}

static void check_extent(const char *members, const double min[3], const double max[3]) {
    test_session self =
        open_tileset(test_text("%s,'geometricError':0,'content':{'uri':'a.glb'}", members), 0);
    const sl_scene_info *info = sl_scene_describe(self.scene);
    for (uint32_t k = 0; k < 3; k++) {
        const double tolerance = 1e-3 + 1e-7 * (max[k] - min[k]);
        CHECK_NEAR(info->origin[k] + info->tiles->bounds.min[k], min[k], tolerance);
        CHECK_NEAR(info->origin[k] + info->tiles->bounds.max[k], max[k], tolerance);
    }
    test_session_close(&self);
}

TEST(volumes_become_boxes_around_them) {
#define TURNED "'transform':[0,2,0,0,-1,0,0,0,0,0,3,0,10,20,30,1],'boundingVolume':"
    check_extent(TURNED "{'box':[1,0,0,1,1,0,-2,2,0,0,0,4]}", (double[]){7, 16, 18},
                 (double[]){13, 28, 42});
    check_extent(TURNED "{'sphere':[0,1,0,2]}", (double[]){7, 16, 24}, (double[]){11, 24, 36});
    /* A region ignores the transform. These are an eighth of the Earth, and a band over the date
     * line, whose edges are at 30° from the equator and 60° from that line. */
    check_extent(TURNED "{'region':[0,0,1.5707963267948966,1.5707963267948966,0,100]}",
                 (double[]){0, 0, 0}, (double[]){6378237, 6378237, 6356852.314});
    check_extent(TURNED "{'region':[2.0943951023931953,-0.5235987755982988,-2.0943951023931953,"
                        "0.5235987755982988,0,0]}",
                 (double[]){-6378137, -5523628.671, -3170373.735},
                 (double[]){-2764128.320, 5523628.671, 3170373.735});
}

/* With a focal length of 87 pixels, the root's error of 0.2 is one pixel at 17 from its volume, and
 * its child's at half that. */
static const char *three_levels(const char *root_mode, const char *child_mode) {
    return test_text("'boundingVolume':{'box':[0,0,0,7,0,0,0,3,0,0,0,3]},'geometricError':0.2,"
                     "'refine':'%s','content':{'uri':'a.glb'},'children':[{%s%s" BALL
                     "'geometricError':0.1,'content':{'uri':'a.glb'},'children':[{%s" LEAF(
                         "a.glb") "}]},"
                                  "{" BALL "'geometricError':0}]",
                     root_mode, child_mode, moved(4, 0, 0), moved(-8, 0, 0));
}

TEST(children_replace_their_parent_or_add_to_it) {
    const struct {
        const char *root_mode, *child_mode;
        double middle[2], near[3];
        uint32_t middle_count, near_count;
    } cases[] = {{"REPLACE", "", {4}, {-4}, 1, 1},
                 {"ADD", "", {0, 4}, {0, 4, -4}, 2, 3},
                 {"ADD", "'refine':'REPLACE',", {0, 4}, {0, -4}, 2, 2},
                 {"REPLACE", "'refine':'ADD',", {4}, {4, -4}, 1, 2}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        test_session self = open_tileset(three_levels(cases[i].root_mode, cases[i].child_mode), 1);
        assert_int_equal(sl_scene_describe(self.scene)->splats,
                         cases[i].near_count * SAMPLE_SPLATS);
        size_t size;
        test_read("a.glb", &size);
        check_shows(&self, 25, (double[]){0}, NULL, 1);
        assert_int_equal(test_session_counters(&self).fetched_bytes, size);
        check_shows(&self, 16, cases[i].middle, NULL, cases[i].middle_count);
        check_shows(&self, 9, cases[i].near, NULL, cases[i].near_count);
        /* What adds is not fetched again with its children. */
        assert_int_equal(test_session_close(&self).fetched_bytes, 3 * size);

        test_succeeds("splatloom pack tileset.json -o packed.loom");
        self = test_session_open("packed.loom", "'raster': 'cpu-tiles', 'detail': 0");
        check_shows(&self, 9, cases[i].near, NULL, cases[i].near_count);
        test_session_close(&self);
    }
}

TEST(a_transform_scales_the_error) {
    test_session self = open_tileset("'transform':[2,0,0,0,0,5,0,0,0,0,1,0,0,0,0,1]," BALL
                                     "'geometricError':3,'content':{'uri':'a.glb'},"
                                     "'children':[{" LEAF("a.glb") "}]",
                                     1);
    CHECK_NEAR(sl_scene_describe(self.scene)->tiles->error, 15, 0);
    test_session_close(&self);
}

TEST(several_contents_show_together_whatever_their_kind_and_degree) {
    write_content("left.glb", 0, "{'children':[1],'translation':[-4,0,0]}," UPRIGHT);
    write_tileset("no ending", test_text("%s" LEAF("a.glb"), moved(4, 0, 0)));
    test_session self =
        open_tileset("'boundingVolume':{'sphere':[0,0,0,7]},'geometricError':0,'refine':'REPLACE',"
                     "'contents':[{'uri':'left.glb'},{'uri':'no%20ending'},{'uri':'a.glb?v=2'}]",
                     0);
    check_shows(&self, 9, (double[]){-4, 0, 4}, (bool[]){false, true, true}, 3);
    test_session_close(&self);
}

/* Floats are half a metre apart there, and the empty root's volume is the whole Earth. */
TEST(earth_centred_scenes_do_not_jitter_and_know_their_up) {
    const double place[3] = {3194419.145, 3194419.145, 4487348.409}; /* 45° north and east */
    test_session self = open_tileset(
        test_text("'boundingVolume':{'sphere':[0,0,0,7e6]},'geometricError':1e5,'refine':'ADD',"
                  "'children':[{%s" LEAF("a.glb") "}]",
                  moved(place[0], place[1], place[2])),
        0);
    const double *up = sl_scene_describe(self.scene)->up;
    CHECK_NEAR(sl_dot(up, ((double[]){0.5, 0.5, M_SQRT1_2})), 1, 1e-9);
    for (uint32_t step = 0; step < 4; step++) {
        const sl_camera near_origin = camera_at(0.03 * step, 6);
        sl_camera camera = near_origin;
        sl_add_scaled(camera.eye, 1, place, camera.eye);
        sl_add_scaled(camera.target, 1, place, camera.target);
        assert_true(test_psnr(test_session_take(&self, camera),
                              expected_picture((double[]){0}, NULL, 1, &near_origin)) > 55);
    }
    test_session_close(&self);
}

TEST(a_parent_stands_in_for_a_bad_content) {
    const char *root = BALL "'geometricError':9,'refine':'REPLACE','content':{'uri':'a.glb'},"
                            "'children':[{" LEAF("absent.glb") "}]";
    test_session self = open_tileset(root, 0);
    check_shows(&self, 9, (double[]){0}, NULL, 1);
    assert_int_equal(self.report.unloadable_tiles, 1);
    assert_int_equal(test_session_close(&self).corrupt, 1);
    test_refuses("splatloom pack tileset.json -o lacking.loom", 1, "absent.glb: No such file");
}

TEST(a_content_that_grows_is_not_loaded) {
    write_content("growing.glb", 0, UPRIGHT);
    test_session self = open_tileset(LEAF("growing.glb"), 0);
    write_content("growing.glb", 0, "{'mesh':0,'children':[1]},{'mesh':0}");
    test_session_take(&self, camera_at(0, 9));
    assert_int_equal(test_session_close(&self).corrupt, 1);
}

TEST(what_cannot_be_read_is_refused_with_the_cause) {
    test_write_text("a.b3dm", "b3dm");
    test_write_text("a.pnts", "pnts");
    test_write_text("mesh.gltf", test_json("{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],"
                                           "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{}]}]}"));
    write_tileset("deep/back.json", LEAF("../deep/../bad.json"));
    const char *const cases[][2] = {
        {LEAF("a.b3dm"), "a.b3dm: is a mesh (b3dm), not Gaussian splats"},
        {LEAF("a.pnts"), "is a point cloud"},
        {LEAF("mesh.gltf"), "mesh.gltf: is a mesh or a point cloud"},
        {LEAF("packed.loom"), "is neither a glTF nor a tileset"},
        {LEAF("absent.glb"), "absent.glb: No such file"},
        {LEAF("data:,"), "no data URI"},
        {LEAF("deep/back.json"), "is a tileset that includes itself"},
        {LEAF("{level}.glb") ",'implicitTiling':{}", "uses implicit tiling"},
        {LEAF("a.glb") ",'refine':'MERGE'", "must be ADD or REPLACE"},
        {LEAF("a.glb") ",'transform':[1]", "transform must have 16 numbers"},
        {LEAF("a.glb") ",'children':{}", "must be lists"},
        {LEAF("a.glb") "},'extensionsRequired':['3DTILES_bounding_volume_S2'],'extras':{",
         "requires the extension \"3DTILES_bounding_volume_S2\""},
        {BALL "'geometricError':-1", "geometricError is -1"},
        {BALL "'geometricError':0", "a tileset with no splats"},
        {"'boundingVolume':{'sphere':[1e300,0,0,1]}", "must be a box, region or sphere"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        check_refused(cases[i][0], cases[i][1]);
    }
}

static const char *chain(uint32_t depth) {
    const char *root = LEAF("a.glb");
    for (uint32_t i = 1; i < depth; i++) {
        root = test_text(LEAF("a.glb") ",'refine':'ADD','children':[{%s}]", root);
    }
    return root;
}

TEST(depth_and_size_are_limited) {
    test_session self = open_tileset(chain(127), 0);
    assert_int_equal(sl_scene_describe(self.scene)->splats, 127 * SAMPLE_SPLATS);
    test_session_close(&self);
    check_refused(chain(128), "deeper than the limit of 127");

    /* Two small files that multiply to more than a million contents. */
    const char *list = "{'uri':'NAME'}";
    for (uint32_t i = 0; i < 10; i++) {
        list = test_text("%s,%s", list, list);
    }
    write_tileset("list", test_text(BALL "'geometricError':0,'contents':[%s]", list));
    test_succeeds("sed s/NAME/a.glb/g list >inner && sed s/NAME/inner/g list >outer");
    test_refuses("splatloom info outer", 1, "more than the limit of 1048576 tiles or contents");
}

/* The first writes the contents. */
RUN_TESTS(cmocka_unit_test(transforms_apply_from_the_gltf_up_to_the_root),
          cmocka_unit_test(volumes_become_boxes_around_them),
          cmocka_unit_test(children_replace_their_parent_or_add_to_it),
          cmocka_unit_test(a_transform_scales_the_error),
          cmocka_unit_test(several_contents_show_together_whatever_their_kind_and_degree),
          cmocka_unit_test(earth_centred_scenes_do_not_jitter_and_know_their_up),
          cmocka_unit_test(a_parent_stands_in_for_a_bad_content),
          cmocka_unit_test(a_content_that_grows_is_not_loaded),
          cmocka_unit_test(what_cannot_be_read_is_refused_with_the_cause),
          cmocka_unit_test(depth_and_size_are_limited))
