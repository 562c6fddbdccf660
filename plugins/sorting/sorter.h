/* The sorter behind `radix`, `counting` and `incremental`: it drives radix_kernel.c, and shares the
 * passes among threads. */
#ifndef SL_SORTING_SORTER_H
#define SL_SORTING_SORTER_H

#include "metric.h"
#include "radix_kernel.h"

enum { SL_MAX_PARTS = 64 };

typedef struct sl_sorter {
    const sl_host *host;
    const sl_radix_kernel *kernel;
    sl_metric metric;
    sl_scratch pairs, spare, counts;

    /* The job at hand. The input is cut into chunks, and the bins into parts. */
    const sl_sort_request *request;
    uint32_t *sorted;
    sl_binning binning;
    bool is_exact;
    uint32_t chunk_count, part_count;
    uint32_t part_starts[SL_MAX_PARTS]; /* in `sorted` */
} sl_sorter;

extern const sl_param sl_sorter_params[];

/* An instance of `bytes`, which starts with an sl_sorter. */
void *sl_sorter_allocate(const sl_host *host, const sl_value *values, size_t bytes,
                         sl_error *error);

/* These fit the slots of a plugin. */
void *sl_sorter_create(const sl_host *host, const sl_value *values, sl_error *error);
void sl_sorter_destroy(void *instance);
bool sl_sorter_sort(void *instance, const sl_sort_request *request, uint32_t *sorted,
                    sl_error *error);
uint32_t sl_sorter_voided_by(void *instance);

/* Sorts by bin alone: the splats of one keep the order that they came in. */
bool sl_sorter_bin(sl_sorter *self, const sl_sort_request *request, sl_binning binning,
                   uint32_t *sorted, sl_error *error);

#endif
