#include "protocols/eap/wire/eap.h"

enum { EAPOL_VERSION = 2 };

gboolean eapol_read(Cursor in, Eapol *eapol)
{
    cursor_u8(&in); /* the version */
    eapol->type = cursor_u8(&in);
    eapol->body = cursor_vector(&in, 2);
    return !in.overrun;
}

void eapol_write(GByteArray *out, EapolType type, Cursor body)
{
    put_number(out, EAPOL_VERSION << 24 | (guint32)type << 16 | (guint16)body.size, 4);
    put_bytes(out, body);
}

/* RFC 3748 section 4: bytes past the length are the link's padding. */
gboolean eap_read_start(Cursor in, Eap *eap)
{
    in.overrun = FALSE;
    eap->code = cursor_u8(&in);
    eap->id = cursor_u8(&in);
    eap->length = cursor_u16(&in);
    if (eap->length < EAP_HEADER_BYTES || eap->code < EAP_REQUEST || eap->code > EAP_FAILURE)
        return FALSE;
    eap->data = cursor_take(&in, MIN(in.size, (gsize)eap->length - EAP_HEADER_BYTES));
    eap->missing_bytes = (guint16)(eap->length - EAP_HEADER_BYTES - eap->data.size);
    eap->type = eap->code <= EAP_RESPONSE ? cursor_u8(&eap->data) : 0;
    return !eap->data.overrun;
}

gboolean eap_read(Cursor in, Eap *eap)
{
    return !in.overrun && eap_read_start(in, eap) && eap->missing_bytes == 0;
}

static guint8 read_expanded_type(Cursor *in)
{
    guint32 vendor = cursor_number(in, 3), type = cursor_u32(in);
    return vendor == 0 && type < EAP_EXPANDED && !in->overrun ? (guint8)type : EAP_EXPANDED;
}

gboolean eap_is_nak(const Eap *eap)
{
    Cursor in = eap->data;
    return eap->code == EAP_RESPONSE && (eap->type == EAP_EXPANDED ? read_expanded_type(&in) : eap->type) == EAP_NAK;
}

guint eap_read_nak(const Eap *nak, guint8 *types, guint room)
{
    Cursor in = nak->data;
    guint count = 0;
    if (nak->type == EAP_EXPANDED)
        read_expanded_type(&in);
    while (in.size > 0 && count < room) {
        guint8 type = cursor_u8(&in);
        type = nak->type == EAP_EXPANDED ? read_expanded_type(&in) : type;
        if (type != 0)
            types[count++] = type;
    }
    return count;
}

const char *eap_method_name(guint8 type)
{
    static const char *const names[] = {
        [4] = "md5",         [6] = "gtc",  [EAP_TLS] = "tls",   [17] = "leap",     [18] = "sim",
        [EAP_TTLS] = "ttls", [23] = "aka", [EAP_PEAP] = "peap", [26] = "mschapv2", [EAP_FAST] = "fast",
        [50] = "aka-prime",  [52] = "pwd", [EAP_TEAP] = "teap",
    };
    return type < G_N_ELEMENTS(names) && names[type] ? g_intern_static_string(names[type])
                                                     : intern_printf("type-%u", type);
}

gboolean eap_carries_tls(guint8 type)
{
    return type == EAP_TLS || type == EAP_TTLS || type == EAP_PEAP || type == EAP_FAST || type == EAP_TEAP;
}

/* RFC 5216 section 3.1: the total length is present only where the L flag is set. */
gboolean eap_tls_read_fragment(Cursor in, EapTlsFragment *fragment)
{
    fragment->flags = cursor_u8(&in);
    fragment->total_length = (fragment->flags & EAP_TLS_HAS_LENGTH) ? cursor_u32(&in) : 0;
    fragment->data = cursor_rest(&in);
    return !in.overrun;
}

void eap_write_header(GByteArray *out, const Eap *header, guint length)
{
    put_number(g_byte_array_set_size(out, 0), (guint32)header->code << 24 | (guint32)header->id << 16 | length, 4);
    put_number(out, header->type, header->code <= EAP_RESPONSE);
}

void eap_write(GByteArray *out, EapCode code, guint8 id, guint8 type, Cursor data)
{
    eap_write_header(out, &(Eap){code, id, .type = type}, EAP_HEADER_BYTES + (code <= EAP_RESPONSE) + (guint)data.size);
    put_bytes(out, data);
}
