#include "formats/gltf/document.h"

#include <modp_b64.h>
#include <stdlib.h>

/* Buffers in data URIs make a .gltf far larger than other JSON. */
enum { MAX_JSON_BYTES = 512 << 20 };

static const char *const kind_names[SL_GLTF_KINDS] = {"accessors", "buffers", "bufferViews",
                                                      "meshes",    "nodes",   "scenes"};

/* The next chunk of a GLB if it has this type, and else no bytes. False if it is cut off. */
static bool take_chunk(sl_bytes *rest, const char type[4], sl_bytes *chunk) {
    const uint8_t *header = sl_bytes_take(rest, 8);
    const uint8_t *data = header ? sl_bytes_take(rest, sl_u32_at(header)) : NULL;
    *chunk = data && memcmp(header + 4, type, 4) == 0 ? (sl_bytes){data, sl_u32_at(header)}
                                                      : (sl_bytes){0};
    return data != NULL;
}

bool sl_gltf_split(sl_bytes file, sl_bytes *text, sl_bytes *binary, sl_error *error) {
    *text = file;
    if (!sl_bytes_start_with(file, "glTF")) {
        return true;
    }
    if (file.size < 12 || sl_u32_at(file.data + 8) > file.size) {
        return SL_FAIL(error, "is cut off: it is shorter than its header promises");
    }
    if (sl_u32_at(file.data + 4) != 2) {
        return SL_FAIL(error, "is GLB version %u, and only version 2 can be read",
                       sl_u32_at(file.data + 4));
    }
    sl_bytes rest = {file.data, sl_u32_at(file.data + 8)};
    return (sl_bytes_take(&rest, 12) && take_chunk(&rest, "JSON", text) && text->data &&
            (rest.size == 0 || take_chunk(&rest, "BIN", binary))) ||
           SL_FAIL(error, "is damaged: its chunks do not fit it");
}

/* cJSON's arrays are lists, too slow to look up by index. */
static bool list_items(sl_gltf *gltf, sl_gltf_kind kind, sl_error *error) {
    const cJSON *array = sl_json_get(gltf->json, kind_names[kind]);
    const uint32_t count = cJSON_IsArray(array) ? (uint32_t)cJSON_GetArraySize(array) : 0;
    gltf->items[kind] = sl_allocate(gltf->beside->host, count * sizeof(sl_gltf_item), error);
    if (!gltf->items[kind]) {
        return false;
    }
    for (const cJSON *item = count ? array->child : NULL; item; item = item->next) {
        gltf->items[kind][gltf->counts[kind]++] = (sl_gltf_item){item};
    }
    return true;
}

bool sl_gltf_open(sl_gltf *gltf, sl_bytes file, const sl_bundle *beside, sl_error *error) {
    *gltf = (sl_gltf){beside};
    sl_bytes text;
    if (!sl_gltf_split(file, &text, &gltf->binary, error)) {
        return false;
    }
    gltf->json = sl_bytes_json(text, MAX_JSON_BYTES, error);
    if (!gltf->json) {
        return false;
    }
    const cJSON *version = sl_json_get(sl_json_get(gltf->json, "asset"), "version");
    bool ok = (cJSON_IsString(version) && strncmp(version->valuestring, "2.", 2) == 0) ||
              SL_FAIL(error, "asset.version is %s, and only glTF 2 can be read",
                      sl_json_quote(version).text);
    for (sl_gltf_kind kind = 0; ok && kind < SL_GLTF_KINDS; kind++) {
        ok = list_items(gltf, kind, error);
    }
    return ok;
}

void sl_gltf_close(sl_gltf *gltf) {
    const sl_host *host = gltf->beside->host;
    for (uint32_t i = 0; i < gltf->counts[SL_GLTF_BUFFERS]; i++) {
        sl_gltf_item *buffer = &gltf->items[SL_GLTF_BUFFERS][i];
        if (buffer->is_embedded) {
            host->deallocate(host, (void *)buffer->bytes.data);
        } else if (buffer->bytes.data) {
            sl_bundle_release(gltf->beside, &buffer->bytes);
        }
    }
    for (sl_gltf_kind kind = 0; kind < SL_GLTF_KINDS; kind++) {
        host->deallocate(host, gltf->items[kind]);
    }
    cJSON_Delete(gltf->json);
}

sl_gltf_item *sl_gltf_find(const sl_gltf *gltf, sl_gltf_kind kind, const cJSON *index,
                           sl_error *error) {
    uint32_t number;
    if (!sl_json_index(index, UINT32_MAX, &number) || number >= gltf->counts[kind]) {
        sl_error_set(error, SL_FAILED, "found %s where an index into its %u %s must be",
                     sl_json_quote(index).text, gltf->counts[kind], kind_names[kind]);
        return NULL;
    }
    return &gltf->items[kind][number];
}

static bool decode_data_uri(const sl_host *host, const char *uri, sl_gltf_item *buffer,
                            sl_error *error) {
    const char *start = strstr(uri, ";base64,");
    const char *digits = start ? start + strlen(";base64,") : "";
    const size_t length = strlen(digits);
    char *data = sl_allocate(host, modp_b64_decode_len(length), error);
    const size_t size = data ? modp_b64_decode(data, digits, length) : 0;
    if (data && (!start || size > length)) {
        host->deallocate(host, data);
        return SL_FAIL(error, "has a data URI that is not base64");
    }
    *buffer = (sl_gltf_item){buffer->json, {(uint8_t *)data, size}, true};
    return data != NULL;
}

