#include "protocols/eap/wire/radius_write.h"

void radius_begin(GByteArray *out, RadiusCode code, guint8 id, const guint8 *authenticator)
{
    static const guint8 zeros[RADIUS_AUTHENTICATOR_BYTES] = {0};
    put_number(g_byte_array_set_size(out, 0), (guint32)code << 24 | (guint32)id << 16, 4);
    put_bytes(out, cursor_over(authenticator ? authenticator : zeros, sizeof zeros));
    radius_put(out, RADIUS_MESSAGE_AUTHENTICATOR, cursor_over(zeros, sizeof zeros));
}

void radius_put(GByteArray *out, RadiusAttribute type, Cursor value)
{
    while (value.size > 0) {
        Cursor piece = cursor_take(&value, MIN(value.size, RADIUS_MOST_VALUE_BYTES));
        put_number(out, (guint32)type << 8 | (RADIUS_ATTRIBUTE_HEADER_BYTES + (guint32)piece.size), 2);
        put_bytes(out, piece);
    }
    out->data[2] = (guint8)(out->len >> 8);
    out->data[3] = (guint8)out->len;
}

void radius_put_number(GByteArray *out, RadiusAttribute type, guint32 value)
{
    guint32 bytes = GUINT32_TO_BE(value);
    radius_put(out, type, cursor_over(&bytes, sizeof bytes));
}
