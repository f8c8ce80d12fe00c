/* Why a key exchange failed, and what is worth knowing about one that completed. */
#include "capture/flows.h"
#include "protocols/ssh/algorithms.h"
#include "protocols/ssh/dissector.h"

#define FAILURE_NO_COMMON_ALGORITHM "no-common-algorithm"
#define SEE_LOG "That side's log may say why."
#define HAS_HYBRID "OpenSSH has mlkem768x25519-sha256 from version 9.9, and prefers it from 10.0."

/* Returns the first names of a list, interned. */
static const char *list_first_names(Cursor list)
{
    enum { MOST_NAMES = 3 };
    g_autoptr(GString) names = g_string_new(NULL);
    SshName name;
    for (guint i = 0; i < MOST_NAMES && ssh_list_next(&list, name); i++)
        list_append(names, ", ", name);
    return intern_printf("%s%s", names->len ? names->str : "none", ssh_list_next(&list, name) ? " and more" : "");
}

/* A cipher that authenticates needs no MAC. */
static gboolean needs_mac(const char *cipher)
{
    return *cipher && !strstr(cipher, "-gcm") && !strstr(cipher, "poly1305");
}

static Failure explain_negotiation(const SshTrace *ssh)
{
    static const char *const subjects[SSH_LIST_COUNT][2] = {{"key exchange", "KexAlgorithms"},
                                                            {"host key algorithm", "HostKeyAlgorithms"},
                                                            {"cipher", "Ciphers"},
                                                            {"cipher", "Ciphers"},
                                                            {"MAC", "MACs"},
                                                            {"MAC", "MACs"},
                                                            {"compression", "Compression"},
                                                            {"compression", "Compression"}};
    SshName chosen[SSH_LIST_COUNT];
    for (SshList which = 0; which < SSH_LIST_COUNT; which++) {
        Cursor clients = ssh_reader_list(&ssh->readers[DIRECTION_UP], which);
        Cursor servers = ssh_reader_list(&ssh->readers[DIRECTION_DOWN], which);
        gboolean is_mac = which == SSH_LIST_MAC_UP || which == SSH_LIST_MAC_DOWN;
        if (ssh_choose(clients, servers, chosen[which]) == SSH_NONE_IN_COMMON &&
            (!is_mac || needs_mac(chosen[which - DIRECTION_COUNT])))
            return (Failure){FAILURE_NO_COMMON_ALGORITHM,
                             intern_printf("The two sides have no %s in common. The client offers %s; the server %s.",
                                           subjects[which][0], list_first_names(clients), list_first_names(servers)),
                             intern_printf("Update the older side, or change %s on one of them.", subjects[which][1])};
    }
    return (Failure){0};
}

static Failure explain_reader(const SshReader *reader, FailedBy side)
{
    if (reader->phase == SSH_MALFORMED)
        return (Failure){FAILURE_MALFORMED,
                         intern_printf("The %s sent bytes that are no SSH packet.", failed_by_names[side]),
                         "Check the port, and any proxy before it.", side};
    if (reader->has_disconnected)
        return (Failure){FAILURE_REJECTED,
                         intern_printf("The %s sent DISCONNECT during the key exchange.", failed_by_names[side]),
                         SEE_LOG, side};
    return (Failure){0};
}

static Failure explain_close(const SshTrace *ssh)
{
    const Trace *trace = &ssh->trace;
    const SshReader *server = &ssh->readers[DIRECTION_DOWN];
    FailedBy closer = failed_by_sender(trace->close_direction), by = trace->reset ? BY_UNKNOWN : closer;
    if (closer == BY_SERVER && server->phase == SSH_IN_LINES)
        return (Failure){FAILURE_REFUSED, "The server's side ended the connection without identifying itself as SSH.",
                         "Check the port. sshd does this under MaxStartups and PerSourcePenalties.", by};
    if (closer == BY_CLIENT && server->phase == SSH_ENCRYPTED)
        return (Failure){
            FAILURE_INCOMPLETE,
            "The client left once it had the host key. It did not trust that key, or only came to fetch it.",
            "Check the client's known_hosts.", by};
    return (Failure){FAILURE_INCOMPLETE,
                     intern_printf("The %s's side %s the connection during the key exchange.", failed_by_names[closer],
                                   trace->reset ? "reset" : "closed"),
                     SEE_LOG, by};
}

