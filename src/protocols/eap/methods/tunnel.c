#include "protocols/eap/methods/tunnel.h"

SSL *tunnel_new(SSL_CTX *context)
{
    SSL *tunnel = SSL_new(context);
    SSL_set_bio(tunnel, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    (SSL_is_server(tunnel) ? SSL_set_accept_state : SSL_set_connect_state)(tunnel);
    return tunnel;
}

void tunnel_free(SSL *tunnel)
{
    SSL_set_shutdown(tunnel, SSL_SENT_SHUTDOWN | SSL_RECEIVED_SHUTDOWN);
    SSL_free(tunnel);
}

gboolean tunnel_receive(SSL *tunnel, Cursor flight, GByteArray *plain)
{
    guint8 block[1024];
    int size = 0;
    if (flight.size > 0)
        BIO_write(SSL_get_rbio(tunnel), flight.data, (int)flight.size);
    while ((size = SSL_read(tunnel, block, sizeof block)) > 0)
        g_byte_array_append(plain, block, (guint)size);
    return SSL_get_error(tunnel, size) == SSL_ERROR_WANT_READ;
}

void tunnel_send(SSL *tunnel, const GByteArray *plain, GByteArray *flight)
{
    if (plain->len > 0)
        SSL_write(tunnel, plain->data, (int)plain->len);
    char *data = NULL;
    long size = BIO_get_mem_data(SSL_get_wbio(tunnel), &data);
    put_bytes(flight, cursor_over(data, (gsize)size));
    BIO_reset(SSL_get_wbio(tunnel));
}

gboolean tunnel_derive_challenge(SSL *tunnel, guint8 *challenge, gsize size)
{
    static const char label[] = "ttls challenge";
    return SSL_export_keying_material(tunnel, challenge, size, label, strlen(label), NULL, 0, 0) == 1;
}
