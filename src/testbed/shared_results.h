/* The memory that a block's processes share. Clients write down each attempt, and the server adds its part. */
#pragma once

#include "base/error.h"
#include "crypto/pki.h"
#include "record/sample.h"

/* A pointer in here is to a literal, since texts that a process interns are its own. */
typedef struct {
    gint64 started_ns; /* as planned */
    gint64 ended_ns;
    gint64 measures[MEASURE_COUNT];
    guint16 version;
    guint16 group;
    gint resumed;
    char sig[48];
    const char *failure_id;
    FailedBy failed_by;
    const char *fix;
    char message[200];

    gint64 server_ns;
    gint64 server_retransmissions;
} AttemptResult;

typedef struct {
    _Atomic guint warm_workers;
    _Atomic gint64 began_ns; /* 0 during the warm-up */
    _Atomic gint64 cpu_ns[SIDE_COUNT];
    _Atomic gint64 wait_ns; /* of all its processes, for a processor */
    _Atomic gint64 memory_bytes[SIDE_COUNT];
    _Atomic guint attempt_of_port[G_MAXUINT16 + 1]; /* by the client's TCP port: the index plus one, or 0 */

    gboolean was_relayed;
    gint64 late_median_ns;
    gint64 late_mean_ns;
    guint overflows;

    ErrorCode error_code;
    char error[512];

    gsize size;
    guint count;
    AttemptResult attempts[];
} SharedResults;

SharedResults *shared_results_new(guint count, GError **error);
void shared_results_free(SharedResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedResults, shared_results_free)

/* Adds this process's CPU time since then, its waits and its peak memory. */
void shared_results_add_usage(SharedResults *results, Side side, gint64 cpu_before_ns);

/* Leaves the first error for the process that waits. Gives an exit status. */
int shared_results_leave_error(SharedResults *results, const GError *error);

void attempt_result_start(AttemptResult *entry, gint64 started_ns);
void attempt_result_fail(AttemptResult *entry, const char *id, FailedBy by, const char *fix, const char *format, ...)
    G_GNUC_PRINTF(5, 6);
