/* `plugin new` with names and places that the tutorial does not have. */
#include "tests/support/command.h"

TEST(it_overwrites_nothing) {
    test_succeeds("splatloom plugin new culling kept && echo edited >kept/kept.c && touch file");
    test_refuses("splatloom plugin new sorting kept", 1, "is there already");
    test_refuses("splatloom plugin new sorting file", 1, "is there already");
    assert_string_equal(test_read("kept/kept.c", NULL), "edited\n");
}

TEST(an_odd_name_or_kind_is_refused_and_makes_nothing) {
    const char *const names[] = {"''",
                                 "'a b'",
                                 "'a\"b'",
                                 "../up",
                                 "a/b",
                                 ".",
                                 "a.so",
                                 "-- -a",
                                 "'$(id)'",
                                 "d\xc3\xa9j\xc3\xa0",
                                 "$(printf %065d 0)"};
    test_succeeds("mkdir odd");
    for (uint32_t i = 0; i < COUNT(names); i++) {
        test_refuses(test_text("cd odd && splatloom plugin new culling %s", names[i]), 2,
                     "NAME must be");
    }
    test_refuses("cd odd && splatloom plugin new cull a", 2, "culling");
    test_refuses("cd odd && splatloom plugin new culling", 2, "KIND NAME");
    test_succeeds("rmdir odd");
}

/* It is CMake's name for a target, and a bundled plugin's. */
TEST(it_builds_with_a_reserved_name_and_without_splatloom_on_the_path) {
    test_succeeds(
        "mkdir 'a folder' && cd 'a folder' && splatloom plugin new culling all && "
        "splatloom plugin new prefetch none && for name in all none; do "
        "(PATH=${PATH#*:}; cmake -S $name -B $name/build && cmake --build $name/build) && "
        "splatloom plugin check --limit 500 $name/build/$name.so || exit 1; done");
}

RUN_TESTS(cmocka_unit_test(it_overwrites_nothing),
          cmocka_unit_test(an_odd_name_or_kind_is_refused_and_makes_nothing),
          cmocka_unit_test(it_builds_with_a_reserved_name_and_without_splatloom_on_the_path))
