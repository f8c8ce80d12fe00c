/* An authentication that crosses RADIUS proxies has a session for each hop. A proxy may rewrite every attribute, but
 * passes the EAP packet on as it is (RFC 3579 section 2.6.1), so that is what joins them. The first hop's session is
 * reported, with what the later ones add. */
#include "base/clock.h"
#include "protocols/eap/dissector/radius_packet.h"

/* As long as this, and not an Identity, an EAP response holds random bytes: it is one client's alone. */
enum { LEAST_UNIQUE_BYTES = 48, DIGESTED_BYTES = 64 };

static Key message_key(const RadiusPacket *packet, guint64 station)
{
    Cursor data = packet->eap.data;
    guint64 header = (guint64)packet->eap.length << 16 | (guint64)packet->eap.id << 8 | packet->eap.type;
    return key_with(key_new(KEY_MESSAGE, digest_mix(station, header)), cursor_take(&data, DIGESTED_BYTES));
}

static gboolean is_same_address(const guint8 *a, const guint8 *b)
{
    return memcmp(a, b, IP_ADDRESS_BYTES) == 0;
}

static gboolean has_same_server(const Session *a, const Session *b)
{
    return (guint16)a->ports == (guint16)b->ports &&
           is_same_address(a->authentication.server_address, b->authentication.server_address);
}

/* As when it turns to a second server. On one host, only the port can tell. */
static gboolean has_same_client(const Session *earlier, const Session *later)
{
    const Authentication *seen = &earlier->authentication;
    return is_same_address(seen->client_address, later->authentication.client_address) &&
           (!is_same_address(seen->client_address, seen->server_address) || earlier->ports >> 16 == later->ports >> 16);
}

static Session *first_hop(Session *session)
{
    return session->is_later_hop ? session->first_hop : session;
}

/* Two clients can send the same Identity or acknowledgement at once, so that alone proves nothing. */
static gboolean passes_on(Session *earlier, const Session *later, gboolean is_unique)
{
    const Session *first = first_hop(earlier);
    guint64 station = later->authentication.client_mac, earlier_station = earlier->authentication.client_mac;
    if (!first || first == later || earlier == later || first->has_ended)
        return FALSE;
    /* Before and after address translation, as to a container. A client's second server is asked only later. */
    gboolean is_prompt = later->seen_ns - earlier->seen_ns < NS_PER_S;
    if (key_equal(&earlier->last_request, &later->last_request) && (is_prompt || !has_same_client(earlier, later)))
        return TRUE;
    if ((station && earlier_station && station != earlier_station) || has_same_server(earlier, later) ||
        has_same_server(first, later) || has_same_client(first, later) || !(earlier->awaits_reply || is_unique))
        return FALSE;
    if (later->proxy_states > earlier->proxy_states)
        return TRUE;
    /* On one host, a client that has waited and turns to a second server differs from a proxy only by its wait. */
    if (is_same_address(first->authentication.client_address, later->authentication.client_address) && !is_prompt)
        return FALSE;
    return is_unique || (station && earlier_station) ||
           is_same_address(earlier->authentication.server_address, later->authentication.client_address);
}

static void leave(Session *session)
{
    if (session->first_hop)
        session->first_hop->later_hops = g_slist_remove(session->first_hop->later_hops, session);
    session->first_hop = NULL;
}

static void follow(Session *session, Session *earlier)
{
    Session *first = first_hop(earlier);
    session->hop = earlier->hop + !has_same_client(earlier, session);
    session->authentication.hops = session->hop;
    if (session->first_hop == first)
        return;
    leave(session);
    for (GSList *link = session->later_hops; link; link = link->next)
        ((Session *)link->data)->first_hop = first;
    first->later_hops =
        g_slist_prepend(g_slist_concat(g_steal_pointer(&session->later_hops), first->later_hops), session);
    session->first_hop = first;
    session->is_later_hop = TRUE;
}