Failure ssh_explain(const Flow *flow)
{
    const SshTrace *ssh = flow->state;
    Failure failure = explain_negotiation(ssh);
    for (Direction direction = 0; !failure.id && direction < DIRECTION_COUNT; direction++)
        failure = explain_reader(&ssh->readers[direction], failed_by_sender(direction));
    if (failure.id)
        return failure;
    if (ssh->readers[DIRECTION_UP].phase == SSH_LOST_IN_GAP || ssh->readers[DIRECTION_DOWN].phase == SSH_LOST_IN_GAP)
        return (Failure){FAILURE_INCOMPLETE,
                         "The capture lacks bytes that are needed to follow the key exchange to its end.",
                         "Capture whole frames: tcpdump -s 0."};
    if (ssh->trace.closed)
        return explain_close(ssh);
    return (Failure){
        FAILURE_INCOMPLETE, intern_printf("The key exchange had not completed when %s.", flow_describe_ending(flow)),
        "Capture for longer. If it stalls at a large packet, check the MTU and the firewalls on the path."};
}

/* Returns the first classical, or the first post-quantum, key exchange that a side offers; or NULL. */
static const char *find_offer(const SshReader *reader, gboolean is_classical)
{
    Cursor list = ssh_reader_list(reader, SSH_LIST_KEX);
    for (SshName name; ssh_list_next(&list, name);) {
        const SshAlgorithm *algorithm = ssh_algorithm_find(ALGORITHM_KEM, name);
        if (algorithm && ssh_algorithm_is_classical(algorithm) == is_classical)
            return algorithm->ssh_name;
    }
    return NULL;
}

static const char *choose_fix(const SshTrace *ssh, gboolean client_has_one)
{
    gboolean server_has_one = find_offer(&ssh->readers[DIRECTION_DOWN], FALSE) != NULL;
    if (client_has_one && server_has_one)
        return "Put a post-quantum key exchange that the server has first in the client's KexAlgorithms. " HAS_HYBRID;
    if (client_has_one)
        return "Update the server, or add it to the server's KexAlgorithms. " HAS_HYBRID;
    if (server_has_one && ssh->offered[SSH_LIST_KEX])
        return "The server offers a post-quantum key exchange. Update these clients, or add it to their "
               "KexAlgorithms. " HAS_HYBRID;
    return "Allow a post-quantum key exchange on both sides. " HAS_HYBRID;
}

void ssh_add_findings(Observation *observation, FindingCounter *counter)
{
    const SshTrace *ssh = observation->flow->state;
    const SshAlgorithm *used = ssh_algorithm_find(ALGORITHM_KEM, ssh->kex);
    gboolean is_classical = used && ssh_algorithm_is_classical(used);
    const char *offered = is_classical ? find_offer(&ssh->readers[DIRECTION_UP], FALSE) : NULL;
    if (offered)
        COUNT_FINDING(counter, FAILURE_DOWNGRADE, SEVERITY_HIGH, choose_fix(ssh, TRUE),
                      "The client offered %s, but the two sides agreed on %s in SSH.", offered, ssh->kex);
    else if (is_classical)
        COUNT_FINDING(counter, "classical-key-exchange", SEVERITY_MEDIUM, choose_fix(ssh, FALSE),
                      "SSH with %s: a recording of it can be decrypted by a future quantum computer.", ssh->kex);
    else if (!used && *ssh->kex)
        COUNT_FINDING(counter, "unknown-key-exchange", SEVERITY_LOW, "Look it up in the manual of the SSH server.",
                      "pqtoll does not know whether SSH's %s is post-quantum.", ssh->kex);
    if (!observation->sample.failure.id)
        COUNT_FINDING(counter, "ssh-login-encrypted", SEVERITY_INFO, "The server's log says who logged in, and how.",
                      "%s",
                      "SSH encrypts the log-in, so \"ok\" means that the key exchange completed. Round trips, bytes "
                      "and times are those of the whole connection, and are left out for a long session.");
    if (!observation->sample.failure.id && !ssh->trace.closed && !ssh->is_session)
        COUNT_FINDING(counter, "ssh-still-open", SEVERITY_INFO, "Capture until the connection closes.",
                      "The connection was still open when %s, so its figures may cover only part of the log-in.",
                      flow_describe_ending(observation->flow));
}

static SeenAlgorithm identify(AlgorithmKind kind, const char *name)
{
    const SshAlgorithm *known = ssh_algorithm_find(kind, name);
    return (SeenAlgorithm){.name = *name ? name : NULL, .is_known = known != NULL, .level = known ? known->level : 0};
}

SeenAlgorithms ssh_identify_algorithms(const Flow *flow)
{
    const SshTrace *ssh = flow->state;
    return (SeenAlgorithms){.key_exchange = identify(ALGORITHM_KEM, ssh->kex),
                            .server_key = identify(ALGORITHM_SIGNATURE, ssh->host_key),
                            .offers_classical = find_offer(&ssh->readers[DIRECTION_UP], TRUE) != NULL};
}
