#include "protocols/tls/testbed/samples.h"

#include <math.h>

#include "base/clock.h"
#include "protocols/tls/dissector/causes.h"
#include "protocols/tls/wire/tls.h"

/* The client waits for six crossings before its first byte. */
enum { CROSSINGS = 6 };

/* A rate that may be short by more than this share brings a finding. */
#define MOST_RUN_OUT 0.1

/* What is known of the block as a whole. */
typedef struct {
    const SharedResults *results;
    gint64 window_ns;
    gint64 run_out_ns; /* what the window would not have if the load went on */
    gint64 to_unix_ns;
} Block;

/* How long the mean client of a closed loop has nothing to do at the end. */
static gint64 wait_for_stragglers_ns(const SharedResults *results, double clients, gint64 last_start_ns, gint64 last_ns)
{
    double busy_ns = 0;
    for (const AttemptResult *entry = results->attempts; entry < results->attempts + results->count; entry++)
        busy_ns += (double)MAX(entry->ended_ns - last_start_ns, 0);
    return last_ns - last_start_ns - (gint64)(busy_ns / clients);
}

/* An open loop serves from its first completion to its last, and each attempt has one interval of that. The time in
 * which the first is under way is latency, and says nothing of the rate. It never serves more than was offered. */
static gint64 serving_span_ns(const SharedResults *results, double arrivals, gint64 first_end_ns, gint64 last_end_ns)
{
    double count = results->count, served_ns = (double)(last_end_ns - first_end_ns) * count / fmax(count - 1, 1);
    return (gint64)fmax(served_ns, count / arrivals * NS_PER_S);
}

static Block survey(const SharedResults *results, const Cell *cell)
{
    gint64 first_start_ns = G_MAXINT64, last_start_ns = 0, first_end_ns = G_MAXINT64, last_end_ns = 0;
    gboolean any_completed = FALSE;
    for (const AttemptResult *entry = results->attempts; entry < results->attempts + results->count; entry++) {
        first_start_ns = MIN(first_start_ns, entry->started_ns);
        last_start_ns = MAX(last_start_ns, entry->started_ns);
        first_end_ns = MIN(first_end_ns, entry->ended_ns);
        last_end_ns = MAX(last_end_ns, entry->ended_ns);
        any_completed |= !entry->failure_id;
    }
    Block block = {results, last_end_ns - first_start_ns, 0, clock_read_ns(CLOCK_REALTIME) - clock_now_ns()};
    if (!isnan(cell->arrivals))
        block.window_ns = serving_span_ns(results, cell->arrivals, first_end_ns, last_end_ns);
    else if (any_completed)
        block.run_out_ns = wait_for_stragglers_ns(results, cell->clients, last_start_ns, last_end_ns);
    return block;
}

static Failure judge(const Cell *cell, const AttemptResult *entry, const Negotiated *used)
{
    if (g_strcmp0(entry->failure_id, FAILURE_HELLO_REFUSED) == 0)
        return (Failure){
            entry->failure_id,
            intern_printf("%s The client offers only TLS 1.3 and the group %s.", entry->message, cell->kem), entry->fix,
            entry->failed_by};
    if (entry->failure_id)
        return (Failure){entry->failure_id, g_intern_string(entry->message), entry->fix, entry->failed_by};
    const char *check = "Check the server's versions, groups and certificates.";
    TlsFixes fixes = {.version = check,
                      .group = check,
                      .not_resumed = "The server must issue TLS 1.3 tickets before its response, and accept them.",
                      .resumed = check};
    Failure failure = tls_verify(used, cell->kem, g_str_equal(cell->session, "resumed"), &fixes);
    if (!failure.id && cell->sig && !used->resumed && g_strcmp0(used->sig, cell->sig) != 0)
        failure =
            (Failure){FAILURE_DOWNGRADE,
                      intern_printf("The server's key was %s, not %s.", used->sig ? used->sig : "unknown", cell->sig),
                      check, BY_SERVER};
    return failure;
}

/* Each side's part is its processor time, and the rest is on the way or waiting for a turn. */
static void divide_time(gint64 *measures, const Cell *cell, const AttemptResult *entry)
{
    gint64 total_ns = measures[MEASURE_TOTAL_NS];
    gint64 client_ns = measures[MEASURE_CLIENT_NS] = MIN(measures[MEASURE_CLIENT_NS], total_ns);
    if (cell->target)
        return;
    measures[MEASURE_SERVER_NS] = MIN(entry->server_ns, total_ns - client_ns);
    measures[MEASURE_AIR_NS] = total_ns - client_ns - measures[MEASURE_SERVER_NS];
    measures[MEASURE_AP_NS] = measures[MEASURE_BACKHAUL_NS] = 0;
}

