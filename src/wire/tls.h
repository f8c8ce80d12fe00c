/* What an onlooker can read of a TLS handshake (RFC 8446, and RFC 5246 for a downgrade). */
#pragma once

#include "record/event.h"

enum { TLS_1_2 = 0x0303, TLS_1_3 = 0x0304, TLS_RECORD_HEADER_BYTES = 5, TLS_MOST_RECORD_BYTES = 16384 };
enum { TLS_CHANGE_CIPHER_SPEC = 20, TLS_ALERT = 21, TLS_HANDSHAKE = 22, TLS_APPLICATION_DATA = 23 };

/* Starts as zeros. */
typedef struct {
    gboolean client_hello;
    gboolean resumption_offered; /* a TLS 1.3 ticket */

    gboolean hello_retry;
    guint16 version; /* 0 until the ServerHello */
    guint16 group;   /* 0 where there is no ephemeral key exchange */
    gboolean resumed;

    gboolean alert;
    Direction alert_direction;
    gint alert_description; /* -1 where it was encrypted */

    gboolean certificate;                /* the server sent one in the clear */
    gboolean encrypted[DIRECTION_COUNT]; /* before TLS 1.3: past ChangeCipherSpec */
} TlsView;

/* Adds what one side's flight shows. A flight that is cut short gives what it holds. */
void tls_view_read(TlsView *view, Direction direction, Cursor flight);

/* Where a flight's n-th encrypted record starts, counting from 0; 0 where it has no such record. */
gsize tls_encrypted_record_offset(Cursor flight, guint index);

/* The size that the flight's record headers add up to: more than its own if it was cut within a record. */
gsize tls_flight_least_bytes(Cursor flight);

/* As "1.3", interned. */
const char *tls_version_name(guint16 version);

/* As "handshake_failure", interned. */
const char *tls_alert_name(gint description);
