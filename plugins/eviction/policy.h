/* What the policies that keep a record for each tile share. */
#ifndef SL_EVICTION_POLICY_H
#define SL_EVICTION_POLICY_H

#include <splatloom/eviction.h>

/* The first member of a policy's own struct. */
typedef struct sl_policy {
    const sl_host *host;
    const sl_value *values;
    sl_eviction_scene scene;
    void *records;
} sl_policy;

/* `bytes` is the size of that struct, which starts zeroed. */
static inline void *sl_policy_create(size_t bytes, const sl_host *host, const sl_value *values,
                                     sl_error *error) {
    sl_policy *self = sl_allocate(host, bytes, error);
    if (self) {
        self->host = host;
        self->values = values;
    }
    return self;
}

/* Makes `count` zeroed records. */
static inline bool sl_policy_begin(sl_policy *self, const sl_eviction_scene *scene, size_t count,
                                   size_t record_bytes, sl_error *error) {
    self->scene = *scene;
    self->records = sl_allocate(self->host, count * record_bytes, error);
    return self->records != NULL;
}

static inline void sl_policy_destroy(void *instance) {
    sl_policy *self = instance;
    self->host->deallocate(self->host, self->records);
    self->host->deallocate(self->host, self);
}

#endif
