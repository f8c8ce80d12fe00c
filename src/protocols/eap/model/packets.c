#include "protocols/eap/model/packets.h"

#include "protocols/eap/wire/radius_write.h"

/* One attribute stands in for the keys in an Access-Accept, and one for what a request says of port and station. */
enum { ACCEPT_EXTRA_BYTES = 120 };

/* In PEAP version 0 wpa_supplicant states the length in each fragment of its hello, for Microsoft's server. */
static Packets describe(const Network *network, Method method)
{
    guint8 version = method == METHOD_PEAP ? (guint8)software_count(&network->dialect, "peap_version") : 0;
    return (Packets){.network = network,
                     .peap_version = version,
                     .hello_states_length = method == METHOD_PEAP && version == 0,
                     .request_extra_bytes = software_count(&network->parties.roles[ROLE_AP], "request_extra_bytes") +
                                            (guint)strlen(method_identity(method)),
                     .state_bytes = software_count(&network->dialect, "state_bytes")};
}

Packets packets_new(const Network *network, Method method)
{
    Packets packets = describe(network, method);
    packets.eap = g_byte_array_sized_new(RADIUS_MOST_BYTES);
    packets.packet = g_byte_array_sized_new(RADIUS_MOST_BYTES);
    return packets;
}

void packets_clear(Packets *packets)
{
    g_byte_array_unref(packets->eap);
    g_byte_array_unref(packets->packet);
}

Cut packets_cut(const Packets *packets, guint turn, guint flight_bytes, guint offset)
{
    Fragmenter fragmenter = packets->network->fragmenters[script_direction(turn)];
    fragmenter.always_length |= turn == 0 && packets->hello_states_length;
    return fragmenter_cut(&fragmenter, flight_bytes, offset);
}

static Cursor write_eap(Packets *packets, const EapPacket *eap)
{
    const Eap *header = &eap->header;
    if (eap_carries_tls(header->type))
        fragment_write(packets->eap, header, (Cut){eap->cut.flags | packets->peap_version, eap->cut.bytes}, eap->flight,
                       eap->flight_bytes, eap->offset);
    else
        eap_write(packets->eap, header->code, header->id, header->type, header->data);
    return cursor_over_array(packets->eap);
}

Cursor packets_eapol(Packets *packets, const EapPacket *eap)
{
    eapol_write(g_byte_array_set_size(packets->packet, 0), EAPOL_EAP, write_eap(packets, eap));
    return cursor_over_array(packets->packet);
}

Cursor packets_radius(Packets *packets, const EapPacket *eap, guint round_trip)
{
    static const RadiusCode codes[] = {[EAP_REQUEST] = RADIUS_CHALLENGE,
                                       [EAP_RESPONSE] = RADIUS_REQUEST,
                                       [EAP_SUCCESS] = RADIUS_ACCEPT,
                                       [EAP_FAILURE] = RADIUS_REJECT};
    RadiusCode code = codes[eap->header.code];
    guint extra_bytes = code == RADIUS_REQUEST  ? packets->request_extra_bytes
                        : code == RADIUS_ACCEPT ? ACCEPT_EXTRA_BYTES
                                                : 0;
    guint state_bytes =
        code == RADIUS_CHALLENGE || (code == RADIUS_REQUEST && round_trip > 1) ? packets->state_bytes : 0;
    guint8 filler[RADIUS_MOST_VALUE_BYTES];
    memset(filler, '-', sizeof filler);
    radius_begin(packets->packet, code, (guint8)(round_trip - 1), NULL);
    radius_put(packets->packet, RADIUS_NAS_IDENTIFIER, cursor_over(filler, MIN(extra_bytes, sizeof filler)));
    radius_put(packets->packet, RADIUS_STATE, cursor_over(filler, MIN(state_bytes, sizeof filler)));
    radius_put(packets->packet, RADIUS_EAP_MESSAGE, write_eap(packets, eap));
    return cursor_over_array(packets->packet);
}

guint packets_attribute_bytes(guint value_bytes)
{
    return value_bytes +
           RADIUS_ATTRIBUTE_HEADER_BYTES * ((value_bytes + RADIUS_MOST_VALUE_BYTES - 1) / RADIUS_MOST_VALUE_BYTES);
}

Demand packets_demand(const Script *script, const Network *network, guint *fragments)
{
    Packets packets = describe(network, script->method);
    guint round_trips = 1, flights[DIRECTION_COUNT] = {0}, largest[DIRECTION_COUNT] = {0},
          counts[DIRECTION_COUNT] = {0};
    for (guint turn = 0; turn + 1 < script->turns->len; turn++) {
        Direction direction = script_direction(turn);
        guint bytes = g_array_index(script->turns, Turn, turn).bytes, count = 0;
        for (guint offset = 0; count == 0 || offset < bytes; count++) {
            Cut cut = packets_cut(&packets, turn, bytes, offset);
            largest[direction] = MAX(largest[direction], fragment_eap_bytes(cut));
            offset += cut.bytes;
        }
        /* The server's last fragment is answered by the client's next flight, not by an acknowledgement. */
        round_trips += count - (direction == DIRECTION_DOWN);
        flights[direction] = MAX(flights[direction], bytes);
        counts[direction] = MAX(counts[direction], count);
    }
    if (fragments)
        memcpy(fragments, counts, sizeof counts);
    guint radius_bytes = RADIUS_HEADER_BYTES + packets_attribute_bytes(RADIUS_AUTHENTICATOR_BYTES) +
                         packets_attribute_bytes(packets.state_bytes);
    return (Demand){{
        [LIMIT_SERVER_ROUNDS] = round_trips,
        [LIMIT_SUPPLICANT_ROUNDS] = round_trips,
        [LIMIT_AP_ROUNDS] = round_trips,
        [LIMIT_SERVER_SENDS] = flights[DIRECTION_DOWN],
        [LIMIT_SERVER_TAKES] = flights[DIRECTION_UP],
        [LIMIT_SUPPLICANT_TAKES] = flights[DIRECTION_DOWN],
        [LIMIT_SERVER_MESSAGE] = script->largest_message_bytes[SIDE_CLIENT],
        [LIMIT_SUPPLICANT_MESSAGE] = script->largest_message_bytes[SIDE_SERVER],
        [LIMIT_SUPPLICANT_FRAME] = largest[DIRECTION_DOWN] + EAPOL_HEADER_BYTES,
        [LIMIT_AP_FRAME] = largest[DIRECTION_UP] + EAPOL_HEADER_BYTES,
        [LIMIT_RADIUS_UP] = radius_bytes + packets_attribute_bytes(packets.request_extra_bytes) +
                            packets_attribute_bytes(largest[DIRECTION_UP]),
        [LIMIT_RADIUS_DOWN] = radius_bytes + packets_attribute_bytes(largest[DIRECTION_DOWN]),
    }};
}
