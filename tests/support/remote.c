#include "tests/support/remote.h"

#include "tests/samples/samples.h"
#include "tests/support/command.h"

const char *const test_streamed[STREAMED_SCENES] = {"cloud.loom", "streamed-sog/lod-meta.json",
                                                    "tileset/tileset.json"};

void test_remote_write(void) {
    test_samples_write();
    test_random random = {7};
    const test_splats cloud = test_splats_random(&random, 20000, 0, (double[]){0, 0, 0}, 2);
    test_splats_save(&cloud, "cloud.ply");
    test_succeeds("splatloom pack cloud.ply -o cloud.loom");
}

test_session test_remote_open(const char *source, const char *members) {
    test_session self = test_session_open(
        source, test_text("'raster': 'cpu-tiles', 'prefetch': 'none', 'detail': 0%s", members));
    self.frame.camera = test_camera((double[]){0, 0, 7}, (double[]){0, 0, 0});
    self.frame.camera.width = 48;
    self.frame.camera.height = 32;
    return self;
}

void test_remote_check(test_session *self, const char *path) {
    test_session local = test_remote_open(path, "");
    const test_picture expected = test_session_take(&local, local.frame.camera);
    test_session_close(&local);
    const size_t size = (size_t)expected.width * expected.height * 3;
    assert_memory_not_equal(expected.rgb, test_alloc(size, 1), size);
    const test_picture got = test_session_take(self, self->frame.camera);
    CHECK(self->report.unloadable_tiles == 0 && memcmp(got.rgb, expected.rgb, size) == 0,
          "%s looks different from a server, with %u tiles lost", path,
          self->report.unloadable_tiles);
}

sl_counters test_remote_draw(const char *source, const char *path) {
    test_session self = test_remote_open(source, "");
    test_remote_check(&self, path);
    const sl_counters counters = test_session_close(&self);
    assert_int_equal(counters.leaked_leases, 0);
    return counters;
}
