#include "formats/tileset/nodes.h"

#include "base/vec3d.h"
#include "formats/transform.h"

#include <stdlib.h>
#include <strings.h>

#define MAX_JSON_BYTES (1U << 30) /* of all tilesets together */

const char *sl_tileset_path(const sl_tileset *tileset, uint32_t from) {
    return from ? tileset->contents[from - 1].path : tileset->path;
}

/* An array with room for one more than `count`, which doubles at each power of two. NULL leaves it
 * as it was. */
static void *with_room(void *array, uint32_t count, size_t size, sl_error *error) {
    if (count == SL_TILESET_MAX_NODES) {
        sl_error_set(error, SL_FAILED, "has more than the limit of %d tiles or contents",
                     SL_TILESET_MAX_NODES);
        return NULL;
    }
    void *grown = count & (count - 1) ? array : reallocarray(array, count ? 2 * count : 1, size);
    if (!grown) {
        (void)SL_NO_MEMORY(error);
    }
    return grown;
}

static bool add_content(sl_tileset *tileset, uint32_t node, const cJSON *json, sl_error *error) {
    /* Before version 1.0 the key was "url". */
    const cJSON *item = sl_json_get(json, sl_json_get(json, "uri") ? "uri" : "url");
    const char *uri = cJSON_GetStringValue(item);
    if (!uri || strncmp(uri, "data:", 5) == 0) {
        return SL_FAIL(error, "a content needs a uri that names a file, and is no data URI");
    }
    sl_content *contents =
        with_room(tileset->contents, tileset->content_count, sizeof *contents, error);
    if (!contents) {
        return false;
    }
    tileset->contents = contents;
    char *path = sl_fetch_link(tileset->fetch,
                               sl_tileset_path(tileset, tileset->nodes[node].tileset), uri, error);
    if (!path) {
        return SL_FAIL_IN(error, "%s: ", sl_fetch_label(tileset->fetch, uri).text);
    }
    contents[tileset->content_count++] = (sl_content){path, node};
    tileset->nodes[node].content_count++;
    return true;
}

static bool read_transform(const cJSON *json, double matrix[16], sl_error *error) {
    const cJSON *transform = sl_json_get(json, "transform");
    double own[16] = SL_IDENTITY;
    if (transform && !sl_json_numbers(transform, 16, own)) {
        return SL_FAIL(error, "a tile's transform must have 16 numbers");
    }
    sl_matrix_multiply(matrix, own, matrix);
    return true;
}

static bool read_refinement(const cJSON *json, sl_tileset_node *node, sl_error *error) {
    const cJSON *refine = sl_json_get(json, "refine");
    const char *mode = cJSON_IsString(refine) ? refine->valuestring : "";
    node->adds = refine ? strcasecmp(mode, "ADD") == 0 : node->adds;
    if (refine && !node->adds && strcasecmp(mode, "REPLACE") != 0) {
        return SL_FAIL(error, "a tile's refine is %s, but it must be ADD or REPLACE",
                       sl_json_quote(refine).text);
    }
    const cJSON *stated = sl_json_get(json, "geometricError");
    double scale = 0;
    for (uint32_t i = 0; i < 3; i++) {
        scale = fmax(scale, sqrt(sl_dot(node->matrix + 4 * i, node->matrix + 4 * i)));
    }
    if (!(cJSON_GetNumberValue(stated) >= 0)) {
        return SL_FAIL(error, "a tile's geometricError is %s, but it must be 0 or more",
                       sl_json_quote(stated).text);
    }
    node->error = (float)fmin(stated->valuedouble * scale, SL_MAX_COORDINATE);
    return true;
}

static bool check_tile(const cJSON *json, uint32_t depth, sl_error *error) {
    const cJSON *children = sl_json_get(json, "children");
    const cJSON *contents = sl_json_get(json, "contents");
    if (sl_json_get(json, "implicitTiling") ||
        sl_json_get(sl_json_get(json, "extensions"), "3DTILES_implicit_tiling")) {
        return SL_FAIL(error,
                       "uses implicit tiling, which cannot be read; export it with its tiles "
                       "listed in the JSON");
    }
    if ((children && !cJSON_IsArray(children)) || (contents && !cJSON_IsArray(contents))) {
        return SL_FAIL(error, "a tile's children and contents must be lists");
    }
    return depth <= SL_TILESET_MAX_DEPTH ||
           SL_FAIL(error, "its tiles are deeper than the limit of %d", SL_TILESET_MAX_DEPTH);
}

