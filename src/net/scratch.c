#include "net/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

static G_GNUC_NORETURN void be_janitor(const char *path, int lifeline)
{
    setsid();
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    /* A daemon that is dying too may still add a file. */
    for (int try = 0; try < 10 && access(path, F_OK) == 0; try++) {
        g_usleep(try * 10000);
        files_remove_tree(path);
    }
    _exit(0);
}

Scratch *scratch_new(GError **error)
{
    g_autofree char *base = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *path = g_build_filename(base, "pqtoll-XXXXXX", NULL);
    int ends[2];
    if (!g_mkdtemp(path) || pipe2(ends, O_CLOEXEC) != 0) {
        (void)error_fault(error, "cannot make a folder in %s: %s. Name another place in TMPDIR.", base,
                          g_strerror(errno));
        return NULL;
    }
    GPid janitor = fork();
    if (janitor == 0)
        be_janitor(path, ends[0]);
    close(ends[0]);
    Scratch *scratch = g_new(Scratch, 1);
    *scratch = (Scratch){g_steal_pointer(&path), janitor, ends[1]};
    return scratch;
}

void scratch_free(Scratch *scratch)
{
    files_remove_tree(scratch->path);
    close(scratch->lifeline);
    while (scratch->janitor > 0 && waitpid(scratch->janitor, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_free(scratch->path);
    g_free(scratch);
}
