/* Scenes from a server that misbehaves: no hang, no wrong picture and no leak. */
#include "base/file.h"
#include "base/stopwatch.h"
#include "tests/samples/samples.h"
#include "tests/support/command.h"
#include "tests/support/remote.h"
#include "tests/support/server.h"

#include <unistd.h>

static test_server *server, *other;

static const char *url(const char *path) {
    return test_text("http://%s/%s", test_server_host(server), path);
}

static void rule(test_fault fault, const char *match, uint32_t count, const char *answer) {
    test_server_rule(server, (test_rule){fault, match, count, answer});
}

static void behave(void) { rule(FAULT_NONE, NULL, 0, NULL); }
static const test_traffic *traffic(void) { return test_server_traffic(server); }

/* The waits between tries are a share of it. */
static void set_timeout(const char *seconds) {
    assert_int_equal(setenv("SPLATLOOM_HTTP_TIMEOUT", seconds, 1), 0);
}

static void check_refused(const char *source, const char *message) {
    CHECK(!sl_scene_open(test_settings(" "), source, false, &test_error), "%s opened", source);
    assert_int_equal(test_error.status, SL_FAILED);
    CHECK_HAS(test_error.message, message);
}

TEST(servers_start) {
    test_remote_write();
    server = test_server_start();
    other = test_server_start();
    set_timeout("5");
}

TEST(a_flat_file_is_sniffed_once_and_fetched_once) {
    behave();
    test_remote_draw(url("sog/2.sog"), "sog/2.sog");
    /* The third is for one byte, and tells that the file has not changed meanwhile. */
    assert_true(traffic()->requests == 3 && traffic()->connections == 1);
}

TEST(streamed_scenes_are_known_by_content_and_load_on_demand) {
    test_succeeds("cp cloud.loom download && cp tileset/tileset.json tileset/root &&"
                  " cp streamed-sog/lod-meta.json streamed-sog/index");
    const char *const names[][2] = {{"download", "\"loom\""},
                                    {"streamed-sog/index", "\"streamed-sog\""},
                                    {"tileset/root", "\"3d-tiles\""}};
    for (uint32_t i = 0; i < STREAMED_SCENES; i++) {
        behave();
        test_session self = test_remote_open(url(names[i][0]), "");
        CHECK_HAS(sl_session_settings(self.session), names[i][1]);
        assert_true(traffic()->body_bytes < 40000);
        behave();
        test_remote_check(&self, test_streamed[i]);
        assert_true(traffic()->requests > 0);
        test_session_close(&self);
    }
}

TEST(a_tileset_opens_without_its_splats) {
    /* Padding in the JSON moves the SPZ beyond the first request, and more of it follows. */
    FILE *file = fopen("gltf/long.glb", "wbe");
    assert_non_null(file);
    sample_write_nodes(&(test_sample){.form = GLTF_SPZ}, test_text("{\"mesh\":0%20000s}", ""),
                       file);
    assert_true(fflush(file) == 0 && ftruncate(fileno(file), 1000000) == 0 && fclose(file) == 0);
    test_succeeds("sed s/spz.glb/long.glb/ tileset/tileset.json >tileset/long.json");
    behave();
    test_session self = test_remote_open(url("tileset/long.json"), "");
    assert_true(traffic()->body_bytes < 40000);
    test_remote_check(&self, "tileset/long.json");
    assert_true(traffic()->body_bytes > 1000000);
    test_session_close(&self);
}

TEST(requests_run_in_parallel_on_kept_connections) {
    for (uint32_t i = 0; i < 2; i++) {
        test_session self = test_remote_open(url(test_streamed[i]), "");
        /* Looking away loads the coarsest level, which goes first and alone. */
        const sl_camera camera = self.frame.camera;
        test_session_take(&self, test_camera((double[]){0, 0, 99}, (double[]){0, 0, 100}));
        self.frame.camera = camera;
        rule(FAULT_GATHER, i ? ".webp" : NULL, 0, NULL);
        test_remote_check(&self, test_streamed[i]);
        assert_true(traffic()->most_at_once >= 3);
        assert_true(traffic()->connections < traffic()->requests);
        test_session_close(&self);
    }
}