/* While one server is all that was seen, no later request can have been passed on. */
static gboolean may_be_passed_on(Sessions *sessions, const Session *session)
{
    if (session->authentication.access_requests > 1)
        return sessions->has_other_servers;
    Key server = key_with(key_new(KEY_COUNT, (guint16)session->ports),
                          cursor_over(session->authentication.server_address, IP_ADDRESS_BYTES));
    if (sessions->first_server.words[0] == 0)
        sessions->first_server = server;
    sessions->has_other_servers |= !key_equal(&server, &sessions->first_server);
    return TRUE;
}

/* A proxy may drop Calling-Station-Id, so the Identity and then the first unique response are also known without. */
void hops_add_request(Sessions *sessions, Session *session, const RadiusPacket *packet)
{
    if (!may_be_passed_on(sessions, session))
        return;
    gboolean is_identity = packet->eap.type == EAP_IDENTITY;
    gboolean is_unique = !is_identity && packet->eap.length >= LEAST_UNIQUE_BYTES && !session->has_sent_unique;
    Key key = message_key(packet, session->authentication.client_mac);
    /* Sent again under a new RADIUS id, it would seem to pass on the request of a later hop. */
    if (key_equal(&key, &session->keys[KEY_MESSAGE]))
        return;
    Session *earlier = sessions_claim(sessions, session, KEY_MESSAGE, key);
    session->has_sent_unique |= is_unique;
    if ((is_identity || is_unique) && session->authentication.client_mac) {
        Session *nameless = sessions_claim(sessions, session, KEY_OPENING, message_key(packet, 0));
        earlier = earlier ? earlier : nameless;
    }
    /* An EAPOL session has the client's side, whichever hop joined it. */
    if (earlier && session->authentication.transport == TRANSPORT_RADIUS && passes_on(earlier, session, is_unique))
        follow(session, earlier);
}

static void merge_progress(Authentication *first, const EapTrace *later)
{
    guint replies = later->base.round_trips - (later->base.round_trips > 0 && !later->radius_replied);
    gboolean is_counted = !(later->base.gaps & ~GAP_CONTENT);
    first->later_requests = MAX(first->later_requests, is_counted ? later->base.round_trips : G_MAXUINT);
    if (is_counted && replies > first->later_replies) {
        first->later_replies = replies;
        first->later_reply_bytes = later->sides[DIRECTION_DOWN].last_radius_bytes;
    }
}

static void merge(Authentication *first, const Authentication *later)
{
    merge_progress(first, &later->trace);
    first->hops = MAX(first->hops, later->hops);
    first->radius_retransmissions = MAX(first->radius_retransmissions, later->radius_retransmissions);
    first->unauthenticated = MAX(first->unauthenticated, later->unauthenticated);
    first->fragmented = MAX(first->fragmented, later->fragmented);
    first->reordered = MAX(first->reordered, later->reordered);
    if (later->fragment_room > 0 && (first->fragment_room == 0 || later->fragment_room < first->fragment_room))
        first->fragment_room = later->fragment_room;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        EapSide *side = &first->trace.sides[direction];
        const EapSide *other = &later->trace.sides[direction];
        side->largest_radius_bytes = MAX(side->largest_radius_bytes, other->largest_radius_bytes);
        side->radius_extra_bytes = MAX(side->radius_extra_bytes, other->radius_extra_bytes);
    }
    if (later->lost_bytes > 0 && first->lost_bytes == 0 && first->trace.base.outcome != OUTCOME_SUCCESS) {
        first->lost_bytes = later->lost_bytes;
        first->lost_direction = later->lost_direction;
        first->lost_ns = later->lost_ns;
        first->lost_copies = later->lost_copies;
    }
}

void hops_end(Session *session)
{
    if (session->first_hop)
        merge(&session->first_hop->authentication, &session->authentication);
    leave(session);
    while (session->later_hops) {
        Session *later = session->later_hops->data;
        merge(&session->authentication, &later->authentication);
        leave(later);
    }
}
