#include "protocols/eap/wifi/sequence.h"

#include <openssl/ssl.h>

#include "base/clock.h"
#include "protocols/eap/wire/eap.h"
#include "protocols/tls/wire/tls.h"
#include "store/store.h"

/* Indexes into a message of the sequence chart. */
enum { NAME = 1, BYTES, FIRST_TIME };

/* What one direction has under way. */
typedef struct {
    json_t *message; /* borrowed */
    Place place;     /* where that was last seen */
    gboolean in_flight;
} Lane;

static const char *name_flight(Cursor data)
{
    guint8 record = cursor_u8(&data);
    cursor_take(&data, TLS_RECORD_HEADER_BYTES - 1);
    guint8 type = cursor_u8(&data);
    if (record == TLS_HANDSHAKE && (type == SSL3_MT_CLIENT_HELLO || type == SSL3_MT_SERVER_HELLO))
        return type == SSL3_MT_CLIENT_HELLO ? "ClientHello" : "ServerHello flight";
    return record == TLS_ALERT ? "TLS alert" : "TLS records";
}

static const char *name_packet(const Eap *eap, Lane *lane)
{
    EapTlsFragment fragment;
    if (eap->code >= EAP_SUCCESS)
        return eap->code == EAP_SUCCESS ? "Success" : "Failure";
    if (eap->type == EAP_IDENTITY || eap->type == EAP_NAK)
        return eap->type == EAP_NAK ? "Nak" : "Identity";
    if (!eap_carries_tls(eap->type) || !eap_tls_read_fragment(eap->data, &fragment))
        return "EAP";
    if (fragment.data.size == 0)
        return fragment.flags & EAP_TLS_START ? "Start" : "Ack";
    gboolean continues = lane->in_flight;
    lane->in_flight = (fragment.flags & EAP_TLS_MORE) != 0;
    return continues ? "fragment" : name_flight(fragment.data);
}

/* Returns whether this is the outcome, with which the time of an authentication ends. */
static gboolean describe(const Event *event, Lane *lane)
{
    Eapol eapol;
    Eap eap;
    if (!eapol_read(event->packet, &eapol))
        return FALSE;
    gboolean is_eap = eapol.type == EAPOL_EAP && eap_read(eapol.body, &eap);
    json_array_set_new(lane->message, NAME, json_string(is_eap ? name_packet(&eap, lane) : "EAPOL"));
    json_array_set_new(lane->message, BYTES, is_eap ? json_integer(eap.length) : json_null());
    return is_eap && eap.code >= EAP_SUCCESS;
}

json_t *sequence_read(const Summary *summary, GError **error)
{
    g_autoptr(GArray) events = store_read_trace(summary->source, summary->id);
    if (!database_check(summary->source, error))
        return NULL;
    json_t *messages = json_array();
    Lane lanes[DIRECTION_COUNT] = {0};
    for (guint i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        Lane *lane = &lanes[event->direction];
        int step = event->direction == DIRECTION_UP ? 1 : -1;
        if (!lane->message || (int)event->place != (int)lane->place + step) {
            lane->message = json_pack("[isnnnnn]", event->direction, "packet");
            json_array_append_new(messages, lane->message);
        }
        lanes[direction_opposite(event->direction)].message = NULL;
        lane->place = event->place;
        json_array_set_new(lane->message, FIRST_TIME + event->place, json_integer(event->time_ns / NS_PER_US));
        if (event->place == PLACE_AP_AIR && describe(event, lane))
            break;
    }
    return messages;
}
