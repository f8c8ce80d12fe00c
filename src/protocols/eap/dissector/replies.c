/* RADIUS replies whose requests a capture lacks altogether, as from a mirror of one direction. */
#include "protocols/eap/dissector/radius_packet.h"

enum { MOST_HOPS = 1 << 16 };

static gpointer hop_of(const RadiusPacket *packet)
{
    return GUINT_TO_POINTER(key_hash(&packet->hop));
}

void replies_note_request(Sessions *sessions, const RadiusPacket *packet)
{
    if (g_hash_table_size(sessions->hops_with_requests) < MOST_HOPS)
        g_hash_table_add(sessions->hops_with_requests, hop_of(packet));
}

/* Most servers keep a session's State; FreeRADIUS keeps its last eight bytes. */
static Key state_key(const RadiusPacket *packet)
{
    enum { KEPT_BYTES = 8 };
    Cursor state = packet->state;
    cursor_take(&state, state.size - MIN(state.size, KEPT_BYTES));
    return key_with(key_derive(packet->hop, KEY_LAST_REPLY, 0), state);
}

static Key turn_key(const RadiusPacket *packet, guint8 eap_id)
{
    return key_derive(packet->hop, KEY_TURN, (guint64)packet->udp->to_port << 8 | eap_id);
}

static Session *find_open(const Sessions *sessions, Key key)
{
    Session *session = sessions_find(sessions, key);
    return session && !session->has_ended ? session : NULL;
}

/* A challenge's EAP id is one past the last, and a verdict's is the same. */
static Session *find(const Sessions *sessions, const RadiusPacket *packet)
{
    gboolean is_challenge = packet->radius.code == RADIUS_CHALLENGE;
    Session *session = packet->state.size > 0 ? find_open(sessions, state_key(packet)) : NULL;
    if (!session)
        session = find_open(sessions, turn_key(packet, packet->eap.id - is_challenge));
    return session || is_challenge ? session : find_open(sessions, turn_key(packet, packet->eap.id - 1));
}

Session *replies_find_session(Sessions *sessions, const RadiusPacket *packet)
{
    if (!packet->shows_eap || g_hash_table_contains(sessions->hops_with_requests, hop_of(packet)) ||
        g_hash_table_size(sessions->hops_with_requests) == MOST_HOPS)
        return NULL;
    Session *session = find(sessions, packet);
    if (session) {
        session->is_lone_reply &=
            packet->radius.code == RADIUS_CHALLENGE && packet->eap.id == session->authentication.trace.request_id;
    } else if (packet->radius.code == RADIUS_CHALLENGE) {
        IpPacket request = {.version = packet->ip->version};
        memcpy(request.from, packet->ip->to, IP_ADDRESS_BYTES);
        memcpy(request.to, packet->ip->from, IP_ADDRESS_BYTES);
        session = sessions_start(sessions, TRANSPORT_RADIUS);
        session->is_lone_reply = TRUE;
        session->authentication.trace.base.gaps |= GAP_DIRECTION;
        session->authentication.hops = 1;
        session_note_hosts(session, &request);
    }
    if (!session || packet->radius.code != RADIUS_CHALLENGE)
        return session;
    if (packet->state.size > 0)
        sessions_name(sessions, session, KEY_LAST_REPLY, state_key(packet));
    sessions_name(sessions, session, KEY_TURN, turn_key(packet, packet->eap.id));
    return session;
}
