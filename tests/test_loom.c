/* `pack`, the .loom file, and the cache of scenes packed on opening. */
#include "app/metrics.h"
#include "formats/lod/pack.h"
#include "formats/loom/loom.h"
#include "formats/loom/stamp.h"
#include "tests/support/command.h"

#include <fcntl.h>
#include <unistd.h>

#define VIEW " --eye 0,0,9 --target 0,0,0 --up 0,1,0 --size 96x60"

static test_splats save_scene(const char *path, uint32_t count, uint32_t seed) {
    const test_splats scene =
        test_splats_random(&(test_random){seed}, count, 1, (double[]){0, 0, 0}, 3);
    test_splats_save(&scene, path);
    return scene;
}

static sl_loom open_loom(const char *path) {
    sl_loom loom;
    CHECK_OK(sl_loom_open(&loom, &test_host, open(path, O_RDONLY | O_CLOEXEC), false, &test_error));
    return loom;
}

static int by_centre(const void *a, const void *b) { return memcmp(a, b, 3 * sizeof(float)); }

/* The leaves hold each valid splat once, and every tile lies within its parent and is finer. */
static void check_packed(const char *path, const test_splats *source) {
    test_splats leaves;
    CHECK_OK(test_splats_read(path, &leaves, &test_error));
    sl_splat *valid = test_alloc(source->count, sizeof *valid);
    uint32_t count = 0;
    for (uint32_t i = 0; i < source->count; i++) {
        valid[count] = source->splats[i];
        count += sl_splat_valid(&valid[count], source->sh_degree);
    }
    assert_int_equal(leaves.count, count);
    qsort(valid, count, sizeof *valid, by_centre);
    qsort(leaves.splats, count, sizeof *valid, by_centre);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(by_centre(&valid[i], &leaves.splats[i]), 0);
    }
    sl_loom loom = open_loom(path);
    assert_int_equal(loom.info.skipped, source->count - count);
    for (const sl_tile *tile = loom.info.tiles; tile < loom.info.tiles + loom.info.tile_count;
         tile++) {
        assert_in_range(tile->splat_count, count > 0, 4096);
        assert_true(tile->child_count <= 4 && tile->child_count != 1);
        for (const sl_tile *child = loom.info.tiles + tile->first_child;
             child < loom.info.tiles + tile->first_child + tile->child_count; child++) {
            sl_bounds both = tile->bounds;
            sl_bounds_add(&both, &child->bounds);
            assert_memory_equal(&both, &tile->bounds, sizeof both);
            assert_true(tile->error >= child->error);
        }
    }
    sl_loom_close(&loom);
}

TEST(pack_keeps_every_splat_and_is_the_same_at_any_thread_count) {
    const uint32_t counts[] = {0, 1, 4096, 4097, 16385, 70000};
    for (uint32_t i = 0; i < COUNT(counts); i++) {
        const test_splats scene = save_scene("s.ply", counts[i], i);
        test_succeeds("splatloom pack s.ply -o a/1.loom --set threads=1 && "
                      "splatloom pack s.ply -o a/3.loom --set threads=3 && cmp a/1.loom a/3.loom");
        check_packed("a/1.loom", &scene);
    }
    assert_string_equal(test_succeeds("ls -A a").out, "1.loom\n3.loom\n");
    assert_string_equal(test_text("%s", test_succeeds("splatloom info s.ply | tail -n +2").out),
                        test_succeeds("splatloom info a/1.loom | tail -n +2").out);
    test_succeeds("splatloom render s.ply -o 1.png" VIEW
                  " && splatloom render a/1.loom -o 2.png" VIEW " && cmp 1.png 2.png");
}

