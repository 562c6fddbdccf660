/* This program again, in a process that may crash or hang without harm to the caller. */
#ifndef SL_APP_CHILD_H
#define SL_APP_CHILD_H

#include <splatloom/error.h>

/* It inherits stderr and every descriptor without FD_CLOEXEC, and dies with the calling thread. */
typedef struct sl_child {
    char *const *argv; /* starts with "splatloom", and ends with NULL */
    int output;        /* becomes its stdout, unless it is -1 */
    double limit_ms;   /* after which it gets SIGTERM, and soon SIGKILL */
    /* May be NULL. Asked ten times a second; true starts the limit anew. */
    bool (*has_progressed)(void *user);
    void *user;
} sl_child;

typedef struct sl_ending {
    int status; /* -1 unless it exited in time */
    int signal; /* that ended it in time, or 0 */
    bool hung;
    char words[96]; /* "crashed with SIGSEGV", "hung for 10 s", "exited with status 3" */
} sl_ending;

/* Waits for its end. False only if it could not be started. */
bool sl_child_run(const sl_child *child, sl_ending *ending, sl_error *error);

#endif
