/* Gives a block's packets to the dissector, and judges each attempt by what they show and by how ssh ended. */
#include <sys/wait.h>

#include "base/units.h"
#include "capture/flows.h"
#include "protocols/ssh/dissector.h"
#include "protocols/ssh/testbed/block.h"

#define SEE_LOGS "Run again with --keep DIR, and read ssh.log and sshd.log there."

static gboolean keep_flow(const Flow *flow, gpointer data, GError **error G_GNUC_UNUSED)
{
    const SshTrace *seen = flow->state;
    gpointer found = NULL;
    if (!g_hash_table_steal_extended(((SshBlock *)data)->attempts, GSIZE_TO_POINTER(flow->first_frame), NULL, &found))
        return TRUE;
    SshResult *own = found;
    own->trace = seen->trace;
    memcpy(own->kex, seen->kex, sizeof own->kex);
    memcpy(own->host_key, seen->host_key, sizeof own->host_key);
    own->failure = seen->trace.outcome == OUTCOME_SUCCESS ? (Failure){0} : ssh_explain(flow);
    return TRUE;
}

void ssh_on_packet(gpointer state, guint attempt, Direction direction, Cursor ip_packet, gint64 time_ns)
{
    static const Dissector *const dissectors[] = {&ssh_dissector, NULL};
    SshBlock *ssh = state;
    SshResult *own = ssh->block->results->attempts[attempt].own;
    if (!ssh->capture) {
        ssh->capture = capture_new(dissectors, keep_flow, ssh);
        ssh->attempts = g_hash_table_new(NULL, NULL);
    }
    if (!own->has_packets)
        g_hash_table_insert(ssh->attempts, GSIZE_TO_POINTER(ssh->capture->totals.frames + 1), own);
    own->has_packets = TRUE;
    own->was_answered |= direction == DIRECTION_DOWN;
    capture_add(ssh->capture, &(Frame){.time_ns = time_ns, .link_type = LINK_RAW, .bytes = ip_packet});
}

static const char *name_awaited(const SshResult *own)
{
    if (!own->was_answered)
        return "the TCP connection";
    if (own->trace.outcome == OUTCOME_SUCCESS)
        return "the log-in";
    return own->trace.bytes[DIRECTION_DOWN] > 0 ? "the key exchange" : "the server's first line";
}

static void judge_ending(const IpBlock *block, AttemptResult *result)
{
    const SshResult *own = result->own;
    if (own->has_timed_out)
        attempt_result_fail(result, FAILURE_TIMEOUT, BY_UNKNOWN, "Under load or loss, raise --timeout.",
                            "Nothing happened for %s while the client waited for %s.",
                            intern_take(units_format_duration((double)block->timeout_ns)), name_awaited(own));
    else if (own->was_denied)
        attempt_result_fail(result, FAILURE_REJECTED, BY_SERVER, SEE_LOGS, "The server refused the user's key.");
    else if (own->failure.id)
        attempt_result_fail(result, own->failure.id, own->failure.by, SEE_LOGS, "%s", own->failure.message);
    else if (WIFSIGNALED(own->status))
        attempt_result_fail(result, FAILURE_INCOMPLETE, BY_CLIENT, SEE_LOGS, "ssh died of signal %d.",
                            WTERMSIG(own->status));
    else if (own->status != 0)
        attempt_result_fail(
            result, FAILURE_INCOMPLETE,
            own->trace.closed && !own->trace.reset ? failed_by_sender(own->trace.close_direction) : BY_UNKNOWN,
            SEE_LOGS, "ssh ended with status %d while it waited for %s.", WEXITSTATUS(own->status), name_awaited(own));
}

static void check_algorithms(const Cell *cell, AttemptResult *result)
{
    const SshResult *own = result->own;
    const char *kex = ssh_algorithm_find(ALGORITHM_KEM, cell->kem)->ssh_name;
    const char *host_key = ssh_algorithm_find(ALGORITHM_SIGNATURE, cell->sig)->ssh_name;
    if (own->trace.outcome != OUTCOME_SUCCESS || own->trace.gaps || !*own->kex)
        attempt_result_fail(result, FAILURE_INCOMPLETE, BY_UNKNOWN, "Lower --clients or --arrivals.",
                            "ssh logged in, but pqtoll missed packets that would show how.");
    else if (!g_str_equal(own->kex, kex) || !g_str_equal(own->host_key, host_key))
        attempt_result_fail(result, FAILURE_DOWNGRADE, BY_UNKNOWN, SEE_LOGS,
                            "The two sides agreed on %s with %s, not on %s with %s.", own->kex, own->host_key, kex,
                            host_key);
}

/* An attempt is timed from its planned start, which under --arrivals may be long before its SYN. */
static void take_trace(AttemptResult *result)
{
    Trace trace = ((const SshResult *)result->own)->trace;
    if (!trace.started)
        return;
    gint64 queued_ns = MAX(trace.started_ns - result->trace.started_ns, 0);
    trace.started_ns = result->trace.started_ns;
    trace.times_ns[MEASURE_TOTAL_NS] += queued_ns;
    for (Milestone milestone = 0; milestone < MILESTONE_COUNT; milestone++)
        trace.milestones_ns[milestone] += trace.milestones_ns[milestone] ? queued_ns : 0;
    result->trace = trace;
}

void ssh_after_packets(IpBlock *block)
{
    SshBlock *ssh = block->state;
    if (ssh->capture) {
        flows_finish(ssh->capture);
        capture_free(ssh->capture);
        g_hash_table_unref(ssh->attempts);
    }
    for (guint i = 0; i < block->results->count; i++) {
        AttemptResult *result = &block->results->attempts[i];
        if (!result->ended_ns || result->failure_id)
            continue;
        take_trace(result);
        judge_ending(block, result);
        if (!result->failure_id)
            check_algorithms(block->cell, result);
    }
}

void ssh_complete_sample(const IpBlock *block G_GNUC_UNUSED, const AttemptResult *result, Sample *sample)
{
    const SshResult *own = result->own;
    sample->measures[MEASURE_SERVER_CPU_NS] = result->server_ns > 0 ? result->server_ns : UNMEASURED;
    sample->negotiated = (Negotiated){.kem = *own->kex ? g_intern_string(own->kex) : NULL,
                                      .sig = *own->host_key ? g_intern_string(own->host_key) : NULL,
                                      .resumed = UNMEASURED};
}
