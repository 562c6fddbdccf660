#include "formats/loom/draft.h"

#include "base/file.h"
#include "base/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_MS 20.0

static bool lock(int descriptor, const sl_host *host) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    host->log(host, "waiting for another process that is packing to the same file");
    /* Told as progress, so that a job that waits here is not taken for one that hangs. */
    while (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) {
            return false;
        }
        host->progress(host, "waiting for that", 0);
        sl_sleep_until(sl_now_ms() + POLL_MS);
    }
    return true;
}

bool sl_draft_open(sl_draft *draft, const sl_host *host, const char *path, sl_error *error) {
    (void)snprintf(draft->path, sizeof draft->path, "%s", path);
    (void)snprintf(draft->draft_path, sizeof draft->draft_path, "%s" SL_DRAFT_ENDING, path);
    for (;;) {
        struct stat held;
        struct stat named;
        int descriptor = open(draft->draft_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        bool ok = descriptor >= 0 && lock(descriptor, host) && fstat(descriptor, &held) == 0;
        /* Whoever held the lock may have renamed or removed the file meanwhile. */
        const bool is_draft =
            ok && stat(draft->draft_path, &named) == 0 && named.st_ino == held.st_ino;
        ok = (ok && (!is_draft || ftruncate(descriptor, 0) == 0)) ||
             SL_FAIL(error, "cannot write %s: %s", draft->draft_path, strerror(errno));
        if (ok && is_draft) {
            /* A file that was private stays so. */
            if (stat(path, &named) == 0) {
                (void)fchmod(descriptor, (named.st_mode & 0777) | S_IWUSR);
            }
            draft->descriptor = descriptor;
            draft->is_open = true;
            return true;
        }
        sl_close(&descriptor);
        if (!ok) {
            return false;
        }
    }
}

/* Copies of the descriptor share the lock, so closing this one would not end it. */
static void let_go(sl_draft *draft) {
    (void)flock(draft->descriptor, LOCK_UN);
    close(draft->descriptor);
    draft->is_open = false;
}

bool sl_draft_publish(sl_draft *draft, sl_error *error) {
    if (fsync(draft->descriptor) != 0 || rename(draft->draft_path, draft->path) != 0) {
        return SL_FAIL(error, "cannot write %s: %s", draft->path, strerror(errno));
    }
    let_go(draft);
    return true;
}

void sl_draft_discard(sl_draft *draft) {
    if (draft->is_open) {
        (void)unlink(draft->draft_path);
        let_go(draft);
    }
}
