#include "protocols/ssh/dissector.h"

#include "capture/flows.h"
#include "protocols/ssh/scenario.h"

/* A message that nothing answers, such as CHANNEL_EOF, takes this much with OpenSSH's usual ciphers. Every request
 * takes more. Where the round trip is short, the answer to an earlier request may follow such a message. */
enum { MOST_NOTICE_BYTES = 36 };

/* A log-in that tries six keys and runs a command stays well below these. */
enum { MOST_ANSWERS = 32, MOST_BYTES = 256 << 10 };

static gboolean starts_stream(Cursor bytes, Direction direction)
{
    return ssh_may_start_stream(bytes, direction == DIRECTION_DOWN);
}

/* A gap may hide the server's NEWKEYS, which shares a segment with its reply. The client's then proves the reply. */
static gboolean server_has_keys(const SshTrace *ssh)
{
    const SshReader *server = &ssh->readers[DIRECTION_DOWN];
    return server->phase == SSH_ENCRYPTED || (server->phase == SSH_LOST_IN_GAP && server->kex_messages > 0);
}

static gboolean has_keys(const SshTrace *ssh)
{
    return ssh->readers[DIRECTION_UP].phase == SSH_ENCRYPTED && server_has_keys(ssh);
}

/* The trace already has the SYN and its answer, if they were captured. */
static void note_connection(Trace *trace)
{
    if (trace->started && trace->last_direction == DIRECTION_DOWN && !trace->milestones_ns[MILESTONE_CONNECTED])
        trace->milestones_ns[MILESTONE_CONNECTED] = MAX(trace->times_ns[MEASURE_TOTAL_NS], 1);
}

static void add_stream(void *state, const Event *event)
{
    SshTrace *ssh = state;
    Trace *trace = &ssh->trace;
    gsize size = event->packet.size + event->missing_bytes;
    guint earlier_bytes = trace->bytes[DIRECTION_UP] + trace->bytes[DIRECTION_DOWN];
    if (size == 0 && earlier_bytes > 0)
        return; /* a SYN that was sent again */
    if (size > 0 && earlier_bytes == 0)
        note_connection(trace);
    ssh->answers += event->direction == DIRECTION_DOWN && trace->last_direction == DIRECTION_UP;
    trace->gaps |= event->missing_bytes > 0 ? GAP_CONTENT : 0;
    ssh->lacks_segments |= event->packet.size == 0 && event->missing_bytes > 0;
    trace_add(trace, event);
    gsize encrypted_bytes = ssh_reader_add(&ssh->readers[event->direction], event->packet, event->missing_bytes);
    ssh->key_exchange_bytes += (guint)(size - encrypted_bytes);
    if (event->direction == DIRECTION_DOWN) {
        trace->round_trips += ssh->request_bytes > MOST_NOTICE_BYTES;
        ssh->request_bytes = 0;
    } else if (has_keys(ssh)) {
        ssh->request_bytes += encrypted_bytes;
    }
    gboolean ends_exchange = has_keys(ssh) && !trace->milestones_ns[MILESTONE_HANDSHAKE];
    if (ends_exchange)
        trace->milestones_ns[MILESTONE_HANDSHAKE] = MAX(trace->times_ns[MEASURE_TOTAL_NS], 1);
    if (ends_exchange || event->direction == DIRECTION_DOWN)
        memcpy(ssh->answered_ns, trace->times_ns, sizeof ssh->answered_ns);
    ssh->is_session = ssh->answers > MOST_ANSWERS || earlier_bytes + size > MOST_BYTES;
    if (ssh->is_session)
        trace->outcome = has_keys(ssh) ? OUTCOME_SUCCESS : OUTCOME_FAILURE;
}

/* A server greets whoever connects, a port scanner too. Some send their KEXINIT with that greeting. */
static gboolean is_handshake(const Flow *flow)
{
    const SshReader *readers = ((const SshTrace *)flow->state)->readers;
    gboolean may_have_client = readers[DIRECTION_UP].phase != SSH_IN_LINES || !flow->is_synchronised[DIRECTION_UP] ||
                               flow->pieces[DIRECTION_UP];
    return ssh_reader_software(&readers[DIRECTION_UP]) ||
           (may_have_client && ssh_reader_software(&readers[DIRECTION_DOWN]) && readers[DIRECTION_DOWN].kexinit);
}

