#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/interrupt.h"

enum { MOST_OUTPUT_BYTES = 1 << 20 };

typedef struct {
    const ChildSettings *settings;
    pid_t parent;
} Launch;

static void prepare_child(gpointer data)
{
    const Launch *launch = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launch->parent)
        _exit(1);
    /* Ctrl-C reaches pqtoll alone, which then knows that no daemon crashed. */
    setpgid(0, 0);
    if (launch->settings->processors)
        sched_setaffinity(0, sizeof(cpu_set_t), launch->settings->processors);
    if (launch->settings->prepare)
        launch->settings->prepare(launch->settings->data);
}

Child *child_fork(const ChildSettings *settings, int (*work)(gpointer data), gpointer data, GError **error)
{
    Launch launch = {settings, getpid()};
    GPid pid = fork();
    if (pid == 0) {
        prepare_child(&launch);
        _exit(work(data));
    }
    if (pid < 0)
        return error_fault_null(error, "cannot start a process: %s", g_strerror(errno));
    /* The child does this too, but child_signal may come first. */
    setpgid(pid, pid);
    return heap_new(Child, settings->name, pid, .pipe = -1, .log = -1);
}

Child *child_start(const ChildSettings *settings, GError **error)
{
    int ends[2];
    g_autoptr(GError) cause = NULL;
    GPid pid = 0;
    if (g_unix_open_pipe(ends, FD_CLOEXEC, &cause)) {
        g_spawn_async_with_pipes_and_fds(settings->folder, settings->arguments, settings->environment,
                                         G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDIN_FROM_DEV_NULL, prepare_child,
                                         &(Launch){settings, getpid()}, -1, ends[1], ends[1], NULL, NULL, 0, &pid, NULL,
                                         NULL, NULL, &cause);
        close(ends[1]);
        if (cause)
            close(ends[0]);
    }
    if (cause)
        return error_fault_null(error, "cannot start %s: %s", settings->name, cause->message);
    Child *child = heap_new(Child, settings->name, pid, .pipe = ends[0], .log = -1, .output = g_string_new(NULL));
    g_unix_set_fd_nonblocking(child->pipe, TRUE, NULL);
    clock_getcpuclockid(pid, &child->cpu_clock);
    if (settings->log_path)
        child->log = open(settings->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return child;
}

/* Reads the output that is waiting. Returns FALSE at its end. */
static gboolean collect(Child *child)
{
    char block[4096];
    gssize size = 0;
    while ((size = read(child->pipe, block, sizeof block)) > 0) {
        if (child->output->len > MOST_OUTPUT_BYTES)
            g_string_erase(child->output, 0, MOST_OUTPUT_BYTES / 2);
        g_string_append_len(child->output, block, size);
        if (child->log >= 0 && write(child->log, block, (gsize)size) < 0)
            continue; /* a full disk shows when the results are written */
    }
    return size != 0;
}

static void reap(Child *child, int options)
{
    if (child->pid && TEMP_FAILURE_RETRY(waitpid(child->pid, &child->status, options)) != 0)
        child->pid = 0;
}

void child_signal(const Child *child, int number)
{
    if (child->pid)
        kill(-child->pid, number);
}

void child_free(Child *child)
{
    child_signal(child, SIGKILL);
    reap(child, 0);
    if (child->output) {
        collect(child);
        close(child->pipe);
        g_string_free(child->output, TRUE);
    }
    descriptor_close(&child->log);
    g_free(child);
}

gboolean child_check(Child *child, GError **error)
{
    /* Its output closes a moment before it can be waited for. */
    gint64 until_ns = !child->output || collect(child) ? 0 : clock_now_ns() + NS_PER_S;
    for (reap(child, WNOHANG); child->pid && clock_now_ns() < until_ns; reap(child, WNOHANG))
        g_usleep(1000);
    if (child->pid)
        return TRUE;
    if (WIFSIGNALED(child->status))
        return error_fault(error, "%s died of signal %d (%s)", child->name, WTERMSIG(child->status),
                           g_strsignal(WTERMSIG(child->status)));
    if (!child->output)
        return child->status == 0 ||
               error_fault(error, "%s ended with status %d", child->name, WEXITSTATUS(child->status));
    g_autofree char *complaint = child_complaint(child);
    return error_fault(error, "%s ended with status %d: %s", child->name, WEXITSTATUS(child->status), complaint);
}

gboolean child_wait(Child *child, GError **error)
{
    while (child->pid && waitpid(child->pid, &child->status, 0) < 0 && errno == EINTR)
        kill(child->pid, SIGTERM);
    child->pid = 0;
    return child_check(child, error);
}

gboolean child_await(Child *child, const char *const *texts, gint64 timeout_ns)
{
    gint64 deadline_ns = clock_now_ns() + timeout_ns;
    for (;;) {
        gboolean open = collect(child);
        for (const char *const *text = texts; *text; text++)
            if (strstr(child->output->str, *text))
                return TRUE;
        gint64 left_ns = deadline_ns - clock_now_ns();
        if (!open || left_ns <= 0 || !interrupt_check(NULL))
            return FALSE;
        poll(&(struct pollfd){child->pipe, POLLIN}, 1, (int)(left_ns / NS_PER_MS) + 1);
    }
}

void child_forget_output(Child *child)
{
    collect(child);
    g_string_truncate(child->output, 0);
}

char *child_complaint(const Child *child)
{
    g_autofree char *text = g_utf8_make_valid(child->output->str, -1);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const char *last = "it printed nothing";
    for (char **line = lines; *line; line++) {
        g_autofree char *lower = g_ascii_strdown(g_strstrip(*line), -1);
        if (strstr(lower, "error") || strstr(lower, "fail"))
            return g_strdup(*line);
        last = **line ? *line : last;
    }
    return g_strdup(last);
}

gboolean child_is_busy(const Child *child)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", child->pid);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(folder, thread, "stat", NULL), *status = NULL;
        /* proc(5): the state follows the name, which is in parentheses. */
        const char *name_end = g_file_get_contents(path, &status, NULL, NULL) ? strrchr(status, ')') : NULL;
        if (name_end && (g_str_has_prefix(name_end, ") R") || g_str_has_prefix(name_end, ") D")))
            return TRUE;
    }
    return FALSE;
}
