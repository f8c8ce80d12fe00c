#include "protocols/eap/wire/fragment.h"

Cut fragmenter_cut(const Fragmenter *fragmenter, guint flight_bytes, guint offset)
{
    guint left = flight_bytes - offset;
    guint8 length = fragmenter->always_length ? EAP_TLS_HAS_LENGTH : 0;
    if (left <= fragmenter->most_bytes)
        return (Cut){length, left};
    if (offset > 0)
        return (Cut){EAP_TLS_MORE | length, fragmenter->most_bytes};
    return (Cut){EAP_TLS_MORE | EAP_TLS_HAS_LENGTH, fragmenter->most_bytes - fragmenter->first_less};
}

guint fragment_eap_bytes(Cut cut)
{
    enum { TYPE_AND_FLAGS_BYTES = 2, LENGTH_BYTES = 4 };
    return EAP_HEADER_BYTES + TYPE_AND_FLAGS_BYTES + (cut.flags & EAP_TLS_HAS_LENGTH ? LENGTH_BYTES : 0) + cut.bytes;
}

void fragment_write(GByteArray *out, const Eap *header, Cut cut, const GByteArray *flight, guint flight_bytes,
                    guint offset)
{
    eap_write_header(out, header, fragment_eap_bytes(cut));
    put_number(out, cut.flags, 1);
    if (cut.flags & EAP_TLS_HAS_LENGTH)
        put_number(out, flight_bytes, 4);
    guint start = out->len;
    g_byte_array_set_size(out, start + cut.bytes);
    if (flight && cut.bytes > 0)
        memcpy(out->data + start, flight->data + offset, cut.bytes);
    else
        memset(out->data + start, 0, cut.bytes);
}
