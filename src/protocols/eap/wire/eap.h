/* EAPOL (IEEE 802.1X), EAP (RFC 3748) and the fragments that EAP-TLS, TTLS and PEAP share (RFC 5216 section 3). */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

enum { EAPOL_HEADER_BYTES = 4, EAP_HEADER_BYTES = 4 };

typedef enum { EAPOL_EAP = 0, EAPOL_START = 1, EAPOL_LOGOFF = 2, EAPOL_KEY = 3 } EapolType;
typedef enum { EAP_REQUEST = 1, EAP_RESPONSE = 2, EAP_SUCCESS = 3, EAP_FAILURE = 4 } EapCode;
typedef enum {
    EAP_IDENTITY = 1,
    EAP_NAK = 3,
    EAP_TLS = 13,
    EAP_TTLS = 21,
    EAP_PEAP = 25,
    EAP_FAST = 43,
    EAP_TEAP = 55,
    EAP_EXPANDED = 254
} EapType;
enum { EAP_TLS_HAS_LENGTH = 0x80, EAP_TLS_MORE = 0x40, EAP_TLS_START = 0x20 };

typedef struct {
    guint8 type;
    Cursor body;
} Eapol;

typedef struct {
    guint8 code;
    guint8 id;
    guint16 length; /* with the header */
    guint8 type;    /* 0 for Success and Failure */
    Cursor data;
    guint16 missing_bytes; /* of the data, where only the start was read */
} Eap;

typedef struct {
    guint8 flags;
    guint32 total_length; /* 0 where the L flag is not set */
    Cursor data;
} EapTlsFragment;

MUST_USE gboolean eapol_read(Cursor in, Eapol *eapol);
void eapol_write(GByteArray *out, EapolType type, Cursor body);
MUST_USE gboolean eap_read(Cursor in, Eap *eap);

/* For a packet that may be cut short: its header and type are enough. */
MUST_USE gboolean eap_read_start(Cursor in, Eap *eap);

/* Whether it is a Nak, plain or expanded (RFC 3748 section 5.3). */
gboolean eap_is_nak(const Eap *eap);

/* Writes the types that a Nak asks for, as far as there is room, and gives their number. A vendor's is EAP_EXPANDED. */
guint eap_read_nak(const Eap *nak, guint8 *types, guint room);

/* As "tls" or "md5", interned. */
const char *eap_method_name(guint8 type);

gboolean eap_carries_tls(guint8 type);
MUST_USE gboolean eap_tls_read_fragment(Cursor in, EapTlsFragment *fragment);

/* Both replace the contents of `out`. The header is that of a packet of `length` bytes in all. */
void eap_write_header(GByteArray *out, const Eap *header, guint length);
void eap_write(GByteArray *out, EapCode code, guint8 id, guint8 type, Cursor data);
