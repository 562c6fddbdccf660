#include "tests/support/desktop.h"

#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_US = 20000, MAX_TRIES = 3000, SCREEN_BYTES = 1600 * 1200 * 3 };

static Display *display;
static pid_t server, manager, viewer;

void test_keep_trying(uint32_t tries, const char *condition, const char *file, int line) {
    if (tries == MAX_TRIES) {
        test_fail(file, line, "never: %s\n%s", condition, test_shell("cat view.log").out);
    }
    usleep(POLL_US);
}

/* It does not outlive the test, however that ends. */
static pid_t start(const char *line) {
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execl("/bin/sh", "sh", "-c", line, SL_TEST_BIN, (char *)NULL);
        _exit(127);
    }
    CHECK(child > 0, "cannot run %s", line);
    return child;
}

static void stop(pid_t *child) {
    if (*child > 0) {
        kill(*child, SIGTERM);
        waitpid(*child, NULL, 0);
    }
    *child = 0;
}

static Atom atom(const char *name) { return XInternAtom(display, name, False); }

/* The caller frees it with XFree. NULL if it is absent or empty. */
static void *property(Window window, const char *name) {
    Atom type;
    int format;
    unsigned long count = 0;
    unsigned long left;
    unsigned char *data = NULL;
    XGetWindowProperty(display, window, atom(name), 0, 1024, False, AnyPropertyType, &type, &format,
                       &count, &left, &data);
    if (count == 0) {
        XFree(data);
    }
    return count > 0 ? data : NULL;
}

static Window root_names(const char *name) {
    Window *windows = property(DefaultRootWindow(display), name);
    const Window first = windows ? *windows : None;
    XFree(windows);
    return first;
}

/* A window may go between two requests. */
static int ignore_error(Display *from, XErrorEvent *event) {
    (void)from;
    (void)event;
    return 0;
}

int test_desktop_start(void **state) {
    if (test_setup(state)) {
        return 1;
    }
    test_write_text("display", "");
    server = start(
        "exec Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1600x1200x24 >display 2>xvfb.log");
    EVENTUALLY(strchr(test_read("display", NULL), '\n'));
    setenv("DISPLAY", test_text(":%ld", strtol(test_read("display", NULL), NULL, 10)), 1);
    unsetenv("SPLATLOOM_PLUGIN_PATH");
    display = XOpenDisplay(NULL);
    CHECK(display, "cannot reach Xvfb");
    XSetErrorHandler(ignore_error);
    /* With a binding for a button, it would hold the pointer back while keys go on. */
    test_write_text(
        "rc.xml",
        "<openbox_config xmlns=\"http://openbox.org/3.4/rc\"><mouse><context name=\"Root\">"
        "<mousebind button=\"Left\" action=\"Press\"><action "
        "name=\"Focus\"/></mousebind></context></mouse></openbox_config>");
    manager = start("HOME=. exec openbox --config-file rc.xml --sm-disable --startup 'touch "
                    "managed' >openbox.log 2>&1");
    EVENTUALLY(access("managed", F_OK) == 0);
    return 0;
}

int test_desktop_stop(void **state) {
    stop(&viewer);
    stop(&manager);
    if (display) {
        XCloseDisplay(display);
    }
    stop(&server);
    return test_teardown(state);
}

void test_desktop_set_dpi(uint32_t dpi) {
    const char *resources = test_text("Xft.dpi:\t%u\n", dpi);
    XChangeProperty(display, DefaultRootWindow(display), XA_RESOURCE_MANAGER, XA_STRING, 8,
                    PropModeReplace, (const unsigned char *)resources, (int)strlen(resources));
    XSync(display, False);
}

bool test_window_is_titled(test_window window, const char *part) {
    char *title = property(window.id, "_NET_WM_NAME");
    const bool has_part = title && strstr(title, part);
    XFree(title);
    return has_part;
}

