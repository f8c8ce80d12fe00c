/* DTLS datagrams to sessions. A side's handshake messages are put in order as one stream, in which each has TLS's
 * header and starts at its sequence number times MESSAGE_SPACE. */
#include "protocols/dtls/wire.h"

#include "capture/order.h"
#include "capture/udp.h"

enum { MESSAGE_SPACE = 1 << 24, MOST_MESSAGE_BYTES = 1 << 20, MOST_MESSAGES = 100, HEADER_BYTES = 4 };

typedef struct {
    Key random;                            /* of the ClientHello; zeros until it is seen */
    guint32 message_ends[DIRECTION_COUNT]; /* of the one being read; 0 after a gap */
    gint cookie_sequence;                  /* of the last HelloVerifyRequest; -1 before any */
    gboolean was_answered;                 /* the client's records show that the server has sent some */
    gboolean is_full;                      /* a message was seen that an abbreviated handshake lacks */
    gboolean has_finished[DIRECTION_COUNT];
    Direction last_mover; /* whose datagram last held something new */
} Association;

/* What a record adds. */
typedef enum { NEWS_NONE, NEWS_REPEAT, NEWS_PROGRESS } News;

/* A cut ServerHello still names its choice. A cut ClientHello is left unread, since the client may send it again with
 * the cookie. */
static void abandon_message(Session *session, Direction direction)
{
    EapTrace *trace = &session->authentication.trace;
    TlsReader *reader = &trace->tls.readers[direction];
    ((Association *)session->state)->message_ends[direction] = 0;
    trace->base.gaps |= GAP_CONTENT;
    trace->tls.partial[direction] = TRUE;
    if (direction == DIRECTION_DOWN)
        tls_reader_skip(reader, &trace->tls, direction, G_MAXSIZE);
    tls_reader_clear(reader);
}

static void deliver(Session *session, Direction direction, gint64 time_ns, Cursor bytes, gsize missing_bytes)
{
    (void)time_ns;
    EapTrace *trace = &session->authentication.trace;
    guint32 *next = &session->next_sequences[direction], start = *next - (guint32)(bytes.size + missing_bytes);
    guint32 *end = &((Association *)session->state)->message_ends[direction];
    if (start % MESSAGE_SPACE == 0 && bytes.size >= HEADER_BYTES) {
        Cursor header = bytes;
        cursor_u8(&header);
        *end = start + HEADER_BYTES + cursor_number(&header, 3);
    }
    if (*end)
        tls_reader_feed_messages(&trace->tls.readers[direction], &trace->tls, direction,
                                 cursor_take(&bytes, *end - start));
    gboolean is_last = *end && *next >= *end;
    if (missing_bytes > 0)
        abandon_message(session, direction);
    if (is_last && *next / MESSAGE_SPACE == start / MESSAGE_SPACE) {
        *next = (start / MESSAGE_SPACE + 1) * MESSAGE_SPACE;
        *end = 0;
    }
}

void dtls_session_flush(Session *session)
{
    const Association *association = session->state;
    EapTrace *trace = &session->authentication.trace;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        order_flush(session, direction, deliver);
    trace->tls.client_hello = TRUE;
    if (trace->tls.version && trace->tls.version < TLS_1_3 && association->has_finished[DIRECTION_DOWN])
        trace->tls.resumed = !association->is_full;
    if (trace->base.bytes[DIRECTION_DOWN] == 0 && association->was_answered)
        trace->base.gaps |= GAP_DIRECTION;
}

/* RFC 6347 section 4.2.1: a server keeps no state for it, so its stream starts only with the ServerHello. */
static News add_cookie_request(Association *association, const DtlsFragment *fragment)
{
    gboolean is_new = fragment->sequence > association->cookie_sequence;
    association->cookie_sequence = MAX(association->cookie_sequence, fragment->sequence);
    return is_new ? NEWS_PROGRESS : NEWS_REPEAT;
}