/* `node` starts as a copy of its parent. */
static bool add_node(sl_tileset *tileset, const cJSON *json, sl_tileset_node node,
                     sl_error *error) {
    node.depth++;
    node.first_content = tileset->content_count;
    node.content_count = 0;
    node.splats = 0;
    sl_tileset_node *nodes =
        check_tile(json, node.depth, error) && read_transform(json, node.matrix, error) &&
                sl_volume_read(sl_json_get(json, "boundingVolume"), node.matrix, &node.extent,
                               error) &&
                read_refinement(json, &node, error)
            ? with_room(tileset->nodes, tileset->node_count, sizeof *nodes, error)
            : NULL;
    if (!nodes) {
        return false;
    }
    const uint32_t id = tileset->node_count++;
    tileset->nodes = nodes;
    nodes[id] = node;
    const cJSON *item = sl_json_get(json, "content");
    bool ok = !item || add_content(tileset, id, item, error);
    const cJSON *list = sl_json_get(json, "contents");
    for (item = list ? list->child : NULL; ok && item; item = item->next) {
        ok = add_content(tileset, id, item, error);
    }
    node.parent = id;
    node.is_covered |= nodes[id].content_count > 0;
    list = sl_json_get(json, "children");
    for (item = list ? list->child : NULL; ok && item; item = item->next) {
        ok = add_node(tileset, item, node, error);
    }
    return ok;
}

/* Extensions of glTF are sometimes listed too. Those are checked where they are used. */
static bool check_tileset(const cJSON *json, sl_error *error) {
    static const char *const known[] = {"3DTILES_content_gltf", "3DTILES_metadata",
                                        "3DTILES_implicit_tiling", NULL};
    const cJSON *version = sl_json_get(sl_json_get(json, "asset"), "version");
    if (!cJSON_IsObject(sl_json_get(json, "root"))) {
        return SL_FAIL(error, "is not a tileset: it has no root tile");
    }
    if (!cJSON_IsString(version) ||
        !(version->valuestring[0] && strchr("01", *version->valuestring))) {
        return SL_FAIL(error, "is 3D Tiles version %s, and only 1.0 and 1.1 can be read",
                       sl_json_quote(version).text);
    }
    const cJSON *required = sl_json_get(json, "extensionsRequired");
    for (const cJSON *item = required ? required->child : NULL; item; item = item->next) {
        const char *name = cJSON_IsString(item) ? item->valuestring : "";
        if (!sl_text_listed(name, known) && strncmp(name, "KHR_", 4) != 0) {
            return SL_FAIL(error, "requires the extension %s, which cannot be read",
                           sl_json_quote(item).text);
        }
    }
    return true;
}

bool sl_tileset_add_nodes(sl_tileset *tileset, uint32_t from, sl_bytes text, sl_error *error) {
    tileset->json_bytes += text.size;
    if (tileset->json_bytes > MAX_JSON_BYTES) {
        return SL_FAIL(error, "takes the tilesets' JSON past the limit of 1 GiB");
    }
    sl_tileset_node above = {SL_IDENTITY};
    if (from) {
        const uint32_t parent = tileset->contents[from - 1].node;
        above = tileset->nodes[parent];
        above.parent = parent;
    }
    cJSON *json = sl_bytes_json(text, SL_JSON_LIMIT_BYTES, error);
    const char *up = cJSON_GetStringValue(sl_json_get(sl_json_get(json, "asset"), "gltfUpAxis"));
    above.tileset = from;
    above.is_z_up = up && strcasecmp(up, "Z") == 0;
    const bool ok = json && check_tileset(json, error) &&
                    add_node(tileset, sl_json_get(json, "root"), above, error);
    cJSON_Delete(json);
    return ok;
}
