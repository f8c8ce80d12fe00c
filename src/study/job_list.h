/* The jobs of one run, checked and without repeats. Making the list starts nothing and writes nothing. */
#pragma once

#include "engine/scenario.h"

/* What the options say about the whole run. A text is NULL, and a number NAN, where none was given. */
typedef struct {
    const char *database;
    const char *pcap;
    const char *keep_folder;
    double seed;
    gboolean continues;
    gboolean force;
    const char *meter;
    gboolean meter_is_given;
    double watts;
    const GArray *providers; /* of Value; borrowed from the options, as is the command line */
    char **command_line;
} RunSettings;

typedef struct {
    RunContext *context;
    GArray *jobs; /* of Job */
    RunSettings settings;
} JobList;

/* `whole` has the options of the whole run, and `experiments` is an array of Options. */
JobList *job_list_new(const Options *whole, const GPtrArray *experiments, GError **error);
void job_list_free(JobList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobList, job_list_free)

/* Equal for lists with the same cells, counts and RunContext.digest_suffix, and `with_chains` the same certificates of
 * the user's. Databases hold it, so it may never change for a list that an earlier release could make. */
char *job_list_digest(const JobList *list, gboolean with_chains);