static void share_usage(gint64 *measures, const SharedResults *results, Side side, Measure cpu, Measure memory)
{
    if (results->memory_bytes[side] == 0)
        return;
    measures[cpu] = results->cpu_ns[side] / results->count;
    measures[memory] = results->memory_bytes[side];
}

static Sample make_sample(const RunContext *context, const Cell *cell, const Block *block, const AttemptResult *entry)
{
    const SharedResults *results = block->results;
    Sample sample = {.started_unix_ns = entry->started_ns + block->to_unix_ns};
    gint64 *measures = memcpy(sample.measures, entry->measures, sizeof sample.measures);
    sample.negotiated = (Negotiated){entry->version ? tls_version_name(entry->version) : NULL,
                                     entry->group ? catalog_group_name(context->catalog, entry->group) : NULL,
                                     *entry->sig ? g_intern_string(entry->sig) : NULL, entry->resumed};
    sample.failure = judge(cell, entry, &sample.negotiated);
    if (entry->failure_id)
        measures[MEASURE_TOTAL_NS] = entry->ended_ns - entry->started_ns;
    else
        divide_time(measures, cell, entry);
    if (measures[MEASURE_RETRANSMISSIONS] != UNMEASURED)
        measures[MEASURE_RETRANSMISSIONS] += entry->server_retransmissions;
    measures[MEASURE_WINDOW_NS] = block->window_ns / results->count;
    share_usage(measures, results, SIDE_CLIENT, MEASURE_CLIENT_CPU_NS, MEASURE_CLIENT_MEMORY_BYTES);
    share_usage(measures, results, SIDE_SERVER, MEASURE_SERVER_CPU_NS, MEASURE_SERVER_MEMORY_BYTES);
    if (results->was_relayed) {
        measures[MEASURE_RELAY_LATE_MEDIAN_NS] = results->late_median_ns;
        measures[MEASURE_RELAY_LATE_SUM_NS] = CROSSINGS * results->late_mean_ns;
    }
    return sample;
}

static void note_troubles(RunContext *context, const Job *job, const Block *block)
{
    if (block->results->overflows > 0)
        findings_add(context->findings,
                     (Finding){"relay-overflow", SEVERITY_MEDIUM, "this machine",
                               "The relay could not keep up, and packets were lost that the link would have carried.",
                               "Lower --rate or --clients, or raise net.core.rmem_max."});
    if (job->runs < job->cell.clients && isnan(job->cell.arrivals))
        findings_add(context->findings,
                     (Finding){"few-runs", SEVERITY_MEDIUM, intern_printf("--clients %.0f", job->cell.clients),
                               intern_printf("Only %u clients ran: --runs counts the attempts of all clients together.",
                                             job->runs),
                               "For a steady load, make --runs at least ten times --clients."});
    else if ((double)block->run_out_ns > MOST_RUN_OUT * (double)block->window_ns)
        findings_add(context->findings,
                     (Finding){"rate-understated", SEVERITY_MEDIUM, intern_printf("--clients %.0f", job->cell.clients),
                               "Over a tenth of a block's time went on waiting for its last attempts, so a lasting "
                               "load may complete more handshakes a second than shown.",
                               "Raise --runs."});
    if (context->dump && !job->cell.link)
        findings_add(context->findings, (Finding){"not-captured", SEVERITY_LOW, job->cell.target,
                                                  "--pcap holds only what passes pqtoll's own network.",
                                                  "Run tcpdump on the interface that leads to the target."});
}

/* A capture already holds the block's packets, and a target is sent no more than was asked for. */
static gboolean retakes_block(const RunContext *context, const Block *block, Batch *batch)
{
    gboolean may_discard = !context->dump && !batch->job->cell.target;
    for (guint i = 0; may_discard && i < block->results->count; i++)
        may_discard = !make_sample(context, &batch->job->cell, block, &block->results->attempts[i]).failure.id;
    return may_discard && batch_retake(batch, block->results->count);
}

gboolean samples_deliver(RunContext *context, const SharedResults *results, gboolean is_spoiled, Batch *batch,
                         GError **error)
{
    Block block = survey(results, &batch->job->cell);
    if (is_spoiled && retakes_block(context, &block, batch))
        return TRUE;
    note_troubles(context, batch->job, &block);
    for (guint i = 0; i < results->count && batch->next < batch->end; i++) {
        Sample sample = make_sample(context, &batch->job->cell, &block, &results->attempts[i]);
        sample.measures[MEASURE_SPOILED] = is_spoiled;
        if (!batch->deliver(batch, &sample, NULL, error))
            return FALSE;
    }
    return TRUE;
}
