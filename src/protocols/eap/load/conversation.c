#include "protocols/eap/load/conversation.h"

#include <openssl/rand.h>

#include "base/clock.h"
#include "base/units.h"
#include "crypto/keys.h"
#include "protocols/eap/dissector/diagnosis.h"
#include "protocols/eap/methods/inner.h"
#include "protocols/eap/wire/radius_secret.h"

enum { PORT_TYPE_WIRELESS = 19, MOST_ROUND_TRIPS = 1000 };

Conversation *conversation_new(const Target *target, const SupplicantSettings *supplicant_settings, guint station,
                               gint64 began_ns)
{
    Conversation *conversation = g_new(Conversation, 1);
    *conversation = (Conversation){target,
                                   supplicant_new(supplicant_settings),
                                   eap_trace_new(PLACE_AP_BACKHAUL),
                                   station,
                                   g_byte_array_new(),
                                   g_byte_array_new(),
                                   g_byte_array_new(),
                                   began_ns};
    supplicant_step(&conversation->supplicant, &(Eap){EAP_REQUEST, .type = EAP_IDENTITY}, conversation->response);
    return conversation;
}

void conversation_free(Conversation *conversation)
{
    supplicant_clear(&conversation->supplicant);
    eap_trace_clear(&conversation->trace);
    g_byte_array_unref(conversation->response);
    g_byte_array_unref(conversation->state);
    g_byte_array_unref(conversation->request);
    g_free(conversation);
}

static const guint8 *last_authenticator(const Conversation *conversation)
{
    return conversation->request->data + RADIUS_HEADER_BYTES - RADIUS_AUTHENTICATOR_BYTES;
}

gboolean conversation_write_request(Conversation *conversation, guint8 id,
                                    guint8 authenticator[RADIUS_AUTHENTICATOR_BYTES])
{
    GByteArray *out = conversation->request;
    if (RAND_bytes(authenticator, RADIUS_AUTHENTICATOR_BYTES) != 1)
        g_error("OpenSSL has no random bytes");
    /* RFC 3580 section 3.21, with a locally administered address. */
    char station[sizeof "02-00-00-00-00-00"];
    guint number = conversation->station;
    g_snprintf(station, sizeof station, "02-00-%02X-%02X-%02X-%02X", number >> 24, number >> 16 & 0xff,
               number >> 8 & 0xff, number & 0xff);
    radius_begin(out, RADIUS_REQUEST, id, authenticator);
    radius_put(out, RADIUS_USER_NAME, cursor_over_text(conversation->supplicant.settings.identity));
    radius_put(out, RADIUS_NAS_IDENTIFIER, cursor_over_text("pqtoll"));
    radius_put(out, RADIUS_CALLING_STATION_ID, cursor_over_text(station));
    radius_put_number(out, RADIUS_NAS_PORT_TYPE, PORT_TYPE_WIRELESS);
    radius_put_number(out, RADIUS_FRAMED_MTU, conversation->target->framed_mtu);
    radius_put(out, RADIUS_STATE, cursor_over_array(conversation->state));
    radius_put(out, RADIUS_EAP_MESSAGE, cursor_over_array(conversation->response));
    /* RFC 2865 section 3. */
    if (out->len > RADIUS_MOST_BYTES) {
        conversation->has_ended = TRUE;
        conversation->failure =
            (Failure){FAILURE_PACKET_TOO_LARGE,
                      intern_printf("A request would be %s bytes, and RADIUS allows 4,096.", units_grouped(out->len)),
                      "Lower --fragment.", BY_CLIENT};
        return FALSE;
    }
    radius_sign_request(out, conversation->target->secret);
    eap_trace_add(&conversation->trace,
                  &(Event){conversation->trace.base.started ? clock_now_ns() : conversation->began_ns,
                           PLACE_AP_BACKHAUL, DIRECTION_UP, cursor_over_array(out)});
    return TRUE;
}