TEST(a_scene_larger_than_a_bucket_is_packed_through_scratch_files) {
    for (uint32_t style = 0; style < 3; style++) {
        const test_splats scene = save_scene("s.ply", 60000, style);
        for (uint32_t i = 0; style > 0 && i < scene.count; i++) {
            /* Most of them in one place, or most of them invalid. */
            memcpy(scene.splats[i].centre,
                   i % 5 ? (float[]){style == 1 ? 1 : NAN, 1, 1} : (float[]){(float)i, 0, 0},
                   3 * sizeof(float));
        }
        test_splats_save(&scene, "s.ply");
        sl_pack_job job = {&test_host,
                           sl_read_file,
                           "s.ply",
                           0,
                           5000,
                           NULL,
                           open("big.loom", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                           "big.loom"};
        CHECK_OK(sl_pack(&job, &test_error));
        sl_close(&job.descriptor);
        check_packed("big.loom", &scene);
    }
}

TEST(the_header_is_as_documented_and_damage_to_it_or_the_index_is_refused) {
    save_scene("s.ply", 3, 0);
    test_succeeds("splatloom pack s.ply -o s.loom");
    size_t size;
    uint8_t *bytes = (uint8_t *)test_read("s.loom", &size);
    assert_int_equal(size, 4096 + 256 * 44 + 64);
    assert_memory_equal(bytes, "\x89LOOM\r\n\x1a\1\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\3\0\0\0\0\0\0\0",
                        32);
    assert_string_equal((char *)bytes + 264, "ply");
    const sl_settings *settings = test_settings("'threads': 1");
    for (size_t at = 0; at < size; at = at == 287 ? size - 64 : at + 1) {
        test_write("cut.loom", bytes, at);
        assert_null(sl_scene_open(settings, "cut.loom", false, &test_error));
        CHECK_HAS(test_error.message, "cut off");
        bytes[at] ^= 4;
        test_write("bad.loom", bytes, size);
        bytes[at] ^= 4;
        assert_null(sl_scene_open(settings, "bad.loom", false, &test_error));
        CHECK_HAS(test_error.message, at < 8 ? "not a .loom" : at < 12 ? "version" : "corrupt");
    }
}

static void damage_tile(const char *path, uint32_t tile) {
    sl_loom loom = open_loom(path);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    assert_true(sl_write_at(descriptor, "damage", 6, loom.entries[tile].offset + 100));
    sl_close(&descriptor);
    sl_loom_close(&loom);
}

TEST(a_corrupt_tile_is_reported_and_its_parent_stays_on_screen) {
    save_scene("s.ply", 65536, 1);
    test_succeeds("splatloom pack s.ply -o s.loom && splatloom render s.loom -o good.png" VIEW);
    damage_tile("s.loom", 20);
    const test_outcome drawn = test_shell("splatloom render s.loom -o bad.png" VIEW);
    assert_int_equal(drawn.status, 1);
    CHECK_HAS(drawn.err, "s.loom: tile 20, at byte");
    CHECK_HAS(drawn.err, "is corrupt");
    test_succeeds("splatloom render s.loom -o root.png --set detail=1e6" VIEW);
    const double with_parent = test_psnr(test_read_png("good.png"), test_read_png("bad.png"));
    assert_true(isfinite(with_parent) &&
                with_parent > 3 + test_psnr(test_read_png("good.png"), test_read_png("root.png")));

    test_write_text("p.json",
                    test_json("{'keyframes': [{'t': 0, 'eye': [0, 0, 30], 'target': [0, 0, 0]}]}"));
    test_write_text("c.json",
                    test_json("{'scene': 's.loom', 'raster': 'none', 'detail': 0, 'budget': '1x',"
                              " 'camera': {'path': 'p.json', 'frames': 20}}"));
    assert_int_equal(test_shell("splatloom run c.json --out out").status, 1);
    CHECK_NEAR(sl_result_number(test_run("out", 0), "counters.corrupt"), 1, 0);
    CHECK_NEAR(sl_result_number(test_run("out", 0), "counters.hole_frames"), 0, 0);
    CHECK_HAS(test_read("out/events.jsonl", NULL),
              "\"tile\":20,\"bytes\":180224,\"cause\":\"corrupt\"");
    /* Twelve leaves, and one parent for the other four. */
    assert_string_equal(test_succeeds("tail -n 1 out/frames.csv | cut -d, -f16-18").out,
                        test_text("1,0,%d\n", 13 * 4096));
}

TEST(a_pack_that_is_killed_or_runs_out_of_disk_leaves_the_old_file_whole) {
#define LONG_PACK "splatloom pack 'synthetic:museum?splats=40000000' -o k/old.loom"
#define ONCE_BEGUN " & while [ ! -e k/old.loom.partial ]; do sleep 0.01; done; "
    save_scene("s.ply", 9, 0);
    test_succeeds("splatloom pack s.ply -o k/old.loom && cp k/old.loom copy.loom");
    test_refuses("ulimit -f 200; splatloom pack 'synthetic:museum?splats=50000' -o k/old.loom", 1,
                 "File too large");
    test_refuses("ulimit -f 200; " LONG_PACK, 1, "File too large");
    test_refuses("head -c 600 s.ply >cut.ply; splatloom pack cut.ply -o k/old.loom", 1, "cut off");
    test_shell(LONG_PACK ONCE_BEGUN "sleep 0.1; kill -TERM $!; wait");
    assert_string_equal(test_succeeds("cmp k/old.loom copy.loom && ls -A k").out, "old.loom\n");
    test_shell(LONG_PACK ONCE_BEGUN "kill -KILL $!; wait");
    test_succeeds("cmp k/old.loom copy.loom && splatloom pack s.ply -o k/old.loom");
    assert_string_equal(test_succeeds("cmp k/old.loom copy.loom && ls -A k").out, "old.loom\n");
}

TEST(pack_keeps_a_private_file_private) {
    save_scene("s.ply", 9, 0);
    assert_string_equal(test_succeeds("touch p.loom && chmod 600 p.loom && splatloom pack s.ply -o "
                                      "p.loom >/dev/null && stat -c %a p.loom")
                            .out,
                        "600\n");
}

TEST(pack_writes_where_a_link_leads) {
    save_scene("s.ply", 9, 0);
    test_succeeds("mkdir links far && ln -s ../far/file links/second && ln -s second links/a.loom");
    /* The first time there is no such file. */
    for (uint32_t i = 0; i < 2; i++) {
        test_succeeds("splatloom pack s.ply -o links/a.loom && test -L links/a.loom &&"
                      " test -L links/second && splatloom info far/file && : >far/file");
    }
    test_refuses("ln -s loop.loom loop.loom && splatloom pack s.ply -o loop.loom", 1,
                 "Too many levels of symbolic links");
}

TEST(pack_never_writes_over_its_source) {
    save_scene("s.ply", 9, 0);
    test_succeeds("splatloom pack s.ply -o s.loom && cp s.ply x.loom.partial && ln -s s.ply "
                  "link.loom && cp s.ply before");
    test_refuses("splatloom pack s.loom -o ./s.loom", 2, "destroy the source");
    test_refuses("splatloom pack s.ply -o link.loom", 2, "destroy the source");
    test_refuses("splatloom pack x.loom.partial -o x.loom", 2, "destroy the source");
    test_refuses("splatloom pack s.ply -o s.ply", 2, "ends in .loom");
    test_succeeds("cmp s.ply before && cmp x.loom.partial before");
}

#define CACHED(scene, limit)                                                                       \
    "splatloom run cached.json --scene " scene " --set adapter.cache_limit=" limit                 \
    " --out $(mktemp -d -p .) >/dev/null"
#define ENTRIES "ls -i cache/splatloom"

TEST(a_large_scene_is_packed_once_and_again_when_it_changes) {
    test_write_text(
        "cached.json",
        test_json("{'scene': 'x', 'raster': 'none', 'camera': {'frames': 2}, 'detail': 0,"
                  " 'adapter': {'plugin': 'files', 'cache_from': 1000}}"));
    save_scene("a.ply", 30000, 1);
    test_succeeds("for i in 1 2 3; do " CACHED(
        "a.ply", "4MB") " & ids=\"$ids $!\"; done; for i in $ids; do wait $i || exit 1; done");
    const char *first = test_succeeds(ENTRIES).out;
    assert_int_equal(strchr(first, '\n')[1], '\0');
    assert_string_equal(test_succeeds(CACHED("a.ply", "4MB") " && " ENTRIES).out, first);

    /* The same size and the same date. */
    test_succeeds("cp -p a.ply old.ply && sleep 0.02");
    save_scene("a.ply", 30000, 2);
    const char *expected =
        test_succeeds("touch -r old.ply a.ply && XDG_CACHE_HOME=/nowhere splatloom info a.ply").out;
    assert_string_equal(test_succeeds(CACHED("a.ply", "4MB") " && splatloom info a.ply").out,
                        expected);
    assert_string_not_equal(test_succeeds(ENTRIES).out, first);

    /* Damage is reported once, and then mended. */
    damage_tile(strtok(test_text("%s", test_succeeds("ls cache/splatloom/*").out), "\n"), 0);
    CHECK_HAS(test_shell(CACHED("a.ply", "4MB")).err, "packed afresh next time");
    test_succeeds(CACHED("a.ply", "4MB"));
}

/* A tileset, a second one, a GLB whose name hides what it is, and a buffer with a space in its
 * name. */
TEST(a_stamp_follows_every_file_that_a_scene_leads_to) {
    static const char glb[] =
        "glTF\2\0\0\0\x38\0\0\0\x24\0\0\0JSON{\"buffers\":[{\"uri\":\"a%20b.bin\"}]}   ";
    test_write("content.dat", glb, sizeof glb - 1);
    test_write_text("top.json", test_json("{'geometricError': 1, 'uri': 'inner.json'}"));
    test_write_text("inner.json",
                    test_json("{'geometricError': 1, 'uris': ['top.json', 'content.dat']}"));
    test_write_text("a b.bin", "one");
    const uint64_t before = sl_stamp_files("top.json", 1);
    test_write_text("other.bin", "unrelated");
    assert_int_equal(sl_stamp_files("top.json", 1), before);
    test_write_text("a b.bin", "three");
    assert_int_not_equal(sl_stamp_files("top.json", 1), before);
}

static uint32_t progress_count;

static void count_progress(const char *work, double fraction) {
    progress_count += *work && fraction > 0 && fraction <= 1;
}

TEST(a_hash_takes_in_all_of_a_large_file_and_tells_its_progress) {
    test_succeeds("truncate -s 40000000 large.splat && cp large.splat copy.splat");
    const uint64_t before = sl_hash_scene("large.splat", count_progress);
    assert_int_equal(progress_count, 2);
    assert_int_equal(sl_hash_scene("copy.splat", count_progress), before);
    test_succeeds("printf x | dd of=large.splat bs=1 seek=9 conv=notrunc &&"
                  " printf x | dd of=copy.splat bs=1 seek=39999999 conv=notrunc");
    assert_int_not_equal(sl_hash_scene("large.splat", count_progress), before);
    assert_int_not_equal(sl_hash_scene("copy.splat", count_progress), before);
}

TEST(the_cache_stays_under_its_limit_and_spares_other_files) {
    save_scene("b.ply", 30000, 3);
    save_scene("c.ply", 30000, 4);
    test_succeeds(
        "cd cache/splatloom && echo mine >mine.loom && echo left >0123456789abcdef.loom.partial");
    const char *oldest = test_succeeds("ls cache/splatloom | grep -v -e mine -e partial").out;
    const char *now = test_succeeds(CACHED("b.ply", "4.5MB") " && " CACHED(
                                        "c.ply", "4.5MB") " && ls cache/splatloom")
                          .out;
    assert_true(!strstr(now, oldest) && !strstr(now, "partial") && strstr(now, "mine.loom"));
    assert_string_equal(test_succeeds("ls cache/splatloom | wc -l").out, "3\n");

    /* Without the cache, a large scene goes to a temporary file and a small one to memory. All but
     * one of these splats are NaNs, which is quick to pack. */
    test_succeeds(
        "head -c 48000000 /dev/zero | tr '\\0' '\\377' >l.splat && truncate -s +32 l.splat");
#define UNCACHED(scene)                                                                            \
    "splatloom render " scene " -o a.png --size 8x8 --set raster=cpu-tiles --set adapter=files "   \
    "--set adapter.cache_from=0 --set adapter.cache_limit=1kB"
    test_succeeds("TMPDIR=. " UNCACHED("l.splat"));
    CHECK_HAS(test_shell("TMPDIR=absent " UNCACHED("l.splat")).err, "scratch file");
    test_succeeds("TMPDIR=absent " UNCACHED("a.ply"));
    CHECK_HAS(test_succeeds("TMPDIR=. " CACHED("a.ply", "1MB")).err,
              "larger than adapter.cache_limit");
    CHECK_HAS(test_succeeds("TMPDIR=. XDG_CACHE_HOME=\"$PWD/a.ply\" " CACHED("a.ply", "1GB")).err,
              "cannot be cached");
    assert_string_equal(test_succeeds("ls cache/splatloom").out, now);
}

RUN_TESTS(cmocka_unit_test(pack_keeps_every_splat_and_is_the_same_at_any_thread_count),
          cmocka_unit_test(a_scene_larger_than_a_bucket_is_packed_through_scratch_files),
          cmocka_unit_test(the_header_is_as_documented_and_damage_to_it_or_the_index_is_refused),
          cmocka_unit_test(a_corrupt_tile_is_reported_and_its_parent_stays_on_screen),
          cmocka_unit_test(a_pack_that_is_killed_or_runs_out_of_disk_leaves_the_old_file_whole),
          cmocka_unit_test(pack_keeps_a_private_file_private),
          cmocka_unit_test(pack_writes_where_a_link_leads),
          cmocka_unit_test(pack_never_writes_over_its_source),
          cmocka_unit_test(a_large_scene_is_packed_once_and_again_when_it_changes),
          cmocka_unit_test(a_stamp_follows_every_file_that_a_scene_leads_to),
          cmocka_unit_test(a_hash_takes_in_all_of_a_large_file_and_tells_its_progress),
          cmocka_unit_test(the_cache_stays_under_its_limit_and_spares_other_files))
