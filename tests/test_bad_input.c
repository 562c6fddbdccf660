/* Each of these gets one clear message and the right exit status, and writes nothing. */
#include "tests/support/command.h"

#include <unistd.h>

#define TINY "synthetic:museum?splats=99"
#define RUN "splatloom run c.json --out out"
#define RENDER "splatloom render '" TINY "' -o out/x.png --size 8x8"

typedef struct bad_case {
    const char *input;
    int status;
    const char *message;
} bad_case;

static void check(const char *line, const bad_case *bad) {
    test_refuses(line, bad->status, bad->message);
    CHECK(access("out", F_OK) != 0, "`%s` left output behind", line);
}

TEST(bad_settings) {
    const bad_case cases[] = {
        {"'budgte': 1", 2, "c.json: budgte: unknown key; did you mean \"budget\"?"},
        {"'Scene': 1", 2, "did you mean \"scene\"?"},
        {"'budget': 'lots'", 2, "budget: found \"lots\", but it must be a size"},
        {"'budget': '0%'", 2, "budget: found \"0%\""},
        {"'budget': 1, 'budget': 2", 2, "the key \"budget\" appears twice"},
        {"'variants': [{}, {'eviction': 'lur'}]", 2,
         "c.json: variants[1].eviction: no plugin \"lur\"; did you mean \"lru\"?"},
        {"'eviction': {'plugin': 'distance-weighted', 'recency_weight': 2}", 2,
         "eviction.recency_weight: found 2, but it must be a number from 0 to 1"},
        {"'eviction': {'plugin': 'lru', 'weight': 2}", 2, "eviction.weight: unknown key"},
        {"'eviction': 7", 2, "eviction: found 7"},
        {"'sorting': {'metric': 'near'}", 2, "must be one of depth, radial"},
        {"'link': {'bandwidth': '50MB'}", 2, "link.bandwidth: found \"50MB\""},
        {"'link': '50MB/s'", 2, "link: found \"50MB/s\", but it must be an object"},
        {"'link': {'bandwidth': '50Mb/s'}", 2, "a rate in bytes"},
        {"'link': {'seed': 1}, 'link.seed': 2", 2, "link.seed: is given twice"},
        {"'adapter': ['files', 'lom']", 2, "did you mean \"loom\"?"},
        {"'threads': 1.5", 2, "threads: found 1.5, but it must be a whole number"},
        {"'size': [0, 10]", 2, "size: found [0,10]"},
        {"'background': [255, 255, 255]", 2, "each from 0 to 1"},
        {"'camera': {'near': 5, 'far': 4}", 2, "camera.far: found 4"},
        {"'camera': {'path': 'wlak'}", 2, "did you mean \"walk\"?"},
        {"'camera': {'path': 'gone.json'}", 2, "camera.path: gone.json: No such file"},
        {"'camera': {'frames': 1e9}", 2, "camera.frames"},
        {"'variants': [{'name': 'a'}, {'name': 'a'}]", 2, "variants[0] is also called \"a\""},
        {"'variants': ['lru']", 2, "variants[0]: found \"lru\""},
        {"'sweep': {'budget': '1GB'}", 2, "sweep.budget: must be"},
        {"'sweep': {'camera.fov': [60, 600]}", 2, "sweep.camera.fov: found 600"},
        {"'variants': [{'raster': 'none'}, {'scene': 'gone.ply'}]", 1, "gone.ply: No such file"},
        {"\n  'budget': 1,\n", 2, "c.json: line 3, column"},
        {"'a': 'C:\\Users'", 2, "a backslash in a string must be doubled"},
        {"'a': '\xe9'", 2, "not UTF-8"},
        {"'threads': 1} {", 2, "text after the end"},
    };
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        test_write_text("c.json", test_json("{'scene': '" TINY "', %s}", cases[i].input));
        check(RUN, &cases[i]);
    }
}

