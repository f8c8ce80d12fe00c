#include "protocols/eap/model/packets.h"

#include "protocols/eap/wire/radius_write.h"

/* What hostapd says of the port and the station, and the keys in an Access-Accept. One attribute stands in for them. */
enum { REQUEST_FILLER_BYTES = 104, ACCEPT_FILLER_BYTES = 120 };

static guint filler_bytes(const Envelope *envelope)
{
    if (envelope->code == RADIUS_REQUEST)
        return REQUEST_FILLER_BYTES + envelope->identity_bytes;
    return envelope->code == RADIUS_ACCEPT ? ACCEPT_FILLER_BYTES : 0;
}

guint packets_attribute_bytes(guint value_bytes)
{
    return value_bytes +
           RADIUS_ATTRIBUTE_HEADER_BYTES * ((value_bytes + RADIUS_MOST_VALUE_BYTES - 1) / RADIUS_MOST_VALUE_BYTES);
}

guint packets_radius_bytes(const Envelope *envelope, guint eap_bytes)
{
    return RADIUS_HEADER_BYTES + packets_attribute_bytes(RADIUS_AUTHENTICATOR_BYTES) +
           packets_attribute_bytes(filler_bytes(envelope)) + packets_attribute_bytes(envelope->state_bytes) +
           packets_attribute_bytes(eap_bytes);
}

void packets_write_radius(GByteArray *out, const Envelope *envelope, guint8 id, Cursor eap)
{
    guint8 filling[RADIUS_MOST_VALUE_BYTES];
    memset(filling, '-', sizeof filling);
    radius_begin(out, envelope->code, id, NULL);
    radius_put(out, RADIUS_NAS_IDENTIFIER, cursor_over(filling, MIN(filler_bytes(envelope), sizeof filling)));
    radius_put(out, RADIUS_STATE, cursor_over(filling, MIN(envelope->state_bytes, sizeof filling)));
    radius_put(out, RADIUS_EAP_MESSAGE, eap);
}
