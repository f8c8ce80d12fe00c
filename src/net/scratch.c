#include "net/scratch.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

/* The remover makes the folder after it has left pqtoll's process group, so the folder never exists without it. */
static G_GNUC_NORETURN void run_remover(const char *path, int fd)
{
    setsid();
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    dup2(fd, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    int cause = mkdir(path, 0700) == 0 ? 0 : errno;
    send(STDIN_FILENO, &cause, sizeof cause, MSG_NOSIGNAL);
    char byte;
    TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1));
    /* A daemon that is dying too may still add a file. */
    for (int try = 0; cause == 0 && try < 10 && access(path, F_OK) == 0; try++) {
        g_usleep(try * 10000);
        files_remove_tree(path);
    }
    _exit(0);
}

/* Returns 0, or an errno value. */
static int start_remover(Scratch *scratch)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    scratch->remover = fork();
    if (scratch->remover == 0)
        run_remover(scratch->path, ends[0]);
    int cause = scratch->remover < 0 ? errno : ECHILD;
    close(ends[0]);
    scratch->socket = ends[1];
    TEMP_FAILURE_RETRY(read(scratch->socket, &cause, sizeof cause));
    return cause;
}

Scratch *scratch_new_in(const char *parent, const char *prefix)
{
    g_autofree char *random = g_uuid_string_random(),
                    *name = g_strdup_printf("%s%.*s", prefix, SCRATCH_RANDOM_BYTES, random);
    Scratch *scratch = heap_new(Scratch, g_build_filename(parent, name, NULL), .socket = -1);
    int cause = start_remover(scratch);
    if (cause == 0)
        return scratch;
    g_clear_pointer(&scratch->path, g_free);
    scratch_free(scratch);
    errno = cause;
    return NULL;
}

Scratch *scratch_new(GError **error)
{
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    Scratch *scratch = scratch_new_in(parent, "pqtoll-");
    if (!scratch)
        (void)error_fault(error, "cannot make a folder in %s: %s. Name another place in TMPDIR.", parent,
                          g_strerror(errno));
    return scratch;
}

void scratch_free(Scratch *scratch)
{
    if (scratch->path)
        files_remove_tree(scratch->path);
    descriptor_close(&scratch->socket);
    while (scratch->remover > 0 && waitpid(scratch->remover, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_free(scratch->path);
    g_free(scratch);
}
