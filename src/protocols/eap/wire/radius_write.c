#include "protocols/eap/wire/radius_write.h"

void radius_begin(GByteArray *out, RadiusCode code, guint8 id, const guint8 *authenticator)
{
    static const guint8 zeros[RADIUS_AUTHENTICATOR_BYTES] = {0};
    put_number(g_byte_array_set_size(out, 0), (guint32)code << 24 | (guint32)id << 16, 4);
    put_bytes(out, cursor_over(authenticator ? authenticator : zeros, sizeof zeros));
    radius_put(out, RADIUS_MESSAGE_AUTHENTICATOR, cursor_over(zeros, sizeof zeros));
}

guint radius_attribute_bytes(guint value_bytes)
{
    return value_bytes +
           RADIUS_ATTRIBUTE_HEADER_BYTES * ((value_bytes + RADIUS_MOST_VALUE_BYTES - 1) / RADIUS_MOST_VALUE_BYTES);
}

void radius_put(GByteArray *out, RadiusAttribute type, Cursor value)
{
    guint at = out->len;
    g_byte_array_set_size(out, at + radius_attribute_bytes((guint)value.size));
    for (; value.size > 0; at += out->data[at + 1]) {
        Cursor piece = cursor_take(&value, MIN(value.size, RADIUS_MOST_VALUE_BYTES));
        out->data[at] = (guint8)type;
        out->data[at + 1] = (guint8)(RADIUS_ATTRIBUTE_HEADER_BYTES + piece.size);
        memcpy(out->data + at + RADIUS_ATTRIBUTE_HEADER_BYTES, piece.data, piece.size);
    }
    out->data[2] = (guint8)(out->len >> 8);
    out->data[3] = (guint8)out->len;
}

void radius_put_number(GByteArray *out, RadiusAttribute type, guint32 value)
{
    guint32 bytes = GUINT32_TO_BE(value);
    radius_put(out, type, cursor_over(&bytes, sizeof bytes));
}
