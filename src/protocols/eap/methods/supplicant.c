#include "protocols/eap/methods/supplicant.h"

#include "protocols/eap/methods/inner.h"

enum { EAP_NOTIFICATION = 2, VERSION_MASK = 0x07, NEWEST_PEAP = 1 };

Supplicant supplicant_new(const SupplicantSettings *settings)
{
    Supplicant supplicant = {*settings, .flight = g_byte_array_new()};
    supplicant.settings.type = settings->type ? settings->type : method_kinds[settings->account.method].type;
    /* OpenSSL marks a session that it has used, and several supplicants may be given one. */
    supplicant.settings.session = settings->session ? SSL_SESSION_dup(settings->session) : NULL;
    return supplicant;
}

void supplicant_clear(Supplicant *supplicant)
{
    eap_peer_clear(&supplicant->peer);
    g_clear_pointer(&supplicant->settings.session, SSL_SESSION_free);
    g_clear_pointer(&supplicant->flight, g_byte_array_unref);
}

static Step fail(Supplicant *supplicant, const char *complaint)
{
    supplicant->complaint = complaint;
    return STEP_FAILED;
}

/* With nothing left to send, that is an acknowledgement. */
static void send_fragment(Supplicant *supplicant, const Eap *request, GByteArray *response)
{
    GByteArray *flight = supplicant->flight;
    Cut cut = supplicant->is_sending
                  ? fragmenter_cut(&supplicant->settings.fragmenter, flight->len, supplicant->sent_bytes)
                  : (Cut){0};
    cut.flags |= supplicant->peer.peap_version;
    fragment_write(response, &(Eap){EAP_RESPONSE, request->id, .type = request->type}, cut, flight, flight->len,
                   supplicant->sent_bytes);
    supplicant->sent_bytes += cut.bytes;
    if (supplicant->is_sending && !(cut.flags & EAP_TLS_MORE)) {
        supplicant->is_sending = FALSE;
        supplicant->sent_bytes = 0;
        g_byte_array_set_size(flight, 0);
    }
}

static const char *explain_failure(void)
{
    if (ERR_peek_error())
        return intern_printf("TLS failed: %s", library_failure());
    return "the server refused the password, or did not prove that it knows it";
}

static Step answer_flight(Supplicant *supplicant, const Eap *request, GByteArray *response)
{
    g_autoptr(GByteArray) flight = supplicant->flight;
    supplicant->flight = g_byte_array_new();
    supplicant->stated_bytes = 0;
    ERR_clear_error();
    Step step = eap_peer_step(&supplicant->peer, cursor_over_array(flight), supplicant->flight);
    SSL *tunnel = supplicant->peer.tunnel;
    /* It is acknowledged, as wpa_supplicant does, since a server may send a flight as several EAP-TLS messages. */
    gboolean waits = step != STEP_FAILED && supplicant->flight->len == 0 && !SSL_is_init_finished(tunnel);
    if (waits && flight->len == 0)
        return fail(supplicant, "the server sent no TLS data where the handshake needs some");
    supplicant->lacks_rest = waits;
    if (step == STEP_FAILED)
        supplicant->complaint = explain_failure();
    else if (supplicant->settings.stop_at == STOP_AT_CERTIFICATE && !waits && SSL_get0_peer_certificate(tunnel))
        return STEP_SUCCEEDED;
    supplicant->is_sending = TRUE;
    send_fragment(supplicant, request, response);
    return step;
}

/* RFC 5216 sections 2.1.5 and 3.1. */
static Step step_method(Supplicant *supplicant, const Eap *request, GByteArray *response)
{
    const SupplicantSettings *settings = &supplicant->settings;
    EapTlsFragment fragment;
    if (!eap_tls_read_fragment(request->data, &fragment))
        return fail(supplicant, "the server's EAP packet lacks its flags or its length");
    if (!supplicant->peer.tunnel != !!(fragment.flags & EAP_TLS_START))
        return fail(supplicant, "the server did not start the method exactly once");
    if (!supplicant->peer.tunnel) {
        guint version = request->type == EAP_PEAP ? MIN(fragment.flags & VERSION_MASK, NEWEST_PEAP) : 0;
        supplicant->peer = eap_peer_new(settings->context, settings->session, &settings->account, version);
        return answer_flight(supplicant, request, response);
    }
    if (supplicant->is_sending && fragment.data.size > 0)
        return fail(supplicant, "the server sent data where it should have acknowledged a fragment");
    if (!supplicant->is_sending) {
        put_bytes(supplicant->flight, fragment.data);
        supplicant->lacks_rest &= fragment.data.size == 0;
        supplicant->stated_bytes = supplicant->stated_bytes ? supplicant->stated_bytes : fragment.total_length;
        guint seen = supplicant->flight->len, stated = supplicant->stated_bytes;
        if (MAX(seen, stated) > SUPPLICANT_MOST_FLIGHT_BYTES)
            return fail(supplicant, "the server's flight is over 1 MiB");
        if (stated > 0 && (fragment.flags & EAP_TLS_MORE ? seen > stated : seen != stated))
            return fail(supplicant, "the server's flight does not have the length that it states");
        if (!(fragment.flags & EAP_TLS_MORE))
            return answer_flight(supplicant, request, response);
    }
    send_fragment(supplicant, request, response);
    return STEP_GOES_ON;
}

Step supplicant_step(Supplicant *supplicant, const Eap *request, GByteArray *response)
{
    const SupplicantSettings *settings = &supplicant->settings;
    g_byte_array_set_size(response, 0);
    if (request->code != EAP_REQUEST)
        return fail(supplicant, "the server's challenge holds no EAP request");
    if (request->type == EAP_IDENTITY || request->type == EAP_NOTIFICATION) {
        eap_write(response, EAP_RESPONSE, request->id, request->type,
                  cursor_over_text(request->type == EAP_IDENTITY ? settings->identity : ""));
        return STEP_GOES_ON;
    }
    gboolean is_first = !supplicant->proposed;
    supplicant->proposed = is_first ? request->type : supplicant->proposed;
    if (request->type == settings->type)
        return settings->stop_at == STOP_AT_METHOD ? STEP_SUCCEEDED : step_method(supplicant, request, response);
    supplicant->lacks_method = !is_first && !supplicant->peer.tunnel;
    if (!is_first)
        return fail(supplicant, "the server asks for another method than the client's");
    eap_write(response, EAP_RESPONSE, request->id, EAP_NAK, cursor_over(&settings->type, 1));
    return STEP_GOES_ON;
}

/* RFC 9190 section 2.3 and RFC 9427 section 2.1; before TLS 1.3, RFC 5216 section 2.3 and RFC 5281 section 8. */
gboolean supplicant_derive_key(const Supplicant *supplicant, guint8 msk[EAP_MSK_BYTES])
{
    if (!supplicant->peer.is_satisfied || supplicant->complaint)
        return FALSE;
    SSL *tunnel = supplicant->peer.tunnel;
    gboolean is_new = SSL_version(tunnel) >= TLS1_3_VERSION;
    const char *label = is_new                                  ? "EXPORTER_EAP_TLS_Key_Material"
                        : supplicant->settings.type == EAP_TTLS ? "ttls keying material"
                                                                : "client EAP encryption";
    guint8 material[2 * EAP_MSK_BYTES];
    if (SSL_export_keying_material(tunnel, material, sizeof material, label, strlen(label), &supplicant->settings.type,
                                   is_new, is_new) != 1)
        return FALSE;
    memcpy(msk, material, EAP_MSK_BYTES);
    return TRUE;
}
