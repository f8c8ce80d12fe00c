/* The OpenSSH of a run: where its programs are, what they can do, and how they are started.
 *
 * They see a folder of pqtoll's as /etc, and get none of the caller's environment. So they know of one user alone, and
 * never read the machine's or the caller's settings, keys or agent. */
#pragma once

#include "engine/run_context.h"
#include "net/scratch.h"
#include "protocols/ssh/algorithms.h"

/* sshd run as root would want a second user, for its sandbox. */
enum { OPENSSH_USER_ID = 1000 };

/* The last two are started by sshd. */
typedef enum {
    OPENSSH_CLIENT,
    OPENSSH_KEYGEN,
    OPENSSH_SERVER,
    OPENSSH_SESSION,
    OPENSSH_AUTH,
    OPENSSH_PROGRAM_COUNT
} OpenSshProgram;

/* Texts are interned. */
typedef struct {
    const char *paths[OPENSSH_PROGRAM_COUNT];
    const char *libraries;                /* the folder of those that were unpacked with it, or NULL */
    const char *loader;                   /* the dynamic loader of its own libc, or NULL */
    const char *version;                  /* as "10.0p2" */
    const char *names[ALGORITHM_KEM + 1]; /* by AlgorithmKind: what it supports, with spaces between */
    Scratch *scratch;
} OpenSsh;

/* The first call finds or unpacks it, and adds its version to the provenance. The context owns it. */
const OpenSsh *openssh_get(RunContext *context, GError **error);

gboolean openssh_supports(const OpenSsh *openssh, const SshAlgorithm *algorithm);

/* Writes what the programs need in any folder that is to be their /etc. */
MUST_USE gboolean openssh_prepare_folder(const OpenSsh *openssh, const char *folder, GError **error);

/* Makes `folder` this process's /etc. The process needs the right to mount. */
MUST_USE gboolean openssh_enter_folder(const char *folder, GError **error);

/* For ChildSettings.prepare: becomes that one user, and enters `folder` unless it is NULL. Exits if it cannot. */
void openssh_become_user(gpointer folder);

/* Starts a program with these arguments, in a process that has entered a folder. */
Child *openssh_start(const OpenSsh *openssh, OpenSshProgram program, ChildSettings settings, GError **error);

/* Runs a program in `folder` to its end. Returns its output, interned, or NULL if it fails. */
const char *openssh_run(const OpenSsh *openssh, OpenSshProgram program, const char *folder,
                        const char *const *arguments, GError **error);
