#include "formats/tileset/nodes.h"

#include "formats/transform.h"

#include <errno.h>
#include <stdlib.h>

/* Contents are fetched this many at a time, which bounds those that wait to be parsed or read. */
enum { BATCH = 256, BATCH_BYTES = 64 << 20 };

/* Puts a content's name in front of a message: from the root tileset's folder, if it is in that. */
static bool blame(const sl_tileset *tileset, const sl_content *content, sl_error *error) {
    const sl_source_name root = sl_source_label(tileset->path);
    const sl_source_name own = sl_source_label(content->path);
    const size_t folder = (size_t)(sl_path_name(root.text) - root.text);
    return SL_FAIL_IN(error,
                      "%s: ", own.text + (strncmp(own.text, root.text, folder) ? 0 : folder));
}

static bool survey(void *context, uint32_t index, sl_error *error) {
    const sl_tileset *tileset = context;
    sl_content *content = &tileset->contents[index];
    errno = 0;
    if (sl_content_survey(content, tileset->host, tileset->fetch, error)) {
        return true;
    }
    const bool may_pass = sl_fetch_may_pass(tileset->fetch);
    content->count = 1;
    return (tileset->nodes[content->node].is_covered && !may_pass) ||
           blame(tileset, content, error);
}

static bool is_same_file(const sl_tileset *tileset, const char *a, const char *b) {
    return tileset->fetch ? strcmp(a, b) == 0 : sl_same_file(a, b);
}

static bool check_cycle(const sl_tileset *tileset, const sl_content *content, sl_error *error) {
    for (uint32_t from = tileset->nodes[content->node].tileset;;
         from = tileset->nodes[tileset->contents[from - 1].node].tileset) {
        if (is_same_file(tileset, sl_tileset_path(tileset, from), content->path)) {
            return SL_FAIL(error, "is a tileset that includes itself");
        }
        if (from == 0) {
            return true;
        }
    }
}

static bool take_content(sl_tileset *tileset, uint32_t index, sl_error *error) {
    const sl_content content = tileset->contents[index];
    sl_scene_info *info = &tileset->info;
    tileset->nodes[content.node].splats += content.count;
    info->sh_degree = MAX(info->sh_degree, content.sh_degree);
    info->antialiased |= content.antialiased;
    if (!content.is_tileset) {
        return true;
    }
    const bool ok = check_cycle(tileset, &content, error) &&
                    sl_tileset_add_nodes(tileset, index + 1, content.file, error);
    sl_file_unmap(&tileset->contents[index].file);
    /* A tileset shows beside the node's other contents. */
    tileset->nodes[content.node].adds = true;
    return ok || blame(tileset, &content, error);
}

/* External tilesets add to the contents as they go. */
static bool survey_all(sl_tileset *tileset, sl_error *error) {
    bool ok = true;
    for (uint32_t first = 0, end; ok && first < tileset->content_count; first = end) {
        const uint32_t total = tileset->content_count;
        end = MIN(first + BATCH, total);
        tileset->host->progress(tileset->host, "reading the tileset", (double)first / total);
        ok = sl_fetch_each(tileset->fetch, first, end, total, survey, tileset, error);
        for (uint32_t i = first; ok && i < end; i++) {
            ok = take_content(tileset, i, error);
        }
    }
    return ok;
}

static bool is_finest(const sl_tileset_node *node) { return node->adds || !node->first_child; }

/* Links the nodes that lead to splats. The origin is taken from those that have them, since an
 * empty root's volume may be the whole Earth. */
static bool describe(sl_tileset *tileset, sl_error *error) {
    sl_scene_info *info = &tileset->info;
    sl_extent all = SL_EMPTY_EXTENT;
    for (uint32_t id = tileset->node_count; id-- > 0;) {
        sl_tileset_node *node = &tileset->nodes[id];
        if (node->splats > UINT32_MAX) {
            return SL_FAIL(error, "a tile has more than the limit of %u splats", UINT32_MAX);
        }
        if (node->splats > 0) {
            sl_extent_add(&all, node->extent.min);
            sl_extent_add(&all, node->extent.max);
            info->splats += is_finest(node) ? node->splats : 0;
        }
        if (id > 0 && (node->splats > 0 || node->first_child)) {
            node->next_sibling = tileset->nodes[node->parent].first_child;
            tileset->nodes[node->parent].first_child = id;
        }
    }
    if (info->splats == 0) {
        return SL_FAIL(error, "is a tileset with no splats");
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        info->min[axis] = all.min[axis];
        info->max[axis] = all.max[axis];
        info->origin[axis] = round((all.min[axis] + all.max[axis]) / 2);
    }
    sl_volume_up(info->origin, info->up);
    return true;
}

