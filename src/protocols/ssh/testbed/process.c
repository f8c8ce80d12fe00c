/* The ssh and sshd processes of a block. */
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "protocols/ssh/testbed/block.h"

/* The client's process keeps its rights, since only those may allow its sockets' congestion control. */
static void take_connection(gpointer fd)
{
    openssh_become_user(NULL);
    dup2(*(int *)fd, STDIN_FILENO);
    dup2(*(int *)fd, STDOUT_FILENO);
}

SshProcess *ssh_process_start(SshBlock *ssh, OpenSshProgram program, const char *const *arguments, int fd,
                              GError **error)
{
    const char *log = program == OPENSSH_SERVER ? "/etc/sshd.log" : "/etc/ssh.log";
    ChildSettings settings = {
        .arguments = arguments, .log_path = ssh->keeps_logs ? log : NULL, .prepare = take_connection, .data = &fd};
    Child *child = openssh_start(ssh->openssh, program, settings, error);
    if (!child) {
        close(fd);
        return NULL;
    }
    SshProcess *process = heap_new(SshProcess, .child = child, .fd = fd);
    g_ptr_array_add(ssh->processes, process);
    return process;
}

/* A process has ended once it and its descendants have closed their standard error. */
SshProcess *ssh_process_wait(const SshBlock *ssh, int listener, gint64 longest_ns)
{
    guint count = ssh->processes->len;
    SshProcess **processes = (SshProcess **)ssh->processes->pdata, *ended = NULL;
    g_autofree struct pollfd *watched = g_new(struct pollfd, count + 1);
    for (guint i = 0; i <= count; i++)
        watched[i] = (struct pollfd){i < count ? processes[i]->child->pipe : listener, POLLIN};
    ppoll(watched, count + 1, &(struct timespec){longest_ns / NS_PER_S, longest_ns % NS_PER_S}, NULL);
    for (guint i = 0; i < count; i++) {
        if (watched[i].revents & POLLIN)
            child_await(processes[i]->child, (const char *const[]){NULL}, 0);
        if (!ended && (watched[i].revents & POLLHUP))
            ended = processes[i];
    }
    return ended;
}

static gint64 read_childrens_cpu_ns(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NS_PER_S +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * NS_PER_US;
}

/* sshd does not always wait for its last child. The first process of a PID namespace then inherits that. */
gint64 ssh_process_reap(SshProcess *process)
{
    Child *child = process->child;
    gint64 before_ns = read_childrens_cpu_ns();
    int status = 0;
    for (pid_t ended; (ended = waitpid(-child->pid, &status, 0)) > 0 || errno == EINTR;)
        child->status = ended == child->pid ? status : child->status;
    child->pid = 0;
    return read_childrens_cpu_ns() - before_ns;
}

void ssh_process_remove(SshBlock *ssh, SshProcess *process)
{
    g_ptr_array_remove(ssh->processes, process);
    child_free(process->child);
    close(process->fd);
    g_free(process);
}
