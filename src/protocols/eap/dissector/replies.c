/* RADIUS replies whose requests a capture lacks altogether, as from a mirror of one direction. */
#include "protocols/eap/dissector/radius_packet.h"

enum { MOST_HOPS = 1 << 16 };

static gpointer hop_of(const RadiusPacket *packet)
{
    return GUINT_TO_POINTER(key_hash(&packet->hop));
}

void replies_note_request(FlowTable *table, const RadiusPacket *packet)
{
    GHashTable **hops = &eap_shared(table)->hops_with_requests;
    *hops = *hops ? *hops : g_hash_table_new(NULL, NULL);
    if (g_hash_table_size(*hops) < MOST_HOPS)
        g_hash_table_add(*hops, hop_of(packet));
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

static EapSession *find_open(const FlowTable *table, Key key)
{
    EapSession *session = eap_session_find(table, key);
    return session && !session->flow->has_ended ? session : NULL;
}

/* A challenge's EAP id is one past the last, and a verdict's is the same. */
static EapSession *find(const FlowTable *table, const RadiusPacket *packet)
{
    gboolean is_challenge = packet->radius.code == RADIUS_CHALLENGE;
    EapSession *session = packet->state.size > 0 ? find_open(table, state_key(packet)) : NULL;
    if (!session)
        session = find_open(table, turn_key(packet, packet->eap.id - is_challenge));
    return session || is_challenge ? session : find_open(table, turn_key(packet, packet->eap.id - 1));
}

EapSession *replies_find_session(FlowTable *table, const RadiusPacket *packet)
{
    GHashTable *hops = eap_shared(table)->hops_with_requests;
    if (!packet->shows_eap ||
        (hops && (g_hash_table_contains(hops, hop_of(packet)) || g_hash_table_size(hops) == MOST_HOPS)))
        return NULL;
    EapSession *session = find(table, packet);
    if (session) {
        session->is_lone_reply &=
            packet->radius.code == RADIUS_CHALLENGE && packet->eap.id == session->trace.request_id;
    } else if (packet->radius.code == RADIUS_CHALLENGE) {
        session = eap_session_start(table, EAP_CARRIER_RADIUS);
        session->is_lone_reply = TRUE;
        session->trace.base.gaps |= GAP_DIRECTION;
        session->hops = 1;
        flow_set_hosts(session->flow, packet->ip, DIRECTION_DOWN);
    }
    if (!session || packet->radius.code != RADIUS_CHALLENGE)
        return session;
    if (packet->state.size > 0)
        flow_set_key(session->flow, KEY_LAST_REPLY, state_key(packet));
    flow_set_key(session->flow, KEY_TURN, turn_key(packet, packet->eap.id));
    return session;
}
