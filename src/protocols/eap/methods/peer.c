#include "protocols/eap/methods/peer.h"

#include <openssl/rand.h>

#include "protocols/eap/methods/inner.h"
#include "protocols/eap/methods/tunnel.h"

enum { PASSWORD_BLOCK_BYTES = 16 };

void eap_peer_prepare(SSL_CTX *context)
{
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_clear_options(context, SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
    SSL_CTX_clear_mode(context, SSL_MODE_NO_AUTO_CHAIN);
}

EapPeer eap_peer_new(SSL_CTX *context, SSL_SESSION *session, const Account *account, guint peap_version)
{
    EapPeer peer = {*account, peap_version, tunnel_new(context)};
    SSL_set_session(peer.tunnel, session);
    return peer;
}

void eap_peer_clear(EapPeer *peer)
{
    g_clear_pointer(&peer->tunnel, tunnel_free);
}

static gboolean answer_challenge(EapPeer *peer, const guint8 *challenge, GByteArray *out)
{
    memcpy(peer->mschap.server_challenge, challenge, MSCHAP_CHALLENGE_BYTES);
    if (RAND_bytes(peer->mschap.peer_challenge, MSCHAP_CHALLENGE_BYTES) != 1 ||
        !mschap_compute(&peer->mschap, &peer->account))
        return FALSE;
    mschap_write_response(&peer->mschap, out);
    return TRUE;
}

/* RFC 5281 sections 11.2.4 and 11.2.5. */
static gboolean log_in_by_ttls(EapPeer *peer, GByteArray *out)
{
    g_autoptr(GByteArray) value = g_byte_array_new();
    avp_write(out, AVP_USER_NAME, cursor_over_text(peer->account.user));
    if (peer->account.method == METHOD_TTLS_PAP) {
        put_bytes(value, cursor_over_text(peer->account.password));
        while (value->len == 0 || value->len % PASSWORD_BLOCK_BYTES)
            put_number(value, 0, 1);
        avp_write(out, AVP_USER_PASSWORD, cursor_over_array(value));
        return peer->is_satisfied = TRUE;
    }
    guint8 challenge[MSCHAP_CHALLENGE_BYTES + 1];
    if (!tunnel_derive_challenge(peer->tunnel, challenge, sizeof challenge))
        return FALSE;
    put_number(value, challenge[MSCHAP_CHALLENGE_BYTES], 1); /* the identifier */
    put_number(value, 0, 1);                                 /* flags */
    if (!answer_challenge(peer, challenge, value))
        return FALSE;
    avp_write(out, AVP_MS_CHAP_CHALLENGE, cursor_over(challenge, MSCHAP_CHALLENGE_BYTES));
    avp_write(out, AVP_MS_CHAP2_RESPONSE, cursor_over_array(value));
    return TRUE;
}

static gboolean step_ttls(EapPeer *peer, Cursor in, GByteArray *out)
{
    if (!peer->has_spoken) {
        peer->has_spoken = TRUE;
        return log_in_by_ttls(peer, out);
    }
    Cursor success = avp_find(in, AVP_MS_CHAP2_SUCCESS);
    cursor_u8(&success); /* the identifier */
    return peer->is_satisfied = mschap_check_proof(&peer->mschap, &success);
}

static gboolean step_mschap(EapPeer *peer, Cursor in, GByteArray *out)
{
    guint8 operation = cursor_u8(&in), id = cursor_u8(&in);
    cursor_u16(&in); /* the length */
    if (operation == MSCHAP_SUCCESS) {
        put_number(out, MSCHAP_SUCCESS, 1);
        return peer->is_satisfied = mschap_check_proof(&peer->mschap, &in);
    }
    Cursor challenge = cursor_vector(&in, 1);
    g_autoptr(GByteArray) body = g_byte_array_new();
    put_number(body, MSCHAP_VALUE_BYTES, 1);
    if (operation != MSCHAP_CHALLENGE || challenge.size != MSCHAP_CHALLENGE_BYTES ||
        !answer_challenge(peer, challenge.data, body))
        return FALSE;
    put_number(body, 0, 1); /* flags */
    put_bytes(body, cursor_over_text(peer->account.user));
    peap_write_mschap(out, MSCHAP_RESPONSE, id, body);
    return TRUE;
}

static gboolean step_peap(EapPeer *peer, Cursor in, GByteArray *out)
{
    Eap request;
    if (in.size == 0)
        return TRUE;
    if (!peap_read(in, peer->peap_version, EAP_REQUEST, &request))
        return FALSE;
    if (request.code != EAP_REQUEST)
        return request.code == EAP_SUCCESS && peer->is_satisfied;
    g_autoptr(GByteArray) data = g_byte_array_new();
    Eap response = {EAP_RESPONSE, request.id, .type = request.type};
    gboolean good = TRUE;
    if (request.type == EAP_IDENTITY) {
        put_bytes(data, cursor_over_text(peer->account.user));
    } else if (request.type == EAP_MSCHAPV2) {
        good = step_mschap(peer, request.data, data);
    } else if (request.type == EAP_EXTENSIONS) {
        good = peer->is_satisfied &&
               cursor_equals(cursor_take(&request.data, peap_result_success().size), peap_result_success());
        put_bytes(data, peap_result_success());
    } else {
        response.type = EAP_NAK;
        put_number(data, EAP_MSCHAPV2, 1);
    }
    response.data = cursor_over_array(data);
    peap_write(out, peer->peap_version, &response);
    return good;
}

static gboolean step_inside(EapPeer *peer, Cursor in, GByteArray *out)
{
    Method method = peer->account.method;
    if (method == METHOD_PEAP)
        return step_peap(peer, in, out);
    if (method != METHOD_TLS && !SSL_session_reused(peer->tunnel))
        return step_ttls(peer, in, out);
    /* RFC 9190 section 2.5: one zero byte says that the server has no more to send. */
    peer->is_satisfied |= in.size == 1 && cursor_u8(&in) == 0;
    return TRUE;
}

Step eap_peer_step(EapPeer *peer, Cursor flight, GByteArray *answer)
{
    g_autoptr(GByteArray) in = g_byte_array_new(), out = g_byte_array_new();
    gboolean was_open = SSL_is_init_finished(peer->tunnel);
    gboolean good = tunnel_receive(peer->tunnel, flight, in);
    gboolean is_open = good && SSL_is_init_finished(peer->tunnel);
    /* As wpa_supplicant does, it sends its Finished alone. In TLS 1.2 that went out a flight earlier. */
    if (is_open && (was_open || BIO_pending(SSL_get_wbio(peer->tunnel)) == 0))
        good = SSL_get_verify_result(peer->tunnel) == X509_V_OK && step_inside(peer, cursor_over_array(in), out);
    peer->is_satisfied |= is_open && (SSL_session_reused(peer->tunnel) || (peer->account.method == METHOD_TLS &&
                                                                           SSL_version(peer->tunnel) < TLS1_3_VERSION));
    tunnel_send(peer->tunnel, good ? out : g_byte_array_set_size(out, 0), answer);
    return good ? STEP_GOES_ON : STEP_FAILED;
}
