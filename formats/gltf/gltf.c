#include "formats/gltf/gltf.h"

#include "formats/gltf/primitive.h"
#include "formats/transform.h"

enum { MAX_DEPTH = 256, MAX_PRIMITIVES = 1 << 20, MAX_NOTICES = 4 };

/* The nodes are walked twice: to gather the header, and then to fill the sink. */
typedef struct walk {
    sl_gltf gltf;
    sl_sink *sink;
    const sl_placement *placement;
    sl_scene_info header;
    bool filling;
    uint64_t place;
    uint32_t primitive_count, part_count; /* of any kind, and with splats */
    const char *notices[MAX_NOTICES + 1];
    sl_error *error;
} walk;

/* A primitive, where one node puts it. */
typedef struct part {
    sl_gltf_primitive primitive;
    sl_transform transform;
} part;

static void decode(const void *context, uint64_t first, uint32_t count, sl_splat *splats) {
    const part *self = context;
    sl_gltf_primitive_decode(&self->primitive, first, count, splats);
    sl_transform_splats(&self->transform, splats, count);
}

static void notify_once(walk *self, const char *notice) {
    for (uint32_t i = 0; notice && !self->placement && i < MAX_NOTICES; i++) {
        if (!self->notices[i]) {
            self->sink->host->log(self->sink->host, notice);
            self->notices[i] = notice;
        }
        notice = self->notices[i] == notice ? NULL : notice;
    }
}

static void count_part(walk *self, const sl_gltf_primitive *primitive, const double matrix[16]) {
    sl_scene_info *header = &self->header;
    for (uint32_t k = 0; self->part_count == 0 && !self->placement && k < 3; k++) {
        header->origin[k] = fabs(matrix[12 + k]) <= SL_MAX_COORDINATE ? round(matrix[12 + k]) : 0;
    }
    self->part_count++;
    header->splats += primitive->count;
    header->antialiased |= primitive->spz.antialiased;
    header->sh_degree = MAX(header->sh_degree, primitive->sh_degree);
    notify_once(self, primitive->notice);
}

static bool visit_primitive(walk *self, const cJSON *json, const double matrix[16]) {
    if (!self->filling && ++self->primitive_count > MAX_PRIMITIVES) {
        return SL_FAIL(self->error, "its nodes hold more than the limit of %d primitives",
                       MAX_PRIMITIVES);
    }
    if (!sl_gltf_splat_extension(json)) {
        return true;
    }
    part current;
    if (!sl_gltf_primitive_open(&current.primitive, &self->gltf, json, self->error)) {
        return false;
    }
    if (!self->filling) {
        count_part(self, &current.primitive, matrix);
        return true;
    }
    sl_spz *spz = &current.primitive.spz;
    sl_transform_init(&current.transform, matrix, self->header.origin,
                      sl_sh_kept(current.primitive.sh_degree));
    const bool ok = (!spz->file.data || sl_spz_load(spz, self->sink->host, self->error) ||
                     SL_FAIL_IN(self->error, "its SPZ data: ")) &&
                    sl_sink_fill(self->sink, self->place, decode, &current, current.primitive.count,
                                 self->error);
    sl_spz_unload(spz, self->sink->host);
    self->place += current.primitive.count;
    return ok;
}

/* Leaves `numbers` as they are if the node has no such key. */
static bool read_numbers(const cJSON *node, const char *key, uint32_t count, double *numbers,
                         sl_error *error) {
    const cJSON *array = sl_json_get(node, key);
    return !array || sl_json_numbers(array, count, numbers) ||
           SL_FAIL(error, "a node's %s must have %u numbers", key, count);
}

static bool read_transform(const cJSON *node, double matrix[16], sl_error *error) {
    double translation[3] = {0, 0, 0};
    double rotation[4] = {0, 0, 0, 1};
    double scale[3] = {1, 1, 1};
    if (!read_numbers(node, "translation", 3, translation, error) ||
        !read_numbers(node, "rotation", 4, rotation, error) ||
        !read_numbers(node, "scale", 3, scale, error)) {
        return false;
    }
    sl_matrix_compose(translation, rotation, scale, matrix);
    return read_numbers(node, "matrix", 16, matrix, error);
}

static const cJSON *first_of(const cJSON *object, const char *key) {
    const cJSON *array = sl_json_get(object, key);
    return cJSON_IsArray(array) ? array->child : NULL;
}

