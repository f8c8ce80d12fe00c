#include "wire/radius.h"

gboolean radius_next_attribute(Cursor *attributes, guint8 *type, Cursor *value)
{
    if (attributes->size == 0)
        return FALSE;
    *type = cursor_u8(attributes);
    guint8 length = cursor_u8(attributes);
    *value = cursor_take(attributes, length >= 2 ? length - 2U : G_MAXSIZE);
    return !attributes->overrun;
}

gboolean radius_read(Cursor in, Radius *radius)
{
    radius->code = cursor_u8(&in);
    radius->id = cursor_u8(&in);
    radius->length = cursor_u16(&in);
    radius->authenticator = cursor_take(&in, RADIUS_AUTHENTICATOR_BYTES);
    if (radius->length < RADIUS_HEADER_BYTES)
        return FALSE;
    radius->attributes = cursor_take(&in, radius->length - RADIUS_HEADER_BYTES);
    Cursor attributes = radius->attributes, value;
    guint8 type = 0;
    while (radius_next_attribute(&attributes, &type, &value))
        continue;
    return !attributes.overrun;
}

void radius_join_eap(const Radius *radius, GByteArray *eap)
{
    Cursor attributes = radius->attributes, value;
    guint8 type = 0;
    while (radius_next_attribute(&attributes, &type, &value))
        if (type == RADIUS_EAP_MESSAGE)
            put_bytes(eap, value);
}
