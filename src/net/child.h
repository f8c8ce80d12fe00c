/* A child process whose output is collected. It dies with pqtoll, even on SIGKILL. */
#pragma once

#include <sched.h>

#include "base/error.h"

typedef struct {
    const char *name; /* for messages */
    const char *const *arguments;
    const char *const *environment;
    const char *folder;          /* its working folder, or NULL */
    const char *log_path;        /* a file that its output is added to, or NULL */
    const cpu_set_t *processors; /* or NULL */
} ChildSettings;

typedef struct {
    const char *name;
    GPid pid; /* 0 once it has ended */
    int status;
    clockid_t cpu_clock;
    int pipe;
    int log;
    GString *output; /* since child_forget_output */
} Child;

Child *child_start(const ChildSettings *settings, GError **error);

/* A copy of this process that does the work and exits with its result; 0 where there is none. The caller waits for it.
 */
GPid child_fork(int (*work)(gpointer data), gpointer data, GError **error);

/* Kills it and waits for it. */
void child_free(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)

/* Collects its output. FALSE, with an error that quotes that, where it has ended. */
MUST_USE gboolean child_check(Child *child, GError **error);

/* Collects its output until that holds one of the texts, it ends or the time is up. Gives whether it does. */
gboolean child_await(Child *child, const char *const *texts, gint64 timeout_ns);

void child_forget_output(Child *child);

/* The line of its output that says most about a failure. */
char *child_complaint(const Child *child);

/* Whether one of its threads runs or waits for a processor. */
gboolean child_is_busy(const Child *child);
