#include "app/experiment/culprit.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>

enum { DEPTH = 64, STACK_BYTES = 1 << 18 };

static struct {
    const sl_context *context;
    char *name;
    size_t size;
} watch;

static const void *module_of(const void *address) {
    Dl_info module;
    return address && dladdr(address, &module) ? module.dli_fbase : NULL;
}

/* Not all of this is safe in a handler. The process is ending, and its parent does not wait long.
 */
static void name_culprit(void) {
    void *stack[DEPTH];
    const int depth = watch.context ? backtrace(stack, DEPTH) : 0;
    for (int i = 0; i < depth; i++) {
        const void *module = module_of(stack[i]);
        sl_plugin_file file;
        for (uint32_t k = 0; module && sl_context_plugin(watch.context, k, &file); k++) {
            if (module_of(file.plugin) == module) {
                (void)snprintf(watch.name, watch.size, "%s \"%s\"", sl_kind_name(file.plugin->kind),
                               file.plugin->name);
                return;
            }
        }
    }
}

static void on_signal(int number) {
    name_culprit();
    (void)raise(number);
}

void sl_watch_plugins(const sl_context *context, char *name, size_t size) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGTERM};
    static char spare_stack[STACK_BYTES]; /* for when the plugin has used up its own */
    watch.context = context;
    watch.name = name;
    watch.size = size;
    if (!context) {
        return;
    }
    /* Its first call loads a library. */
    (void)backtrace((void *[1]){NULL}, 1);
    (void)sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    const struct sigaction action = {.sa_handler = on_signal,
                                     .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        (void)sigaction(signals[i], &action, NULL);
    }
    (void)atexit(name_culprit);
}
