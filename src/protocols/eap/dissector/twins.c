/* An access point's two sides make one session only where each Access-Request follows its EAPOL frame. Clocks that
 * differ, or a capture that starts between the two, give a log-in a session on each side. Only one is reported: that of
 * RADIUS, which shows more causes, where there is a choice. */
#include "base/clock.h"
#include "protocols/eap/dissector/session.h"

enum { MOST_SKEW_S = 60 };

/* The first response of this size has the ClientHello's random bytes. */
enum { HELLO_START_BYTES = 40 };

void twins_note_response(EapSession *session, const Eap *eap)
{
    Cursor data = eap->data;
    if (session->hello_digest == 0 && eap->code == EAP_RESPONSE && eap_carries_tls(eap->type) &&
        data.size >= HELLO_START_BYTES)
        session->hello_digest = digest_with(eap->id, cursor_take(&data, HELLO_START_BYTES));
}

void twins_note_radius(EapSession *session)
{
    if (session->client_mac && session->carrier == EAP_CARRIER_RADIUS && !session->is_later_hop)
        flow_set_key(session->flow, KEY_CALLING_STATION, key_new(KEY_CALLING_STATION, session->client_mac));
}

static gboolean lacks_start(const EapSession *session)
{
    return (session->trace.base.gaps & GAP_START) != 0;
}

static gboolean is_same_log_in(const EapSession *session, const EapSession *other)
{
    const EapTrace *a = &session->trace, *b = &other->trace;
    if (!a->base.started || !b->base.started || ABS(a->base.last_ns - b->base.last_ns) > MOST_SKEW_S * NS_PER_S)
        return FALSE;
    if (session->hello_digest && session->hello_digest == other->hello_digest)
        return TRUE;
    if (session->hello_digest && other->hello_digest && !lacks_start(session) && !lacks_start(other))
        return FALSE;
    gboolean is_same_round = (guint8)(a->request_id - b->request_id + 1) <= 2;
    return is_same_round && a->method == b->method;
}

gboolean twins_is_reported_elsewhere(FlowTable *table, EapSession *session)
{
    gboolean is_radius = session->carrier == EAP_CARRIER_RADIUS;
    EapKey kind = is_radius ? KEY_STATION : KEY_CALLING_STATION;
    if (!session->client_mac || table->key_counts[kind] == 0)
        return FALSE;
    EapSession *twin = eap_session_find(table, key_new(kind, session->client_mac));
    if (!twin || twin->is_later_hop || twin->has_twin || !is_same_log_in(session, twin))
        return FALSE;
    gboolean is_twin_better = !is_radius && twin->flow->is_open && (lacks_start(session) || !lacks_start(twin));
    twin->has_twin = (twin->flow->has_ended && !twin->flow->is_hidden) || is_twin_better;
    return twin->has_twin;
}
