#include "tests/samples/samples.h"

#include <modp_b64.h>

/* The JSON for attributes that are interleaved in one buffer view. */
typedef struct layout {
    const char *attributes, *accessors;
    uint32_t count, stride;
} layout;

enum { U8 = 5121, I16 = 5122, F32 = 5126 };

/* Adds an attribute to the layout, and its values to the row. Integers are normalised. */
static void put_attribute(layout *row, FILE *buffer, const char *name, uint32_t type,
                          const float *values, uint32_t width) {
    const char *comma = row->count ? "," : "";
    row->attributes = test_json("%s%s'%s':%u", row->attributes, comma, name, row->count);
    row->count++;
    row->accessors = test_json(
        "%s%s{'bufferView':0,'byteOffset':%u,'count':3,'componentType':%u,'type':'%s'%s}",
        row->accessors, comma, row->stride, type, width == 1 ? "SCALAR" : test_text("VEC%u", width),
        type != F32        ? ",'normalized':true"
        : row->stride == 0 ? ",'min':[7,7,7],'max':[8,8,8]"
                           : "");
    const uint32_t bytes = type == U8 ? 1 : type == I16 ? 2 : 4;
    row->stride += width * bytes;
    for (uint32_t k = 0; k < width; k++) {
        if (type == F32) {
            put_floats(buffer, values + k, 1);
        } else {
            put_integer(buffer, (uint64_t)lroundf(values[k] * (type == U8 ? 255.0F : 32767.0F)),
                        bytes);
        }
    }
}

static layout put_row(const test_sample *sample, uint32_t index, FILE *buffer) {
    const bool draft = sample->form == GLTF_DRAFT;
    const char *prefix = draft ? "_" : "KHR_gaussian_splatting:";
    const sl_splat splat = sample_splat(index);
    const float *q = splat.rotation;
    float scale[3];
    float dc[3];
    float rgba[4] = {[3] = splat.opacity};
    for (uint32_t k = 0; k < 3; k++) {
        scale[k] = draft ? splat.log_scale[k] : expf(splat.log_scale[k]);
        dc[k] = sample_dc(&splat, k);
        rgba[k] = splat.colour[k];
    }
    layout row = {"", ""};
    put_attribute(&row, buffer, "POSITION", F32, splat.centre, 3);
    put_attribute(&row, buffer, test_text("%sSCALE", prefix), F32, scale, 3);
    put_attribute(&row, buffer, test_text("%sROTATION", prefix), draft ? I16 : F32,
                  (float[]){q[1], q[2], q[3], q[0]}, 4);
    put_attribute(&row, buffer, "COLOR_0", U8, draft ? rgba : (float[4]){0}, 4);
    if (!draft) {
        put_attribute(&row, buffer, test_text("%sOPACITY", prefix), F32, &splat.opacity, 1);
    }
    for (uint32_t degree = draft; degree <= sample->sh_degree; degree++) {
        for (uint32_t i = 0; i <= 2 * degree; i++) {
            put_attribute(&row, buffer, test_text("%sSH_DEGREE_%u_COEF_%u", prefix, degree, i), F32,
                          degree ? splat.sh + 3 * (degree * degree - 1 + i) : dc, 3);
        }
    }
    return row;
}

static void put_chunk(FILE *file, const char *type, const char *data, size_t size, char padding) {
    put_integer(file, (size + 3) / 4 * 4, 4);
    assert_int_equal(fwrite(type, 1, 4, file) + fwrite(data, 1, size, file), 4 + size);
    put_integer(file, 0x010101U * (uint8_t)padding, (uint32_t)(-size % 4));
}

static const char *buffer_uri(const test_sample *sample, const char *bytes, size_t size) {
    if (sample->form == GLTF_BESIDE) {
        test_write("the buffer.bin", bytes, size);
        return test_json(",'uri':'../the%%20buffer.bin'");
    }
    char *digits = test_alloc(2, size);
    modp_b64_encode(digits, bytes, size);
    return sample->form == GLTF_EMBEDDED
               ? test_json(",'uri':'data:application/octet-stream;base64,%s'", digits)
               : "";
}

void sample_write_nodes(const test_sample *sample, const char *nodes, FILE *file) {
    char bytes[1024];
    FILE *buffer = fmemopen(bytes, sizeof bytes, "w");
    layout row = {"", ""};
    const char *extension = "'kernel':'ellipse','colorSpace':'srgb_rec709_display'";
    if (sample->form == GLTF_SPZ) {
        sample_write_spz(&(test_sample){.form = 3, .sh_degree = sample->sh_degree}, buffer);
        extension = "'extensions':{'KHR_gaussian_splatting_compression_spz_2':{'bufferView':0}}";
    }
    /* The draft has its rows in reverse, and indices that undo that. */
    const bool indexed = sample->form == GLTF_DRAFT;
    for (uint32_t i = 0; sample->form != GLTF_SPZ && i < SAMPLE_SPLATS; i++) {
        row = put_row(sample, indexed ? SAMPLE_SPLATS - 1 - i : i, buffer);
    }
    put_integer(buffer, 0x000102, 3);
    const size_t size = (size_t)ftell(buffer);
    assert_int_equal(fclose(buffer), 0);
    const char *uri = buffer_uri(sample, bytes, size);
    const char *json = test_json(
        "{'asset':{'version':'2.0'},'extensionsRequired':['KHR_gaussian_splatting'],'scene':0,"
        "'scenes':[{'nodes':[0]}],'nodes':[%s],'meshes':[{'primitives':[{'mode':0,%s"
        "'attributes':{%s},'extensions':{'KHR_gaussian_splatting':{%s}}}]}],"
        "'accessors':[%s%s{'bufferView':1,'count':3,'componentType':5121,'type':'SCALAR'}],"
        "'bufferViews':[{'buffer':0,'byteLength':%zu,'byteStride':%u},"
        "{'buffer':0,'byteOffset':%zu,'byteLength':3}],'buffers':[{'byteLength':%zu%s}]}",
        nodes, indexed ? test_text("'indices':%u,", row.count) : "", row.attributes, extension,
        row.accessors, row.count ? "," : "", size - 3, row.stride, size - 3, size, uri);
    if (*uri) {
        (void)fputs(json, file);
        return;
    }
    (void)fputs("glTF", file);
    put_integer(file, 2, 4);
    put_integer(file, 28 + (strlen(json) + 3) / 4 * 4 + (size + 3) / 4 * 4, 4);
    put_chunk(file, "JSON", json, strlen(json), ' ');
    put_chunk(file, "BIN", bytes, size, 0);
}

/* The two nodes undo each other. */
void sample_write_gltf(const test_sample *sample, FILE *file) {
    sample_write_nodes(
        sample,
        "{'children':[1],'translation':[8,0,0],'rotation':[0,0,1,0],'scale':[2,2,2]},"
        "{'mesh':0,'matrix':[-0.5,0,0,0,0,-0.5,0,0,0,0,0.5,0,4,0,0,1]}",
        file);
}
