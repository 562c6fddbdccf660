#include "base/file.h"
#include "tests/samples/samples.h"

#include <glob.h>
#include <webp/encode.h>
#include <zip.h>

void test_write_webp(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height) {
    uint8_t *webp;
    const size_t size =
        WebPEncodeLosslessRGBA(rgba, (int)width, (int)height, 4 * (int)width, &webp);
    test_write(path, webp, size);
    WebPFree(webp);
}

void test_write_zip(const char *path, const char *folder, const char *prefix) {
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    glob_t files;
    assert_int_equal(glob(test_text("%s/*", folder), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = test_text("%s%s", prefix, sl_path_name(files.gl_pathv[i]));
        zip_source_t *source = zip_source_file(archive, files.gl_pathv[i], 0, 0);
        assert_true(zip_file_add(archive, name, source, 0) >= 0);
    }
    globfree(&files);
    assert_int_equal(zip_close(archive), 0);
}

enum { LOW, HIGH, SCALES, QUATS, SH0, LABELS, IMAGES };

static void encode_rotation(uint32_t version, const float wxyz[4], uint8_t pixel[4]) {
    float parts[3];
    const uint32_t largest = smallest_three(wxyz, parts);
    const double half_angle = acosf(wxyz[0]);
    for (uint32_t k = 0; k < 3; k++) {
        pixel[k] = (uint8_t)(version < 3 ? quantise(parts[k], -M_SQRT1_2, M_SQRT1_2, 255)
                                         : 1 + quantise(wxyz[k + 1] / sin(half_angle) * half_angle,
                                                        -M_PI_2, M_PI_2, 254));
    }
    pixel[3] = (uint8_t)(version < 3 ? 252 + largest : 255);
}

/* Version 1 has a range of its own for each channel of the scales. */
static void encode_splat(uint32_t version, uint32_t index, uint8_t images[IMAGES][4][4]) {
    const sl_splat splat = sample_splat(index);
    for (uint32_t k = 0; k < 3; k++) {
        const uint32_t place =
            quantise(copysignf(log1pf(fabsf(splat.centre[k])), splat.centre[k]), -2, 2 + k, 65535);
        images[LOW][index][k] = (uint8_t)place;
        images[HIGH][index][k] = (uint8_t)(place >> 8);
        images[SCALES][index][k] =
            (uint8_t)quantise(splat.log_scale[k], -3, version == 1 ? k / 2.0 - 1 : -1, 255);
        images[SH0][index][k] = (uint8_t)quantise(sample_dc(&splat, k), -2, 2, 255);
    }
    images[SH0][index][3] = (uint8_t)(version == 1   ? quantise(sample_logit(&splat), -3, 4, 255)
                                      : version == 2 ? quantise(splat.opacity, 0, 1, 255)
                                                     : quantise(sqrtf(splat.opacity), 0, 1, 204));
    encode_rotation(version, splat.rotation, images[QUATS][index]);
    /* Only version 3 has a third byte of label. */
    memcpy(images[LABELS][index], (uint8_t[]){(uint8_t)(63 + index), 0, version < 3 ? 9 : 0}, 3);
}

static const char *codebook(double low, double high) {
    const char *book = test_text("%g", low);
    for (uint32_t i = 1; i < 256; i++) {
        book = test_text("%s,%.4g", book, low + (high - low) * i / 255);
    }
    return test_text("'codebook':[%s]", book);
}

static const char *meta(const test_sample *sample, const char *at) {
    const bool first = sample->form == 1;
    return test_json(
        "{%s'means':{'shape':[3, 3],'mins':[-2,-2,-2],'maxs':[2,3,4],"
        "'files':['%s0.webp','%s1.webp']},'scales':{%s,'files':['%s2.webp']},"
        "'quats':{'files':['%s3.webp']},'sh0':{%s,'files':['%s4.webp']},"
        "'shN':{%s,'files':['%spalette.webp','%s5.webp']}}",
        first ? "" : test_text("'version':%u,'count':3,", sample->form), at, at,
        first ? "'mins':[-3,-3,-3],'maxs':[-1,-0.5,0]" : codebook(-3, -1), at, at,
        first ? "'mins':[-2,-2,-2,-3],'maxs':[2,2,2,4]" : codebook(-2, 2), at,
        first ? "'mins':-1,'maxs':1"
              : test_text("'count':128,'bands':%u,%s", sample->sh_degree, codebook(-1, 1)),
        at, at);
}

/* The images, and a meta.json of their own, go to sets/VERSION. */
void sample_write_sog(const test_sample *sample, FILE *file) {
    const char *folder = test_text("sets/%u/", sample->form);
    const uint32_t coefficients = sl_sh_coefficients(sample->sh_degree);
    uint8_t images[IMAGES][4][4];
    uint8_t palette[2 * 64 * 24][4];
    memset(images, 255, sizeof images);
    memset(palette, 255, sizeof palette);
    for (uint32_t index = 0; index < SAMPLE_SPLATS; index++) {
        encode_splat(sample->form, index, images);
        for (uint32_t i = 0; i < 3 * coefficients; i++) {
            palette[(63 + index) * coefficients + i / 3][i % 3] =
                (uint8_t)quantise(sample_sh(index, i / 3, i % 3), -1, 1, 255);
        }
    }
    CHECK_OK(sl_folder_reach(folder, 0777, &test_error));
    for (uint32_t i = 0; i < IMAGES; i++) {
        test_write_webp(test_text("%s%u.webp", folder, i), images[i][0], 2, 2);
    }
    test_write_webp(test_text("%spalette.webp", folder), palette[0], 64 * coefficients, 2);
    test_write_text(test_text("%smeta.json", folder), meta(sample, ""));
    (void)fputs(meta(sample, test_text("../%s", folder)), file);
}
