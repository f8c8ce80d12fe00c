#include "protocols/eap/wire/radius.h"

static gboolean read_header(Cursor in, Radius *radius)
{
    radius->code = cursor_u8(&in);
    radius->id = cursor_u8(&in);
    radius->length = cursor_u16(&in);
    radius->authenticator = cursor_take(&in, RADIUS_AUTHENTICATOR_BYTES);
    if (in.overrun || radius->length < RADIUS_HEADER_BYTES)
        return FALSE;
    radius->attributes = cursor_take(&in, MIN(in.size, (gsize)radius->length - RADIUS_HEADER_BYTES));
    return TRUE;
}

gboolean radius_read_start(Cursor in, Radius *radius)
{
    if (!read_header(in, radius))
        return FALSE;
    Cursor attributes = radius->attributes;
    gsize left = radius->length - RADIUS_HEADER_BYTES;
    while (attributes.size >= 2) {
        guint8 length = (guint8)cursor_u16(&attributes); /* after the type */
        if (length < 2 || length > left)
            return FALSE;
        cursor_take(&attributes, length - 2U);
        left -= length;
    }
    return left != 1;
}

gboolean radius_read(Cursor in, Radius *radius)
{
    return radius_read_start(in, radius) && radius->length <= in.size;
}

Cursor radius_join_eap_in(const Radius *radius, guint8 *room)
{
    Cursor attributes = radius->attributes, value = {0};
    guint8 type = 0;
    gsize size = 0;
    while (attributes.size > 0) {
        radius_next_attribute(&attributes, &type, &value);
        if (type == RADIUS_EAP_MESSAGE && value.size > 0) {
            memcpy(room + size, value.data, value.size);
            size += value.size;
        }
    }
    return cursor_over(room, size);
}

void radius_join_eap(const Radius *radius, GByteArray *eap)
{
    g_autofree guint8 *room = g_malloc(radius->length);
    put_bytes(eap, radius_join_eap_in(radius, room));
}

Cursor radius_find(const Radius *radius, RadiusAttribute wanted)
{
    Cursor attributes = radius->attributes, value;
    guint8 type = 0;
    while (radius_next_attribute(&attributes, &type, &value))
        if (type == wanted)
            return value;
    return (Cursor){.overrun = TRUE};
}
