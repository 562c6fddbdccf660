#include "tests/support/server.h"

#include "base/file.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum { THREADS = 40, SHORT_RANGE_BYTES = 5000 };

struct test_server {
    int listener;
    const char *host;
    pthread_t threads[THREADS];
    pthread_mutex_t lock;
    test_rule rule;
    test_traffic traffic;
    uint32_t waiting;
};

int test_listen(uint16_t *port) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    CHECK(listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(listener, 64) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0,
          "cannot listen on loopback");
    *port = ntohs(address.sin_port);
    assert_int_equal(setenv("no_proxy", "*", 1), 0);
    return listener;
}

static bool send_all(int client, const void *data, size_t size) {
    return size == 0 || send(client, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

/* Until the client gives up, and so always false. */
static bool stall(int client) {
    (void)poll(&(struct pollfd){client, POLLRDHUP}, 1, 60000);
    return false;
}

static bool send_status(int client, const char *answer) {
    char head[512];
    (void)snprintf(head, sizeof head, "HTTP/1.1 %s\r\nContent-Length: 4\r\n\r\noops", answer);
    return send_all(client, head, strlen(head));
}

/* False ends the connection. */
static bool send_file(test_server *server, int client, const char *request, test_fault fault,
                      sl_bytes file, const struct stat *status) {
    const char *range = fault == FAULT_IGNORE_RANGE || fault == FAULT_NO_LENGTH
                            ? NULL
                            : strstr(request, "Range: bytes=");
    const size_t first = range && fault != FAULT_WRONG_RANGE ? strtoul(range + 13, NULL, 10) : 0;
    size_t end = range ? strtoul(strchr(range, '-') + 1, NULL, 10) + 1 : file.size;
    end = end < file.size ? end : file.size;
    end = range && fault == FAULT_SHORT_RANGE && end > first + SHORT_RANGE_BYTES
              ? first + SHORT_RANGE_BYTES
              : end;
    if (first >= end) {
        return send_status(client, "416 Beyond");
    }
    char head[512];
    char length[64] = "Connection: close";
    if (fault != FAULT_NO_LENGTH) {
        (void)snprintf(length, sizeof length, "Content-Length: %zu", end - first);
    }
    (void)snprintf(
        head, sizeof head,
        "HTTP/1.1 %d OK\r\n%s\r\nETag: \"%ld.%ld\"\r\n%s-Range: bytes %zu-%zu/%zu\r\n\r\n",
        range ? 206 : 200, length, status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
        range ? "Content" : "No", first, end - 1, file.size);
    const bool is_cut = fault == FAULT_STALL_BODY || fault == FAULT_CUT_BODY;
    const size_t size = (end - first) / (is_cut ? 2 : 1);
    pthread_mutex_lock(&server->lock);
    server->traffic.body_bytes += size;
    pthread_mutex_unlock(&server->lock);
    return send_all(client, head, strlen(head)) && send_all(client, file.data + first, size) &&
           (fault == FAULT_STALL_BODY ? stall(client) : !is_cut && fault != FAULT_NO_LENGTH);
}

static test_rule note_request(test_server *server, const char *request) {
    test_traffic *traffic = &server->traffic;
    pthread_mutex_lock(&server->lock);
    test_rule rule = server->rule;
    const bool applies = (!rule.match || strstr(request, rule.match)) &&
                         (!rule.count || traffic->faults < rule.count);
    rule.fault = applies ? rule.fault : FAULT_NONE;
    traffic->requests++;
    traffic->faults += rule.fault != FAULT_NONE;
    strncat(traffic->log, request, sizeof traffic->log - strlen(traffic->log) - 1);
    if (rule.fault == FAULT_GATHER) {
        traffic->most_at_once += ++server->waiting > traffic->most_at_once;
        for (uint32_t ms = 0; ms < 3000 && traffic->most_at_once < 3; ms++) {
            pthread_mutex_unlock(&server->lock);
            usleep(1000);
            pthread_mutex_lock(&server->lock);
        }
        server->waiting--;
    }
    pthread_mutex_unlock(&server->lock);
    return rule;
}

static bool answer(test_server *server, int client, const char *request) {
    const test_rule rule = note_request(server, request);
    if (rule.fault == FAULT_ANSWER || rule.fault == FAULT_STALL) {
        return rule.answer ? send_status(client, rule.answer) : stall(client);
    }
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s", (int)strcspn(request + 5, " ?"), request + 5);
    for (char *space; (space = strstr(path, "%20"));) {
        *space = ' ';
        memmove(space + 1, space + 3, strlen(space + 2));
    }
    struct stat status;
    sl_bytes file;
    if (stat(path, &status) != 0 || !sl_file_map(path, &file, &(sl_error){0})) {
        return send_status(client, "404 Absent");
    }
    const bool ok = send_file(server, client, request, rule.fault, file, &status);
    sl_file_unmap(&file);
    return ok;
}

static bool read_request(int client, char *request, size_t room) {
    size_t used = 0;
    for (*request = 0; !strstr(request, "\r\n\r\n"); request[used] = 0) {
        const ssize_t step = recv(client, request + used, room - 1 - used, 0);
        if (step <= 0) {
            return false;
        }
        used += (size_t)step;
    }
    return strncmp(request, "GET /", 5) == 0;
}

static void *serve(void *argument) {
    test_server *server = argument;
    for (int client; (client = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        pthread_mutex_lock(&server->lock);
        server->traffic.connections++;
        pthread_mutex_unlock(&server->lock);
        (void)setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        char request[4096];
        while (read_request(client, request, sizeof request) && answer(server, client, request)) {
        }
        close(client);
    }
    return NULL;
}

test_server *test_server_start(void) {
    test_server *server = test_alloc(1, sizeof *server);
    uint16_t port;
    server->listener = test_listen(&port);
    server->host = test_text("127.0.0.1:%u", port);
    pthread_mutex_init(&server->lock, NULL);
    for (uint32_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&server->threads[i], NULL, serve, server), 0);
    }
    return server;
}

/* A connection that a client has left open keeps its thread, and fails the test. */
void test_server_stop(test_server *server) {
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += 20;
    shutdown(server->listener, SHUT_RDWR);
    for (uint32_t i = 0; i < THREADS; i++) {
        CHECK(pthread_timedjoin_np(server->threads[i], NULL, &limit) == 0, "a connection leaked");
    }
    close(server->listener);
}

const char *test_server_host(const test_server *server) { return server->host; }

void test_server_rule(test_server *server, test_rule rule) {
    pthread_mutex_lock(&server->lock);
    server->rule = rule;
    server->traffic = (test_traffic){0};
    pthread_mutex_unlock(&server->lock);
}

const test_traffic *test_server_traffic(test_server *server) {
    test_traffic *copy = test_alloc(1, sizeof *copy);
    pthread_mutex_lock(&server->lock);
    *copy = server->traffic;
    pthread_mutex_unlock(&server->lock);
    return copy;
}
