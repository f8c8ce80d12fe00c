/* A progress bar on standard error, where that is a terminal. */
#pragma once

#include "commands/output.h"
#include "study/runner.h"

typedef struct {
    gboolean shown;
    gint64 began_ns;
    gint64 drawn_ns;
} ProgressBar;

ProgressBar progress_bar_new(const OutputSettings *output);
void progress_bar_draw(const Progress *progress, gpointer bar);
void progress_bar_erase(const ProgressBar *bar);

/* As "3 min 20 s". Interned. */
const char *progress_format_time(double seconds);
