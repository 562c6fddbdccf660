#include "tests/samples/samples.h"

typedef struct column {
    const char *type, *name;
    double value;
} column;

/* In an order that no writer uses. */
static uint32_t list_columns(const test_sample *sample, uint32_t index, column *columns) {
    static const char *const rotation_types[] = {"char", "int16", "int", "int8"};
    const bool mixed = sample->form == PLY_MIXED_TYPES;
    const sl_splat splat = sample_splat(index);
    uint32_t count = 0;
    columns[count++] = (column){"ushort", "label", 7};
    columns[count++] = mixed ? (column){"double", "opacity_linear", splat.opacity}
                             : (column){"float", "opacity", sample_logit(&splat)};
    for (uint32_t k = 4; k-- > 0;) {
        columns[count++] = (column){mixed ? rotation_types[k] : "float", test_text("rot_%u", k),
                                    roundf(splat.rotation[k] * 5)};
    }
    const uint32_t coefficients = sl_sh_coefficients(sample->sh_degree);
    for (uint32_t k = 3; k-- > 0;) {
        columns[count++] = (column){"float32", test_text("scale_%u", k), splat.log_scale[k]};
        columns[count++] = (column){"float", test_text("f_dc_%u", k), sample_dc(&splat, k)};
        columns[count++] = (column){"float", test_text("n%c", "xyz"[k]), 0};
        columns[count++] =
            (column){mixed ? "float64" : "float", test_text("%c", "xyz"[k]), splat.centre[k]};
        for (uint32_t i = 0; i < coefficients; i++) {
            columns[count++] = (column){"float", test_text("f_rest_%u", k * coefficients + i),
                                        sample_sh(index, i, k)};
        }
    }
    return count;
}

static void put_value(FILE *file, uint32_t form, const char *type, double value) {
    if (form == PLY_ASCII) {
        (void)fprintf(file, "%.9g \t", value);
        return;
    }
    const uint32_t size = strstr("double float64", type) && strcmp(type, "float") != 0 ? 8
                          : strstr("uchar int8", type) && strcmp(type, "int") != 0     ? 1
                          : strstr(type, "short") || strstr(type, "16")                ? 2
                                                                                       : 4;
    uint64_t bits = (uint64_t)(int64_t)value;
    if (size == 8) {
        memcpy(&bits, &value, size);
    } else if (*type == 'f') {
        memcpy(&bits, &(float){(float)value}, size);
    }
    put_integer(file, form == PLY_BIG ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits, size);
}

void sample_write_ply(const test_sample *sample, FILE *file) {
    const uint32_t form = sample->form;
    const char *row_end = form == PLY_ASCII ? "\r\n" : "";
    column columns[100];
    uint32_t count = list_columns(sample, 0, columns);
    (void)fprintf(
        file,
        "ply%s\r\nformat %s 1.0\r\ncomment made up\r\nobj_info none\r\nelement track 2\r\n"
        "property list uchar short views\r\nproperty float error\r\nelement vertex %d\r\n",
        form == PLY_ASCII ? " " : "",
        form == PLY_ASCII ? "ascii"
        : form == PLY_BIG ? "binary_big_endian"
                          : "binary_little_endian",
        SAMPLE_SPLATS);
    for (uint32_t i = 0; i < count; i++) {
        (void)fprintf(file, "property %s %s\r\n", columns[i].type, columns[i].name);
    }
    (void)fputs("element after 0\r\nproperty list uchar int indices\r\nend_header\r\n", file);
    for (uint32_t length = 0; length <= 2; length += 2) {
        put_value(file, form, "uchar", length);
        for (uint32_t i = 0; i <= length; i++) {
            put_value(file, form, i < length ? "short" : "float", 9);
        }
        (void)fputs(row_end, file);
    }
    for (uint32_t index = 0; index < SAMPLE_SPLATS; index++) {
        count = list_columns(sample, index, columns);
        for (uint32_t i = 0; i < count; i++) {
            put_value(file, form, columns[i].type, columns[i].value);
        }
        (void)fputs(row_end, file);
    }
}

static uint32_t pack_vector(const float vector[3], const float low[3], const float high[3]) {
    return quantise(vector[0], low[0], high[0], 2047) << 21 |
           quantise(vector[1], low[1], high[1], 1023) << 11 |
           quantise(vector[2], low[2], high[2], 2047);
}

/* Form 1 has no bounds for its colours. */
void sample_write_compressed_ply(const test_sample *sample, FILE *file) {
    static const char *const names[] = {"x",       "y", "z", "scale_x", "scale_y",
                                        "scale_z", "r", "g", "b"};
    const float wide = sample->form == 1 ? 0 : 0.25F;
    const float low[9] = {-2, -3, -1, -3, -4, -5, -wide, 0, -wide};
    const float high[9] = {1, 2, 3, -1, 0, -1, 1, 1 + wide, 1 + wide};
    const uint32_t ranges = sample->form == 1 ? 6 : 9;
    const uint32_t coefficients = sl_sh_coefficients(sample->sh_degree);
    (void)fputs("ply\nformat binary_little_endian 1.0\nelement chunk 1\n", file);
    for (uint32_t i = 0; i < 2 * ranges; i++) {
        (void)fprintf(file, "property float %s_%s\n", i < ranges ? "min" : "max",
                      names[i % ranges]);
    }
    (void)fprintf(file,
                  "element vertex 3\nproperty uint packed_position\nproperty uint packed_rotation\n"
                  "property uint packed_scale\nproperty uint packed_color\n%s",
                  coefficients ? "element sh 3\n" : "");
    for (uint32_t i = 0; i < 3 * coefficients; i++) {
        (void)fprintf(file, "property uchar f_rest_%u\n", i);
    }
    (void)fputs("end_header\n", file);
    put_floats(file, low, ranges);
    put_floats(file, high, ranges);
    for (uint32_t index = 0; index < SAMPLE_SPLATS; index++) {
        const sl_splat splat = sample_splat(index);
        float parts[3];
        uint32_t rotation = smallest_three(splat.rotation, parts);
        uint32_t colour = 0;
        for (uint32_t k = 0; k < 3; k++) {
            rotation = rotation << 10 | quantise(parts[k], -M_SQRT1_2, M_SQRT1_2, 1023);
            colour = colour << 8 | quantise(splat.colour[k], low[6 + k], high[6 + k], 255);
        }
        put_integer(file, pack_vector(splat.centre, low, high), 4);
        put_integer(file, rotation, 4);
        put_integer(file, pack_vector(splat.log_scale, low + 3, high + 3), 4);
        put_integer(file, colour << 8 | quantise(splat.opacity, 0, 1, 255), 4);
    }
    for (uint32_t i = 0; coefficients > 0 && i < SAMPLE_SPLATS * 3 * coefficients; i++) {
        const float value = sample_sh(i / coefficients / 3, i % coefficients, i / coefficients % 3);
        put_integer(file, (uint32_t)((value + 4) * 32), 1);
    }
}
