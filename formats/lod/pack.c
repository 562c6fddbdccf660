#include "formats/lod/pack.h"

#include "formats/lod/buckets.h"

typedef struct packer {
    sl_sink sink;
    sl_pack_job *job;
    sl_survey survey;
    size_t stride;
    /* The records of the splats from `first` on. A source that is larger than this window goes to
     * the spool, a window at a time. */
    uint8_t *records;
    uint64_t first;
    int spool;
} packer;

static bool begin(sl_sink *sink, const sl_scene_info *header, sl_error *error) {
    packer *self = (packer *)sink;
    sl_pack_job *job = self->job;
    self->stride = sl_packed_bytes(header->sh_degree);
    if (job->prepare && !job->prepare(job, header->splats * self->stride, error)) {
        return false;
    }
    const bool spooled = header->splats > job->bucket_splats;
    self->records = sl_allocate(
        sink->host,
        (spooled ? SL_SINK_STEP : header->splats) * self->stride + sizeof(sl_packed_splat), error);
    return self->records && sl_survey_begin(&self->survey, sink->host, header, error) &&
           (!spooled || sl_scratch_file(job->beside, &self->spool, error));
}

static void put(sl_sink *sink, uint64_t first, const sl_splat *splats, uint32_t count) {
    packer *self = (packer *)sink;
    bool valid[SL_SINK_BATCH];
    sl_survey_add(&self->survey, first, splats, count, valid);
    for (uint32_t i = 0; i < count; i++) {
        sl_packed_splat *record =
            (void *)(self->records + (first - self->first + i) * self->stride);
        if (valid[i]) {
            sl_splat_pack(&splats[i], self->survey.info.sh_degree, record);
        } else {
            record->radius = SL_SKIPPED_RADIUS;
        }
    }
}

static bool flush(sl_sink *sink, uint64_t end, sl_error *error) {
    packer *self = (packer *)sink;
    if (self->spool < 0) {
        return true;
    }
    const uint64_t first = self->first;
    self->first = end;
    return sl_write_at(self->spool, self->records, (end - first) * self->stride,
                       first * self->stride) ||
           sl_scratch_failure(error);
}

static bool build(packer *self, sl_error *error) {
    sl_pack_job *job = self->job;
    const uint64_t count = self->sink.total;
    sl_survey_end(&self->survey);
    job->host->progress(job->host, "building levels of detail", 0);
    sl_tree tree;
    bool ok =
        sl_tree_init(&tree, job->host, job->descriptor, &self->survey.info,
                     sl_buckets_most(count, job->bucket_splats), error) &&
        (self->spool < 0 ? sl_buckets_build_one(&tree, 0, self->records, (uint32_t)count, error)
                         : sl_buckets_build(&tree, &self->survey, self->spool, count,
                                            job->bucket_splats, error));
    job->packed = self->survey.info;
    job->packed.tile_count = tree.count;
    ok = ok &&
         sl_loom_finish(job->descriptor, &job->packed, job->stamp, tree.entries, tree.end, error);
    sl_tree_free(&tree);
    return ok;
}

bool sl_pack(sl_pack_job *job, sl_error *error) {
    packer self = {{job->host, begin, put, flush, .fetch = job->fetch}, job, .spool = -1};
    const bool ok = job->read(job->source, &self.sink, error) && build(&self, error);
    sl_close(&self.spool);
    job->host->deallocate(job->host, self.records);
    sl_survey_free(&self.survey);
    return ok;
}
