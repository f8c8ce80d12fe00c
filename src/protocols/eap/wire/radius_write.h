/* Writes RADIUS packets (RFC 2865 section 3). */
#pragma once

#include "protocols/eap/wire/radius.h"

enum { RADIUS_ATTRIBUTE_HEADER_BYTES = 2 };

/* Replaces the contents of `out` with a header and a blank Message-Authenticator, which goes first so that no chosen
 * attribute precedes it (CVE-2024-3596). `authenticator` may be NULL, for zeros. */
void radius_begin(GByteArray *out, RadiusCode code, guint8 id, const guint8 *authenticator);

/* Both keep the packet's length up to date. A long value goes into several attributes, and an empty one into none. */
void radius_put(GByteArray *out, RadiusAttribute type, Cursor value);
void radius_put_number(GByteArray *out, RadiusAttribute type, guint32 value);

/* Returns the size of the attributes that hold a value of any length. */
guint radius_attribute_bytes(guint value_bytes);