static News add_fragment(Session *session, Direction direction, const DtlsFragment *fragment)
{
    Association *association = session->state;
    guint32 start = (guint32)fragment->sequence * MESSAGE_SPACE;
    if (fragment->sequence >= MOST_MESSAGES || fragment->message_bytes > MOST_MESSAGE_BYTES)
        return NEWS_NONE;
    if (fragment->type == DTLS_HELLO_VERIFY_REQUEST && direction == DIRECTION_DOWN)
        return add_cookie_request(association, fragment);
    association->was_answered |= fragment->sequence > 0 && session->is_synchronised[DIRECTION_UP];
    association->is_full |= fragment->type >= DTLS_CERTIFICATE && fragment->type <= DTLS_CLIENT_KEY_EXCHANGE;
    if (!session->is_synchronised[direction] &&
        fragment->type == (direction == DIRECTION_UP ? DTLS_CLIENT_HELLO : DTLS_SERVER_HELLO)) {
        session->is_synchronised[direction] = TRUE;
        session->next_sequences[direction] = start;
        session->authentication.trace.base.gaps |= direction == DIRECTION_UP && start > 0 ? GAP_START | GAP_ROUNDS : 0;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (fragment->offset == 0)
        put_number(bytes, (guint32)fragment->type << 24 | fragment->message_bytes, HEADER_BYTES);
    Span span = {0, start + HEADER_BYTES + fragment->offset - bytes->len, bytes->len + fragment->length};
    put_bytes(bytes, fragment->data);
    span.bytes = cursor_over_array(bytes);
    if (order_is_repeat(session, direction, span))
        return NEWS_REPEAT;
    order_add(session, direction, span, deliver);
    return NEWS_PROGRESS;
}

/* Before DTLS 1.3, a side's first encrypted handshake record is its Finished. */
static News add_finished(Session *session, Direction direction)
{
    Association *association = session->state;
    EapTrace *trace = &session->authentication.trace;
    if (association->has_finished[direction])
        return NEWS_REPEAT;
    association->has_finished[direction] = association->was_answered = trace->tls.encrypted[direction] = TRUE;
    if (association->has_finished[direction_opposite(direction)])
        trace->base.outcome = OUTCOME_SUCCESS;
    return NEWS_PROGRESS;
}

/* RFC 9147 sections 6.1 and 7: the handshake is in epoch 2, and the server acknowledges its end in epoch 3. An alert
 * has 2 bytes, as an empty ACK has, so neither proves anything. */
static News add_unified(Session *session, Direction direction, const DtlsRecord *record)
{
    enum { HANDSHAKE_EPOCH = 2, DATA_EPOCH = 3, ALERT_BYTES = 2, ACK_ENTRY_BYTES = 16, AES_128_CCM_8 = 0x1305 };
    Association *association = session->state;
    EapTrace *trace = &session->authentication.trace;
    gssize content_bytes = (gssize)record->body.size - 1 - (trace->tls.cipher == AES_128_CCM_8 ? 8 : 16);
    association->was_answered |= record->epoch >= HANDSHAKE_EPOCH;
    if (!record->is_sized || record->body.overrun || content_bytes <= ALERT_BYTES)
        return NEWS_NONE;
    if (direction == DIRECTION_UP && record->epoch == HANDSHAKE_EPOCH && content_bytes % ACK_ENTRY_BYTES != ALERT_BYTES)
        association->has_finished[direction] = TRUE;
    if (direction == DIRECTION_DOWN && record->epoch == DATA_EPOCH && association->has_finished[DIRECTION_UP])
        trace->base.outcome = OUTCOME_SUCCESS;
    return record->epoch >= HANDSHAKE_EPOCH ? NEWS_PROGRESS : NEWS_NONE;
}

static News add_alert(EapTrace *trace, Direction direction, DtlsRecord *record)
{
    enum { WARNING = 1, CLOSE_NOTIFY = 0 };
    guint8 level = cursor_u8(&record->body), description = cursor_u8(&record->body);
    /* An encrypted one may be the close_notify of a connection whose Finished the capture missed. */
    if (record->epoch > 0 || record->body.overrun || (level == WARNING && description != CLOSE_NOTIFY))
        return NEWS_NONE;
    udp_note_alert(trace, direction, description);
    return NEWS_PROGRESS;
}

static News add_record(Session *session, Direction direction, DtlsRecord *record)
{
    if (record->type == DTLS_UNIFIED)
        return add_unified(session, direction, record);
    if (record->type == TLS_ALERT)
        return add_alert(&session->authentication.trace, direction, record);
    if (record->epoch == 1 && (record->type == TLS_HANDSHAKE || record->type == DTLS_WITH_ID))
        return add_finished(session, direction);
    News news = NEWS_NONE;
    DtlsFragment fragment;
    while (record->type == TLS_HANDSHAKE && record->epoch == 0 && dtls_read_fragment(&record->body, &fragment)) {
        News added = add_fragment(session, direction, &fragment);
        news = MAX(news, added);
    }
    return news;
}

static void add_datagram(Sessions *sessions, Session *session, Direction direction, const Segment *udp)
{
    Association *association = session->state;
    EapTrace *trace = &session->authentication.trace;
    trace_add(&trace->base, &(Event){sessions->now_ns, PLACE_AP_AIR, direction, .missing_bytes = udp->length});
    trace->base.gaps |= udp->payload.size < udp->length ? GAP_CONTENT : 0;
    News news = NEWS_NONE;
    DtlsRecord record;
    for (Cursor rest = udp->payload; trace->base.outcome == OUTCOME_OPEN && dtls_read_record(&rest, &record);) {
        News added = add_record(session, direction, &record);
        news = MAX(news, added);
    }
    trace->base.retransmissions += news == NEWS_REPEAT;
    trace->unanswered_repeats += news == NEWS_REPEAT;
    if (news == NEWS_PROGRESS) {
        trace->base.round_trips += direction == DIRECTION_DOWN && association->last_mover == DIRECTION_UP;
        trace->unanswered_repeats = 0;
        association->last_mover = direction;
    }
    sessions_touch(sessions, session);
}

static Key ports_key(const IpPacket *ip, const Segment *udp, Direction direction)
{
    return key_between(KEY_CONNECTION, (guint64)TRANSPORT_DTLS << 32 | key_ports(udp, direction), ip, direction);
}

static Session *start(Sessions *sessions, const IpPacket *ip, const Segment *udp)
{
    Session *reverse = sessions_find(sessions, ports_key(ip, udp, DIRECTION_DOWN));
    if (reverse)
        sessions_forget(sessions, reverse);
    Session *session = sessions_start(sessions, TRANSPORT_DTLS);
    Association association = {.cookie_sequence = -1, .last_mover = DIRECTION_UP};
    session->state = g_memdup2(&association, sizeof association);
    sessions_name(sessions, session, KEY_CONNECTION, ports_key(ip, udp, DIRECTION_UP));
    session_note_hosts(session, ip);
    return session;
}

/* RFC 6347 section 4.2.1: a client keeps its random through the cookie exchange, so another is another handshake. */
static Session *find_or_start(Sessions *sessions, const IpPacket *ip, const Segment *udp, const DtlsFragment *hello)
{
    Session *session = sessions_find(sessions, ports_key(ip, udp, DIRECTION_UP));
    Cursor bytes = dtls_hello_random(hello);
    Key random = bytes.size > 0 ? key_with((Key){0}, bytes) : (Key){0};
    Key known = session ? ((const Association *)session->state)->random : (Key){0};
    if (session && random.words[0] && known.words[0] && !key_equal(&random, &known) &&
        (hello->sequence == 0 || session->has_ended))
        sessions_forget(sessions, g_steal_pointer(&session));
    session = session ? session : start(sessions, ip, udp);
    Association *association = session->state;
    association->random = association->random.words[0] ? association->random : random;
    return session;
}

gboolean dtls_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *udp)
{
    Cursor rest = udp->payload;
    DtlsRecord first;
    DtlsFragment hello;
    if (!dtls_read_record(&rest, &first))
        return FALSE;
    gboolean is_hello = first.type == TLS_HANDSHAKE && first.epoch == 0 && dtls_read_fragment(&first.body, &hello) &&
                        hello.type == DTLS_CLIENT_HELLO;
    Direction direction = DIRECTION_UP;
    Session *session =
        is_hello ? find_or_start(sessions, ip, udp, &hello) : sessions_find(sessions, ports_key(ip, udp, direction));
    if (!session)
        session = sessions_find(sessions, ports_key(ip, udp, direction = DIRECTION_DOWN));
    if (session && !session->has_ended)
        add_datagram(sessions, session, direction, udp);
    return session != NULL;
}
