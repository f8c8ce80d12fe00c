/* RADIUS packets to sessions. A reply belongs to the request with its ports and id (RFC 2865 section 3), and a request
 * to the challenge whose State it repeats (section 5.24). */
#include "wire/radius.h"

#include "trace/capture/sessions.h"

typedef struct {
    Radius radius;
    const IpPacket *ip;
    const Segment *udp;
    Direction direction;
    gboolean cut;
    Cursor state, user, station;
    gboolean has_eap, shows_eap, is_authenticated;
    Eap eap; /* its start, where shown */
    guint framed_mtu;
} Packet;

static void read_attribute(Packet *packet, guint8 type, Cursor value)
{
    if (type == RADIUS_EAP_MESSAGE && !packet->has_eap) {
        packet->has_eap = TRUE;
        packet->shows_eap = eap_read_start(value, &packet->eap);
    }
    if (value.overrun)
        return;
    if (type == RADIUS_STATE)
        packet->state = value;
    else if (type == RADIUS_USER_NAME)
        packet->user = value;
    else if (type == RADIUS_CALLING_STATION_ID)
        packet->station = value;
    else if (type == RADIUS_FRAMED_MTU)
        packet->framed_mtu = cursor_u32(&value);
    packet->is_authenticated |= type == RADIUS_MESSAGE_AUTHENTICATOR;
}

/* On any port, RADIUS is known by its form. Padding (RFC 2865 section 3) is believed only on its own ports. */
static gboolean recognise(const IpPacket *ip, const Segment *udp, Packet *packet)
{
    enum { OLD_PORT = 1645 };
    *packet = (Packet){.ip = ip, .udp = udp};
    Radius *radius = &packet->radius;
    if (!radius_read_start(udp->payload, radius) || radius->code == 0 ||
        (radius->code > RADIUS_REJECT && radius->code != RADIUS_CHALLENGE))
        return FALSE;
    packet->direction = radius->code == RADIUS_REQUEST ? DIRECTION_UP : DIRECTION_DOWN;
    guint16 port = (guint16)key_ports(udp, packet->direction);
    if (radius->length > udp->length || (radius->length < udp->length && port != RADIUS_PORT && port != OLD_PORT))
        return FALSE;
    packet->cut = udp->payload.size < radius->length;
    Cursor attributes = radius->attributes, value;
    guint8 type = 0;
    while (attributes.size > 0) {
        radius_next_attribute(&attributes, &type, &value);
        read_attribute(packet, type, value);
    }
    return TRUE;
}

static Key exchange_key(const Packet *packet, KeyKind kind)
{
    guint64 number = (guint64)key_ports(packet->udp, packet->direction) << 8 | packet->radius.id;
    return key_between(kind, number, packet->ip, packet->direction);
}

static Key state_key(const Packet *packet)
{
    return key_with(key_between(KEY_STATE, 0, packet->ip, packet->direction), packet->state);
}

static Key caller_key(const Packet *packet)
{
    return key_with(key_with(key_between(KEY_CALLER, 0, packet->ip, DIRECTION_UP), packet->user), packet->station);
}

static Key request_digest(const Packet *packet)
{
    return key_with(key_new(KEY_REQUEST, packet->radius.id), packet->radius.authenticator);
}

/* RFC 3580 section 3.21 asks for 00-10-A4-23-19-C0; other separators are as common. 0 where it is no MAC address. */
static guint64 read_station(Cursor text)
{
    guint64 mac = 0;
    guint digits = 0;
    while (text.size > 0) {
        gint digit = g_ascii_xdigit_value((char)cursor_u8(&text));
        mac = digit < 0 ? mac : mac << 4 | (guint)digit;
        digits += digit >= 0;
    }
    return digits == 2 * MAC_BYTES ? mac : 0;
}

static gboolean is_identity(const Packet *packet)
{
    return packet->shows_eap && packet->eap.type == EAP_IDENTITY;
}

/* The EAPOL session whose response this request passes on, where the capture has both sides. */
static Session *find_on_air(const Sessions *sessions, const Packet *packet)
{
    Session *session = sessions_find(sessions, key_new(KEY_STATION, read_station(packet->station)));
    if (!session && is_identity(packet))
        session = sessions_find(sessions, key_with(key_new(KEY_IDENTITY, packet->eap.id), packet->eap.data));
    if (!session || session->has_ended || session->authentication.access_requests > 0)
        return NULL;
    const Trace *trace = &session->authentication.trace;
    return trace->answered && (!packet->shows_eap || trace->request_id == packet->eap.id) ? session : NULL;
}

/* Names may be shared, so the EAP id must fit too. */
static Session *find_by_caller(const Sessions *sessions, const Packet *packet)
{
    Session *session = sessions_find(sessions, caller_key(packet));
    if (!session)
        return NULL;
    const Trace *trace = &session->authentication.trace;
    if (!packet->shows_eap)
        return session->has_ended ? NULL : session;
    guint8 step = (guint8)(packet->eap.id - trace->request_id + 1);
    if (is_identity(packet))
        return step == 1 && !trace->method && !session->has_ended && packet->station.size > 0 &&
                       key_ports(packet->udp, DIRECTION_UP) == session->ports
                   ? session
                   : NULL;
    return step <= 1 + (packet->station.size > 0 ? TRACE_MOST_MISSED_ROUNDS : 1) || (packet->cut && !session->has_ended)
               ? session
               : NULL;
}

