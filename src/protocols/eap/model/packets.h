/* The model's packets. They have the sizes and the structure of the daemons' own, but no valid authenticators. */
#pragma once

#include "protocols/eap/model/network.h"
#include "protocols/eap/wire/radius.h"

/* An EAP packet before it is written. The members after `header` are for one that carries TLS. */
typedef struct {
    Eap header;
    Cut cut;
    const GByteArray *flight; /* NULL where only its size is known */
    guint flight_bytes;
    guint offset;
} EapPacket;

/* Writes the packets of one method on one network, which it borrows. */
typedef struct {
    const Network *network;
    guint8 peap_version;
    gboolean hello_states_length;
    guint request_extra_bytes;
    guint state_bytes;
    GByteArray *eap;
    GByteArray *packet;
} Packets;

Packets packets_new(const Network *network, Method method);
void packets_clear(Packets *packets);

/* Returns the fragment at `offset` of a script's turn. */
Cut packets_cut(const Packets *packets, guint turn, guint flight_bytes, guint offset);

/* Each returns bytes that are valid until the next call. `round_trip` counts from 1. */
Cursor packets_eapol(Packets *packets, const EapPacket *eap);
Cursor packets_radius(Packets *packets, const EapPacket *eap, guint round_trip);

/* Returns the size of the RADIUS attributes that hold a value of any length. */
guint packets_attribute_bytes(guint value_bytes);

/* Returns what the script asks of each limit, if none stopped it. `fragments` gets the most in a flight, by Direction,
 * or is NULL. */
Demand packets_demand(const Script *script, const Network *network, guint *fragments);
