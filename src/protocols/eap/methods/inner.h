/* The two forms that messages have inside a tunnel: TTLS's attributes (RFC 5281 section 10) and PEAP's EAP packets. */
#pragma once

#include "protocols/eap/methods/method.h"

/* Microsoft's attributes have its vendor number in the upper half. */
typedef enum {
    AVP_USER_NAME = 1,
    AVP_USER_PASSWORD = 2,
    AVP_MS_CHAP_CHALLENGE = 311 << 16 | 11,
    AVP_MS_CHAP2_RESPONSE = 311 << 16 | 25,
    AVP_MS_CHAP2_SUCCESS = 311 << 16 | 26,
} AvpCode;

void avp_write(GByteArray *out, AvpCode code, Cursor value);

/* Returns the attribute's value; the cursor is overrun if it is absent. */
Cursor avp_find(Cursor attributes, AvpCode code);

/* PEAP version 0 ends with this EAP type, holding a Result TLV that says success. */
enum { EAP_EXTENSIONS = 33 };
Cursor peap_result_success(void);

/* Replaces the contents of `out`. Version 0 leaves the header off all but the extensions. `eap` needs no length. */
void peap_write(GByteArray *out, guint version, const Eap *eap);

/* A packet without a header gets `code` and id 0. */
MUST_USE gboolean peap_read(Cursor in, guint version, EapCode code, Eap *eap);

/* An EAP-MSCHAPv2 message: its operation, id and length, then the body. */
void peap_write_mschap(GByteArray *out, guint8 operation, guint8 id, const GByteArray *body);

static inline Cursor cursor_over_text(const char *text)
{
    return cursor_over(text, strlen(text));
}

static inline gboolean cursor_equals(Cursor a, Cursor b)
{
    return !a.overrun && !b.overrun && a.size == b.size && CRYPTO_memcmp(a.data, b.data, a.size) == 0;
}