/* The client has the keys, and so knows of some causes that the packets alone do not show. */
static Failure find_own_cause(const Conversation *conversation)
{
    const Supplicant *supplicant = &conversation->supplicant;
    const EapTrace *trace = &conversation->trace;
    SSL *tunnel = supplicant->peer.tunnel;
    long verdict =
        tunnel && supplicant->settings.stop_at == STOP_AT_VERDICT ? SSL_get_verify_result(tunnel) : X509_V_OK;
    if (verdict != X509_V_OK)
        return (Failure){FAILURE_UNTRUSTED,
                         intern_printf("The server's certificate does not verify: %s. No credentials were sent.",
                                       X509_verify_cert_error_string(verdict)),
                         "Check --ca and --server-name; pqtoll probe shows the server's chain.", BY_CLIENT};
    if (tunnel && supplicant->complaint && trace->tls.legacy_renegotiation &&
        !(SSL_get_options(tunnel) & SSL_OP_LEGACY_SERVER_CONNECT))
        return conversation_legacy_failure(trace->tls.version);
    if (supplicant->lacks_method)
        return (Failure){FAILURE_NO_COMMON_METHOD,
                         intern_printf("No EAP method was agreed: the server proposed %s, and answered a Nak for %s "
                                       "with no offer of that.",
                                       eap_method_name(supplicant->proposed),
                                       eap_method_name(supplicant->settings.type)),
                         "pqtoll probe lists a server's methods."};
    FlightCut cut = trace->sides[DIRECTION_DOWN].cut;
    if (supplicant->lacks_rest)
        return diagnosis_describe_cut(trace, DIRECTION_DOWN, cut != CUT_NONE ? cut : CUT_BETWEEN_MESSAGES);
    return (Failure){0};
}

Failure conversation_legacy_failure(guint16 version)
{
    return (Failure){FAILURE_NO_SECURE_RENEGOTIATION,
                     intern_printf("The server's hello in TLS %s lacks renegotiation_info (RFC 5746), so clients on "
                                   "OpenSSL 3 refuse it.",
                                   tls_version_name(version)),
                     "Upgrade the server's TLS library.", BY_SERVER};
}

static Failure explain(const Conversation *conversation, Failure stall)
{
    const Supplicant *supplicant = &conversation->supplicant;
    const EapTrace *trace = &conversation->trace;
    Failure failure = diagnosis_explain(trace, &conversation->target->parties, NULL, stall);
    Failure own = find_own_cause(conversation);
    /* A known limit also says why the flight was cut. */
    if (own.id && !(supplicant->lacks_rest && g_str_equal(failure.id, FAILURE_FLIGHT_TOO_LARGE)))
        return own;
    const EapSide *up = &trace->sides[DIRECTION_UP];
    gboolean is_bare_reject = g_str_equal(failure.id, FAILURE_REJECTED);
    /* A target's limits are not known, but it has not read what it rejects. */
    if (trace->rejected && up->unfinished && is_bare_reject)
        return (Failure){FAILURE_REJECTED,
                         intern_printf("The server rejected the client in the middle of its flight of %s bytes, after "
                                       "%u round trips.",
                                       units_grouped(up->stated_bytes), trace->base.round_trips),
                         "One of the two is probably over the server's limit: pqtoll check shows which.", BY_SERVER};
    if (!supplicant->complaint || !(is_bare_reject || failure.message == stall.message))
        return failure;
    if (g_str_has_prefix(supplicant->complaint, "TLS"))
        return (Failure){FAILURE_TLS_ALERT, intern_printf("%s.", supplicant->complaint), TLS_ALERT_FIX};
    return (Failure){conversation->response->len > 0 || trace->rejected ? FAILURE_REJECTED : FAILURE_MALFORMED,
                     intern_printf("The client gave up: %s.", supplicant->complaint), "The server's log says more.",
                     BY_SERVER};
}

void conversation_fail(Conversation *conversation, Failure stall)
{
    conversation->has_ended = TRUE;
    conversation->failure = explain(conversation, stall);
}