bool sl_tileset_open(sl_tileset *tileset, const sl_host *host, sl_fetch *fetch, const char *path,
                     sl_bytes text, sl_error *error) {
    *tileset = (sl_tileset){host, fetch, path, .info.format = "3d-tiles"};
    return sl_tileset_add_nodes(tileset, 0, text, error) && survey_all(tileset, error) &&
           describe(tileset, error);
}

void sl_tileset_close(sl_tileset *tileset) {
    for (uint32_t i = 0; i < tileset->content_count; i++) {
        sl_file_unmap(&tileset->contents[i].file);
        free(tileset->contents[i].path);
    }
    free(tileset->contents);
    free(tileset->nodes);
}

static bool read_content(const sl_tileset *tileset, const sl_content *content, sl_sink *sink,
                         uint64_t place, sl_error *error) {
    static const double y_up_to_z_up[16] = {1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1};
    static const double identity[16] = SL_IDENTITY;
    const sl_tileset_node *own = &tileset->nodes[content->node];
    sl_placement placement;
    sl_matrix_multiply(own->matrix, own->is_z_up ? identity : y_up_to_z_up, placement.matrix);
    memcpy(placement.origin, tileset->info.origin, sizeof placement.origin);
    return sl_content_read(content, &placement, sink, place, error);
}

bool sl_tileset_read_node(const sl_tileset *tileset, uint32_t node, sl_sink *sink,
                          sl_error *error) {
    const sl_tileset_node *own = &tileset->nodes[node];
    uint64_t place = 0;
    bool ok = true;
    for (uint32_t i = 0; ok && i < own->content_count; i++) {
        sl_content content = tileset->contents[own->first_content + i];
        ok = content.count == 0 ||
             (sl_content_map(&content, sink->fetch, error) &&
              read_content(tileset, &content, sink, place, error)) ||
             blame(tileset, &content, error);
        sl_file_unmap(&content.file);
        place += content.count;
    }
    return ok;
}

/* ---- The finest level, as one flat scene ---- */

static bool is_in_finest(const sl_tileset *tileset, uint32_t index) {
    const sl_content *content = &tileset->contents[index];
    return content->count > 0 && is_finest(&tileset->nodes[content->node]);
}

static bool map_finest(void *context, uint32_t index, sl_error *error) {
    const sl_tileset *tileset = context;
    sl_content *content = &tileset->contents[index];
    return !is_in_finest(tileset, index) || sl_content_map(content, tileset->fetch, error) ||
           blame(tileset, content, error);
}

static bool read_finest(sl_tileset *tileset, sl_sink *sink, sl_error *error) {
    const uint32_t total = tileset->content_count;
    uint64_t place = 0;
    bool ok = true;
    for (uint32_t first = 0, end = 0; ok && first < total; first = end) {
        for (uint64_t bytes = 0; end < MIN(first + BATCH, total) && bytes < BATCH_BYTES; end++) {
            bytes += is_in_finest(tileset, end) ? tileset->contents[end].source_bytes : 0;
        }
        ok = sl_fetch_each(tileset->fetch, first, end, total, map_finest, tileset, error);
        for (uint32_t i = first; ok && i < end; i++) {
            sl_content *content = &tileset->contents[i];
            if (is_in_finest(tileset, i)) {
                ok = read_content(tileset, content, sink, place, error) ||
                     blame(tileset, content, error);
                sl_file_unmap(&content->file);
                place += content->count;
                sink->host->progress(sink->host, "reading", (double)place / (double)sink->total);
            }
        }
    }
    return ok;
}

bool sl_read_tileset(const char *path, sl_bytes file, sl_sink *sink, sl_error *error) {
    sl_tileset tileset;
    const bool ok = sl_tileset_open(&tileset, sink->host, sink->fetch, path, file, error) &&
                    sl_sink_begin(sink, &tileset.info, error) && read_finest(&tileset, sink, error);
    sl_tileset_close(&tileset);
    return ok;
}