TEST(packing_a_tileset_asks_for_several_contents_at_once) {
    test_succeeds("for i in 1 2 3; do cp gltf/a.glb tileset/$i.glb; done");
    test_write_text("tileset/three.json",
                    test_json("{'asset': {'version': '1.1'}, 'root': {'geometricError': 0,"
                              " 'boundingVolume': {'sphere': [0, 0, 0, 9]}, 'contents':"
                              " [{'uri': '1.glb'}, {'uri': '2.glb'}, {'uri': '3.glb'}]}}"));
    /* Those without a range, which would follow the host. */
    rule(FAULT_GATHER,
         test_text(".glb HTTP/1.1\r\nHost: %s\r\nUser-Agent", test_server_host(server)), 0, NULL);
    test_succeeds(test_text("splatloom pack %s -o far.loom && splatloom pack tileset/three.json -o"
                            " near.loom && cmp far.loom near.loom",
                            url("tileset/three.json")));
    assert_int_equal(traffic()->most_at_once, 3);
}

/* The requests of a second session. With one set decoded, it needs both once more. */
static uint32_t requests_to_draw_again(const char *disk_limit) {
    test_session self = test_remote_open(
        url(test_streamed[1]),
        test_text(", 'adapter': {'plugin': 'streamed-sog', 'decoded_limit': 0, 'disk_limit': '%s'}",
                  disk_limit));
    test_remote_check(&self, test_streamed[1]);
    sl_session_destroy(self.session);
    self.session = sl_session_create(
        self.scene, test_settings("'raster': 'cpu-tiles', 'detail': 0"), 0, &test_error);
    CHECK_OK(self.session);
    behave();
    test_remote_check(&self, test_streamed[1]);
    test_session_close(&self);
    return traffic()->requests;
}

TEST(an_image_set_is_downloaded_once_if_the_disk_has_room) {
    behave();
    assert_int_equal(requests_to_draw_again("1MB"), 0);
    assert_int_not_equal(requests_to_draw_again("1kB"), 0);
    CHECK_HAS(test_succeeds(test_text("TMPDIR=absent splatloom render %s -o a.png --size 8x8"
                                      " --set raster=cpu-tiles",
                                      url(test_streamed[1])))
                  .err,
              "no more downloads are kept");
}

static void count_downloading(void *user, const char *work, double fraction) {
    *(uint32_t *)user += strstr(work, "downloading") && fraction >= 0 && fraction <= 1;
}

TEST(every_long_wait_while_opening_tells_its_progress) {
    const struct {
        const char *source;
        test_rule rule;
    } cases[] = {{"cloud.loom", {FAULT_STALL, NULL, 1}},
                 {"cloud.loom", {FAULT_ANSWER, NULL, 1, "503 Busy\r\nRetry-After: 1"}},
                 {"gltf/beside.gltf", {FAULT_STALL_BODY, ".bin", 1}},
                 {"streamed-sog/lod-meta.json", {FAULT_STALL, ".webp", 1}}};
    uint32_t count = 0;
    sl_context *context =
        sl_context_create(&(sl_hooks){&count, .progress = count_downloading}, &test_error);
    CHECK_OK(context);
    sl_settings *settings = sl_settings_parse(context, "{}", NULL, &test_error);
    set_timeout("0.7");
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        count = 0;
        test_server_rule(server, cases[i].rule);
        sl_scene *scene = sl_scene_open(settings, url(cases[i].source), false, &test_error);
        CHECK_OK(scene);
        CHECK(count > 0, "case %u waited in silence", i);
        sl_scene_destroy(scene);
    }
    set_timeout("5");
    sl_settings_destroy(settings);
    sl_context_destroy(context);
}

