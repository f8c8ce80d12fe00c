/* RADIUS packets to sessions. A reply belongs to the request with its ports and id (RFC 2865 section 3), and a request
 * to the challenge whose State it repeats (section 5.24). */
#include "protocols/eap/dissector/radius_packet.h"

static Key exchange_key(const RadiusPacket *packet, KeyKind kind)
{
    guint64 number = (guint64)key_ports(packet->udp, packet->direction) << 8 | packet->radius.id;
    return key_derive(packet->hop, kind, number);
}

static Key state_key(const RadiusPacket *packet)
{
    return key_with(key_derive(packet->hop, KEY_STATE, 0), packet->state);
}

static Key caller_key(const RadiusPacket *packet)
{
    return key_with(key_with(key_derive(packet->hop, KEY_CALLER, 0), packet->user), packet->station);
}

static Key request_digest(const RadiusPacket *packet)
{
    return key_with(key_new(KEY_REQUEST, packet->radius.id), packet->radius.authenticator);
}

static gboolean lacks_authenticator(const RadiusPacket *packet)
{
    static const guint8 zeros[RADIUS_AUTHENTICATOR_BYTES];
    Cursor authenticator = packet->radius.authenticator;
    return authenticator.size == sizeof zeros && memcmp(authenticator.data, zeros, sizeof zeros) == 0;
}

static gboolean is_identity(const RadiusPacket *packet)
{
    return packet->shows_eap && packet->eap.type == EAP_IDENTITY;
}

/* The EAPOL session whose response this request passes on, where the capture has both sides. */
static Session *find_on_air(const Sessions *sessions, const RadiusPacket *packet)
{
    if (sessions->key_counts[KEY_STATION] + sessions->key_counts[KEY_IDENTITY] == 0)
        return NULL;
    Session *session = sessions_find(sessions, key_new(KEY_STATION, radius_packet_station(packet)));
    if (!session && is_identity(packet))
        session = sessions_find(sessions, key_with(key_new(KEY_IDENTITY, packet->eap.id), packet->eap.data));
    if (!session || session->has_ended || session->authentication.access_requests > 0)
        return NULL;
    const EapTrace *trace = &session->authentication.trace;
    return trace->answered && (!packet->shows_eap || trace->request_id == packet->eap.id) ? session : NULL;
}

/* Names may be shared, so the EAP id must fit too. */
static Session *find_by_caller(const Sessions *sessions, const RadiusPacket *packet)
{
    Session *session = sessions_find(sessions, caller_key(packet));
    if (!session)
        return NULL;
    const EapTrace *trace = &session->authentication.trace;
    if (!packet->shows_eap)
        return session->has_ended ? NULL : session;
    guint8 step = (guint8)(packet->eap.id - trace->request_id + 1);
    if (is_identity(packet))
        return step == 1 && !trace->method && !session->has_ended && packet->station.size > 0 &&
                       key_ports(packet->udp, DIRECTION_UP) == session->ports
                   ? session
                   : NULL;
    return step <= 1 + (packet->station.size > 0 ? EAP_MOST_MISSED_ROUNDS : 1) || (packet->cut && !session->has_ended)
               ? session
               : NULL;
}

static Session *find_for_request(Sessions *sessions, const RadiusPacket *packet, Key digest)
{
    Session *session = sessions_find(sessions, exchange_key(packet, KEY_REQUEST));
    Session *stated = packet->state.size > 0 ? sessions_find(sessions, state_key(packet)) : NULL;
    if (session && key_equal(&session->last_request, &digest) &&
        !(session->has_ended && stated && !stated->has_ended)) {
        session->authentication.radius_retransmissions++;
        return session;
    }
    session = stated;
    if (session && !(session->has_ended && is_identity(packet)))
        return session;
    session = find_on_air(sessions, packet);
    if (session)
        return session;
    session = find_by_caller(sessions, packet);
    /* Two new requests in a row, or one with a stranger's id, are two clients that only the hidden State tells apart.
     */
    const EapTrace *trace = session ? &session->authentication.trace : NULL;
    if (session && packet->cut && trace->vantage == PLACE_AP_BACKHAUL && !is_identity(packet) &&
        !session->pieces[DIRECTION_DOWN] &&
        (trace->answered || (packet->shows_eap && packet->eap.id != trace->request_id)))
        session->authentication.trace.base.gaps |= GAP_MIXED;
    if (session)
        return session;
    Session *namesake = sessions_find(sessions, caller_key(packet));
    session = sessions_start(sessions, TRANSPORT_RADIUS);
    if (sessions->totals->cut_frames > 0 && packet->station.size == 0 && namesake && !namesake->has_ended) {
        namesake->authentication.trace.base.gaps |= GAP_MIXED;
        session->authentication.trace.base.gaps |= GAP_MIXED;
    }
    session->authentication.client_mac = radius_packet_station(packet);
    return session;
}

