/* splatloom-bench cull|sort|plan SCENE [ISA] prints a line of JSON for each row. */
#include "bench/bench.h"

#include <stdlib.h>
#include <sys/mman.h>

static void print_times(const char *key, const double ms[SL_BENCH_VIEWS]) {
    printf(", \"%s\": ", key);
    for (uint32_t view = 0; view < SL_BENCH_VIEWS; view++) {
        printf("%s%.5g", view ? ", " : "[", ms[view]);
    }
    printf("]");
}

void sl_bench_print(const sl_bench_row *row) {
    printf("{\"work\": \"%s\", \"splats\": %.0f, \"threads\": %u", row->work, row->splats,
           row->threads);
    print_times("ours_ms", row->ours_ms);
    print_times("peer_ms", row->peer_ms);
    printf("}\n");
}

void *sl_bench_array(size_t count, size_t size) {
    const size_t bytes = count * size + (2 << 20);
    void *array = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (array == MAP_FAILED) {
        perror("splatloom-bench");
        exit(SL_FAILED);
    }
    (void)madvise(array, bytes, MADV_HUGEPAGE);
    return array;
}

int main(int argc, char **argv) {
    const char *work = argc == 3 || argc == 4 ? argv[1] : "";
    const bool plans = strcmp(work, "plan") == 0;
    const bool culls = strcmp(work, "cull") == 0;
    if (!plans && !culls && strcmp(work, "sort") != 0) {
        (void)fputs("usage: splatloom-bench cull|sort|plan SCENE [ISA]\n", stderr);
        return SL_BAD_SETTINGS;
    }
    sl_error error;
    sl_bench_source source = {0};
    sl_context *context = sl_context_create(NULL, &error);
    const bool ok = context && sl_bench_open(context, argv[2], &source, &error) &&
                    (plans ? sl_bench_planning(context, &source, &error)
                           : sl_bench_kernels(context, &source, culls ? SL_CULLING : SL_SORTING,
                                              argc > 3 ? argv[3] : "auto", &error));
    sl_bench_close(&source);
    sl_context_destroy(context);
    if (!ok) {
        (void)fprintf(stderr, "splatloom-bench: %s\n", error.message);
    }
    return ok ? SL_OK : SL_FAILED;
}
