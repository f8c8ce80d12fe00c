/* What the shared secret protects in RADIUS: both authenticators, and the keys in an Access-Accept. */
#pragma once

#include "protocols/eap/wire/radius.h"

enum { RADIUS_MPPE_KEY_BYTES = 32 };

/* RFC 3579 section 3.2. Fills in the Message-Authenticator of a request that radius_begin started. */
void radius_sign_request(GByteArray *request, const char *secret);

typedef enum {
    REPLY_FORGED,
    REPLY_UNSIGNED, /* the Response Authenticator is right, and there is no Message-Authenticator */
    REPLY_SIGNED,
} ReplyProof;

/* `asked` is the authenticator of the request. */
ReplyProof radius_verify_reply(const Radius *reply, const guint8 *asked, const char *secret);

/* RFC 2548 sections 2.4.2 and 2.4.3: MS-MPPE-Recv-Key, then MS-MPPE-Send-Key, which together are the MSK. */
MUST_USE gboolean radius_read_keys(const Radius *accept, const guint8 *asked, const char *secret,
                                   guint8 keys[2 * RADIUS_MPPE_KEY_BYTES]);
