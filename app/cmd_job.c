/* The process of one job. `run` starts it; it is not for users. */
#include "app/experiment/culprit.h"
#include "app/experiment/machine.h"
#include "app/experiment/order.h"
#include "app/experiment/runner.h"
#include "app/json.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

static void beat(void *user, const char *work, double fraction) {
    sl_order *order = user;
    *stpncpy(order->work, work, sizeof order->work - 1) = '\0';
    order->percent = (uint32_t)(100 * fmin(fmax(fraction, 0), 1));
    order->beats++;
}

static bool sign(cJSON *record, const sl_app *app, const sl_order *order, struct timespec start) {
    const sl_identity *identity = &order->identity;
    cJSON *hashes = sl_json_get(sl_json_get(record, "run"), "hashes");
    cJSON *outcome = sl_json_get(record, "outcome");
    return sl_json_put(record, "machine", sl_machine_json(app->gl.renderer)) &&
           sl_put_hash(hashes, "scene", identity->scene) &&
           sl_put_text(hashes, "camera_path",
                       identity->camera_path ? sl_hex_of(identity->camera_path).text : NULL) &&
           sl_put_hash(hashes, "splatloom", identity->splatloom) &&
           sl_put_text(outcome, "machine", sl_result_text(record, "machine.id")) &&
           sl_put_number(outcome, "started_s",
                         (double)start.tv_sec + round((double)start.tv_nsec / 1e6) / 1e3);
}

static bool hand_in(const cJSON *record, int descriptor, sl_error *error) {
    char *text = cJSON_PrintUnformatted(record);
    const bool ok = (text || SL_NO_MEMORY(error)) &&
                    (sl_write_at(descriptor, text, strlen(text), 0) ||
                     SL_FAIL(error, "cannot write a temporary file: %s", strerror(errno)));
    cJSON_free(text);
    return ok;
}

static bool work(const sl_app *app, sl_order *order, sl_error *error) {
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    /* Not sl_json_parse: a file's name need not be UTF-8. */
    cJSON *config = cJSON_Parse(order->config);
    sl_setup setup = {.config = config};
    sl_flight flight = {app,
                        &setup,
                        {order->folder, order->identity.pictures},
                        fdopen(order->log, "wb"),
                        order->keeps_detail,
                        order->peak_demand_bytes,
                        order->may_stop_early};
    cJSON *record = NULL;
    bool ok = ((config && flight.log) || SL_NO_MEMORY(error)) &&
              sl_setup_read(&setup, app->context, config, NULL, error);
    if (ok) {
        static char block[1 << 16];
        (void)setvbuf(flight.log, block, _IOFBF, sizeof block);
        /* Its seed, if it has one, is the repeat's. */
        flight.references.key += sl_json_hash(sl_json_get(sl_json_get(config, "adapter"), "seed"));
        ok = sl_fly(&flight, &record, error) &&
             (!record || ((sign(record, app, order, start) || SL_NO_MEMORY(error)) &&
                          hand_in(record, order->record, error)));
    }
    order->peak_demand_bytes = flight.peak_demand_bytes;
    if (flight.log) {
        (void)fclose(flight.log);
    }
    cJSON_Delete(record);
    sl_setup_free(&setup);
    return ok;
}

/* The job's own failure goes into the order. Any status but 0 means that the process went wrong. */
static bool job(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    const int descriptor = (int)strtol(arguments->operands[0], NULL, 10);
    struct stat status;
    sl_order *order =
        fstat(descriptor, &status) == 0 && status.st_nlink == 0 &&
                (size_t)status.st_size > sizeof *order
            ? mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
            : MAP_FAILED;
    if (order == MAP_FAILED) {
        return SL_REFUSE(error, "to run one job, use `splatloom run EXPERIMENT.json --job K`");
    }
    app->window = (sl_hooks){order, .progress = beat};
    sl_watch_plugins(app->context, order->culprit, sizeof order->culprit);
    if (!work(app, order, error)) {
        order->error = *error;
        order->error.status = error->status == SL_BAD_SETTINGS ? SL_BAD_SETTINGS : SL_FAILED;
    }
    sl_watch_plugins(NULL, NULL, 0);
    order->has_finished = true;
    return true;
}

static const sl_option options[] = {{0}};

const sl_command sl_job_command = {
    "job", "DESCRIPTOR", 1, 1, "Carry out a job for `splatloom run`.", "", options, job,
};
