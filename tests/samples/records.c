/* The formats of fixed records: .splat, .ksplat and SPZ. */
#include "tests/samples/samples.h"

#include <libdeflate.h>
#include <zstd.h>

static void put_rgba(FILE *file, const sl_splat *splat) {
    for (uint32_t k = 0; k < 4; k++) {
        put_integer(file, quantise(k < 3 ? splat->colour[k] : splat->opacity, 0, 1, 255), 1);
    }
}

static void put_real(FILE *file, float value, bool as_half) {
    if (as_half) {
        put_integer(file, sl_half_pack(value), 2);
    } else {
        put_floats(file, &value, 1);
    }
}

void sample_write_splat(const test_sample *sample, FILE *file) {
    (void)sample;
    for (uint32_t index = 0; index < SAMPLE_SPLATS; index++) {
        const sl_splat splat = sample_splat(index);
        put_floats(file, splat.centre, 3);
        for (uint32_t k = 0; k < 3; k++) {
            put_real(file, expf(splat.log_scale[k]), false);
        }
        put_rgba(file, &splat);
        for (uint32_t k = 0; k < 4; k++) {
            put_integer(file, quantise(splat.rotation[k], -1, 1, 256), 1);
        }
    }
}

static void put_ksplat_record(const test_sample *sample, uint32_t index, FILE *file) {
    const bool halves = sample->form > 0;
    const sl_splat splat = sample_splat(index);
    for (uint32_t k = 0; k < 3; k++) {
        if (halves) {
            put_integer(file, quantise(splat.centre[k] - (float)(index + k), -5, 5, 65534), 2);
        } else {
            put_real(file, splat.centre[k], false);
        }
    }
    for (uint32_t k = 0; k < 7; k++) {
        put_real(file, k < 3 ? expf(splat.log_scale[k]) : splat.rotation[k - 3], halves);
    }
    put_rgba(file, &splat);
    for (uint32_t i = 0; i < 3 * sl_sh_coefficients(sample->sh_degree); i++) {
        const float value =
            i < 9 ? sample_sh(index, i % 3, i / 3) : sample_sh(index, 3 + (i - 9) % 5, (i - 9) / 5);
        if (sample->form == 2) {
            put_integer(file, quantise(value, -1, 2, 255), 1);
        } else {
            put_real(file, value, halves);
        }
    }
}

/* An empty section, and then one with a full bucket and two partial ones, of a splat each. */
void sample_write_ksplat(const test_sample *sample, FILE *file) {
    const uint32_t buckets = sample->form > 0;
    uint32_t header[1024 + 2 * 256] = {0x100, 2, 2, SAMPLE_SPLATS, SAMPLE_SPLATS, sample->form};
    const uint32_t section[] = {
        SAMPLE_SPLATS, SAMPLE_SPLATS,    1, 3 * buckets, 0, 12, 32767, 0, buckets,
        2 * buckets,   sample->sh_degree};
    memcpy(header + 9, (float[]){-1, 2}, 8);
    memcpy(header + 1280, section, sizeof section);
    memcpy(header + 1284, &(float){10}, 4);
    assert_int_equal(fwrite(header, sizeof header, 1, file), 1);
    put_integer(file, 1 | 1ULL << 32, 8 * buckets);
    put_floats(file, (float[]){0, 1, 2, 1, 2, 3, 2, 3, 4}, 9 * buckets);
    for (uint32_t index = 0; index < SAMPLE_SPLATS; index++) {
        put_ksplat_record(sample, index, file);
    }
}

static void put_spz_rotation(const sl_splat *splat, uint32_t version, FILE *file) {
    const float *q = splat->rotation;
    float parts[3];
    uint32_t word = smallest_three((float[]){q[1], q[2], q[3], q[0]}, parts);
    for (uint32_t k = 0; k < 3; k++) {
        word = word << 10 | (parts[k] < 0 ? 512 : 0) | quantise(fabsf(parts[k]), 0, M_SQRT1_2, 511);
        put_integer(file, quantise(q[k + 1], -1, 1, 255), version < 3);
    }
    put_integer(file, word, version < 3 ? 0 : 4);
}

enum { STREAMS = 6 };

static void put_spz_splat(const test_sample *sample, uint32_t index, FILE *streams[STREAMS]) {
    const uint32_t version = sample->form % SPZ_UNZIPPED;
    const sl_splat splat = sample_splat(index);
    for (uint32_t k = 0; k < 3; k++) {
        put_integer(streams[0],
                    version == 1 ? sl_half_pack(splat.centre[k])
                                 : (uint32_t)(int32_t)(splat.centre[k] * 1024),
                    version == 1 ? 2 : 3);
        put_integer(streams[2], quantise(sample_dc(&splat, k) * 0.15, -0.5, 0.5, 255), 1);
        put_integer(streams[3], quantise(splat.log_scale[k], -10, 6, 256), 1);
    }
    put_integer(streams[1], quantise(splat.opacity, 0, 1, 255), 1);
    put_spz_rotation(&splat, version, streams[4]);
    for (uint32_t i = 0; i < 3 * sl_sh_coefficients(sample->sh_degree); i++) {
        put_integer(streams[5], quantise(sample_sh(index, i / 3, i % 3), -1, 1, 256), 1);
    }
}

void sample_write_spz(const test_sample *sample, FILE *file) {
    enum { ROOM = 1024, EXTENSION_BYTES = 8 };
    const uint32_t version = sample->form % SPZ_UNZIPPED;
    const uint8_t used = sample->sh_degree > 0 ? STREAMS : STREAMS - 1;
    char plain[STREAMS][ROOM];
    FILE *streams[STREAMS];
    for (uint32_t i = 0; i < STREAMS; i++) {
        streams[i] = fmemopen(plain[i], ROOM, "w");
    }
    for (uint32_t index = 0; index < SAMPLE_SPLATS; index++) {
        put_spz_splat(sample, index, streams);
    }
    /* From version 3 on, it has an extension to pass over. */
    uint8_t whole[ROOM] = {'N',
                           'G',
                           'S',
                           'P',
                           (uint8_t)version,
                           [8] = SAMPLE_SPLATS,
                           [12] = (uint8_t)sample->sh_degree,
                           10,
                           version < 3 ? 0 : 2,
                           version == 4 ? used : 0,
                           32 + EXTENSION_BYTES};
    uint8_t *table = whole + 32 + EXTENSION_BYTES;
    size_t size = version == 4 ? 32 + EXTENSION_BYTES + 16U * used : 16;
    for (uint32_t i = 0; i < STREAMS; i++) {
        const uint64_t length = (uint64_t)ftell(streams[i]);
        assert_int_equal(fclose(streams[i]), 0);
        if (version == 4 && length > 0) {
            const uint64_t sizes[2] = {
                ZSTD_compress(whole + size, ROOM - size, plain[i], length, 1), length};
            memcpy(table + 16 * i, sizes, sizeof sizes);
            size += sizes[0];
        } else {
            memcpy(whole + size, plain[i], length);
            size += length;
        }
    }
    size += sample->form == 3 ? EXTENSION_BYTES : 0;
    uint8_t zipped[ROOM];
    if (sample->form < 4) {
        struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
        size = libdeflate_gzip_compress(compressor, whole, size, zipped, ROOM);
        libdeflate_free_compressor(compressor);
    }
    assert_int_equal(fwrite(sample->form < 4 ? zipped : whole, size, 1, file), 1);
}
