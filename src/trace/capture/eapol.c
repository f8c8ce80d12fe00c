/* EAPOL frames to sessions. A wired port may address every frame to a group, and a cooked capture drops the
 * destination: a request then belongs to the client that spoke last on that link. */
#include "trace/capture/sessions.h"

static Session *find(const Sessions *sessions, const LinkFrame *frame, guint64 client, const Eap *eap)
{
    Session *own = client ? sessions_find(sessions, key_new(KEY_STATION, client)) : NULL;
    Session *last = sessions_find(sessions, key_new(KEY_SEGMENT, frame->segment));
    gboolean awaits_client = last && !last->has_ended && !last->authentication.client_mac &&
                             eap->code == EAP_RESPONSE && last->authentication.trace.request_id == eap->id;
    return !client || awaits_client ? last : own;
}

static gboolean starts_anew(const Session *session, const Eap *eap)
{
    const Trace *trace = &session->authentication.trace;
    gboolean is_same_round = eap->id == trace->request_id;
    if (eap->code >= EAP_SUCCESS)
        return FALSE;
    if (eap->type == EAP_IDENTITY && eap->code == EAP_REQUEST)
        return session->has_ended || !is_same_round || trace->method;
    if (eap->type == EAP_IDENTITY)
        return session->has_ended || (trace->method && eap->id != trace->earlier_request_id);
    return session->has_ended && !is_same_round && eap->id != trace->earlier_request_id;
}

/* IEEE 802.11-2020 section 12.7.6.2: message 1 has a nonce that its retransmissions keep. */
static void add_key(Sessions *sessions, const LinkFrame *frame, Cursor in)
{
    enum { PAIRWISE = 0x0008, ACK = 0x0080, MIC = 0x0100, NONCE_BYTES = 32 };
    cursor_u8(&in); /* the descriptor's type */
    if ((cursor_u16(&in) & (PAIRWISE | ACK | MIC)) != (PAIRWISE | ACK) || !frame->to)
        return;
    cursor_take(&in, 10); /* the key's length and the replay counter */
    guint64 nonce = key_with(key_new(KEY_STATION, 0), cursor_take(&in, NONCE_BYTES)).words[0];
    Key station = key_new(KEY_STATION, frame->to);
    Session *session = sessions_find(sessions, station);
    if (!session) {
        session = sessions_start(sessions, TRANSPORT_RADIO);
        sessions_name(sessions, session, KEY_STATION, station);
    }
    gboolean follows_eap = session->authentication.trace.started && session->key_nonce == 0;
    sessions->totals->keyed_without_eap += !follows_eap && nonce != session->key_nonce;
    session->key_nonce = nonce;
    sessions_end(sessions, session, ENDING_KEYS);
}

static Session *start(Sessions *sessions, const LinkFrame *frame, Session *earlier, guint64 client)
{
    /* A request to the group may be for another client than the last one, whose session then goes on. */
    if (earlier && (client || !earlier->authentication.client_mac))
        sessions_forget(sessions, earlier);
    return sessions_start(sessions, frame->is_radio ? TRANSPORT_RADIO : TRANSPORT_ETHERNET);
}

static void name(Sessions *sessions, Session *session, const LinkFrame *frame, guint64 client)
{
    if (!frame->to)
        sessions_name(sessions, session, KEY_SEGMENT, key_new(KEY_SEGMENT, frame->segment));
    if (!client || session->authentication.client_mac)
        return;
    Session *earlier = sessions_find(sessions, key_new(KEY_STATION, client));
    if (earlier)
        sessions_forget(sessions, earlier);
    session->authentication.client_mac = client;
    sessions_name(sessions, session, KEY_STATION, key_new(KEY_STATION, client));
}

void eapol_sessions_add(Sessions *sessions, const LinkFrame *frame, gboolean cut)
{
    Eapol eapol;
    Eap eap;
    if (!eapol_read(frame->payload, &eapol) && !cut)
        return;
    if (eapol.type == EAPOL_KEY)
        add_key(sessions, frame, eapol.body);
    if (eapol.type != EAPOL_EAP || !eap_read_start(eapol.body, &eap) || (eap.missing_bytes > 0 && !cut))
        return;
    Direction direction = eap.code == EAP_RESPONSE ? DIRECTION_UP : DIRECTION_DOWN;
    guint64 client = direction == DIRECTION_UP ? frame->from : frame->to;
    Session *session = find(sessions, frame, client, &eap);
    /* IEEE 802.11-2020 section 10.3.2.14: a retry keeps its sequence number. */
    gboolean is_copy = session && frame->is_retry && session->radio_sequences[direction] == frame->sequence;
    if (!session && eap.code >= EAP_SUCCESS)
        return;
    if (!session || (!is_copy && starts_anew(session, &eap)))
        session = start(sessions, frame, session, client);
    if (session->has_ended)
        return;
    name(sessions, session, frame, client);
    session->authentication.link_retries += frame->is_retry;
    session->radio_sequences[direction] = frame->sequence;
    if (!is_copy)
        trace_add(&session->authentication.trace,
                  &(Event){sessions->now_ns, PLACE_AP_AIR, direction, frame->payload, cut});
    if (eap.code == EAP_RESPONSE && eap.type == EAP_IDENTITY) {
        session_note_identity(session, &eap);
        sessions_name(sessions, session, KEY_IDENTITY, key_with(key_new(KEY_IDENTITY, eap.id), eap.data));
    }
    sessions_touch(sessions, session);
}
