/* Runs an sshd for each connection. sshd's children outlive it, and would wait for ever on a link whose relay is gone.
 * So all run in a PID namespace, which the kernel empties when its first process ends. */
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "net/interference.h"
#include "net/namespace.h"
#include "protocols/ssh/testbed/block.h"

/* The signal to stop may come just before a wait. */
#define LONGEST_WAIT_NS (200 * NS_PER_MS)

static void end(SshBlock *ssh, SshProcess *process)
{
    SharedResults *results = ssh->block->results;
    results->wait_ns += ssh->has_own_proc ? interference_wait_ns(process->child->pid) : 0;
    gint64 cpu_ns = ssh_process_reap(process);
    guint number = results->attempt_of_port[process->client_port];
    if (number > 0) {
        results->attempts[number - 1].server_ns = cpu_ns;
        results->attempts[number - 1].server_retransmissions = tcp_facts(process->fd).retransmissions;
    }
    ssh_process_remove(ssh, process);
}

static gboolean accept_connection(SshBlock *ssh, GError **error)
{
    static const char *const arguments[] = {"-i", "-e", "-f", "/etc/sshd_config", NULL};
    Address client = {0};
    int fd = accept4(ssh->listener, &client.any, &(socklen_t){sizeof client}, SOCK_CLOEXEC);
    SshProcess *process = fd >= 0 ? ssh_process_start(ssh, OPENSSH_SERVER, arguments, fd, error) : NULL;
    if (process)
        process->client_port = address_port(&client);
    return process || fd < 0;
}

static int serve(SshBlock *ssh)
{
    g_autoptr(GError) error = NULL;
    ssh->processes = g_ptr_array_new();
    /* A container that hides parts of /proc forbids this. Only the clients' waits then show a busy machine. */
    ssh->has_own_proc = mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0;
    while (interrupt_check(NULL) && accept_connection(ssh, &error)) {
        SshProcess *ended = ssh_process_wait(ssh, ssh->listener, LONGEST_WAIT_NS);
        if (ended)
            end(ssh, ended);
    }
    while (ssh->processes->len > 0) {
        SshProcess *process = ssh->processes->pdata[0];
        child_signal(process->child, SIGKILL);
        end(ssh, process);
    }
    return shared_results_leave_error(ssh->block->results, error);
}

/* child_fork cannot start that first process, in which getppid returns 0. A pipe shows whether the parent lives. */
static int serve_in_namespace(gpointer data)
{
    SshBlock *ssh = data;
    g_autoptr(GError) error = NULL;
    int ends[2], status = 1;
    if (!namespace_enter_user(OPENSSH_USER_ID, CLONE_NEWPID, &error) || !openssh_enter_folder(ssh->folder, &error))
        return shared_results_leave_error(ssh->block->results, error);
    pid_t first = g_unix_open_pipe(ends, FD_CLOEXEC, NULL) ? fork() : -1;
    if (first == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[1]);
        _exit(poll(&(struct pollfd){ends[0], POLLIN}, 1, 0) == 0 ? serve(ssh) : 1);
    }
    while (first > 0 && waitpid(first, &status, 0) < 0 && errno == EINTR)
        continue;
    return status != 0;
}

static gboolean start_server(Testbed *testbed, Node *node, GError **error)
{
    SshBlock *ssh = ((IpBlock *)node->state)->state;
    AUTO_CLOSE int listener = ssh->listener = ip_block_listen(ssh->block, error);
    return listener >= 0 && testbed_fork(testbed, "the server process", serve_in_namespace, ssh, error);
}

const Program ssh_server = {.start = start_server, .stop = ip_block_stop_server};
