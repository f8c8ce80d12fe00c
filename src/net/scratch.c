#include "net/scratch.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

/* It makes the folder itself, once out of pqtoll's process group, so that at no moment is there a folder without it. */
static G_GNUC_NORETURN void be_janitor(const char *path, int lifeline)
{
    setsid();
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    int cause = mkdir(path, 0700) == 0 ? 0 : errno;
    send(STDIN_FILENO, &cause, sizeof cause, MSG_NOSIGNAL);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    /* A daemon that is dying too may still add a file. */
    for (int try = 0; cause == 0 && try < 10 && access(path, F_OK) == 0; try++) {
        g_usleep(try * 10000);
        files_remove_tree(path);
    }
    _exit(0);
}

/* Gives 0, or the cause. */
static int start_janitor(Scratch *scratch)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    scratch->janitor = fork();
    if (scratch->janitor == 0)
        be_janitor(scratch->path, ends[0]);
    int cause = scratch->janitor < 0 ? errno : ECHILD;
    close(ends[0]);
    scratch->lifeline = ends[1];
    while (read(scratch->lifeline, &cause, sizeof cause) < 0 && errno == EINTR)
        continue;
    return cause;
}

Scratch *scratch_new(GError **error)
{
    g_autofree char *base = g_canonicalize_filename(g_get_tmp_dir(), NULL), *name = g_uuid_string_random();
    g_autoptr(Scratch) scratch = g_new(Scratch, 1);
    *scratch = (Scratch){g_strdup_printf("%s/pqtoll-%.8s", base, name), .lifeline = -1};
    int cause = start_janitor(scratch);
    if (cause == 0)
        return g_steal_pointer(&scratch);
    g_clear_pointer(&scratch->path, g_free);
    (void)error_fault(error, "cannot make a folder in %s: %s. Name another place in TMPDIR.", base, g_strerror(cause));
    return NULL;
}

void scratch_free(Scratch *scratch)
{
    if (scratch->path)
        files_remove_tree(scratch->path);
    if (scratch->lifeline >= 0)
        close(scratch->lifeline);
    while (scratch->janitor > 0 && waitpid(scratch->janitor, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_free(scratch->path);
    g_free(scratch);
}