static gsize held_bytes(const Flow *flow)
{
    const SshReader *readers = ((const SshTrace *)flow->state)->readers;
    gsize size = 0;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        size += readers[direction].kexinit ? readers[direction].kexinit->len : 0;
    return size;
}

/* Both sides send their first messages at once, so the order of those says nothing. There is one round trip for TCP,
 * one for the identification lines and KEXINITs, and one for each request of the key exchange that was answered. A
 * right guess (RFC 4253 section 7) travels with the KEXINIT; a wrong one is a request without an answer. */
static guint count_clear_round_trips(const SshTrace *ssh)
{
    guint requests = ssh->readers[DIRECTION_UP].kex_messages, replies = ssh->readers[DIRECTION_DOWN].kex_messages;
    guint right_guesses = replies > 0 && requests == replies && ssh_reader_guesses(&ssh->readers[DIRECTION_UP]);
    return 1 + (ssh->trace.bytes[DIRECTION_DOWN] > 0) + MIN(requests, replies) - right_guesses;
}

/* Without a SYN the lower port was taken for the server's. The client's order decides the algorithms, so a mistake is
 * put right where the KEXINIT shows it. */
static void correct_sides(Flow *flow)
{
    SshTrace *ssh = flow->state;
    Trace *trace = &ssh->trace;
    if (!(trace->gaps & GAP_START) || !ssh_reader_claims_client(&ssh->readers[DIRECTION_DOWN]))
        return;
    const SshTrace seen = *ssh;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        ssh->readers[direction] = seen.readers[direction_opposite(direction)];
        trace->bytes[direction] = seen.trace.bytes[direction_opposite(direction)];
    }
    trace->close_direction = direction_opposite(trace->close_direction);
    trace->counts &= ~(TraceCounts)COUNT_ROUND_TRIPS;
    guint8 address[IP_ADDRESS_BYTES];
    memcpy(address, flow->client_address, sizeof address);
    memcpy(flow->client_address, flow->server_address, sizeof address);
    memcpy(flow->server_address, address, sizeof address);
}

/* The capture began after a side's identification line, so that side's bytes are not all known. */
static gboolean lacks_first_bytes(const SshTrace *ssh)
{
    const SshReader *client = &ssh->readers[DIRECTION_UP], *server = &ssh->readers[DIRECTION_DOWN];
    return (client->kexinit && !client->has_identified) || (server->kexinit && !server->has_identified);
}

/* A line that is cut short could pass for another version. */
static const char *name_software(const SshReader *reader)
{
    return reader->has_identified ? ssh_reader_software(reader) : NULL;
}

static char *list_algorithms(Cursor list)
{
    if (list.overrun)
        return NULL;
    GString *names = g_string_new(NULL);
    for (SshName name; ssh_list_next(&list, name);)
        list_append(names, " ", name);
    return g_string_free(names, FALSE);
}

/* The text table has room for 18 characters, so the hash and the domain are left out. */
static void shorten(const char *kex, SshName label)
{
    static const char long_start[] = "diffie-hellman-";
    gboolean is_long = g_str_has_prefix(kex, long_start);
    g_snprintf(label, sizeof(SshName), "%s%s", is_long ? "dh-" : "", is_long ? kex + strlen(long_start) : kex);
    char *hash = g_str_has_prefix(label, "ecdh-") ? NULL : strstr(label, "-sha");
    if (hash)
        *hash = '\0';
}