test_window test_window_start(const char *arguments) {
    stop(&viewer);
    EVENTUALLY(root_names("_NET_CLIENT_LIST") == None);
    viewer = start(test_text("exec \"$0/splatloom\" view %s 2>view.log", arguments));
    EVENTUALLY(root_names("_NET_CLIENT_LIST") != None);
    const test_window window = {viewer, root_names("_NET_CLIENT_LIST")};
    EVENTUALLY(test_window_is_titled(window, "splatloom: "));
    test_window_do(window, "windowactivate --sync $W mousemove --window $W 20 20");
    return window;
}

test_window test_window_open(const char *arguments) {
    const test_window window = test_window_start(arguments);
    EVENTUALLY(!test_window_is_titled(window, "[working]"));
    return window;
}

void test_window_close(test_window window) {
    int status = 0;
    test_window_do(window, "key Escape");
    EVENTUALLY(waitpid(window.process, &status, WNOHANG) == window.process);
    viewer = 0;
    CHECK(status == 0, "the viewer ended with %#x: %s", status, test_read("view.log", NULL));
}

void test_window_do(test_window window, const char *format, ...) {
    char commands[512];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(commands, sizeof commands, format, args);
    va_end(args);
    test_succeeds(test_text("W=%lu; xdotool %s", (unsigned long)window.id, commands));
}

static void tell(Window to, const char *message, Window from, long first, long second) {
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = to,
                                .message_type = atom(message),
                                .format = 32,
                                .data.l = {(long)from, first, second}}};
    XSendEvent(display, to, False, NoEventMask, &event);
}

/* Version 5 of the XDND protocol, from the side of the source. */
void test_window_drop(test_window window, const char *path) {
    const Window source =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
    tell(window.id, "XdndEnter", source, 5L << 24, (long)atom("text/uri-list"));
    tell(window.id, "XdndDrop", source, 0, CurrentTime);
    XEvent event;
    EVENTUALLY(XCheckTypedEvent(display, SelectionRequest, &event));
    const XSelectionRequestEvent request = event.xselectionrequest;
    char folder[1024];
    const char *uri = test_text("file://%s/%s\r\n", getcwd(folder, sizeof folder), path);
    XChangeProperty(display, request.requestor, request.property, request.target, 8,
                    PropModeReplace, (const unsigned char *)uri, (int)strlen(uri));
    event.xselection = (XSelectionEvent){.type = SelectionNotify,
                                         .requestor = request.requestor,
                                         .selection = request.selection,
                                         .target = request.target,
                                         .property = request.property};
    XSendEvent(display, request.requestor, False, NoEventMask, &event);
    EVENTUALLY(XCheckTypedWindowEvent(display, source, ClientMessage, &event));
    XDestroyWindow(display, source);
}

test_picture test_window_picture(test_window window) {
    static uint8_t rgb[SCREEN_BYTES];
    XImage *image = NULL;
    XWindowAttributes size;
    EVENTUALLY(XGetWindowAttributes(display, window.id, &size) &&
               (image = XGetImage(display, window.id, 0, 0, (uint32_t)size.width,
                                  (uint32_t)size.height, AllPlanes, ZPixmap)));
    const test_picture picture = {rgb, (uint32_t)size.width, (uint32_t)size.height};
    for (uint32_t i = 0; i < picture.width * picture.height; i++) {
        const unsigned long pixel =
            XGetPixel(image, (int)(i % picture.width), (int)(i / picture.width));
        for (uint32_t channel = 0; channel < 3; channel++) {
            rgb[3 * i + channel] = (uint8_t)(pixel >> (16 - 8 * channel));
        }
    }
    XDestroyImage(image);
    return picture;
}

uint64_t test_window_status(test_window window, const char *key) {
    const char *line = strstr(test_read(test_text("/proc/%d/status", window.process), NULL), key);
    CHECK(line, "the viewer has no %s", key);
    return strtoull(line + strlen(key), NULL, 10);
}