TEST(odd_answers_to_ranges_give_the_right_picture) {
    const test_fault faults[] = {FAULT_IGNORE_RANGE, FAULT_NO_LENGTH, FAULT_SHORT_RANGE};
    for (uint32_t f = 0; f < COUNT(faults); f++) {
        for (uint32_t i = 0; i < STREAMED_SCENES; i++) {
            rule(faults[f], NULL, 0, NULL);
            test_remote_draw(url(test_streamed[i]), test_streamed[i]);
            assert_true(i > 0 || faults[f] == FAULT_SHORT_RANGE || traffic()->requests == 2);
        }
    }
    /* As a cache does that has lost its copy. */
    behave();
    test_session self = test_remote_open(url("cloud.loom"), "");
    rule(FAULT_IGNORE_RANGE, NULL, 0, NULL);
    test_remote_check(&self, "cloud.loom");
    test_session_close(&self);

    rule(FAULT_WRONG_RANGE, NULL, 0, NULL);
    check_refused(url("cloud.loom"), "another range than was asked for");
}

TEST(passing_faults_change_neither_picture_nor_counters) {
    const test_rule rules[] = {{FAULT_CUT_BODY, NULL, 3},
                               {FAULT_ANSWER, NULL, 3, "503 Busy"},
                               {FAULT_ANSWER, NULL, 2, "429 Slow down"}};
    for (uint32_t i = 0; i < STREAMED_SCENES; i++) {
        const sl_counters expected = test_remote_draw(test_streamed[i], test_streamed[i]);
        for (uint32_t r = 0; r < COUNT(rules); r++) {
            set_timeout("1");
            test_server_rule(server, rules[r]);
            test_session self = test_remote_open(url(test_streamed[i]), "");
            test_server_rule(server, rules[r]);
            test_remote_check(&self, test_streamed[i]);
            const sl_counters counters = test_session_close(&self);
            assert_int_equal(traffic()->faults, rules[r].count);
            assert_memory_equal(&counters, &expected, sizeof counters);
        }
    }
    rule(FAULT_STALL_BODY, "Accept", 1, NULL);
    set_timeout("0.3");
    test_remote_draw(url("ply/big.ply"), "ply/big.ply");
    set_timeout("5");
}

