/* The schema and the command agree on which configs are right. */
#include "tests/support/command.h"

/* Debian's python3-jsonschema. It checks the schema itself first, and names each file it refuses.
 */
#define VALIDATE "/usr/bin/jsonschema --error-format '{file_name} ' schema.json"

static const char *const right[] = {
    "'$schema': './schema.json'",
    "'budget': '1.5 gib', 'link': {'bandwidth': '5e1MB/s', 'latency': '0.5s'}, 'jobs.batch': 4096",
    "'budget': '25%', 'camera.far': 'unlimited', 'camera': {'up': [0, 0, 1]}, 'size': [8, 8]",
    "'sorting': {'plugin': 'qsort', 'metric': 'radial'}, 'culling': {'min_contribution': 1}",
    "'raster': 'auto', 'adapter': ['files', 'synthetic'], 'sorting.metric': 'radial'",
    ("'eviction': {'plugin': '" SL_TEST_PLUGINS "/eviction-rogue.so', 'fault': 'lazy'}"),
    "'variants': [{'name': 'a'}, {'link.seed': 2}], 'sweep': {'camera.fov': [40, 50]}"};

static const char *const wrong[] = {"'bugdet': '1GB'",
                                    "'budget': 'lots'",
                                    "'detail': -1",
                                    "'threads': 1.5",
                                    "'clock': 'sundial'",
                                    "'quality': 'yes'",
                                    "'size': [640]",
                                    "'background': [0, 0, 2]",
                                    "'camera': {'fvo': 40}",
                                    "'link.latency': '3MB'",
                                    "'eviction': 'lur'",
                                    "'eviction': 'radix'",
                                    "'sorting': {'plugin': 'qsort', 'isa': 'auto'}",
                                    "'culling': {'plugin': 'cpu-simd', 'min_contribution': -1}",
                                    "'variants': [{'culing': 'none'}]",
                                    "'variants': [{'variants': []}]",
                                    "'sweep': {'detail': 1}",
                                    "'sweep': {'camera.fov': [200]}"};

static const char *write_config(const char *name, const char *members) {
    test_write_text(name, test_json("{'scene': 'synthetic:museum', %s}", members));
    return name;
}

static int status_of_run(const char *name) {
    return test_shell("splatloom run --list-jobs %s", name).status;
}

TEST(both_take_the_right_ones) {
    test_succeeds("splatloom plugin schema >schema.json && splatloom plugin new adapter made");
    const char *files = "-i made/experiment.json";
    for (uint32_t i = 0; i < COUNT(right); i++) {
        const char *name = write_config(test_text("right-%u.json", i), right[i]);
        CHECK(status_of_run(name) == 0, "run refuses %s", right[i]);
        files = test_text("%s -i %s", files, name);
    }
    test_succeeds(test_text("for file in '" SL_TEST_SOURCE "'/configs/*.json; do "
                            "set -- \"$@\" -i \"$file\"; done; " VALIDATE " \"$@\" %s",
                            files));
}

TEST(both_refuse_the_wrong_ones) {
    const char *files = "";
    for (uint32_t i = 0; i < COUNT(wrong); i++) {
        const char *name = write_config(test_text("wrong-%u.json", i), wrong[i]);
        CHECK(status_of_run(name) == 2, "run takes %s", wrong[i]);
        files = test_text("%s -i %s", files, name);
    }
    const char *refused =
        test_shell("splatloom plugin schema >schema.json; " VALIDATE "%s", files).err;
    for (uint32_t i = 0; i < COUNT(wrong); i++) {
        CHECK(strstr(refused, test_text("wrong-%u.json ", i)), "the schema takes %s", wrong[i]);
    }
}

TEST(every_key_has_its_help) {
    const cJSON *keys =
        sl_json_get(test_parse(test_succeeds("splatloom plugin schema").out), "definitions");
    assert_true(cJSON_GetArraySize(keys) > 40);
    for (const cJSON *key = keys->child; key; key = key->next) {
        CHECK(sl_json_get(key, "description") || sl_json_get(key, "properties"), "%s has no help",
              key->string);
    }
}

RUN_TESTS(cmocka_unit_test(both_take_the_right_ones), cmocka_unit_test(both_refuse_the_wrong_ones),
          cmocka_unit_test(every_key_has_its_help))
