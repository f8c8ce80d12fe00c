/* A child process whose output is collected. It dies with pqtoll, even on SIGKILL. It uses g_spawn, since GSubprocess
 * waits for children in a thread, and a process with threads cannot enter a user namespace. */
#pragma once

#include <sched.h>

#include "base/error.h"

typedef struct {
    const char *name; /* for messages */
    const char *const *arguments;
    const char *const *environment;
    const char *folder;           /* its working folder, or NULL */
    const char *log_path;         /* a file that its output is added to, or NULL */
    const cpu_set_t *processors;  /* or NULL */
    GSpawnChildSetupFunc prepare; /* runs in the child before its program starts, and gets `data`; or NULL */
    gpointer data;
} ChildSettings;

typedef struct {
    const char *name;
    GPid pid; /* 0 once it has ended */
    int status;
    clockid_t cpu_clock;
    int pipe;
    int log;
    GString *output; /* since child_forget_output; NULL for a forked child */
} Child;

Child *child_start(const ChildSettings *settings, GError **error);

/* Forks a process that exits with the result of `work`. Of the settings it uses the name and the processors. Its output
 * is not collected. */
Child *child_fork(const ChildSettings *settings, int (*work)(gpointer data), gpointer data, GError **error);

/* Signals its process group, unless it has ended. */
void child_signal(const Child *child, int number);

/* Waits for a forked child, and returns as child_check does. An interrupt is passed on to it as SIGTERM. */
MUST_USE gboolean child_wait(Child *child, GError **error);

/* Kills it and waits for it. */
void child_free(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)

/* Collects its output. Returns FALSE if it has ended, unless it is a forked child that exited with 0. */
MUST_USE gboolean child_check(Child *child, GError **error);

/* Collects its output until one of `texts` appears, it ends or the time is up. Returns whether one appeared. */
gboolean child_await(Child *child, const char *const *texts, gint64 timeout_ns);

void child_forget_output(Child *child);

/* Returns the first line of its output that mentions an error or a failure, else the last line. */
char *child_complaint(const Child *child);

/* Whether one of its threads runs or waits for a processor. */
gboolean child_is_busy(const Child *child);
