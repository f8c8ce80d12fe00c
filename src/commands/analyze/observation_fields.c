#include "commands/analyze/observation_fields.h"

#include "output/text.h"

static void put(ObservationFields *fields, const char *path, gboolean is_known, Datum datum)
{
    g_assert(fields->count < OBSERVATION_MOST_FIELDS);
    fields->paths[fields->count] = path;
    fields->data[fields->count++] = is_known ? datum : (Datum){DATUM_NULL};
}

static void put_text(ObservationFields *fields, const char *path, const char *text)
{
    put(fields, path, text != NULL, (Datum){DATUM_TEXT, .text = text});
}

static void put_list(ObservationFields *fields, const char *path, const char *words)
{
    put(fields, path, words != NULL, (Datum){DATUM_LIST, .text = words});
}

static void put_own_text(ObservationFields *fields, const char *path, char *text)
{
    g_ptr_array_add(fields->texts, text);
    put_text(fields, path, text);
}

static void put_figure(ObservationFields *fields, const char *path, DatumType type, gboolean is_known, gint64 number)
{
    put(fields, path, is_known && number != UNMEASURED, (Datum){type, number});
}

static void put_count(ObservationFields *fields, const char *path, gboolean is_known, gint64 number)
{
    put_figure(fields, path, DATUM_COUNT, is_known, number);
}

static const char *capture_point(const Authentication *seen)
{
    static const char *const points[] = {"eapol", "802.11", "radius", "tcp", "udp", "udp"};
    static const char *const both[] = {"eapol+radius", "802.11+radius"};
    return seen->transport <= TRANSPORT_RADIO && seen->access_requests > 0 ? both[seen->transport]
                                                                           : points[seen->transport];
}

void observation_split_time(const Observation *observation, gint64 *client_side_ns, gint64 *ap_ns,
                            gint64 *server_side_ns)
{
    const EapTrace *trace = &observation->seen->trace;
    const gint64 *times_ns = trace->base.times_ns;
    gboolean has_air = trace->base.places & 1U << PLACE_AP_AIR,
             has_backhaul = trace->base.places & 1U << PLACE_AP_BACKHAUL;
    *client_side_ns = *ap_ns = *server_side_ns = UNMEASURED;
    if (observation->sample.measures[MEASURE_TOTAL_NS] == UNMEASURED || (trace->base.gaps & ~GAP_CONTENT))
        return;
    *client_side_ns = times_ns[has_air ? MEASURE_AIR_NS : MEASURE_AP_NS];
    *server_side_ns = times_ns[has_backhaul ? MEASURE_BACKHAUL_NS : MEASURE_AP_NS];
    if (has_air && has_backhaul)
        *ap_ns = times_ns[MEASURE_AP_NS];
}

static void describe_sample(ObservationFields *fields, const Observation *observation)
{
    static const struct {
        const char *path;
        Measure measure;
    } measures[] = {{"round_trips", MEASURE_ROUND_TRIPS},
                    {"bytes_up", MEASURE_BYTES_UP},
                    {"bytes_down", MEASURE_BYTES_DOWN},
                    {"flight_bytes.client", MEASURE_CLIENT_FLIGHT_BYTES},
                    {"flight_bytes.server", MEASURE_SERVER_FLIGHT_BYTES},
                    {"per_attempt.retransmissions", MEASURE_RETRANSMISSIONS},
                    {"retransmits", MEASURE_RETRANSMISSIONS},
                    {"per_attempt.link_retries", MEASURE_LINK_RETRIES},
                    {"ms.total.median", MEASURE_TOTAL_NS},
                    {"ms.total.mean", MEASURE_TOTAL_NS},
                    {"ms.total.p95", MEASURE_TOTAL_NS}};
    static const char *const kinds[] = {"wifi", "wifi", "wifi", "tls", "dtls", "quic"};
    const Sample *sample = &observation->sample;
    const Negotiated *used = &sample->negotiated;
    put_text(fields, "kind", kinds[observation->seen->transport]);
    put_text(fields, "sig", used->sig);
    put_text(fields, "kem", used->kem);
    put_text(fields, "method", observation->method);
    put_text(fields, "session", used->resumed == UNMEASURED ? NULL : used->resumed ? "resumed" : "full");
    put_count(fields, "completed", TRUE, !sample->failure.id);
    for (gsize i = 0; i < G_N_ELEMENTS(measures); i++)
        put_figure(fields, measures[i].path, measures[i].measure == MEASURE_TOTAL_NS ? DATUM_NS : DATUM_COUNT, TRUE,
                   sample->measures[measures[i].measure]);
    put_text(fields, "negotiated.tls", used->tls);
    put_text(fields, "negotiated.kem", used->kem);
    put_text(fields, "negotiated.sig", used->sig);
    put_figure(fields, "negotiated.resumed", DATUM_SWITCH, TRUE, used->resumed);
    put_text(fields, "failure.id", sample->failure.id);
    put_text(fields, "failure.message", sample->failure.message);
    put_text(fields, "failure.fix", sample->failure.fix);
    put_text(fields, "failure.by", failed_by_names[sample->failure.by]);
}

