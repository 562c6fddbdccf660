#include "app/experiment.h"
#include "base/units.h"
#include "formats/lod/pack.h"
#include "formats/loom/draft.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OUT };
static const sl_option options[] = {
    [OUT] = {"out", "OUT.loom", "the file to write (required)", 'o'},
    SL_SET_OPTION,
    {0},
};

static sl_draft draft;

static void discard_and_end(int number) {
    (void)unlink(draft.draft_path);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void on_interruption(void (*handler)(int)) {
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (uint32_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (signal(numbers[i], handler) == SIG_IGN) {
            (void)signal(numbers[i], SIG_IGN);
        }
    }
}

static bool find_out(const char *source, const char *out, char file[PATH_MAX], sl_error *error) {
    if (!out || !sl_text_ends_with(out, ".loom")) {
        return SL_REFUSE(error, "pack needs -o with a file name that ends in .loom");
    }
    if (!sl_path_follow(out, file)) {
        return SL_FAIL(error, "cannot write %s: %m", out);
    }
    char other[PATH_MAX + sizeof SL_DRAFT_ENDING];
    (void)snprintf(other, sizeof other, "%s" SL_DRAFT_ENDING, file);
    if (sl_same_file(source, out) || sl_same_file(source, other)) {
        return SL_REFUSE(error, "%s: writing it would destroy the source; choose another name",
                         out);
    }
    struct stat status;
    if (stat(out, &status) == 0 && !S_ISREG(status.st_mode)) {
        return SL_FAIL(error, "%s: exists, and is not a regular file", out);
    }
    return true;
}

/* Nothing is made until the source has shown itself to be a scene. */
static bool prepare(sl_pack_job *job, uint64_t pool_bytes, sl_error *error) {
    (void)pool_bytes;
    char folder[PATH_MAX];
    sl_path_folder(job->beside, folder);
    if (!sl_folder_reach(folder, 0777, error) ||
        !sl_draft_open(&draft, job->host, job->beside, error)) {
        return false;
    }
    on_interruption(discard_and_end);
    job->descriptor = draft.descriptor;
    return true;
}

static bool pack(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    const char *source = arguments->operands[0];
    const char *out = arguments->options[OUT];
    char file[PATH_MAX];
    sl_experiment experiment = {0};
    const sl_host *host =
        find_out(source, out, file, error) &&
                sl_experiment_for_reading(&experiment, app, source, arguments, error)
            ? sl_host_create(experiment.runs[0].setup.settings, "pack", error)
            : NULL;
    sl_pack_job job = {host,
                       sl_is_synthetic(source) ? sl_read_synthetic : sl_read_file,
                       source,
                       0,
                       SL_BUCKET_SPLATS,
                       prepare,
                       .beside = file};
    bool ok =
        host && (sl_pack(&job, error) || SL_FAIL_IN(error, "%s: ", sl_source_label(source).text));
    const off_t bytes = ok ? lseek(draft.descriptor, 0, SEEK_END) : 0;
    /* Once it is renamed, the draft's name may be another process's. */
    on_interruption(SIG_DFL);
    ok = ok && sl_draft_publish(&draft, error);
    sl_draft_discard(&draft);
    sl_progress_clear();
    if (ok) {
        printf("%s: %" PRIu64 " splats in %u tiles, %s; %" PRIu64 " skipped\n", out,
               job.packed.splats, job.packed.tile_count, sl_bytes_label((double)bytes).text,
               job.packed.skipped);
    }
    sl_host_destroy(host);
    sl_experiment_free(&experiment);
    return ok;
}

const sl_command sl_pack_command = {
    "pack",
    "SCENE",
    1,
    1,
    "Build a scene's levels of detail, and save it as one .loom that opens at once.",
    "Other scenes get their levels when they are opened, so packing is only needed to keep or "
    "share\n"
    "the result. It needs free space beside OUT.loom of about twice that file's size, and "
    "replaces\n"
    "an old OUT.loom only when the new one is whole.\n\n" SL_SCENE_HELP,
    options,
    pack,
};
