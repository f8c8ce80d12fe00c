/* Runs a list of jobs into a database. Cells take turns in seeded, shuffled blocks, so drift affects all alike. */
#pragma once

#include "store/store.h"
#include "study/job_list.h"

typedef struct {
    guint64 attempts;
    guint64 planned;
    int clocked; /* remaining cells that run for a set time, so their counts are unknown */
    double left_s;
} Progress;

typedef struct {
    Database *database; /* the caller's to close */
    gint64 run;         /* 0 until the run is in the database */
} Recording;

typedef void (*ProgressReport)(const Progress *progress, gpointer data);

/* After a failure the recording, if it has a run, still holds every finished sample. */
MUST_USE gboolean runner_run(JobList *list, ProgressReport report, gpointer data, Recording *recording, GError **error);
