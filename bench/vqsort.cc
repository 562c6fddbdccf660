// Highway has no C interface.
#include <hwy/contrib/sort/vqsort.h>

extern "C" void sl_vqsort(uint64_t *words, size_t count);

void sl_vqsort(uint64_t *words, size_t count) {
    static const hwy::Sorter sorter;
    sorter(words, count, hwy::SortAscending());
}
