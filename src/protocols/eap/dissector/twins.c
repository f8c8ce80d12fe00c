/* An access point's two sides make one session only where each Access-Request follows its EAPOL frame. Clocks that
 * differ, or a capture that starts between the two, give a log-in a session on each side. Only one is reported: that of
 * RADIUS, which shows more causes, where there is a choice. */
#include "base/clock.h"
#include "capture/sessions.h"

enum { MOST_SKEW_S = 60 };

/* The first response of this size has the ClientHello's random bytes. */
enum { HELLO_START_BYTES = 40 };

void twins_note_response(Session *session, const Eap *eap)
{
    Cursor data = eap->data;
    if (session->hello_digest == 0 && eap->code == EAP_RESPONSE && eap_carries_tls(eap->type) &&
        data.size >= HELLO_START_BYTES)
        session->hello_digest = digest_with(eap->id, cursor_take(&data, HELLO_START_BYTES));
}

void twins_note_radius(Sessions *sessions, Session *session)
{
    const Authentication *seen = &session->authentication;
    if (seen->client_mac && seen->transport == TRANSPORT_RADIUS && !session->is_later_hop)
        sessions_name(sessions, session, KEY_CALLING_STATION, key_new(KEY_CALLING_STATION, seen->client_mac));
}

static gboolean lacks_start(const Session *session)
{
    return (session->authentication.trace.base.gaps & GAP_START) != 0;
}

static gboolean is_same_log_in(const Session *session, const Session *other)
{
    const EapTrace *a = &session->authentication.trace, *b = &other->authentication.trace;
    if (!a->base.started || !b->base.started || ABS(a->base.last_ns - b->base.last_ns) > MOST_SKEW_S * NS_PER_S)
        return FALSE;
    if (session->hello_digest && session->hello_digest == other->hello_digest)
        return TRUE;
    if (session->hello_digest && other->hello_digest && !lacks_start(session) && !lacks_start(other))
        return FALSE;
    gboolean is_same_round = (guint8)(a->request_id - b->request_id + 1) <= 2;
    return is_same_round && a->method == b->method;
}

gboolean twins_yields(Sessions *sessions, Session *session)
{
    const Authentication *seen = &session->authentication;
    gboolean is_radius = seen->transport == TRANSPORT_RADIUS;
    KeyKind kind = is_radius ? KEY_STATION : KEY_CALLING_STATION;
    if (!seen->client_mac || sessions->key_counts[kind] == 0)
        return FALSE;
    Session *twin = sessions_find(sessions, key_new(kind, seen->client_mac));
    if (!twin || twin->is_later_hop || twin->has_twin || !is_same_log_in(session, twin))
        return FALSE;
    gboolean is_twin_better = !is_radius && twin->is_open && (lacks_start(session) || !lacks_start(twin));
    twin->has_twin = twin->was_reported || is_twin_better;
    return twin->has_twin;
}
