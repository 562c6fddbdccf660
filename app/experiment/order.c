#include "app/experiment/order.h"

#include "app/child.h"
#include "app/experiment/seeds.h"
#include "app/text.h"
#include "base/file.h"
#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct watcher {
    const sl_jobs *jobs;
    uint32_t number;
    sl_order *order;
    uint32_t beats;
} watcher;

static bool has_progressed(void *user) {
    watcher *self = user;
    const sl_order *order = self->order;
    char work[sizeof(sl_run_name) + 128];
    (void)snprintf(work, sizeof work, "%u job%s, now %.40s in job %u (%s)", self->jobs->count,
                   self->jobs->count == 1 ? "" : "s", *order->work ? order->work : "starting",
                   self->number, sl_name_job(self->jobs, self->number).text);
    sl_progress(work, (self->number + order->percent / 100.0) / self->jobs->count);
    const uint32_t before = self->beats;
    self->beats = order->beats;
    return self->beats != before;
}

static void explain(const sl_setup *setup, const sl_order *order, const sl_ending *ending,
                    sl_error *failure) {
    const char *advice = ending->hung                ? "; \"timeout\" sets how long is too long"
                         : ending->signal == SIGKILL ? "; was it out of memory?"
                                                     : "";
    if (*order->culprit) {
        (void)SL_FAIL(failure, "%s in the plugin %.*s%s", ending->words, (int)sizeof order->culprit,
                      order->culprit, advice);
        return;
    }
    char plugins[512] = "";
    for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
        const sl_plugin *plugin = sl_settings_plugin(setup->settings, kind);
        if (plugin) {
            sl_append(plugins, sizeof plugins, "%s%s \"%s\"", *plugins ? ", " : "",
                      sl_kind_name(kind), plugin->name);
        }
    }
    (void)SL_FAIL(failure, "%s, with the plugins %s%s", ending->words, plugins, advice);
}

static bool carry_out(watcher *self, int descriptor, sl_delivery *delivery, sl_error *error) {
    const sl_setup *setup = &self->jobs->experiment->runs[self->jobs->list[self->number].run].setup;
    sl_order *order = self->order;
    char operand[16];
    (void)snprintf(operand, sizeof operand, "%d", descriptor);
    const sl_child child = {(char *[]){"splatloom", "job", operand, NULL}, -1, setup->timeout_ms,
                            has_progressed, self};
    sl_ending ending;
    (void)has_progressed(self);
    if (!sl_child_run(&child, &ending, error)) {
        return false;
    }
    if (ending.status == 0 && order->has_finished && order->may_stop_early &&
        lseek(fileno(delivery->record.stream), 0, SEEK_END) == 0) {
        order->has_finished = order->may_stop_early = false;
        return carry_out(self, descriptor, delivery, error);
    }
    if (!order->has_finished || ending.status != 0) {
        explain(setup, order, &ending, &delivery->failure);
    } else {
        delivery->failure = order->error;
        delivery->failure.message[sizeof order->error.message - 1] = '\0';
        sl_make_showable(delivery->failure.message);
    }
    return true;
}

static bool spool_for_child(sl_buffer *buffer, sl_error *error) {
    return sl_buffer_spool(buffer, error) && fcntl(fileno(buffer->stream), F_SETFD, 0) == 0;
}

bool sl_order_job(const sl_jobs *jobs, uint32_t number, sl_baton *baton, const char *folder,
                  sl_delivery *delivery, sl_error *error) {
    const sl_job job = jobs->list[number];
    cJSON *config = sl_repeat_config(&jobs->experiment->runs[job.run].setup, job.repeat, error);
    char *text = cJSON_PrintUnformatted(config);
    cJSON_Delete(config);
    if (!text) {
        return SL_NO_MEMORY(error);
    }
    const size_t size = sizeof(sl_order) + strlen(text) + 1;
    int descriptor = memfd_create("order", 0);
    sl_order *order = descriptor >= 0 && ftruncate(descriptor, (off_t)size) == 0
                          ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                          : MAP_FAILED;
    bool ok = (order != MAP_FAILED ||
               SL_FAIL(error, "cannot share memory with a job: %s", strerror(errno))) &&
              spool_for_child(&delivery->record, error) && spool_for_child(&delivery->log, error);
    if (ok) {
        *order = (sl_order){fileno(delivery->record.stream), fileno(delivery->log.stream),
                            jobs->identities[job.run], job.repeat == 0, true};
        (void)snprintf(order->folder, sizeof order->folder, "%s", folder);
        memcpy(order->config, text, strlen(text) + 1);
        const uint64_t key = sl_hash(order->identity.demand, job.repeat);
        order->peak_demand_bytes = key == baton->demand_key ? baton->peak_demand_bytes : 0;
        ok = carry_out(&(watcher){jobs, number, order}, descriptor, delivery, error);
        baton->demand_key = key;
        baton->peak_demand_bytes = delivery->failure.status == SL_OK ? order->peak_demand_bytes : 0;
    }
    if (order != MAP_FAILED) {
        munmap(order, size);
    }
    sl_close(&descriptor);
    cJSON_free(text);
    return ok;
}

void sl_delivery_free(sl_delivery *delivery) {
    sl_buffer_free(&delivery->record);
    sl_buffer_free(&delivery->log);
}