TEST(bad_command_lines) {
    const test_splats scene = test_splats_make(9);
    test_splats_save(&scene, "whole.ply");
    test_write_text("c.json", test_json("{'scene': '" TINY "', 'size': [8, 8]}"));
    const bad_case cases[] = {
        {"splatloom rnu", 2, "did you mean \"run\"?"},
        {"splatloom run", 2, "an argument is missing"},
        {"splatloom info a b", 2, "too many arguments"},
        {"splatloom plugin lst", 2, "did you mean \"list\"?"},
        {"splatloom run gone.json", 1, "gone.json: No such file"},
        {"echo {} >e.json; splatloom run e.json", 2, "e.json: scene: is missing"},
        {"printf '\\357\\273\\277[1 2]' >e.json; splatloom run e.json", 2, "line 1, column 4:"},
        {"echo [] >e.json; splatloom run e.json", 2, "must be a JSON object"},
        {RUN " --sceen x", 2, "did you mean \"scene\"?"},
        {RUN " --scene", 2, "--scene needs a value"},
        {RUN " --set budget", 2, "KEY=VALUE"},
        {RUN " --set camera.fvo=3", 2, "--set camera.fvo: unknown key; did you mean \"fov\"?"},
        {RUN " --scene synthetic:zoo", 2, "the only synthetic scene"},
        {RUN " --scene 'synthetic:museum?splats=-1'", 2, "splats: found -1"},
        {RUN " --scene ftp://host/a.ply", 2, "no adapter opens"},
        {"head -c 500 whole.ply >cut.ply; " RUN " --scene cut.ply", 1, "cut.ply: is cut off"},
        {"splatloom run c.json --out c.json/out", 1, "cannot write in c.json"},
        {"splatloom render whole.ply", 2, "needs -o"},
        {"splatloom render whole.ply -o whole.ply", 2, "ends in .png"},
        {RENDER " --eye 1,2", 2, "--eye: found \"1,2\""},
        {RENDER " --eye 1,2,3 --target 1,2,3", 2, "must differ"},
        {RENDER " --fov 200", 2, "fov: found 200"},
        {RENDER " --size 99999x10", 2, "size: found"},
        {RENDER " --set raster=none", 2, "has drawn no picture"},
        {RENDER " --set budget=1kB", 1, "takes a budget of 8192 bytes"},
        {"splatloom info whole.ply >/dev/full", 1, "standard output"},
    };
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        check(cases[i].input, &cases[i]);
    }
}

TEST(bad_plugins) {
    test_write_text("c.json", test_json("{'scene': '" TINY "', 'raster': 'none'}"));
    const bad_case cases[] = {
        {RUN " --set 'eviction=" SL_TEST_REFUSED "/future.so'", 1,
         "plugin ABI 999, but this splatloom has ABI 1"},
        {"SPLATLOOM_PLUGIN_PATH='" SL_TEST_REFUSED "' " RUN " --set eviction=future", 2,
         "plugin ABI 999"},
        {RUN " --set 'eviction=" SL_TEST_PLUGINS "/culling-rogue.so'", 2,
         "is a plugin for culling"},
        {RUN " --set 'eviction=" SL_TEST_BIN "/../lib/libsplatloom.so'", 1,
         "exports no sl_plugin_descriptor"},
        {"echo text >text.so; " RUN " --set eviction=text.so", 1, "cannot be loaded"},
        {RUN " --set eviction=gone.so", 2, "gone.so: No such file"},
        {RUN " --set culling=rogue", 1, "culling \"rogue\": kept"},
        /* Not even an empty entry in the search path means the working directory. */
        {"cp '" SL_TEST_PLUGINS "/eviction-rogue.so' .; SPLATLOOM_PLUGIN_PATH=: " RUN
         " --set eviction=rogue",
         2, "no plugin \"rogue\""},
    };
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        check(cases[i].input, &cases[i]);
    }
}

TEST(no_gl_driver) {
#define NO_DRIVER "__EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent "
    const bad_case bad = {NULL, 1, "found no OpenGL 4.3 driver"};
    test_write_text("c.json", test_json("{'scene': '" TINY "'}"));
    check(NO_DRIVER RUN " --set raster=gl-instanced", &bad);
    check(NO_DRIVER RENDER " --set raster=gl-instanced", &bad);
    test_succeeds(NO_DRIVER "splatloom render '" TINY "' -o cpu.png --size 8x8");
    /* Looking for a driver takes ten times as long as reading a small scene. */
    test_succeeds("export SPLATLOOM_GL=unasked; splatloom info '" TINY "' && splatloom pack '" TINY
                  "' -o tiny.loom");
    test_succeeds(NO_DRIVER "splatloom run c.json --out policy --set raster=none");
}

TEST(results_that_cannot_be_written_leave_the_old_ones_whole) {
    test_write_text("c.json", test_json("{'scene': 'row:', 'raster': 'none'}"));
    test_succeeds("splatloom run c.json --out kept && cp -r kept copy");
    const test_outcome again = test_shell("ulimit -f 16; splatloom run c.json --out kept");
    assert_int_equal(again.status, 1);
    CHECK_HAS(again.err, "cannot write kept/frames.csv");
    test_refuses("ulimit -f 16; splatloom run c.json --out kept --set camera.frames=5000 --replace",
                 1, "cannot write the log");
    test_succeeds("diff -r kept copy");
}

RUN_TESTS(cmocka_unit_test(bad_settings), cmocka_unit_test(bad_command_lines),
          cmocka_unit_test(bad_plugins), cmocka_unit_test(no_gl_driver),
          cmocka_unit_test(results_that_cannot_be_written_leave_the_old_ones_whole))