static void add_event(Session *session, gint64 time_ns, Direction direction, Cursor bytes, gboolean cut)
{
    eap_trace_add(&session->authentication.trace, &(Event){time_ns, PLACE_AP_BACKHAUL, direction, bytes, cut});
}

/* The session that has only the first IP fragment of this exchange's request. */
static Session *find_holder(const Sessions *sessions, const RadiusPacket *packet)
{
    return sessions->key_counts[KEY_HEAD] > 0 ? sessions_find(sessions, exchange_key(packet, KEY_HEAD)) : NULL;
}

static void drop_head(Sessions *sessions, Session *session, Direction direction)
{
    session_drop_pieces(session, direction);
    if (session->authentication.lost_direction == direction)
        session->authentication.lost_bytes = 0;
    if (direction == DIRECTION_UP)
        sessions_name(sessions, session, KEY_HEAD, (Key){0});
}

/* An answer proves that the packet arrived, and that only the capture lacks its other fragments. A filter on the port
 * has that effect. */
static void accept_head(Sessions *sessions, Session *session, Direction direction)
{
    if (!session->pieces[direction])
        return;
    const Piece *head = session->pieces[direction]->data;
    add_event(session, head->time_ns, direction, cursor_over(head->bytes, head->size), TRUE);
    session->authentication.fragmented++;
    session->authentication.access_requests += direction == DIRECTION_UP;
    drop_head(sessions, session, direction);
}

static void hold_head(Sessions *sessions, const RadiusPacket *packet)
{
    Direction direction = packet->direction;
    Session *session = NULL;
    if (direction == DIRECTION_DOWN) {
        session = find_holder(sessions, packet);
        if (session)
            accept_head(sessions, session, DIRECTION_UP);
    } else if (packet->state.size > 0) {
        session = sessions_find(sessions, state_key(packet));
    }
    if (!session)
        session = direction == DIRECTION_UP ? find_by_caller(sessions, packet)
                                            : sessions_find(sessions, exchange_key(packet, KEY_REQUEST));
    if (!session || session->has_ended)
        return;
    session_drop_pieces(session, direction);
    session->pieces[direction] =
        g_slist_prepend(NULL, piece_new(sessions->now_ns, 0, packet->radius.length, packet->udp->payload));
    session->piece_bytes += sizeof(Piece) + packet->udp->payload.size;
    Authentication *authentication = &session->authentication;
    if (authentication->lost_bytes != packet->radius.length || authentication->lost_direction != direction) {
        authentication->lost_ns = sessions->now_ns;
        authentication->lost_copies = 0;
    }
    authentication->lost_copies++;
    guint room = packet->ip->length - UDP_HEADER_BYTES;
    authentication->fragment_room = authentication->fragment_room ? MIN(authentication->fragment_room, room) : room;
    session->authentication.lost_bytes = packet->radius.length;
    session->authentication.lost_direction = direction;
    if (direction == DIRECTION_UP)
        sessions_name(sessions, session, KEY_HEAD, exchange_key(packet, KEY_HEAD));
    sessions_touch(sessions, session);
}