static void describe_place(ObservationFields *fields, const Observation *observation)
{
    static const char *const gap_names[] = {"start", "content", "sizes", "rounds", "mixed", "direction"};
    const Authentication *seen = observation->seen;
    gint64 client_side_ns = 0, ap_ns = 0, server_side_ns = 0;
    observation_split_time(observation, &client_side_ns, &ap_ns, &server_side_ns);
    put_text(fields, "capture_point", capture_point(seen));
    put_count(fields, "first_frame", TRUE, (gint64)seen->first_frame);
    put_count(fields, "last_frame", TRUE, (gint64)seen->last_frame);
    put_text(fields, "file", seen->file);
    put_count(fields, "frame_in_file", seen->file != NULL, (gint64)seen->frame_in_file);
    put_count(fields, "hops", seen->hops > 0, seen->hops);
    put_figure(fields, "started_unix_ms", DATUM_NS, TRUE, seen->trace.base.started_ns);
    put_figure(fields, "duration_ms", DATUM_NS, TRUE, seen->trace.base.times_ns[MEASURE_TOTAL_NS]);
    put_figure(fields, "split_ms.client_side", DATUM_NS, TRUE, client_side_ns);
    put_figure(fields, "split_ms.ap", DATUM_NS, TRUE, ap_ns);
    put_figure(fields, "split_ms.server_side", DATUM_NS, TRUE, server_side_ns);
    GString *gaps = seen->trace.base.gaps ? g_string_new(NULL) : NULL;
    for (gsize i = 0; gaps && i < G_N_ELEMENTS(gap_names); i++)
        if (seen->trace.base.gaps >> i & 1)
            g_string_append(g_string_append(gaps, gaps->len ? " " : ""), gap_names[i]);
    put(fields, "gaps", TRUE, (Datum){DATUM_LIST, .text = gaps ? gaps->str : ""});
    if (gaps)
        g_ptr_array_add(fields->texts, g_string_free(gaps, FALSE));
}

static void describe_packets(ObservationFields *fields, const Observation *observation)
{
    const Authentication *seen = observation->seen;
    const EapTrace *trace = &seen->trace;
    const TlsView *tls = &trace->tls;
    const EapSide *up = &trace->sides[DIRECTION_UP], *down = &trace->sides[DIRECTION_DOWN];
    gboolean is_sized = seen->transport < TRANSPORT_TCP && observation->sample.measures[MEASURE_BYTES_UP] != UNMEASURED;
    gboolean has_radius = seen->access_requests > 0, is_whole = !trace->base.gaps;
    put_list(fields, "offered.groups", observation->offered.groups);
    put_list(fields, "offered.key_shares", observation->offered.key_shares);
    put_list(fields, "offered.versions", observation->offered.versions);
    put_list(fields, "offered.ciphers", observation->offered.ciphers);
    put_list(fields, "offered.signatures", observation->offered.signatures);
    put_figure(fields, "hello_retry", DATUM_SWITCH, tls->version || tls->hello_retry, tls->hello_retry);
    put_count(fields, "cipher_suite", tls->version, tls->cipher);
    put_count(fields, "client_hello.bytes", tls->client_hello_bytes > 0, tls->client_hello_bytes);
    put_count(fields, "client_hello.fragments", is_sized && trace->tls.hello_fragments > 0, trace->tls.hello_fragments);
    /* RFC 9190 section 2.5. */
    put_figure(fields, "success_byte", DATUM_SWITCH, trace->method == EAP_TLS && tls->version == TLS_1_3 && is_whole,
               tls_view_ends_with(tls, DIRECTION_DOWN, 1));
    put_count(fields, "eap_requests", is_sized, down->eap_packets);
    put_count(fields, "fragments.client", is_sized, up->most_fragments);
    put_count(fields, "fragments.server", is_sized, down->most_fragments);
    put_count(fields, "largest_eap_bytes.client", is_sized, up->largest_eap_bytes);
    put_count(fields, "largest_eap_bytes.server", is_sized, down->largest_eap_bytes);
    put_count(fields, "radius.requests", has_radius, seen->access_requests);
    put_count(fields, "radius.retransmissions", has_radius, seen->radius_retransmissions);
    put_count(fields, "radius.largest_request_bytes", has_radius, up->largest_radius_bytes);
    put_count(fields, "radius.largest_reply_bytes", down->largest_radius_bytes > 0, down->largest_radius_bytes);
    put_count(fields, "radius.ip_fragmented", has_radius, seen->fragmented);
    put_count(fields, "radius.without_message_authenticator", has_radius && is_whole, seen->unauthenticated);
    put_count(fields, "radius.framed_mtu", seen->framed_mtu > 0, seen->framed_mtu);
}

static char *mac_text(guint64 mac)
{
    GString *text = mac ? g_string_new(NULL) : NULL;
    for (int shift = 40; text && shift >= 0; shift -= 8)
        g_string_append_printf(text, "%02x%s", (guint)(mac >> shift & 0xff), shift > 0 ? ":" : "");
    return text ? g_string_free(text, FALSE) : NULL;
}

static void describe_identities(ObservationFields *fields, const Authentication *seen)
{
    put_own_text(fields, "identity", seen->identity ? text_harmless(seen->identity) : NULL);
    put_own_text(fields, "client_mac", mac_text(seen->client_mac));
    put_own_text(fields, "from_address", seen->ip_version ? packet_address_text(seen->client_address) : NULL);
    put_own_text(fields, "to_address", seen->ip_version ? packet_address_text(seen->server_address) : NULL);
}

void observation_describe(const Observation *observation, gboolean with_figures, gboolean with_identities,
                          ObservationFields *fields)
{
    fields->count = 0;
    g_ptr_array_set_size(fields->texts, 0);
    if (with_figures) {
        describe_sample(fields, observation);
        describe_place(fields, observation);
        describe_packets(fields, observation);
    }
    if (with_identities)
        describe_identities(fields, observation->seen);
}
