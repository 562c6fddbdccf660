/* An HTTP server on loopback for the working directory, which misbehaves on request. */
#ifndef SL_TEST_SERVER_H
#define SL_TEST_SERVER_H

#include "tests/support/test.h"

typedef enum test_fault {
    FAULT_NONE,
    FAULT_ANSWER, /* with `answer`: a status and further header lines */
    FAULT_STALL,
    FAULT_STALL_BODY, /* half way */
    FAULT_CUT_BODY,
    FAULT_IGNORE_RANGE,
    FAULT_NO_LENGTH,   /* ignores the range too, and ends the body by closing */
    FAULT_SHORT_RANGE, /* sends at most 5,000 bytes of one */
    FAULT_WRONG_RANGE,
    FAULT_GATHER /* holds requests until three have waited at once, or for 3 s */
} test_fault;

/* It applies to the first `count` requests, or with 0 to all, that have `match` in them. */
typedef struct test_rule {
    test_fault fault;
    const char *match;
    uint32_t count;
    const char *answer;
} test_rule;

/* Since the last rule was set. */
typedef struct test_traffic {
    uint32_t connections, requests, faults;
    uint32_t most_at_once; /* of gathered requests */
    uint64_t body_bytes;
    char log[1 << 16]; /* the requests, until it is full */
} test_traffic;

typedef struct test_server test_server;

test_server *test_server_start(void);
void test_server_stop(test_server *server);

const char *test_server_host(const test_server *server); /* "127.0.0.1:PORT" */
void test_server_rule(test_server *server, test_rule rule);
const test_traffic *test_server_traffic(test_server *server); /* a copy */

/* A socket that listens on a free port of loopback. From here on no proxy is used. */
int test_listen(uint16_t *port);

#endif
