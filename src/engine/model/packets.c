#include "engine/model/packets.h"

/* RFC 2865 section 5 and RFC 3579 section 3.2. */
enum {
    ATTRIBUTE_STATE = 24,
    ATTRIBUTE_NAS_IDENTIFIER = 32,
    ATTRIBUTE_MESSAGE_AUTHENTICATOR = 80,
    ATTRIBUTE_HEADER_BYTES = 2
};

/* What hostapd says of the port and the station, and the keys in an Access-Accept. One attribute stands in for them. */
enum { REQUEST_FILLER_BYTES = 104, ACCEPT_FILLER_BYTES = 120 };

static void put_zeros(GByteArray *out, guint count)
{
    guint start = out->len;
    if (count > 0)
        memset(g_byte_array_set_size(out, start + count)->data + start, 0, count);
}

static void start_eap(GByteArray *out, const Eap *header, guint length)
{
    put_number(g_byte_array_set_size(out, 0), (guint32)header->code << 24 | (guint32)header->id << 16 | length, 4);
    put_number(out, header->type, header->code <= EAP_RESPONSE);
}

void packets_write_eap(GByteArray *out, EapCode code, guint8 id, guint8 type, Cursor data)
{
    start_eap(out, &(Eap){code, id, .type = type}, EAP_HEADER_BYTES + (code <= EAP_RESPONSE) + (guint)data.size);
    put_bytes(out, data);
}

void packets_write_fragment(GByteArray *out, const Eap *header, Cut cut, const GByteArray *flight, guint flight_bytes,
                            guint offset)
{
    start_eap(out, header, fragment_eap_bytes(cut));
    put_number(out, cut.flags, 1);
    put_number(out, flight_bytes, cut.flags & EAP_TLS_HAS_LENGTH ? 4 : 0);
    if (flight && cut.bytes > 0)
        put_bytes(out, cursor_over(flight->data + offset, cut.bytes));
    else
        put_zeros(out, cut.bytes);
}

static guint filler_bytes(const Envelope *envelope)
{
    if (envelope->code == RADIUS_REQUEST)
        return REQUEST_FILLER_BYTES + envelope->identity_bytes;
    return envelope->code == RADIUS_ACCEPT ? ACCEPT_FILLER_BYTES : 0;
}

static guint attribute_bytes(guint value_bytes)
{
    return value_bytes +
           ATTRIBUTE_HEADER_BYTES * ((value_bytes + RADIUS_MOST_VALUE_BYTES - 1) / RADIUS_MOST_VALUE_BYTES);
}

guint packets_radius_bytes(const Envelope *envelope, guint eap_bytes)
{
    return RADIUS_HEADER_BYTES + attribute_bytes(RADIUS_AUTHENTICATOR_BYTES) + attribute_bytes(filler_bytes(envelope)) +
           attribute_bytes(envelope->state_bytes) + attribute_bytes(eap_bytes);
}

static void put_blank_attribute(GByteArray *out, guint8 type, guint value_bytes, guint8 filling)
{
    if (value_bytes == 0)
        return;
    put_number(out, (guint32)type << 8 | (ATTRIBUTE_HEADER_BYTES + value_bytes), 2);
    put_zeros(out, value_bytes);
    memset(out->data + out->len - value_bytes, filling, value_bytes);
}

void packets_write_radius(GByteArray *out, const Envelope *envelope, guint8 id, Cursor eap)
{
    put_number(g_byte_array_set_size(out, 0),
               (guint32)envelope->code << 24 | (guint32)id << 16 | packets_radius_bytes(envelope, (guint)eap.size), 4);
    put_zeros(out, RADIUS_AUTHENTICATOR_BYTES);
    put_blank_attribute(out, ATTRIBUTE_MESSAGE_AUTHENTICATOR, RADIUS_AUTHENTICATOR_BYTES, 0);
    put_blank_attribute(out, ATTRIBUTE_NAS_IDENTIFIER, filler_bytes(envelope), '-');
    put_blank_attribute(out, ATTRIBUTE_STATE, envelope->state_bytes, 0);
    while (eap.size > 0) {
        Cursor piece = cursor_take(&eap, MIN(eap.size, RADIUS_MOST_VALUE_BYTES));
        put_number(out, RADIUS_EAP_MESSAGE << 8 | (ATTRIBUTE_HEADER_BYTES + (guint32)piece.size), 2);
        put_bytes(out, piece);
    }
}
