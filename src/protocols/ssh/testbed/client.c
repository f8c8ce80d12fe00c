/* Runs an ssh for each attempt, and ends those that stall. */
#include <signal.h>

#include "base/clock.h"
#include "net/interference.h"
#include "protocols/ssh/testbed/block.h"

static gboolean open_client(IpBlock *block, GError **error)
{
    SshBlock *ssh = block->state;
    ssh->processes = g_ptr_array_new();
    return openssh_enter_folder(ssh->folder, error);
}

static void start(IpBlock *block, AttemptResult *result, int fd, gint64 cpu_before_ns G_GNUC_UNUSED)
{
    static const char *const arguments[] = {"-n", "-F", "/etc/ssh_config", "server", "true", NULL};
    g_autoptr(GError) error = NULL;
    SshProcess *process = ssh_process_start(block->state, OPENSSH_CLIENT, arguments, fd, &error);
    if (process) {
        process->result = result;
        process->started_ns = clock_now_ns();
        return;
    }
    attempt_result_fail(result, FAILURE_INCOMPLETE, BY_CLIENT, "Lower --clients, or raise the limit on processes.",
                        "This machine could not start another ssh.");
    result->ended_ns = clock_now_ns();
}

static void end(IpBlock *block, SshProcess *process)
{
    AttemptResult *result = process->result;
    SshResult *own = result->own;
    TcpFacts facts = tcp_facts(process->fd);
    block->results->wait_ns += interference_wait_ns(process->child->pid);
    result->measures[MEASURE_CLIENT_NS] = result->measures[MEASURE_CLIENT_CPU_NS] = ssh_process_reap(process);
    result->measures[MEASURE_RETRANSMISSIONS] = facts.retransmissions;
    result->measures[MEASURE_RTT_NS] = facts.rtt_ns > 0 ? facts.rtt_ns : UNMEASURED;
    own->status = process->child->status;
    own->was_denied = strstr(process->child->output->str, "Permission denied (") != NULL;
    ssh_process_remove(block->state, process);
    result->ended_ns = clock_now_ns();
}

/* The time since the server's last data or acknowledgement. */
static gint64 measure_silence_ns(const SshProcess *process)
{
    TcpFacts facts = tcp_facts(process->fd);
    return MIN(clock_now_ns() - process->started_ns, MIN(facts.since_ack_ns, facts.since_data_ns));
}

static guint advance(IpBlock *block, gint64 longest_ns)
{
    SshBlock *ssh = block->state;
    for (guint i = ssh->processes->len; i-- > 0;) {
        SshProcess *process = ssh->processes->pdata[i];
        gint64 left_ns = block->timeout_ns - measure_silence_ns(process);
        longest_ns = CLAMP(left_ns, 0, longest_ns);
        if (left_ns <= 0) {
            ((SshResult *)process->result->own)->has_timed_out = TRUE;
            child_signal(process->child, SIGKILL);
            end(block, process);
        }
    }
    /* Without a process, the only thing to wait for is the next arrival. */
    longest_ns = ssh->processes->len == 0 && longest_ns == G_MAXINT64 ? 0 : longest_ns;
    for (SshProcess *ended; (ended = ssh_process_wait(ssh, -1, longest_ns)); longest_ns = 0)
        end(block, ended);
    return ssh->processes->len;
}

const IpClient ssh_client = {.open = open_client, .start = start, .advance = advance};
