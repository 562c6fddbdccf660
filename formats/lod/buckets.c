#include "formats/lod/buckets.h"

#include <fcntl.h>

enum { BLOCK_RECORDS = 2048, READ_RECORDS = 1 << 16, TASK_RECORDS = 4096 };

#define IS_BUCKET 0x80000000U

/* A k-d cut, taken from the sample. The source's order parts splats in one place. */
typedef struct cut {
    uint32_t axis;
    float value;
    uint32_t index;
    uint32_t sides[2]; /* another cut, or IS_BUCKET with a bucket */
} cut;

/* Its records are full blocks of the spool, and then its tail. Blocks are written over the start of
 * the spool, which has always been read further than they reach. */
typedef struct bucket {
    uint32_t tile;
    uint32_t count;
    uint32_t last_block;
} bucket;

typedef struct dealer {
    sl_tree *tree;
    int spool;
    size_t stride;
    uint32_t bucket_samples; /* of the sample, that a bucket may have */
    sl_point *spare;
    cut *cuts;
    bucket *buckets;
    uint32_t cut_count, bucket_count, root;
    uint8_t *tails;         /* a block for each bucket */
    uint32_t *block_before; /* in the same bucket */
    uint32_t block_count;
} dealer;

uint32_t sl_buckets_most(uint64_t splats, uint32_t bucket_splats) {
    return (uint32_t)(4 * (splats / bucket_splats)) + 4;
}

static uint32_t plan_tile(dealer *self, uint32_t tile, sl_point *sample, uint32_t count);

/* Shares the sample among `parts` tiles from `tile` on. Returns a value for cut.sides. */
static uint32_t plan_parts(dealer *self, uint32_t tile, uint32_t parts, sl_point *sample,
                           uint32_t count) {
    if (parts == 1) {
        return plan_tile(self, tile, sample, count);
    }
    const uint32_t left = (uint32_t)((uint64_t)count * (parts / 2) / parts);
    const uint32_t axis = sl_points_split(sample, self->spare, count, left);
    const sl_point *lowest = &sample[left];
    for (uint32_t i = left; i < count; i++) {
        lowest = sample[i].centre[axis] < lowest->centre[axis] ? &sample[i] : lowest;
    }
    const uint32_t id = self->cut_count++;
    cut *made = &self->cuts[id];
    *made = (cut){axis, lowest->centre[axis], lowest->index};
    made->sides[0] = plan_parts(self, tile, parts / 2, sample, left);
    made->sides[1] =
        plan_parts(self, tile + parts / 2, parts - parts / 2, sample + left, count - left);
    return id;
}

static uint32_t plan_tile(dealer *self, uint32_t tile, sl_point *sample, uint32_t count) {
    const uint32_t parts = sl_tree_fanout(count, self->bucket_samples);
    if (parts > 1) {
        return plan_parts(self, sl_tree_add_children(self->tree, tile, parts), parts, sample,
                          count);
    }
    self->buckets[self->bucket_count].tile = tile;
    return IS_BUCKET | self->bucket_count++;
}

/* The records of the spool from `first` on. */
typedef struct hand {
    const dealer *by;
    uint32_t first, count;
    uint32_t buckets[READ_RECORDS]; /* of each */
    uint8_t records[];
} hand;

static const sl_packed_splat *record_of(const hand *held, uint32_t i) {
    return (const void *)(held->records + i * held->by->stride);
}

static void find_buckets(void *context, uint32_t task) {
    hand *held = context;
    const uint32_t end = MIN((task + 1) * TASK_RECORDS, held->count);
    for (uint32_t i = task * TASK_RECORDS; i < end; i++) {
        uint32_t at = held->by->root;
        while (!(at & IS_BUCKET)) {
            const cut *by = &held->by->cuts[at];
            const float value = record_of(held, i)->centre[by->axis];
            at = by->sides[(value > by->value) |
                           ((value == by->value) & (held->first + i >= by->index))];
        }
        held->buckets[i] = at & ~IS_BUCKET;
    }
}

static bool deal(dealer *self, const sl_packed_splat *record, uint32_t index) {
    const size_t block_bytes = BLOCK_RECORDS * self->stride;
    bucket *into = &self->buckets[index];
    uint8_t *tail = self->tails + index * block_bytes;
    memcpy(tail + into->count++ % BLOCK_RECORDS * self->stride, record, self->stride);
    if (into->count % BLOCK_RECORDS != 0) {
        return true;
    }
    self->block_before[self->block_count] = into->last_block;
    into->last_block = self->block_count++;
    return sl_write_at(self->spool, tail, block_bytes, into->last_block * block_bytes);
}

