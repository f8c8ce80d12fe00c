#include "capture/sessions.h"

#include "base/clock.h"
#include "capture/udp.h"

ALWAYS_INLINE Key mix(Key key, guint64 word)
{
    return (Key){{digest_mix(key.words[0], word), digest_mix_by(key.words[1], word, 0xd6e8feb86659fd93)}};
}

Key key_derive(Key key, KeyKind kind, guint64 number)
{
    return mix(mix(key, (guint64)kind << 8), number);
}

Key key_new(KeyKind kind, guint64 number)
{
    return key_derive((Key){{1, 2}}, kind, number);
}

Key key_with(Key key, Cursor bytes)
{
    key = mix(key, bytes.size);
    while (bytes.size > 0)
        key = mix(key, digest_next_word(&bytes));
    return key;
}

Key key_between(KeyKind kind, guint64 number, const IpPacket *ip, Direction direction)
{
    gboolean is_up = direction == DIRECTION_UP;
    Key key = key_with(key_new(kind, number), cursor_over(is_up ? ip->from : ip->to, IP_ADDRESS_BYTES));
    return key_with(key, cursor_over(is_up ? ip->to : ip->from, IP_ADDRESS_BYTES));
}

guint key_hash(gconstpointer key)
{
    return (guint)((const Key *)key)->words[0];
}

gboolean key_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Key)) == 0;
}

guint32 key_ports(const Segment *segment, Direction direction)
{
    guint32 from = segment->from_port, to = segment->to_port;
    return direction == DIRECTION_UP ? from << 16 | to : to << 16 | from;
}

Piece *piece_new(gint64 time_ns, guint32 offset, guint length, Cursor bytes)
{
    Piece *piece = g_malloc(sizeof(Piece) + bytes.size);
    *piece = (Piece){time_ns, offset, length, (guint)bytes.size};
    if (bytes.size > 0)
        memcpy(piece->bytes, bytes.data, bytes.size);
    return piece;
}

void session_drop_pieces(Session *session, Direction direction)
{
    for (GSList *link = session->pieces[direction]; link; link = link->next)
        session->piece_bytes -= sizeof(Piece) + ((Piece *)link->data)->size;
    g_clear_slist(&session->pieces[direction], g_free);
}

void session_note_hosts(Session *session, const IpPacket *from_client)
{
    session->authentication.ip_version = from_client->version;
    memcpy(session->authentication.client_address, from_client->from, IP_ADDRESS_BYTES);
    memcpy(session->authentication.server_address, from_client->to, IP_ADDRESS_BYTES);
}

void session_note_identity(Session *session, const Eap *eap)
{
    enum { MOST_IDENTITY_BYTES = 253 }; /* RFC 7542 section 2.3 */
    if (eap->code == EAP_RESPONSE && eap->type == EAP_IDENTITY && eap->missing_bytes == 0 &&
        !session->authentication.identity)
        session->authentication.identity =
            g_strndup((const char *)eap->data.data, MIN(eap->data.size, MOST_IDENTITY_BYTES));
}

static GQueue *queue_of(Sessions *sessions, const Session *session)
{
    return session->is_open ? &sessions->open : &sessions->remembered;
}

/* An array may have twice the room that it uses. */
static void requeue(Sessions *sessions, Session *session, gboolean is_open)
{
    g_queue_unlink(queue_of(sessions, session), &session->link);
    session->is_open = is_open;
    session->seen_ns = sessions->now_ns;
    g_queue_push_tail_link(queue_of(sessions, session), &session->link);
    sessions->held_bytes -= session->counted_bytes;
    session->counted_bytes = session->piece_bytes;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const GByteArray *message = session->authentication.trace.tls.readers[direction].message;
        session->counted_bytes += message ? 2 * message->len : 0;
    }
    sessions->held_bytes += session->counted_bytes;
}

Session *sessions_start(Sessions *sessions, Transport transport)
{
    Session *session = g_new0(Session, 1);
    session->authentication.trace = eap_trace_new(transport == TRANSPORT_RADIUS ? PLACE_AP_BACKHAUL : PLACE_AP_AIR);
    session->authentication.transport = transport;
    session->authentication.first_frame = sessions->totals->frames;
    session->authentication.file = sessions->file;
    session->authentication.frame_in_file = sessions->frame_in_file;
    session->radio_sequences[DIRECTION_UP] = session->radio_sequences[DIRECTION_DOWN] = -1;
    session->seen_ns = sessions->now_ns;
    session->link.data = session;
    g_queue_push_tail_link(&sessions->remembered, &session->link);
    return session;
}

Session *sessions_find(const Sessions *sessions, Key key)
{
    return g_hash_table_lookup(sessions->by_key, &key);
}