static Session *find_for_request(Sessions *sessions, const Packet *packet)
{
    Key digest = request_digest(packet);
    Session *session = sessions_find(sessions, exchange_key(packet, KEY_REQUEST));
    if (session && key_equal(&session->last_request, &digest)) {
        session->authentication.radius_retransmissions++;
        return session;
    }
    session = packet->state.size > 0 ? sessions_find(sessions, state_key(packet)) : NULL;
    if (session && !(session->has_ended && is_identity(packet)))
        return session;
    session = find_on_air(sessions, packet);
    if (session)
        return session;
    session = find_by_caller(sessions, packet);
    /* Two new requests in a row, or one with a stranger's id, are two clients that only the hidden State tells apart.
     */
    const Trace *trace = session ? &session->authentication.trace : NULL;
    if (session && packet->cut && trace->vantage == PLACE_AP_BACKHAUL && !is_identity(packet) &&
        !session->pieces[DIRECTION_DOWN] &&
        (trace->answered || (packet->shows_eap && packet->eap.id != trace->request_id)))
        session->authentication.trace.gaps |= GAP_MIXED;
    if (session)
        return session;
    Session *namesake = sessions_find(sessions, caller_key(packet));
    session = sessions_start(sessions, TRANSPORT_RADIUS);
    if (sessions->totals->cut_frames > 0 && packet->station.size == 0 && namesake && !namesake->has_ended) {
        namesake->authentication.trace.gaps |= GAP_MIXED;
        session->authentication.trace.gaps |= GAP_MIXED;
    }
    session->authentication.client_mac = read_station(packet->station);
    return session;
}

static void add_event(Session *session, gint64 time_ns, Direction direction, Cursor bytes, gboolean cut)
{
    trace_add(&session->authentication.trace, &(Event){time_ns, PLACE_AP_BACKHAUL, direction, bytes, cut});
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

static void hold_head(Sessions *sessions, const Packet *packet)
{
    Direction direction = packet->direction;
    Session *session = NULL;
    if (direction == DIRECTION_DOWN) {
        session = sessions_find(sessions, exchange_key(packet, KEY_HEAD));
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

static Session *take_request(Sessions *sessions, const Packet *packet)
{
    Session *holder = sessions_find(sessions, exchange_key(packet, KEY_HEAD));
    if (holder)
        drop_head(sessions, holder, DIRECTION_UP);
    Session *session = find_for_request(sessions, packet);
    if (session->has_ended)
        return NULL;
    Authentication *authentication = &session->authentication;
    Key digest = request_digest(packet);
    gboolean is_new = !key_equal(&session->last_request, &digest);
    if (is_new &&
        (!packet->shows_eap || packet->eap.id != authentication->trace.request_id || !authentication->trace.answered))
        accept_head(sessions, session, DIRECTION_DOWN);
    session->is_guessed = packet->cut && packet->state.size == 0 && packet->station.size == 0;
    session->last_request = digest;
    session->ports = key_ports(packet->udp, DIRECTION_UP);
    sessions_name(sessions, session, KEY_REQUEST, exchange_key(packet, KEY_REQUEST));
    sessions_name(sessions, session, KEY_CALLER, caller_key(packet));
    authentication->hops = 1;
    if (authentication->access_requests++ == 0)
        session_note_hosts(session, packet->ip);
    if (packet->shows_eap)
        session_note_identity(session, &packet->eap);
    authentication->framed_mtu = packet->framed_mtu ? packet->framed_mtu : authentication->framed_mtu;
    return session;
}

static Session *take_reply(Sessions *sessions, const Packet *packet)
{
    Session *session = sessions_find(sessions, exchange_key(packet, KEY_HEAD));
    if (session)
        accept_head(sessions, session, DIRECTION_UP);
    else
        session = sessions_find(sessions, exchange_key(packet, KEY_REQUEST));
    if (!session || session->has_ended)
        return NULL;
    drop_head(sessions, session, DIRECTION_DOWN);
    Trace *trace = &session->authentication.trace;
    gboolean follows =
        packet->shows_eap && (trace->request_id < 0 || (guint8)(packet->eap.id - trace->request_id) == trace->answered);
    if (session->is_guessed && packet->radius.code == RADIUS_CHALLENGE && !follows)
        trace->gaps |= GAP_MIXED;
    if (packet->state.size > 0 && packet->radius.code == RADIUS_CHALLENGE)
        sessions_name(sessions, session, KEY_STATE, state_key(packet));
    return session;
}

/* A request without EAP takes its id from whichever session had it. */
static void pass_over(Sessions *sessions, const Packet *packet)
{
    Session *session = sessions_find(sessions, exchange_key(packet, KEY_REQUEST));
    if (session)
        sessions_name(sessions, session, KEY_REQUEST, (Key){0});
    sessions->totals->requests_without_eap++;
}

void radius_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *udp, Arrival arrival)
{
    Packet packet;
    if (!recognise(ip, udp, &packet))
        return;
    if (arrival == ARRIVAL_FIRST_FRAGMENT) {
        hold_head(sessions, &packet);
        return;
    }
    gboolean is_up = packet.direction == DIRECTION_UP, is_bare = !packet.is_authenticated && !packet.cut;
    sessions->totals->access_requests += is_up;
    sessions->totals->unauthenticated[packet.direction] += is_bare;
    if (is_up && !packet.has_eap && !packet.cut) {
        pass_over(sessions, &packet);
        return;
    }
    Session *session = is_up ? take_request(sessions, &packet) : take_reply(sessions, &packet);
    if (!session)
        return;
    session->authentication.unauthenticated += is_bare;
    session->authentication.fragmented += arrival != ARRIVAL_WHOLE;
    session->authentication.reordered += arrival == ARRIVAL_REORDERED;
    add_event(session, sessions->now_ns, packet.direction, udp->payload, packet.cut);
    sessions_touch(sessions, session);
}
