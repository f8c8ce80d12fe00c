/* A run of RADIUS replies for a conversation, each after its length. No run may end in success: none knows a key. */
#include "protocols/eap/load/conversation.h"
#include "protocols/eap/wire/radius_secret.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static SSL_CTX *context;
    context = context ? context : SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    Cursor in = cursor_over(data, size), packet;
    Target target = {.secret = "secret", .password = "password"};
    SupplicantSettings settings = target_supplicant(&target, cursor_u8(&in) % METHOD_COUNT, context);
    g_autoptr(Conversation) conversation = conversation_new(&target, &settings, 0, 0);
    Radius reply;
    while (!conversation->has_ended && radius_read(packet = cursor_vector(&in, 2), &reply)) {
        guint8 asked[RADIUS_AUTHENTICATOR_BYTES], keys[2 * RADIUS_MPPE_KEY_BYTES];
        if (!conversation_write_request(conversation, reply.id, asked))
            break;
        g_assert_cmpint(radius_verify_reply(&reply, asked, target.secret), ==, REPLY_FORGED);
        if (radius_read_keys(&reply, asked, target.secret, keys))
            g_assert_cmpuint(reply.length, >, sizeof keys);
        conversation_take_reply(conversation, packet, &reply);
    }
    g_assert_true(!conversation->has_ended || conversation->failure.id);
    return 0;
}