static bool visit_node(walk *self, sl_gltf_item *node, const double parent[16], uint32_t depth) {
    if (!node) {
        return false;
    }
    if (node->is_visited) {
        return SL_FAIL(self->error, "its nodes are not a tree: one is reached twice");
    }
    if (depth == MAX_DEPTH) {
        return SL_FAIL(self->error, "its nodes are deeper than the limit of %d", MAX_DEPTH);
    }
    node->is_visited = true;
    double matrix[16];
    if (!read_transform(node->json, matrix, self->error)) {
        return false;
    }
    sl_matrix_multiply(parent, matrix, matrix);
    const cJSON *index = sl_json_get(node->json, "mesh");
    const sl_gltf_item *mesh =
        index ? sl_gltf_find(&self->gltf, SL_GLTF_MESHES, index, self->error) : NULL;
    bool ok = mesh || !index;
    for (const cJSON *item = mesh ? first_of(mesh->json, "primitives") : NULL; ok && item;
         item = item->next) {
        ok = visit_primitive(self, item, matrix);
    }
    for (index = first_of(node->json, "children"); ok && index; index = index->next) {
        ok = visit_node(self, sl_gltf_find(&self->gltf, SL_GLTF_NODES, index, self->error), matrix,
                        depth + 1);
    }
    return ok;
}

static bool visit_scene(walk *self) {
    static const double identity[16] = SL_IDENTITY;
    const sl_gltf *gltf = &self->gltf;
    if (gltf->counts[SL_GLTF_SCENES] == 0) {
        return SL_FAIL(self->error, "is a glTF with no scenes");
    }
    for (uint32_t i = 0; i < gltf->counts[SL_GLTF_NODES]; i++) {
        gltf->items[SL_GLTF_NODES][i].is_visited = false;
    }
    const cJSON *index = sl_json_get(gltf->json, "scene");
    const sl_gltf_item *scene = index ? sl_gltf_find(gltf, SL_GLTF_SCENES, index, self->error)
                                      : gltf->items[SL_GLTF_SCENES];
    bool ok = scene != NULL;
    for (index = ok ? first_of(scene->json, "nodes") : NULL; ok && index; index = index->next) {
        ok = visit_node(self, sl_gltf_find(gltf, SL_GLTF_NODES, index, self->error),
                        self->placement ? self->placement->matrix : identity, 0);
    }
    return ok;
}

/* Splats have no materials, so what those require does not matter. */
static bool check_required(const cJSON *json, sl_error *error) {
    static const char *const known[] = {SL_GLTF_SPLATS, SL_GLTF_SPZ, "KHR_mesh_quantization", NULL};
    for (const cJSON *item = first_of(json, "extensionsRequired"); item; item = item->next) {
        const char *name = cJSON_IsString(item) ? item->valuestring : "";
        if (!sl_text_listed(name, known) && !strstr(name, "_materials_") &&
            !strstr(name, "_texture_")) {
            return SL_FAIL(error, "requires the glTF extension %s, which cannot be read",
                           sl_json_quote(item).text);
        }
    }
    return true;
}

static sl_bytes largest_file(const sl_gltf *gltf, sl_bytes largest) {
    for (uint32_t i = 0; i < gltf->counts[SL_GLTF_BUFFERS]; i++) {
        const sl_gltf_item *buffer = &gltf->items[SL_GLTF_BUFFERS][i];
        largest =
            !buffer->is_embedded && buffer->bytes.size > largest.size ? buffer->bytes : largest;
    }
    return largest;
}

bool sl_read_gltf(sl_bytes file, const sl_bundle *beside, const sl_placement *placement,
                  sl_sink *sink, sl_error *error) {
    walk self = {.sink = sink,
                 .placement = placement,
                 .header = {.format = "gltf", .up = {0, 1, 0}},
                 .error = error};
    if (placement) {
        memcpy(self.header.origin, placement->origin, sizeof placement->origin);
    }
    bool ok = sl_gltf_open(&self.gltf, file, beside, error) &&
              check_required(self.gltf.json, error) && visit_scene(&self) &&
              (self.part_count > 0 ||
               SL_FAIL(error, "%s, not Gaussian splats: no primitive has " SL_GLTF_SPLATS,
                       self.primitive_count ? "is a mesh or a point cloud" : "is an empty scene"));
    if (ok && self.part_count < self.primitive_count) {
        notify_once(&self, "meshes that are not splats are left out");
    }
    self.filling = true;
    const sl_bytes given = sink->mapped;
    sink->mapped = largest_file(&self.gltf, given);
    ok = ok && sl_sink_begin(sink, &self.header, error) && visit_scene(&self);
    sink->mapped = given;
    sl_gltf_close(&self.gltf);
    return ok;
}
