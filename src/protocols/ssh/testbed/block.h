/* One block of log-ins. pqtoll makes each TCP connection, and hands its ends to an ssh and an sshd, as inetd does. So
 * it knows each side's processor time and retransmissions for each attempt. The other figures come from the packets. */
#pragma once

#include "capture/capture.h"
#include "protocols/ssh/testbed/openssh.h"
#include "protocols/ssh/wire.h"
#include "testbed/ip_block.h"

/* IpBlock.state. */
typedef struct {
    const OpenSsh *openssh;
    const char *folder; /* the programs' /etc */
    gboolean keeps_logs;
    IpBlock *block;

    /* In the block's process. */
    int listener;
    Capture *capture;
    GHashTable *attempts; /* of SshResult, by the number of its first frame, until its flow ends */

    GPtrArray *processes;  /* in the client's process and the server's: of SshProcess */
    gboolean has_own_proc; /* in the server's: /proc shows its PID namespace */
} SshBlock;

/* AttemptResult.own. */
typedef struct {
    /* From the client's process. */
    int status; /* ssh's, as from waitpid */
    gboolean has_timed_out;
    gboolean was_denied;

    /* From the packets. */
    gboolean has_packets;
    gboolean was_answered; /* a packet of the server's has come */
    Trace trace;
    SshName kex;
    SshName host_key;
    Failure failure; /* of the key exchange. Its texts are valid in the block's process alone */
} SshResult;

/* A program that works on a connection. */
typedef struct {
    Child *child;
    int fd;
    AttemptResult *result; /* this and the next for an ssh */
    gint64 started_ns;
    guint16 client_port; /* for an sshd */
} SshProcess;

/* Takes `fd` over, and adds the process to ssh->processes. */
SshProcess *ssh_process_start(SshBlock *ssh, OpenSshProgram program, const char *const *arguments, int fd,
                              GError **error);

/* Waits at most `longest_ns` until `listener`, which may be -1, has a connection, or a process ends. Returns such a
 * process, or NULL. */
SshProcess *ssh_process_wait(const SshBlock *ssh, int listener, gint64 longest_ns);

/* Waits for a process that has ended or was killed. Returns its processor time, with that of its descendants. */
gint64 ssh_process_reap(SshProcess *process);

/* Closes its connection, and frees it. */
void ssh_process_remove(SshBlock *ssh, SshProcess *process);

extern const IpClient ssh_client;
extern const Program ssh_server;

/* The operations of IpProtocol with these names. */
void ssh_on_packet(gpointer state, guint attempt, Direction direction, Cursor ip_packet, gint64 time_ns);
void ssh_after_packets(IpBlock *block);
void ssh_complete_sample(const IpBlock *block, const AttemptResult *result, Sample *sample);
