/* MS-CHAPv2 and RADIUS against the examples in their RFCs. */
#include "protocols/eap/methods/mschap.h"
#include "protocols/eap/wire/radius_secret.h"

static GByteArray *from_hex(const char *text)
{
    GByteArray *bytes = g_byte_array_new();
    for (; *text; text += 2)
        put_number(bytes, (guint32)(g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1])), 1);
    return bytes;
}

/* RFC 2759 section 9.2. */
static void test_mschap(void)
{
    g_autoptr(GByteArray) server = from_hex("5B5D7C7D7B3F2F3E3C2C602132262628");
    g_autoptr(GByteArray) peer = from_hex("21402324255E262A28295F2B3A337C7E");
    g_autoptr(GByteArray) response = from_hex("82309ECD8D708B5EA08FAA3981CD83544233114A3D85D6DF");
    Mschap mschap = {0};
    memcpy(mschap.server_challenge, server->data, server->len);
    memcpy(mschap.peer_challenge, peer->data, peer->len);
    g_assert_true(mschap_compute(&mschap, &(Account){METHOD_PEAP, "User", "clientPass"}));
    g_assert_cmpmem(mschap.response, sizeof mschap.response, response->data, response->len);
    g_assert_cmpstr(mschap.proof, ==, "S=407A5589115FD0D6209F510FE9C04566932CDA56");
}

/* RFC 2865 section 7.1. */
static void test_response_authenticator(void)
{
    g_autoptr(GByteArray) asked = from_hex("0f403f9473978057bd83d5cb98f4227a");
    g_autoptr(GByteArray) packet =
        from_hex("0200002686fe220e7624ba2a1005f6bf9b55e0b20606000000010f06000000000e06c0a80103");
    Radius reply;
    g_assert_true(radius_read(cursor_over_array(packet), &reply));
    g_assert_cmpint(radius_verify_reply(&reply, asked->data, "xyzzy5461"), ==, REPLY_UNSIGNED);
    g_assert_cmpint(radius_verify_reply(&reply, asked->data, "xyzzy5462"), ==, REPLY_FORGED);
    for (guint i = 0; i < packet->len; i++) {
        packet->data[i] ^= 1;
        g_assert_true(!radius_read(cursor_over_array(packet), &reply) ||
                      radius_verify_reply(&reply, asked->data, "xyzzy5461") == REPLY_FORGED);
        packet->data[i] ^= 1;
    }
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/mschap/rfc-2759", test_mschap);
    g_test_add_func("/radius/rfc-2865", test_response_authenticator);
    return g_test_run();
}
