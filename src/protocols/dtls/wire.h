/* The records and handshake fragments of DTLS 1.0 to 1.3 (RFC 6347 and RFC 9147). A snap length may have cut either. */
#pragma once

#include "base/error.h"
#include "protocols/tls/wire/tls.h"

enum { DTLS_HELLO_VERIFY_REQUEST = 3 };

/* A record of RFC 9146, which has a connection id and hides its type; and any encrypted one of DTLS 1.3. */
enum { DTLS_WITH_ID = 25, DTLS_UNIFIED = 32 };

typedef struct {
    guint8 type;
    guint16 epoch;     /* of DTLS_UNIFIED, the low two bits */
    gboolean is_sized; /* else a connection id of unknown length comes first, and the body is the datagram's rest */
    Cursor body;
} DtlsRecord;

/* Takes the next of a datagram's records. FALSE at its end, and where it is no DTLS. */
MUST_USE gboolean dtls_read_record(Cursor *datagram, DtlsRecord *record);

typedef struct {
    guint8 type;
    guint message_bytes;
    guint16 sequence; /* of the message, among its side's */
    guint offset;
    guint length; /* as sent */
    Cursor data;
} DtlsFragment;

/* Takes the next fragment of a handshake record in the clear. */
MUST_USE gboolean dtls_read_fragment(Cursor *body, DtlsFragment *fragment);

/* The random of a hello, or nothing where this fragment does not hold it. */
Cursor dtls_hello_random(const DtlsFragment *fragment);