static bool deal_all(dealer *self, uint64_t count, sl_error *error) {
    const sl_host *host = self->tree->host;
    hand *held = sl_allocate(
        host, sizeof *held + READ_RECORDS * self->stride + sizeof(sl_packed_splat), error);
    if (!held) {
        return false;
    }
    held->by = self;
    bool ok = true;
    for (; ok && held->first < count; held->first += held->count) {
        held->count = (uint32_t)MIN(count - held->first, READ_RECORDS);
        ok = sl_read_at(self->spool, held->records, held->count * self->stride,
                        held->first * self->stride) ||
             sl_scratch_failure(error);
        host->parallel_for(host, howmany(held->count, TASK_RECORDS), find_buckets, held);
        for (uint32_t i = 0; ok && i < held->count; i++) {
            const sl_packed_splat *record = record_of(held, i);
            ok = record->radius == SL_SKIPPED_RADIUS || deal(self, record, held->buckets[i]) ||
                 sl_scratch_failure(error);
        }
        host->progress(host, "sorting into buckets", (double)held->first / (double)count);
    }
    host->deallocate(host, held);
    return ok;
}

bool sl_buckets_build_one(sl_tree *tree, uint32_t id, const uint8_t *records, uint32_t count,
                          sl_error *error) {
    const size_t stride = sl_packed_bytes(tree->sh_degree);
    sl_point *points = sl_allocate(tree->host, count * sizeof *points, error);
    uint32_t kept = 0;
    for (uint32_t i = 0; points && i < count; i++) {
        const sl_packed_splat *record = (const void *)(records + i * stride);
        points[kept] = (sl_point){{record->centre[0], record->centre[1], record->centre[2]}, i};
        kept += record->radius != SL_SKIPPED_RADIUS;
    }
    const bool ok = points && sl_tree_build_bucket(tree, id, records, points, kept, error);
    tree->host->deallocate(tree->host, points);
    return ok;
}

static bool build_bucket(const dealer *self, uint32_t index, sl_error *error) {
    const sl_host *host = self->tree->host;
    const bucket *source = &self->buckets[index];
    const size_t block_bytes = BLOCK_RECORDS * self->stride;
    uint8_t *records =
        sl_allocate(host, source->count * self->stride + sizeof(sl_packed_splat), error);
    bool ok = records != NULL;
    uint32_t blocks = source->count / BLOCK_RECORDS;
    if (ok) {
        memcpy(records + blocks * block_bytes, self->tails + index * block_bytes,
               source->count % BLOCK_RECORDS * self->stride);
    }
    for (uint32_t block = source->last_block; ok && blocks-- > 0;
         block = self->block_before[block]) {
        ok = sl_read_at(self->spool, records + blocks * block_bytes, block_bytes,
                        block * block_bytes) ||
             sl_scratch_failure(error);
    }
    ok = ok && sl_buckets_build_one(self->tree, source->tile, records, source->count, error);
    host->deallocate(host, records);
    return ok;
}

static bool build_all(const dealer *self, sl_error *error) {
    sl_tree *tree = self->tree;
    const uint32_t upper_count = tree->count;
    for (uint32_t i = 0; i < self->bucket_count; i++) {
        tree->host->progress(tree->host, "building levels of detail",
                             (double)i / self->bucket_count);
        if (!build_bucket(self, i, error)) {
            return false;
        }
        /* The disk writes a bucket while the next is built, so the last fsync has little to do. */
        (void)sync_file_range(tree->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    }
    /* A tile that is built has its place in the file. */
    for (uint32_t id = upper_count; id-- > 0;) {
        if (tree->entries[id].offset == 0 && !sl_tree_build_parent(tree, id, error)) {
            return false;
        }
    }
    return true;
}

bool sl_buckets_build(sl_tree *tree, sl_survey *survey, int spool, uint64_t count,
                      uint32_t bucket_splats, sl_error *error) {
    const sl_host *host = tree->host;
    const size_t most = sl_buckets_most(count, bucket_splats);
    dealer self = {tree,
                   spool,
                   sl_packed_bytes(tree->sh_degree),
                   bucket_splats / survey->stride,
                   sl_allocate(host, survey->sample_count * sizeof(sl_point), error),
                   sl_allocate(host, most * sizeof(cut), error),
                   sl_allocate(host, most * sizeof(bucket), error),
                   .block_before =
                       sl_allocate(host, count / BLOCK_RECORDS * sizeof(uint32_t), error)};
    bool ok = self.spare && self.cuts && self.buckets && self.block_before;
    if (ok) {
        self.root = plan_tile(&self, 0, survey->sample, survey->sample_count);
        self.tails =
            sl_allocate(host, (size_t)self.bucket_count * BLOCK_RECORDS * self.stride, error);
    }
    ok = ok && self.tails && deal_all(&self, count, error) && build_all(&self, error);
    host->deallocate(host, self.tails);
    host->deallocate(host, self.block_before);
    host->deallocate(host, self.buckets);
    host->deallocate(host, self.cuts);
    host->deallocate(host, self.spare);
    return ok;
}
