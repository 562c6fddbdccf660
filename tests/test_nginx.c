/* Every format from nginx, which the test starts on loopback as the user who runs it. */
#include "base/file.h"
#include "tests/samples/samples.h"
#include "tests/support/command.h"
#include "tests/support/remote.h"
#include "tests/support/server.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t nginx;
static uint16_t plain_port, secure_port;

static const char *plain(const char *path) {
    return test_text("http://127.0.0.1:%u/%s", plain_port, path);
}

static const char *secure(const char *path) {
    return test_text("https://127.0.0.1:%u/%s", secure_port, path);
}

static void write_config(void) {
    test_write_text(
        "nginx.conf",
        test_text("daemon off; master_process off; pid nginx.pid; events {}\n"
                  "http { log_format short '$status $request_uri'; access_log access.log short;\n"
                  "  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;\n"
                  "  uwsgi_temp_path temp; scgi_temp_path temp;\n"
                  "  server { listen 127.0.0.1:%u; listen 127.0.0.1:%u ssl http2; root .;\n"
                  "    ssl_certificate cert.pem; ssl_certificate_key key.pem;\n"
                  "    location /zipped/ { gzip_static always; }\n"
                  "    location = /up { return 301 %s; }\n"
                  "    location = /down { return 301 %s; } } }\n",
                  plain_port, secure_port, secure("tileset/tileset.json"), plain("cloud.loom")));
}

TEST(nginx_starts) {
    test_remote_write();
    test_succeeds(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        " -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem");
    const int listeners[2] = {test_listen(&plain_port), test_listen(&secure_port)};
    close(listeners[0]);
    close(listeners[1]);
    write_config();
    char folder[PATH_MAX];
    assert_non_null(getcwd(folder, sizeof folder));
    char *const arguments[] = {"nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr", NULL};
    nginx = fork();
    if (nginx == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvp(*arguments, arguments);
        _exit(1);
    }
    /* It writes this file once it listens. */
    while (access("nginx.pid", F_OK) != 0) {
        CHECK(nginx > 0 && waitpid(nginx, NULL, WNOHANG) == 0,
              "nginx did not start; scripts/test puts one on the PATH");
        usleep(2000);
    }
    assert_int_equal(setenv("SSL_CERT_FILE", "cert.pem", 1), 0);
}

TEST(every_format_draws_as_from_disk) {
    for (const test_sample *sample = test_samples; sample->path; sample++) {
        test_remote_draw(plain(sample->path), sample->path);
    }
}

TEST(streamed_scenes_draw_and_count_as_from_disk_over_https) {
    for (uint32_t i = 0; i < STREAMED_SCENES; i++) {
        const sl_counters local = test_remote_draw(test_streamed[i], test_streamed[i]);
        const sl_counters remote = test_remote_draw(secure(test_streamed[i]), test_streamed[i]);
        assert_memory_equal(&local, &remote, sizeof local);
    }
    const char *log = test_read("access.log", NULL);
    CHECK_HAS(log, "206 /cloud.loom");
    assert_null(strstr(log, "200 /cloud.loom"));
}

TEST(files_that_are_stored_compressed_are_unpacked) {
    test_succeeds("mkdir zipped && cp -r cloud.loom gltf sets tileset zipped && gzip -1r zipped");
    test_remote_draw(plain("zipped/tileset/tileset.json"), "tileset/tileset.json");
    test_remote_draw(plain("zipped/cloud.loom"), "cloud.loom");
}

TEST(certificates_are_verified) {
    const char *const refusal = "certificate cannot be verified";
    test_refuses(test_text("env -u SSL_CERT_FILE splatloom info %s", secure("cloud.loom")), 1,
                 refusal);
    test_refuses(test_text("SSL_CERT_FILE= splatloom info %s", secure("cloud.loom")), 1, refusal);
    test_refuses(test_text("splatloom info https://localhost:%u/cloud.loom", secure_port), 1,
                 refusal);
}

TEST(https_leads_only_to_https) {
    test_remote_draw(plain("up"), "tileset/tileset.json");
    test_refuses(test_text("splatloom info %s", secure("down")), 1, "other than HTTPS");
    test_succeeds(test_text("sed 's|\\.\\./gltf/|%s|' tileset/tileset.json >tileset/mixed.json",
                            plain("gltf/")));
    test_remote_draw(plain("tileset/mixed.json"), "tileset/tileset.json");
    test_refuses(test_text("splatloom info %s", secure("tileset/mixed.json")), 1,
                 "only https URLs");
    test_refuses("splatloom info tileset/mixed.json", 1, "a scene on disk may not name a URL");
}

TEST(the_commands_take_urls) {
    for (uint32_t i = 0; i < STREAMED_SCENES; i++) {
        const char *path = test_streamed[i];
        test_succeeds(test_text("splatloom info %s >a && splatloom info %s >b && cmp a b &&"
                                " splatloom pack %s -o a.loom && splatloom pack %s -o b.loom &&"
                                " cmp a.loom b.loom",
                                path, secure(path), path, secure(path)));
    }
    const char *render = "splatloom render --size 48x32 --set raster=cpu-tiles";
    test_succeeds(test_text("%s cloud.loom -o a.png && %s %s -o b.png && cmp a.png b.png", render,
                            render, secure("cloud.loom")));
}

TEST(a_sweep_resumes_with_a_renewed_token) {
    test_write_text("c.json", test_json("{'replay': true, 'camera.frames': 2}"));
    const char *run = test_text("splatloom run c.json --out o --scene '%s'", secure("cloud.loom"));
    CHECK_HAS(test_succeeds(test_text("%s'?token=1' && %s'?token=2'", run, run)).err,
              "already has 1 of the 1 jobs");
}

TEST(nginx_stops) {
    assert_true(nginx > 0 && kill(nginx, SIGKILL) == 0 && waitpid(nginx, NULL, 0) == nginx);
}

RUN_TESTS(cmocka_unit_test(nginx_starts), cmocka_unit_test(every_format_draws_as_from_disk),
          cmocka_unit_test(streamed_scenes_draw_and_count_as_from_disk_over_https),
          cmocka_unit_test(files_that_are_stored_compressed_are_unpacked),
          cmocka_unit_test(certificates_are_verified), cmocka_unit_test(https_leads_only_to_https),
          cmocka_unit_test(the_commands_take_urls),
          cmocka_unit_test(a_sweep_resumes_with_a_renewed_token), cmocka_unit_test(nginx_stops))
