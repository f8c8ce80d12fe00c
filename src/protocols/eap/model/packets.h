/* The model's packets. They have the sizes and the structure of the daemons' own, but no valid authenticators. */
#pragma once

#include "protocols/eap/methods/server.h"
#include "protocols/eap/wire/fragment.h"
#include "protocols/eap/wire/radius.h"

typedef struct {
    RadiusCode code;
    guint identity_bytes;
    guint state_bytes; /* 0 in the first request and in the verdict */
} Envelope;

/* Replaces the contents of `out`. */
void packets_write_radius(GByteArray *out, const Envelope *envelope, guint8 id, Cursor eap);
guint packets_radius_bytes(const Envelope *envelope, guint eap_bytes);

/* Of the attributes that hold a value of any length. */
guint packets_attribute_bytes(guint value_bytes);