TEST(lasting_faults_end_in_a_message_after_bounded_tries) {
    const struct {
        test_rule rule;
        uint32_t most_requests;
        const char *message;
    } cases[] = {
        {{FAULT_ANSWER, .answer = "404 No"}, 1, "answered 404: there is no such file"},
        {{FAULT_ANSWER, .answer = "403 No"}, 1, "access is denied"},
        {{FAULT_ANSWER, .answer = "503 Busy"}, 5, "after 5 tries, the server answered 503"},
        {{FAULT_ANSWER, .answer = "429 Busy\r\nRetry-After: 7200"}, 1, "try again in 7200 s"},
        {{FAULT_ANSWER, .answer = "302 Loop\r\nLocation: /cloud.ply"}, 11, "redirects"},
        {{FAULT_ANSWER, .answer = "200 OK\r\nTransfer-Encoding: chunked"},
         5,
         "after 5 tries, cannot be fetched"},
        {{FAULT_CUT_BODY}, 5, "partial file"},
        {{FAULT_STALL}, 2, "after 2 tries, the server stalled for 0.2 s"},
        {{FAULT_STALL_BODY}, 2, "stalled for 0.2 s"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        set_timeout(strstr(cases[i].message, "stalled") ? "0.2" : "1");
        test_server_rule(server, cases[i].rule);
        check_refused(url("cloud.ply"), cases[i].message);
        assert_in_range(traffic()->requests, 1, cases[i].most_requests);
    }
    set_timeout("5");
    test_refuses(test_text("SPLATLOOM_HTTP_TIMEOUT=soon splatloom info %s", url("cloud.ply")), 2,
                 "must be a number of seconds");
}

TEST(a_download_past_the_limit_is_refused) {
    test_succeeds("truncate -s 17G huge.ply && truncate -s 65M huge-lod-meta.json");
    behave();
    check_refused(url("huge.ply"), "larger than the limit of 16384 MiB");
    check_refused(url("huge-lod-meta.json"), "larger than the limit of 64 MiB");
}

TEST(a_download_too_large_for_memory_goes_to_disk) {
    test_succeeds("cp gltf/a.glb padded.glb && truncate -s 68M padded.glb");
    test_remote_draw(url("padded.glb"), "gltf/a.glb");
    test_refuses(test_text("TMPDIR=absent splatloom info %s", url("padded.glb")), 1,
                 "scratch file");
}

TEST(retry_after_is_honoured) {
    rule(FAULT_ANSWER, NULL, 1, "503 Busy\r\nRetry-After: 1");
    const double start_ms = sl_now_ms();
    test_remote_draw(url("ply/big.ply"), "ply/big.ply");
    assert_true(sl_now_ms() - start_ms >= 1000);
}

TEST(a_server_that_dies_loses_tiles_but_does_not_hang) {
    const test_rule rules[] = {{FAULT_STALL}, {FAULT_ANSWER, .answer = "404 No"}};
    for (uint32_t i = 0; i < STREAMED_SCENES * COUNT(rules); i++) {
        behave();
        set_timeout("0.2");
        test_session self = test_remote_open(url(test_streamed[i / 2]), "");
        test_server_rule(server, rules[i % 2]);
        test_session_take(&self, self.frame.camera);
        assert_true(self.report.unloadable_tiles > 0 && self.report.splats == 0);
        const sl_counters counters = test_session_close(&self);
        assert_int_equal(counters.leaked_leases, 0);
        /* A missing tile is not asked for again, and a dead server not for each try. */
        assert_int_equal(counters.corrupt, i % 2 ? counters.failed : 0);
        assert_true(i % 2 || traffic()->requests < counters.failed);
    }
    set_timeout("5");
}

TEST(closing_and_switching_do_not_wait_for_a_stalled_server) {
    const test_rule rules[] = {
        {FAULT_STALL}, {FAULT_STALL_BODY}, {FAULT_ANSWER, .answer = "503 Busy\r\nRetry-After: 25"}};
    set_timeout("50");
    for (uint32_t i = 0; i < STREAMED_SCENES * COUNT(rules); i++) {
        behave();
        test_session self = test_remote_open(url(test_streamed[i / 3]), ", 'clock': 'wall'");
        test_session local = test_remote_open("ply/big.ply", "");
        test_server_rule(server, rules[i % 3]);
        while (traffic()->faults == 0) {
            test_session_step(&self, 0.001);
            usleep(2000);
        }
        const double start_ms = sl_now_ms();
        if (i % 2) {
            CHECK_OK(sl_session_set_scene(self.session, local.scene, &test_error));
        }
        const sl_counters counters = test_session_close(&self);
        assert_true(sl_now_ms() - start_ms < 5000);
        assert_true(counters.cancelled > 0 && counters.failed == 0 && counters.leaked_leases == 0);
        test_session_close(&local);
    }
    set_timeout("5");
}

TEST(a_file_that_changes_is_never_mixed_in) {
    /* The size stays, and so do the bytes: only the version tells. */
    const char *const files[STREAMED_SCENES] = {"cloud.loom", "sets/2/4.webp", "gltf/a.glb"};
    behave();
    for (uint32_t i = 0; i < STREAMED_SCENES; i++) {
        test_session self = test_remote_open(url(test_streamed[i]), "");
        test_succeeds(test_text("touch -d 2001-01-01 %s", files[i]));
        test_session_take(&self, self.frame.camera);
        assert_true(self.report.unloadable_tiles > 0);
        assert_true(test_session_close(&self).corrupt > 0);
        test_remote_draw(url(test_streamed[i]), test_streamed[i]);
    }
    /* Or the source changes while it is opened, and the last request finds another file. */
    const char *const sources[] = {"ply/big.ply", test_streamed[1], test_streamed[2]};
    rule(FAULT_ANSWER, "Range: bytes=0-0", 0, "200 OK");
    for (uint32_t i = 0; i < COUNT(sources); i++) {
        check_refused(url(sources[i]), "has changed on the server");
    }
}

TEST(the_cache_follows_the_server) {
    const char *line = test_text(
        "splatloom render '%s' -o cached.png --size 8x8 --set raster=cpu-tiles --set adapter=files"
        " --set adapter.cache_from=0 && ls cache/splatloom",
        url("changing.ply?key=1"));
    behave();
    test_succeeds("cp ply/big.ply changing.ply");
    const char *listing = test_succeeds(line).out;
    behave();
    test_succeeds(line);
    assert_int_equal(traffic()->requests, 1);
    test_succeeds("touch -d 2001-01-01 changing.ply");
    test_succeeds(line);
    assert_int_equal(traffic()->requests, 4);
    /* Its name does not depend on the query, but its use does. */
    *strchr(strstr(line, "key="), '1') = '2';
    assert_string_equal(test_succeeds(line).out, listing);
    assert_int_equal(traffic()->requests, 7);
}

static void write_naming(const char *name) {
    test_succeeds(
        test_text("sed 's|\\.\\./gltf/spz.glb|%s|' tileset/tileset.json >tileset/n.json &&"
                  " sed 's|\\.\\./the%%20buffer.bin|%s|' gltf/beside.gltf >gltf/n.gltf &&"
                  " sed 's|\\.\\./sets/2/0.webp|%s|' sog/2-meta.json >sog/n.json && sed"
                  " 's|\\.\\./sets/2/meta.json|%s|' streamed-sog/lod-meta.json >sog/lod.json",
                  name, name, name, name));
}

TEST(a_remote_scene_reaches_no_local_file) {
    const char *const scenes[] = {"tileset/n.json", "gltf/n.gltf", "sog/n.json", "sog/lod.json"};
    char path[PATH_MAX];
    assert_non_null(realpath("gltf/spz.glb", path));
    const char *const names[][2] = {
        {test_text("file://%s", path), "may name only http and https"},
        {test_text("ftp://%s/gltf/spz.glb", test_server_host(other)), "only http and https"},
        {path, "404"},
        {test_text("../../../../../..%s", path), "404"}};
    behave();
    for (uint32_t i = 0; i < COUNT(names); i++) {
        write_naming(names[i][0]);
        for (uint32_t k = 0; k < COUNT(scenes); k++) {
            test_splats splats;
            assert_false(test_splats_read(url(scenes[k]), &splats, &test_error));
            CHECK_HAS(test_error.message, names[i][1]);
        }
    }
    for (uint32_t i = 0; i < 2; i++) {
        rule(FAULT_ANSWER, NULL, 0, test_text("302 Go\r\nLocation: %s", names[i][0]));
        check_refused(url("a.glb"), "other than HTTP or HTTPS");
    }
    assert_int_equal(test_server_traffic(other)->connections, 0);
}

static const char *signed_url(const char *path) {
    return test_text("http://me:SECRET@%s/%s?key=SECRET", test_server_host(server), path);
}

TEST(credentials_reach_their_own_server_only) {
    behave();
    test_remote_draw(signed_url("tileset/tileset.json"), "tileset/tileset.json");
    const char *sibling = strstr(traffic()->log, "GET /gltf/a.glb?key=SECRET ");
    assert_true(sibling && strstr(sibling, "Authorization") < strstr(sibling, "\r\n\r\n"));

    for (uint32_t i = 0; i < 2; i++) {
        write_naming(test_text("%s//%s/gltf/spz.glb", i ? "http:" : "", test_server_host(other)));
        test_remote_draw(signed_url("tileset/n.json"), "tileset/tileset.json");
    }
    rule(FAULT_ANSWER, NULL, 0,
         test_text("302 Go\r\nLocation: http://%s/tileset/tileset.json", test_server_host(other)));
    test_remote_draw(signed_url("latest"), "tileset/tileset.json");
    const char *log = test_server_traffic(other)->log;
    CHECK_HAS(log, "GET /gltf/a.glb ");
    assert_true(!strstr(log, "SECRET") && !strstr(log, "Authorization"));
}

TEST(credentials_are_never_shown_or_saved) {
    const char *const labels[][2] = {
        {"https://a:b@host:8/x@1/y.ply?c=d@e#f", "https://host:8/x@1/y.ply"},
        {"HTTP://a:b/c?d@host/y", "HTTP://host/y"},
        {"http://a@b:c@[::1]:80?x", "http://[::1]:80"},
        {"ftp://a:b@host/y", "ftp://host/y"},
        {"synthetic:museum?seed=2", "synthetic:museum?seed=2"},
        {"a//what?@.ply", "a//what?@.ply"}};
    for (uint32_t i = 0; i < COUNT(labels); i++) {
        assert_string_equal(sl_source_label(labels[i][0]).text, labels[i][1]);
    }
    behave();
    check_refused(signed_url("absent.ply"), test_text("%s: the server", url("absent.ply")));
    write_naming("absent?key=SECRET");
    test_write_text("run.json",
                    test_json("{'size': [8, 8], 'raster': 'cpu-tiles', 'camera': {'frames': 2},"
                              " 'sweep': {'scene': ['%s', '%s']}}",
                              signed_url("loom/a.loom"), signed_url("ply/big.ply")));
    test_succeeds(
        "splatloom run run.json --out said >run.txt 2>&1 && mv run.txt said || ! cat run.txt >&2");
    const char *const lines[][2] = {{"info", "tileset/n.json"}, {"info", "gltf/n.gltf"},
                                    {"info", "sog/lod.json"},   {"pack -o x.loom", "absent"},
                                    {"run", "absent"},          {"", "absent"}};
    for (uint32_t i = 0; i < COUNT(lines); i++) {
        test_succeeds(test_text("! splatloom %s '%s' >>said/run.txt 2>&1", lines[i][0],
                                signed_url(lines[i][1])));
    }
    test_succeeds("grep -q a.loom said/results.json && ! grep -r SECRET said cache >&2");
}

TEST(servers_stop_with_no_connection_left_open) {
    test_server_stop(server);
    test_server_stop(other);
}

RUN_TESTS(cmocka_unit_test(servers_start),
          cmocka_unit_test(a_flat_file_is_sniffed_once_and_fetched_once),
          cmocka_unit_test(streamed_scenes_are_known_by_content_and_load_on_demand),
          cmocka_unit_test(a_tileset_opens_without_its_splats),
          cmocka_unit_test(requests_run_in_parallel_on_kept_connections),
          cmocka_unit_test(packing_a_tileset_asks_for_several_contents_at_once),
          cmocka_unit_test(an_image_set_is_downloaded_once_if_the_disk_has_room),
          cmocka_unit_test(every_long_wait_while_opening_tells_its_progress),
          cmocka_unit_test(odd_answers_to_ranges_give_the_right_picture),
          cmocka_unit_test(passing_faults_change_neither_picture_nor_counters),
          cmocka_unit_test(lasting_faults_end_in_a_message_after_bounded_tries),
          cmocka_unit_test(a_download_past_the_limit_is_refused),
          cmocka_unit_test(a_download_too_large_for_memory_goes_to_disk),
          cmocka_unit_test(retry_after_is_honoured),
          cmocka_unit_test(a_server_that_dies_loses_tiles_but_does_not_hang),
          cmocka_unit_test(closing_and_switching_do_not_wait_for_a_stalled_server),
          cmocka_unit_test(a_file_that_changes_is_never_mixed_in),
          cmocka_unit_test(the_cache_follows_the_server),
          cmocka_unit_test(a_remote_scene_reaches_no_local_file),
          cmocka_unit_test(credentials_reach_their_own_server_only),
          cmocka_unit_test(credentials_are_never_shown_or_saved),
          cmocka_unit_test(servers_stop_with_no_connection_left_open))
