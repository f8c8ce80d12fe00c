/* The measuring commands and pqtoll run: runs the jobs of one experiment or of a study, and prints their results. */
#pragma once

#include "commands/output.h"
#include "study/job_list.h"

typedef struct {
    OutputSettings output;
    const char *database;
    gboolean dry_run;
    const char *device_file; /* for --save-device, or NULL */
    gboolean has_start_time;
} MeasureSettings;

int command_measure(JobList *list, const MeasureSettings *settings, GError **error);
