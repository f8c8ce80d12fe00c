/* The calculations of MS-CHAPv2 (RFC 2759 section 8). */
#pragma once

#include "protocols/eap/methods/method.h"

enum { MSCHAP_CHALLENGE_BYTES = 16, MSCHAP_RESERVED_BYTES = 8, MSCHAP_RESPONSE_BYTES = 24, MSCHAP_PROOF_BYTES = 42 };

/* draft-kamath-pppext-eap-mschapv2: the EAP type, its operations, and the size of a response's value. */
enum { EAP_MSCHAPV2 = 26, MSCHAP_CHALLENGE = 1, MSCHAP_RESPONSE = 2, MSCHAP_SUCCESS = 3, MSCHAP_VALUE_BYTES = 49 };

typedef struct {
    guint8 server_challenge[MSCHAP_CHALLENGE_BYTES];
    guint8 peer_challenge[MSCHAP_CHALLENGE_BYTES];
    guint8 response[MSCHAP_RESPONSE_BYTES];
    char proof[MSCHAP_PROOF_BYTES + 1]; /* the server's: "S=" and 40 hexadecimal digits */
} Mschap;

/* From the two challenges, fills in the rest. FALSE where the password is not UTF-8. */
MUST_USE gboolean mschap_compute(Mschap *mschap, const Account *account);

/* The peer's challenge, the reserved bytes and the response, as both TTLS and PEAP carry them. The check fills in
 * `mschap`, and returns whether the response is right. */
void mschap_write_response(const Mschap *mschap, GByteArray *out);
MUST_USE gboolean mschap_check_response(Mschap *mschap, const Account *account, Cursor *in);

MUST_USE gboolean mschap_check_proof(const Mschap *mschap, Cursor *in);
