/* EAPOL frames to sessions. A wired port may address every frame to a group, and a cooked capture drops the
 * destination: a request then belongs to the client that spoke last on that link. */
#include "base/clock.h"
#include "capture/duplicates.h"

static Direction direction_of(const Eap *eap)
{
    return eap->code == EAP_RESPONSE ? DIRECTION_UP : DIRECTION_DOWN;
}

/* Such a packet is no duplicate, even where another client was just sent the same acknowledgement. */
static gboolean comes_next(const Session *session, const Eap *eap)
{
    const EapTrace *trace = session ? &session->authentication.trace : NULL;
    if (!trace || session->has_ended || trace->request_id < 0 || trace->answered == (eap->code == EAP_RESPONSE))
        return FALSE;
    return eap->id == (guint8)(trace->request_id + (eap->code == EAP_REQUEST));
}

static gboolean is_in_round(const Session *session, const Eap *eap)
{
    return session && !session->has_ended && session->authentication.trace.request_id == eap->id;
}

static gboolean awaits_client(const Session *session, const Eap *eap)
{
    return eap->code == EAP_RESPONSE && is_in_round(session, eap) && !session->authentication.client_mac;
}

static Key turn_key(guint8 code, guint8 id)
{
    return key_new(KEY_TURN, (guint64)code << 8 | id);
}

/* The two directions may be seen on different VLANs or interfaces, so where the link's last client does not fit, the
 * one that waits for this EAP id does. */
static Session *find(const Sessions *sessions, const LinkFrame *frame, guint64 client, const Eap *eap)
{
    Session *own = client ? sessions_find(sessions, key_new(KEY_STATION, client)) : NULL;
    Session *last = sessions_find(sessions, key_new(KEY_SEGMENT, frame->segment));
    if (is_in_round(own, eap) && (eap->type != EAP_IDENTITY || !own->authentication.trace.method))
        return own;
    if (client ? awaits_client(last, eap) : comes_next(last, eap) || is_in_round(last, eap))
        return last;
    Session *waiting = sessions_find(sessions, turn_key(eap->code, eap->id));
    if (client)
        return awaits_client(waiting, eap) ? waiting : own;
    return eap->type != EAP_IDENTITY && comes_next(waiting, eap) ? waiting : last;
}

/* Sooner than any timer would. A radio's retries are not meant: they are counted. */
static gboolean repeats_at_once(const Sessions *sessions, const Session *session, const LinkFrame *frame,
                                Direction direction, guint64 digest)
{
    return session && session->eapol_digests[direction] == digest && !frame->is_retry &&
           session->radio_sequences[direction] == frame->sequence &&
           sessions->now_ns - session->eapol_times_ns[direction] < DUPLICATES_LEAST_RETRY_MS * NS_PER_MS;
}

static gboolean starts_anew(const Session *session, const Eap *eap)
{
    const EapTrace *trace = &session->authentication.trace;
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
    gboolean follows_eap = session->authentication.trace.base.started && session->key_nonce == 0;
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

/* For requests that do not name their client. */
static void name_link(Sessions *sessions, Session *session, const LinkFrame *frame, const Eap *eap)
{
    Key segment = key_new(KEY_SEGMENT, frame->segment);
    if (!frame->to && eap->code != EAP_RESPONSE)
        session->request_segment = segment;
    if (session->request_segment.words[0] != 0)
        segment = session->request_segment;
    else if (frame->to)
        return;
    sessions_name(sessions, session, KEY_SEGMENT, segment);
    if (eap->code == EAP_RESPONSE)
        sessions_name(sessions, session, KEY_TURN, turn_key(EAP_REQUEST, eap->id + 1));
    else if (!session->authentication.client_mac)
        sessions_name(sessions, session, KEY_TURN, turn_key(EAP_RESPONSE, eap->id));
}

static void name_client(Sessions *sessions, Session *session, guint64 client)
{
    if (!client || session->authentication.client_mac)
        return;
    Session *earlier = sessions_find(sessions, key_new(KEY_STATION, client));
    if (earlier)
        sessions_forget(sessions, earlier);
    session->authentication.client_mac = client;
    sessions_name(sessions, session, KEY_STATION, key_new(KEY_STATION, client));
}

static void add_eap(Sessions *sessions, Session *session, const LinkFrame *frame, const Eap *eap, gboolean cut)
{
    eap_trace_add(&session->authentication.trace,
                  &(Event){sessions->now_ns, PLACE_AP_AIR, direction_of(eap), frame->payload, cut});
    twins_note_response(session, eap);
    if (eap->code == EAP_RESPONSE && eap->type == EAP_IDENTITY) {
        session_note_identity(session, eap);
        sessions_name(sessions, session, KEY_IDENTITY, key_with(key_new(KEY_IDENTITY, eap->id), eap->data));
    }
}

gboolean eapol_sessions_add(Sessions *sessions, const LinkFrame *frame, gboolean cut, Duplicate duplicate,
                            guint64 digest)
{
    Eapol eapol;
    Eap eap;
    if (!eapol_read(frame->payload, &eapol) && !cut)
        return TRUE;
    if (eapol.type == EAPOL_KEY)
        add_key(sessions, frame, eapol.body);
    if (eapol.type != EAPOL_EAP || !eap_read_start(eapol.body, &eap) || (eap.missing_bytes > 0 && !cut))
        return duplicate == DUPLICATE_NONE;
    Direction direction = direction_of(&eap);
    guint64 client = direction == DIRECTION_UP ? frame->from : frame->to;
    Session *session = find(sessions, frame, client, &eap);
    if (!comes_next(session, &eap) &&
        (duplicate != DUPLICATE_NONE || repeats_at_once(sessions, session, frame, direction, digest)))
        return FALSE;
    /* IEEE 802.11-2020 section 10.3.2.14: a retry keeps its sequence number. */
    gboolean is_copy = session && frame->is_retry && session->radio_sequences[direction] == frame->sequence;
    if (!session && eap.code >= EAP_SUCCESS)
        return TRUE;
    if (!session || (!is_copy && starts_anew(session, &eap)))
        session = start(sessions, frame, session, client);
    if (session->has_ended)
        return TRUE;
    name_client(sessions, session, client);
    name_link(sessions, session, frame, &eap);
    session->authentication.link_retries += frame->is_retry;
    session->radio_sequences[direction] = frame->sequence;
    session->eapol_digests[direction] = digest;
    session->eapol_times_ns[direction] = sessions->now_ns;
    if (!is_copy)
        add_eap(sessions, session, frame, &eap, cut);
    sessions_touch(sessions, session);
    return TRUE;
}
