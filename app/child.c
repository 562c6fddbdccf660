#include "app/child.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEP_MS = 100, GRACE_MS = 1000, CANNOT_START = 127 };

/* This runs in the parent's memory, so only system calls are safe here. */
_Noreturn static void become(const sl_child *child, pid_t parent, int lifeline) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        fcntl(lifeline, F_SETFD, 0) == 0 &&
        (child->output < 0 || dup2(child->output, STDOUT_FILENO) >= 0)) {
        execv("/proc/self/exe", child->argv);
    }
    _exit(CANNOT_START);
}

/* With fork, each job would cost more the more runs there are, and posix_spawn cannot tie the
 * child's life to the parent's. */
static pid_t start(const sl_child *child, int lifeline) {
    const pid_t parent = getpid();
    const pid_t id = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (id == 0) {
        become(child, parent, lifeline); // NOLINT(clang-analyzer-unix.Vfork)
    }
    return id;
}

static void describe(const sl_child *child, int status, sl_ending *ending) {
    char *const words = ending->words;
    const size_t size = sizeof ending->words;
    if (ending->hung) {
        (void)snprintf(words, size, "hung for %g s", child->limit_ms / 1000);
    } else if (WIFEXITED(status)) {
        ending->status = WEXITSTATUS(status);
        (void)snprintf(words, size, "exited with status %d", ending->status);
    } else {
        ending->signal = WTERMSIG(status);
        const char *name = sigabbrev_np(ending->signal);
        const bool is_from_outside = ending->signal == SIGKILL || ending->signal == SIGTERM;
        (void)snprintf(words, size, "%s SIG%s", is_from_outside ? "was killed by" : "crashed with",
                       name ? name : "RT");
    }
}

/* The lifeline closes as the child ends, which wakes the poll at once. Time is counted in steps
 * and not by the clock, which would run on while both processes are suspended. */
static int watch(const sl_child *child, pid_t id, int lifeline, bool *hung) {
    int status = 0;
    double idle_ms = 0;
    for (int pause_ms = STEP_MS; waitpid(id, &status, WNOHANG) == 0;) {
        if (poll(&(struct pollfd){lifeline, POLLIN}, 1, pause_ms) > 0) {
            lifeline = -1;
            pause_ms = 1;
            continue;
        }
        const bool progressed =
            !*hung && child->has_progressed && child->has_progressed(child->user);
        idle_ms = progressed ? 0 : idle_ms + pause_ms;
        if (idle_ms >= child->limit_ms + (*hung ? GRACE_MS : 0)) {
            (void)kill(id, *hung ? SIGKILL : SIGTERM);
            *hung = true;
        }
    }
    return status;
}

bool sl_child_run(const sl_child *child, sl_ending *ending, sl_error *error) {
    *ending = (sl_ending){.status = -1};
    /* If it is ignored, which is inherited, no status is kept. */
    (void)signal(SIGCHLD, SIG_DFL);
    int lifeline[2] = {-1, -1};
    const pid_t id = pipe2(lifeline, O_CLOEXEC) == 0 ? start(child, lifeline[1]) : -1;
    const bool ok = id > 0 || SL_FAIL(error, "cannot start a process: %s", strerror(errno));
    sl_close(&lifeline[1]);
    if (ok) {
        describe(child, watch(child, id, lifeline[0], &ending->hung), ending);
    }
    sl_close(&lifeline[0]);
    return ok;
}