static bool read_buffer(const sl_gltf *gltf, const cJSON *index, sl_bytes *bytes, sl_error *error) {
    sl_gltf_item *buffer = sl_gltf_find(gltf, SL_GLTF_BUFFERS, index, error);
    if (!buffer) {
        return false;
    }
    const char *uri = cJSON_GetStringValue(sl_json_get(buffer->json, "uri"));
    if (!uri) {
        *bytes = gltf->binary;
        return bytes->data || SL_FAIL(error, "has a buffer with no uri, and no binary chunk");
    }
    const bool ok =
        buffer->bytes.data || (strncmp(uri, "data:", 5) == 0
                                   ? decode_data_uri(gltf->beside->host, uri, buffer, error)
                                   : sl_bundle_follow(gltf->beside, uri, &buffer->bytes, error));
    *bytes = buffer->bytes;
    return ok;
}

/* A whole number that a double holds exactly; 0 if it is absent. */
static bool read_size(const cJSON *object, const char *key, uint64_t *size, sl_error *error) {
    const cJSON *item = sl_json_get(object, key);
    const double number = item ? cJSON_GetNumberValue(item) : 0;
    if (!(number >= 0 && number <= 0x1p53 && number == floor(number))) {
        return SL_FAIL(error, "has a %s of %s", key, sl_json_quote(item).text);
    }
    *size = (uint64_t)number;
    return true;
}

bool sl_gltf_view(const sl_gltf *gltf, const cJSON *index, sl_bytes *bytes, sl_error *error) {
    const sl_gltf_item *view = sl_gltf_find(gltf, SL_GLTF_VIEWS, index, error);
    sl_bytes buffer;
    uint64_t offset;
    uint64_t length;
    if (!view || !read_size(view->json, "byteOffset", &offset, error) ||
        !read_size(view->json, "byteLength", &length, error) ||
        !read_buffer(gltf, sl_json_get(view->json, "buffer"), &buffer, error)) {
        return false;
    }
    if (offset + length > buffer.size) {
        return SL_FAIL(error, "is cut off: bufferViews[%d] ends beyond its buffer",
                       index->valueint);
    }
    *bytes = (sl_bytes){buffer.data + offset, length};
    return true;
}

static bool read_layout(const cJSON *json, sl_gltf_accessor *accessor, sl_error *error) {
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    static const float divisors[] = {[SL_I8] = 127, 255, 32767, 65535, [SL_F32] = 0};
    enum { FIRST_TYPE = 5120 }; /* OpenGL's constants have the order of sl_number_type */
    const char *shape = cJSON_GetStringValue(sl_json_get(json, "type"));
    for (uint32_t i = 0; shape && i < 4; i++) {
        accessor->width = strcmp(shape, shapes[i]) == 0 ? i + 1 : accessor->width;
    }
    uint32_t type;
    if (!sl_json_index(sl_json_get(json, "componentType"), FIRST_TYPE + SL_F32, &type) ||
        type < FIRST_TYPE || accessor->width == 0 ||
        !sl_json_index(sl_json_get(json, "count"), UINT32_MAX, &accessor->count)) {
        return SL_FAIL(error, "has an accessor with a bad count, type or componentType");
    }
    accessor->type = type - FIRST_TYPE;
    accessor->divisor =
        cJSON_IsTrue(sl_json_get(json, "normalized")) ? divisors[accessor->type] : 0;
    return (sl_json_get(json, "bufferView") && !sl_json_get(json, "sparse")) ||
           SL_FAIL(error, "has an accessor that is sparse or has no bufferView; export it again "
                          "with plain ones");
}

bool sl_gltf_accessor_open(const sl_gltf *gltf, const cJSON *index, sl_gltf_accessor *accessor,
                           sl_error *error) {
    *accessor = (sl_gltf_accessor){0};
    const sl_gltf_item *item = sl_gltf_find(gltf, SL_GLTF_ACCESSORS, index, error);
    const cJSON *view = item ? sl_json_get(item->json, "bufferView") : NULL;
    sl_bytes bytes;
    uint64_t offset;
    uint64_t stride;
    if (!item || !read_layout(item->json, accessor, error) ||
        !sl_gltf_view(gltf, view, &bytes, error) ||
        !read_size(item->json, "byteOffset", &offset, error) ||
        !read_size(gltf->items[SL_GLTF_VIEWS][view->valueint].json, "byteStride", &stride, error)) {
        return false;
    }
    const uint64_t element = accessor->width * sl_number_bytes(accessor->type);
    stride = stride ? stride : element;
    if (stride < element || stride > UINT16_MAX ||
        offset + (accessor->count ? (accessor->count - 1) * stride + element : 0) > bytes.size) {
        return SL_FAIL(error, "accessors[%d] does not fit its bufferView", index->valueint);
    }
    accessor->data = bytes.data + offset;
    accessor->stride = (uint32_t)stride;
    return true;
}