static Failure check_accept(const Conversation *conversation, const Radius *accept, const Eap *verdict)
{
    guint8 own[EAP_MSK_BYTES], given[EAP_MSK_BYTES];
    if (!supplicant_derive_key(&conversation->supplicant, own))
        return (Failure){FAILURE_UNTRUSTED, "The server accepted the client before it had proved who it is.",
                         "A supplicant must not believe that. Check the server's policy for this identity.", BY_SERVER};
    /* RFC 3579 section 2.6.3: the access point goes by the RADIUS code, and the supplicant by the EAP packet. */
    if (verdict->code && verdict->code != EAP_SUCCESS)
        return (Failure){FAILURE_MALFORMED, "The Access-Accept holds another EAP packet than Success.",
                         "The access point would let in a client that has given up. Check the server's policy.",
                         BY_SERVER};
    if (!radius_read_keys(accept, last_authenticator(conversation), conversation->target->secret, given))
        return (Failure){FAILURE_WRONG_KEYS, "The Access-Accept has no MS-MPPE keys that can be read.",
                         "An access point cannot encrypt without them. Check attribute filters on the way."};
    if (CRYPTO_memcmp(own, given, sizeof own) != 0)
        return (Failure){FAILURE_WRONG_KEYS, "The MS-MPPE keys in the Access-Accept are not those of the handshake.",
                         "The 4-way handshake would fail. Check the proxies, and that the server follows RFC 9427."};
    return (Failure){0};
}

void conversation_take_reply(Conversation *conversation, Cursor packet, const Radius *reply)
{
    conversation->heard_ns = clock_now_ns();
    eap_trace_add(&conversation->trace, &(Event){conversation->heard_ns, PLACE_AP_BACKHAUL, DIRECTION_DOWN, packet});
    if (reply->code == RADIUS_REJECT || conversation->supplicant.complaint) {
        conversation_fail(conversation, (Failure){FAILURE_REJECTED, "The server rejected the client.", "", BY_SERVER});
        return;
    }
    g_autofree guint8 *room = g_malloc(reply->length);
    Eap eap;
    if (!eap_read(radius_join_eap(reply, room), &eap))
        eap = (Eap){0};
    if (reply->code == RADIUS_ACCEPT) {
        conversation->has_ended = TRUE;
        conversation->failure = check_accept(conversation, reply, &eap);
        return;
    }
    put_bytes(g_byte_array_set_size(conversation->state, 0), radius_find(reply, RADIUS_STATE));
    Step step = supplicant_step(&conversation->supplicant, &eap, conversation->response);
    conversation->has_ended = step == STEP_SUCCEEDED;
    if (step != STEP_SUCCEEDED && (conversation->response->len == 0 || ++conversation->challenges >= MOST_ROUND_TRIPS))
        conversation_fail(conversation,
                          (Failure){FAILURE_TOO_MANY_ROUNDS, "The client gave up after 1,000 round trips.",
                                    "Raise the fragment size; the server's log says more.", BY_CLIENT});
}

const char *conversation_group_name(const Conversation *conversation, const Catalog *catalog)
{
    guint16 group = conversation->trace.tls.group;
    SSL *tunnel = conversation->supplicant.peer.tunnel;
    if (!group)
        return NULL;
    const char *name = tunnel && !catalog_find_code(catalog, ALGORITHM_KEM, group)
                           ? SSL_group_to_name(tunnel, TLSEXT_nid_unknown | group)
                           : NULL;
    return name ? g_intern_string(name) : catalog_group_name(catalog, group);
}

Sample conversation_sample(const Conversation *conversation, const Catalog *catalog)
{
    Sample sample = eap_trace_sample(&conversation->trace);
    gint64 *measures = sample.measures;
    SSL *tunnel = conversation->supplicant.peer.tunnel;
    X509 *leaf = tunnel && !SSL_session_reused(tunnel) ? SSL_get0_peer_certificate(tunnel) : NULL;
    const Algorithm *sig = leaf && X509_get0_pubkey(leaf) ? keys_identify(catalog, X509_get0_pubkey(leaf)) : NULL;
    sample.started_unix_ns = clock_read_ns(CLOCK_REALTIME) - (clock_now_ns() - conversation->began_ns);
    sample.failure = conversation->failure;
    sample.negotiated.sig = sig ? sig->name : NULL;
    sample.negotiated.kem = conversation_group_name(conversation, catalog);
    measures[MEASURE_RETRANSMISSIONS] = conversation->retransmissions;
    if (measures[MEASURE_TOTAL_NS] != UNMEASURED) {
        /* The trace starts afresh where the server asks for the identity again, but the client has waited. */
        measures[MEASURE_TOTAL_NS] = conversation->heard_ns - conversation->began_ns;
        measures[MEASURE_SERVER_NS] = MIN(conversation->waited_ns, measures[MEASURE_TOTAL_NS]);
        measures[MEASURE_CLIENT_NS] = measures[MEASURE_TOTAL_NS] - measures[MEASURE_SERVER_NS];
    }
    return sample;
}
