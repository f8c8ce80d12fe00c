#include "protocols/eap/methods/inner.h"

enum { AVP_HAS_VENDOR = 0x80, AVP_MANDATORY = 0x40, AVP_HEADER_BYTES = 8, AVP_VENDOR_BYTES = 4 };

void avp_write(GByteArray *out, AvpCode code, Cursor value)
{
    guint32 vendor = (guint32)code >> 16;
    put_number(out, code & 0xffff, 4);
    put_number(out, AVP_MANDATORY | (vendor ? AVP_HAS_VENDOR : 0), 1);
    put_number(out, AVP_HEADER_BYTES + (vendor ? AVP_VENDOR_BYTES : 0) + (guint32)value.size, 3);
    put_number(out, vendor, vendor ? AVP_VENDOR_BYTES : 0);
    put_bytes(out, value);
    put_number(out, 0, -value.size % 4);
}

Cursor avp_find(Cursor attributes, AvpCode code)
{
    while (attributes.size > 0) {
        guint32 type = cursor_u32(&attributes);
        guint8 flags = cursor_u8(&attributes);
        gsize length = cursor_number(&attributes, 3);
        Cursor value = cursor_take(&attributes, length - AVP_HEADER_BYTES);
        guint32 vendor = flags & AVP_HAS_VENDOR ? cursor_u32(&value) : 0;
        if (type == (code & 0xffff) && vendor == (guint32)code >> 16)
            return value;
        cursor_take(&attributes, MIN(-length % 4, attributes.size));
    }
    return (Cursor){.overrun = TRUE};
}

Cursor peap_result_success(void)
{
    /* Mandatory, type 3, two bytes, status 1. */
    static const guint8 result[] = {0x80, 3, 0, 2, 0, 1};
    return cursor_over(result, sizeof result);
}

void peap_write(GByteArray *out, guint version, const Eap *eap)
{
    eap_write(out, eap->code, eap->id, eap->type, eap->data);
    if (version == 0 && eap->type != EAP_EXTENSIONS)
        g_byte_array_remove_range(out, 0, EAP_HEADER_BYTES);
}

gboolean peap_read(Cursor in, guint version, EapCode code, Eap *eap)
{
    /* In version 0 FreeRADIUS leaves the header on its Identity request too. */
    gboolean is_whole = eap_read(in, eap) && eap->length == in.size;
    if (version > 0 || (is_whole && eap->code == code &&
                        (eap->type == EAP_EXTENSIONS || (code == EAP_REQUEST && eap->type == EAP_IDENTITY))))
        return is_whole;
    *eap = (Eap){code, .type = cursor_u8(&in)};
    eap->data = cursor_rest(&in);
    return !in.overrun;
}

void peap_write_mschap(GByteArray *out, guint8 operation, guint8 id, const GByteArray *body)
{
    put_number(out, operation, 1);
    put_number(out, id, 1);
    put_number(out, 4 + body->len, 2);
    put_bytes(out, cursor_over_array(body));
}
