/* How a side cuts its TLS flights into EAP packets. Only sizes are needed. */
#pragma once

#include "protocols/eap/wire/eap.h"

typedef struct {
    guint most_bytes;       /* of TLS in one fragment */
    guint first_less;       /* so many fewer in the first of several */
    gboolean always_length; /* else only the first of several states the total */
} Fragmenter;

typedef struct {
    guint8 flags;
    guint bytes;
} Cut;

/* The fragment that starts at `offset`. */
Cut fragmenter_cut(const Fragmenter *fragmenter, guint flight_bytes, guint offset);

/* The size of the EAP packet that carries it. */
guint fragment_eap_bytes(Cut cut);

/* Replaces the contents of `out` with that packet. `flight` is NULL where only its size is known. */
void fragment_write(GByteArray *out, const Eap *header, Cut cut, const GByteArray *flight, guint flight_bytes,
                    guint offset);
