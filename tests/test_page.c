#include "tests/support/splats.h"

TEST(a_splat_takes_32_to_80_bytes) {
    const uint32_t bytes[] = {32, 44, 60, 80};
    for (uint32_t degree = 0; degree <= 3; degree++) {
        assert_int_equal(sl_page_bytes(degree), bytes[degree] * SL_PAGE_SPLATS);
        assert_int_equal(sl_packed_bytes(degree), bytes[degree]);
    }
}

TEST(halves_are_ieee_and_saturate) {
    const struct {
        float value;
        uint16_t half;
    } cases[] = {{0, 0},          {1, 0x3c00},     {-2, 0xc000},       {0.333333F, 0x3555},
                 {65504, 0x7bff}, {1e30F, 0x7bff}, {0x1p-14F, 0x0400}, {1e-9F, 0}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(sl_half_pack(cases[i].value), cases[i].half);
    }
    for (uint16_t half = 0x0400; half <= 0x7bff; half++) {
        assert_int_equal(sl_half_pack(sl_half_unpack(half)), half);
    }
}

static void check_round_trip(const sl_splat *before, const sl_splat *after, uint32_t degree) {
    double dot = 0;
    for (uint32_t k = 0; k < 4; k++) {
        dot += before->rotation[k] * after->rotation[k];
    }
    CHECK_NEAR(fabs(dot) / sqrtf(sl_rotation_length2(before->rotation)), 1, 4e-6);
    assert_memory_equal(before->centre, after->centre, sizeof after->centre);
    CHECK_NEAR(after->opacity, before->opacity, before->opacity / 2000);
    for (uint32_t k = 0; k < 3; k++) {
        CHECK_NEAR(after->log_scale[k], before->log_scale[k], 4e-4);
        CHECK_NEAR(after->colour[k], before->colour[k], 5e-4);
    }
    for (uint32_t k = 0; k < 3 * sl_sh_coefficients(degree); k++) {
        CHECK_NEAR(after->sh[k], before->sh[k], 0.3 / 250);
    }
}

TEST(packing_keeps_centres_exactly_and_the_rest_closely) {
    for (uint32_t degree = 0; degree <= 3; degree++) {
        test_random random = {degree};
        const test_splats scene =
            test_splats_random(&random, 3000, degree, (double[]){1e4, 0, 0}, 50);
        scene.splats[7].centre[1] = 1e7F;
        const test_pool made = test_pool_make(&scene, &random);
        for (uint32_t i = 0; i < scene.count; i++) {
            sl_splat unpacked = {0};
            sl_slot_splat(&made.pool, made.slots[i], &unpacked);
            check_round_trip(&scene.splats[i], &unpacked, degree);
        }
    }
}

TEST(the_radius_is_where_alpha_falls_to_1_in_255) {
    test_splats scene = test_splats_make(1);
    const float opacities[] = {0.01F, 0.5F, 1, 40};
    for (uint32_t i = 0; i < COUNT(opacities); i++) {
        sl_packed_splat packed;
        scene.splats->opacity = opacities[i];
        memcpy(scene.splats->log_scale, (float[]){-INFINITY, logf(2), -1}, 3 * sizeof(float));
        sl_splat_pack(scene.splats, 0, &packed);
        const double exact = 2 * sqrt(2 * log(255.0 * opacities[i]));
        CHECK_NEAR(sl_radius_unpack(packed.radius) / exact, 1.006, 0.006);
    }
}

RUN_TESTS(cmocka_unit_test(a_splat_takes_32_to_80_bytes),
          cmocka_unit_test(halves_are_ieee_and_saturate),
          cmocka_unit_test(packing_keeps_centres_exactly_and_the_rest_closely),
          cmocka_unit_test(the_radius_is_where_alpha_falls_to_1_in_255))