static Session *take_request(Sessions *sessions, const RadiusPacket *packet)
{
    Session *holder = find_holder(sessions, packet);
    if (holder)
        drop_head(sessions, holder, DIRECTION_UP);
    Key digest = request_digest(packet);
    Session *session = find_for_request(sessions, packet, digest);
    if (session->has_ended)
        return NULL;
    Authentication *authentication = &session->authentication;
    gboolean is_new = !key_equal(&session->last_request, &digest);
    if (is_new &&
        (!packet->shows_eap || packet->eap.id != authentication->trace.request_id || !authentication->trace.answered))
        accept_head(sessions, session, DIRECTION_DOWN);
    session->is_guessed = packet->cut && packet->state.size == 0 && packet->station.size == 0;
    session->last_request = digest;
    session->ports = key_ports(packet->udp, DIRECTION_UP);
    sessions_name(sessions, session, KEY_REQUEST, exchange_key(packet, KEY_REQUEST));
    sessions_name(sessions, session, KEY_CALLER, caller_key(packet));
    if (authentication->access_requests++ == 0) {
        session_note_hosts(session, packet->ip);
        replies_note_request(sessions, packet);
        session->is_modelled = lacks_authenticator(packet);
        authentication->hops = session->hop = 1;
    }
    session->proxy_states = packet->proxy_states;
    session->awaits_reply = TRUE;
    if (is_new && packet->shows_eap)
        hops_add_request(sessions, session, packet);
    if (packet->shows_eap) {
        session_note_identity(session, &packet->eap);
        twins_note_response(session, &packet->eap);
    }
    if (authentication->access_requests == 1)
        twins_note_radius(sessions, session);
    authentication->framed_mtu = packet->framed_mtu ? packet->framed_mtu : authentication->framed_mtu;
    return session;
}

static Session *take_reply(Sessions *sessions, const RadiusPacket *packet)
{
    Session *session = find_holder(sessions, packet);
    if (session)
        accept_head(sessions, session, DIRECTION_UP);
    else
        session = sessions_find(sessions, exchange_key(packet, KEY_REQUEST));
    if (!session)
        return replies_find_session(sessions, packet);
    if (session->has_ended)
        return NULL;
    session->awaits_reply = FALSE;
    drop_head(sessions, session, DIRECTION_DOWN);
    EapTrace *trace = &session->authentication.trace;
    gboolean follows =
        packet->shows_eap && (trace->request_id < 0 || (guint8)(packet->eap.id - trace->request_id) == trace->answered);
    if (session->is_guessed && packet->radius.code == RADIUS_CHALLENGE && !follows)
        trace->base.gaps |= GAP_MIXED;
    if (packet->state.size > 0 && packet->radius.code == RADIUS_CHALLENGE)
        sessions_name(sessions, session, KEY_STATE, state_key(packet));
    return session;
}

/* A request without EAP takes its id from whichever session had it. */
static void pass_over(Sessions *sessions, const RadiusPacket *packet)
{
    Session *session = sessions_find(sessions, exchange_key(packet, KEY_REQUEST));
    if (session)
        sessions_name(sessions, session, KEY_REQUEST, (Key){0});
    sessions->totals->requests_without_eap++;
}

static void add_whole(Sessions *sessions, const RadiusPacket *packet, Arrival arrival)
{
    gboolean is_up = packet->direction == DIRECTION_UP, is_bare = !packet->is_authenticated && !packet->cut;
    sessions->totals->access_requests += is_up;
    sessions->totals->unauthenticated[packet->direction] += is_bare;
    if (is_up && !packet->has_eap && !packet->cut) {
        pass_over(sessions, packet);
        return;
    }
    Session *session = is_up ? take_request(sessions, packet) : take_reply(sessions, packet);
    if (!session)
        return;
    session->authentication.unauthenticated += is_bare;
    session->authentication.fragmented += arrival != ARRIVAL_WHOLE;
    session->authentication.reordered += arrival == ARRIVAL_REORDERED;
    add_event(session, sessions->now_ns, packet->direction, packet->udp->payload, packet->cut);
    sessions_touch(sessions, session);
}

gboolean radius_sessions_is_past(const Sessions *sessions, const IpPacket *ip, const Segment *udp)
{
    RadiusPacket packet;
    if (!radius_packet_read(ip, udp, &packet) || !packet.has_eap)
        return FALSE;
    const Session *session = sessions_find(sessions, exchange_key(&packet, KEY_REQUEST));
    return !session || session->has_ended;
}

gboolean radius_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *udp, Arrival arrival)
{
    RadiusPacket packet;
    if (!radius_packet_read(ip, udp, &packet))
        return FALSE;
    if (arrival == ARRIVAL_FIRST_FRAGMENT)
        hold_head(sessions, &packet);
    else
        add_whole(sessions, &packet, arrival);
    return TRUE;
}
