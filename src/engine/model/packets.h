/* The model's packets. They have the sizes and the structure of the daemons' own, but no valid authenticators. */
#pragma once

#include "eap/server.h"
#include "wire/fragment.h"
#include "wire/radius.h"

/* Each replaces the contents of `out`. */
void packets_write_eap(GByteArray *out, EapCode code, guint8 id, guint8 type, Cursor data);

/* `flight` is NULL where only its size is known. */
void packets_write_fragment(GByteArray *out, const Eap *header, Cut cut, const GByteArray *flight, guint flight_bytes,
                            guint offset);

typedef struct {
    RadiusCode code;
    guint identity_bytes;
    guint state_bytes; /* 0 in the first request and in the verdict */
} Envelope;

void packets_write_radius(GByteArray *out, const Envelope *envelope, guint8 id, Cursor eap);
guint packets_radius_bytes(const Envelope *envelope, guint eap_bytes);