static void finish(Flow *flow)
{
    SshTrace *ssh = flow->state;
    Trace *trace = &ssh->trace;
    const SshReader *client = &ssh->readers[DIRECTION_UP], *server = &ssh->readers[DIRECTION_DOWN];
    correct_sides(flow);
    ssh_choose(ssh_reader_list(client, SSH_LIST_KEX), ssh_reader_list(server, SSH_LIST_KEX), ssh->kex);
    ssh_choose(ssh_reader_list(client, SSH_LIST_HOST_KEY), ssh_reader_list(server, SSH_LIST_HOST_KEY), ssh->host_key);
    shorten(ssh->kex, ssh->kex_label);
    for (SshList which = 0; which < G_N_ELEMENTS(ssh->offered); which++)
        ssh->offered[which] = list_algorithms(ssh_reader_list(client, which));
    trace->round_trips += count_clear_round_trips(ssh);
    if (has_keys(ssh)) {
        trace->outcome = OUTCOME_SUCCESS;
        memcpy(trace->times_ns, ssh->answered_ns, sizeof ssh->answered_ns);
    } else if (client->phase > SSH_ENCRYPTED || server->phase > SSH_ENCRYPTED) {
        trace->counts &= ~(TraceCounts)COUNT_ROUND_TRIPS;
    }
    if (ssh->lacks_segments)
        trace->counts &= ~(TraceCounts)COUNT_ROUND_TRIPS;
    if (lacks_first_bytes(ssh))
        trace->counts &= ~(TraceCounts)COUNT_BYTES;
    if (ssh->is_session) {
        trace->counts = 0;
        trace->times_ns[MEASURE_TOTAL_NS] = UNMEASURED;
    }
}

static void clear(Flow *flow)
{
    SshTrace *ssh = flow->state;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        ssh_reader_clear(&ssh->readers[direction]);
    for (gsize i = 0; i < G_N_ELEMENTS(ssh->offered); i++)
        g_clear_pointer(&ssh->offered[i], g_free);
}

static Failure explain(const Observation *observation)
{
    return ssh_explain(observation->flow);
}

static void describe(Observation *observation)
{
    const SshTrace *ssh = observation->flow->state;
    observation->sample.negotiated = (Negotiated){
        .kem = *ssh->kex ? ssh->kex : NULL, .sig = *ssh->host_key ? ssh->host_key : NULL, .resumed = UNMEASURED};
    observation->offered = (Offered){.groups = ssh->offered[SSH_LIST_KEX],
                                     .signatures = ssh->offered[SSH_LIST_HOST_KEY],
                                     .ciphers = ssh->offered[SSH_LIST_CIPHER_UP]};
    observation->key_exchange_label = *ssh->kex_label ? ssh->kex_label : NULL;
}

static void put_fields(const Observation *observation, Fields *fields)
{
    const SshTrace *ssh = observation->flow->state;
    TraceGap gaps = ssh->trace.gaps;
    fields_put_text(fields, "ssh.client", DATUM_TEXT, name_software(&ssh->readers[DIRECTION_UP]));
    fields_put_text(fields, "ssh.server", DATUM_TEXT, name_software(&ssh->readers[DIRECTION_DOWN]));
    fields_put_number(fields, "ssh.key_exchange_ms", DATUM_NS, !(gaps & GAP_START),
                      observation->sample.measures[MEASURE_HANDSHAKE_NS]);
    fields_put_number(fields, "ssh.key_exchange_bytes", DATUM_COUNT,
                      has_keys(ssh) && ssh->readers[DIRECTION_DOWN].phase == SSH_ENCRYPTED && !lacks_first_bytes(ssh),
                      ssh->key_exchange_bytes);
}

const Dissector ssh_dissector = {
    .title = "SSH",
    .label = "(SSH)",
    .kind = "ssh",
    .cell_type = &ssh_cell_type,
    .counts = COUNT_BYTES | COUNT_ROUND_TRIPS | COUNT_RETRANSMISSIONS,
    .state_size = sizeof(SshTrace),
    .starts_stream = starts_stream,
    .is_symmetric = TRUE,
    .add_stream = add_stream,
    .is_handshake = is_handshake,
    .held_bytes = held_bytes,
    .finish = finish,
    .clear = clear,
    .explain = explain,
    .describe = describe,
    .add_findings = ssh_add_findings,
    .put_fields = put_fields,
    .identify_algorithms = ssh_identify_algorithms,
};
