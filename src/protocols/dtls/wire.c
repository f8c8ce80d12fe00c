#include "protocols/dtls/wire.h"

enum { VERSION_1_0 = 0xfeff, VERSION_1_2 = 0xfefd, ACKNOWLEDGEMENT = 26, RANDOM_BYTES = 32 };

/* RFC 6347 section 4.1, and RFC 9147 section 4 for the unified header. */
gboolean dtls_read_record(Cursor *datagram, DtlsRecord *record)
{
    enum { UNIFIED_MASK = 0xe0, HAS_ID = 0x10, LONG_NUMBER = 0x08, HAS_LENGTH = 0x04, EPOCH = 0x03, NUMBER_BYTES = 6 };
    guint8 first = cursor_u8(datagram);
    gboolean is_unified = (first & UNIFIED_MASK) == DTLS_UNIFIED;
    if (is_unified) {
        *record = (DtlsRecord){DTLS_UNIFIED, first & EPOCH, !(first & HAS_ID)};
        cursor_take(datagram, first & LONG_NUMBER ? 2 : 1);
    } else {
        guint16 version = cursor_u16(datagram);
        if (first < TLS_CHANGE_CIPHER_SPEC || first > ACKNOWLEDGEMENT ||
            (version != VERSION_1_0 && version != VERSION_1_2))
            return FALSE;
        *record = (DtlsRecord){first, cursor_u16(datagram), first != DTLS_WITH_ID};
        cursor_take(datagram, NUMBER_BYTES);
    }
    gsize length = record->is_sized && (!is_unified || (first & HAS_LENGTH)) ? cursor_u16(datagram) : datagram->size;
    gboolean has_header = !datagram->overrun;
    record->body = cursor_take(datagram, length);
    return has_header;
}

/* RFC 6347 section 4.2.2. */
gboolean dtls_read_fragment(Cursor *body, DtlsFragment *fragment)
{
    body->overrun = FALSE;
    fragment->type = cursor_u8(body);
    fragment->message_bytes = cursor_number(body, 3);
    fragment->sequence = cursor_u16(body);
    fragment->offset = cursor_number(body, 3);
    fragment->length = cursor_number(body, 3);
    gboolean has_header = !body->overrun;
    fragment->data = cursor_take(body, fragment->length);
    return has_header && fragment->offset + fragment->length <= fragment->message_bytes;
}

Cursor dtls_hello_random(const DtlsFragment *fragment)
{
    Cursor data = cursor_over(fragment->data.data, fragment->data.size);
    cursor_u16(&data); /* the version */
    Cursor random = cursor_take(&data, RANDOM_BYTES);
    return fragment->offset == 0 && !random.overrun ? random : cursor_over(NULL, 0);
}