static void drop_key(Sessions *sessions, Session *session, KeyKind kind)
{
    if (session->keys[kind].words[0] == 0)
        return;
    /* Seldom, the key has since been given to another session. */
    gpointer key = NULL, holder = NULL;
    if (g_hash_table_steal_extended(sessions->by_key, &session->keys[kind], &key, &holder) && holder != session)
        g_hash_table_insert(sessions->by_key, key, holder);
    sessions->key_counts[kind]--;
    session->keys[kind] = (Key){0};
}

void sessions_name(Sessions *sessions, Session *session, KeyKind kind, Key key)
{
    if (key_equal(&key, &session->keys[kind]) && sessions_find(sessions, key) == session)
        return;
    drop_key(sessions, session, kind);
    session->keys[kind] = key;
    if (key.words[0] == 0)
        return;
    g_hash_table_replace(sessions->by_key, &session->keys[kind], session);
    sessions->key_counts[kind]++;
}

Session *sessions_claim(Sessions *sessions, Session *session, KeyKind kind, Key key)
{
    Session *earlier = sessions_find(sessions, key);
    sessions_name(sessions, session, kind, key);
    return earlier;
}

/* An Identity request that nobody answers is a switch polling a port, and RADIUS that shows no EAP may have had none.
 */
static gboolean is_authentication(const Authentication *authentication)
{
    const EapTrace *trace = &authentication->trace;
    if (authentication->transport >= TRANSPORT_TCP)
        return trace->base.bytes[DIRECTION_UP] > 0;
    return trace->method || trace->base.round_trips > (trace->base.bytes[DIRECTION_UP] == 0);
}

void sessions_touch(Sessions *sessions, Session *session)
{
    if (!session->has_ended)
        session->authentication.last_frame = sessions->totals->frames;
    requeue(sessions, session, !session->has_ended && is_authentication(&session->authentication));
    if (session->authentication.trace.base.outcome != OUTCOME_OPEN)
        sessions_end(sessions, session, ENDING_VERDICT);
}

void sessions_end(Sessions *sessions, Session *session, Ending ending)
{
    if (session->has_ended)
        return;
    Authentication *authentication = &session->authentication;
    if (authentication->transport == TRANSPORT_TCP)
        tcp_session_flush(session);
    else if (authentication->transport > TRANSPORT_TCP)
        udp_session_flush(session);
    session->has_ended = TRUE;
    authentication->ending = ending;
    authentication->ended_ns = sessions->now_ns;
    sessions->has_ended_modelled |= session->is_modelled && ending == ENDING_VERDICT;
    hops_end(session);
    if (!is_authentication(authentication))
        sessions->totals->unanswered_identities +=
            authentication->transport <= TRANSPORT_RADIO && authentication->trace.base.started;
    else
        session->was_reported = !session->is_later_hop && !session->is_lone_reply && !twins_yields(sessions, session);
    if (session->was_reported && !sessions->error)
        sessions->sink(authentication, sessions->data, &sessions->error);
    eap_trace_clear(&authentication->trace);
    g_clear_pointer(&authentication->identity, g_free);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        session_drop_pieces(session, direction);
    requeue(sessions, session, FALSE);
}

static void discard(Sessions *sessions, Session *session, Ending ending)
{
    sessions_end(sessions, session, ending);
    for (KeyKind kind = 0; kind < KEY_COUNT; kind++)
        drop_key(sessions, session, kind);
    g_queue_unlink(queue_of(sessions, session), &session->link);
    g_free(session->state);
    g_free(session);
}

void sessions_forget(Sessions *sessions, Session *session)
{
    discard(sessions, session, ENDING_RESTART);
}

static gboolean is_idle(const Sessions *sessions, const GQueue *queue)
{
    return queue->head && sessions->now_ns - ((Session *)queue->head->data)->seen_ns > CAPTURE_IDLE_S * NS_PER_S;
}

void sessions_tidy(Sessions *sessions)
{
    /* The remembered have room of their own, so that a flood of SYNs pushes out no authentication. */
    enum { LEAST_REMEMBERED = CAPTURE_MOST_SESSIONS / 4 };
    GQueue *open = &sessions->open, *remembered = &sessions->remembered;
    while (is_idle(sessions, open))
        discard(sessions, open->head->data, ENDING_SILENCE);
    while (open->length > CAPTURE_MOST_SESSIONS)
        sessions_end(sessions, open->head->data, ENDING_CAP);
    while (is_idle(sessions, remembered) ||
           remembered->length + open->length > CAPTURE_MOST_SESSIONS + LEAST_REMEMBERED)
        discard(sessions, remembered->head->data, ENDING_SILENCE);
    while (sessions->held_bytes > CAPTURE_MOST_HELD_BYTES)
        discard(sessions, (remembered->head ? remembered : open)->head->data, ENDING_CAP);
}

void sessions_finish(Sessions *sessions)
{
    while (sessions->open.head)
        discard(sessions, sessions->open.head->data, ENDING_CAPTURE);
    while (sessions->remembered.head)
        discard(sessions, sessions->remembered.head->data, ENDING_CAPTURE);
}
