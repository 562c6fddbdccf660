/* A prefetch plugin that goes wrong in the repeat whose seed is `bad_seed`. */
#include <signal.h>
#include <splatloom/prefetch.h>
#include <stdlib.h>
#include <unistd.h>

enum { FAULT, SEED, BAD_SEED };
enum { NONE, CRASH, EXIT, HANG, WAIT, INVALID, REBUILD, TALLY };
static const char *const faults[] = {"none",    "crash",   "exit",  "hang", "wait",
                                     "invalid", "rebuild", "tally", NULL};
static const sl_param params[] = {
    {"fault", SL_PARAM_CHOICE, "none", .choices = faults, .help = "What to do wrong."},
    {"seed", SL_PARAM_INTEGER, "1", 1, 3, .help = "Its range is short, to be passed."},
    {"bad_seed", SL_PARAM_INTEGER, "1", 1, 3, .help = "When to do it."},
    {"weights", SL_PARAM_TEXT, "weights.txt", .help = "A file, if there is one."},
    {0}};

static void append_pid(const char *path) {
    FILE *file = fopen(path, "ae");
    if (file) {
        (void)fprintf(file, "%d\n", getpid());
        (void)fclose(file);
    }
}

typedef struct mishap {
    const sl_host *host;
    const sl_value *values;
} mishap;

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    mishap *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        *self = (mishap){host, values};
    }
    return self;
}

static void destroy(void *self) {
    const sl_host *host = ((const mishap *)self)->host;
    host->deallocate(host, self);
}

static uint32_t choose(void *self, const sl_prefetch_request *request, uint32_t *tiles,
                       uint32_t *urgent_count) {
    const sl_host *host = ((const mishap *)self)->host;
    const sl_value *values = ((const mishap *)self)->values;
    const int64_t fault =
        values[SEED].integer == values[BAD_SEED].integer ? values[FAULT].integer : NONE;
    const bool waits = fault == WAIT && access("gate", F_OK) == 0;
    *urgent_count = 0;
    if (fault == CRASH) {
        (void)raise(SIGSEGV);
    } else if (fault == EXIT) {
        exit(0);
    } else if (fault == REBUILD) {
        append_pid("mishap.so");
    } else if (fault == TALLY) {
        append_pid("calls");
    } else if (fault == INVALID) {
        host->count(host, "invalid", 1);
    } else if (waits) {
        append_pid("waiting");
    }
    if (fault == HANG || waits) {
        for (;;) {
            pause();
        }
    }
    tiles[0] = request->tile_count;
    return fault == INVALID;
}

static const sl_prefetch vtable = {choose};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_PREFETCH, vtable),
    .name = "mishap",
    .summary = "Ends its process, for tests.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
