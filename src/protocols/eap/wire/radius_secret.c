#include "protocols/eap/wire/radius_secret.h"

#include <openssl/crypto.h>

enum { MD5_BYTES = 16, MICROSOFT = 311, MPPE_SEND_KEY = 16, MPPE_RECV_KEY = 17, SALT_BYTES = 2 };

static gboolean digest_is(const guint8 digest[MD5_BYTES], Cursor given)
{
    return given.size == MD5_BYTES && CRYPTO_memcmp(digest, given.data, MD5_BYTES) == 0;
}

static void hash(const Cursor *parts, gsize count, guint8 digest[MD5_BYTES])
{
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    for (gsize i = 0; i < count; i++)
        g_checksum_update(md5, parts[i].data, (gssize)parts[i].size);
    g_checksum_get_digest(md5, digest, &(gsize){MD5_BYTES});
}

static void sign(const Cursor *parts, gsize count, const char *secret, guint8 digest[MD5_BYTES])
{
    GHmac *hmac = g_hmac_new(G_CHECKSUM_MD5, (const guint8 *)secret, strlen(secret));
    for (gsize i = 0; i < count; i++)
        g_hmac_update(hmac, parts[i].data, (gssize)parts[i].size);
    g_hmac_get_digest(hmac, digest, &(gsize){MD5_BYTES});
    g_hmac_unref(hmac);
}

void radius_sign_request(GByteArray *request, const char *secret)
{
    Cursor whole = cursor_over_array(request);
    sign(&whole, 1, secret, request->data + RADIUS_HEADER_BYTES + RADIUS_ATTRIBUTE_HEADER_BYTES);
}

ReplyProof radius_verify_reply(const Radius *reply, const guint8 *asked, const char *secret)
{
    const guint8 start[] = {reply->code, reply->id, (guint8)(reply->length >> 8), (guint8)reply->length};
    const guint8 zeros[MD5_BYTES] = {0};
    Cursor header = cursor_over(start, sizeof start), request = cursor_over(asked, RADIUS_AUTHENTICATOR_BYTES);
    guint8 digest[MD5_BYTES];
    hash((Cursor[]){header, request, reply->attributes, cursor_over(secret, strlen(secret))}, 4, digest);
    if (!digest_is(digest, reply->authenticator))
        return REPLY_FORGED;
    Cursor given = radius_find(reply, RADIUS_MESSAGE_AUTHENTICATOR), after = reply->attributes;
    if (given.overrun)
        return REPLY_UNSIGNED;
    Cursor before = cursor_take(&after, (gsize)(given.data - after.data));
    cursor_take(&after, given.size);
    sign((Cursor[]){header, request, before, cursor_over(zeros, sizeof zeros), after}, 5, secret, digest);
    return digest_is(digest, given) ? REPLY_SIGNED : REPLY_FORGED;
}

/* A Vendor-Specific attribute holds a vendor's number, then attributes in the usual form. */
static Cursor find_microsoft(const Radius *radius, guint8 wanted)
{
    Cursor attributes = radius->attributes, inner, value;
    guint8 type = 0;
    while (radius_next_attribute(&attributes, &type, &inner)) {
        if (type != RADIUS_VENDOR_SPECIFIC || cursor_u32(&inner) != MICROSOFT)
            continue;
        while (radius_next_attribute(&inner, &type, &value))
            if (type == wanted)
                return value;
    }
    return (Cursor){.overrun = TRUE};
}

static gboolean decrypt_key(Cursor in, const guint8 *asked, const char *secret, guint8 *key)
{
    /* The key's length, the key and padding. */
    guint8 plain[3 * MD5_BYTES];
    Cursor parts[] = {cursor_over(secret, strlen(secret)), cursor_over(asked, RADIUS_AUTHENTICATOR_BYTES),
                      cursor_take(&in, SALT_BYTES)};
    if (in.size < sizeof plain)
        return FALSE;
    for (gsize at = 0; at < sizeof plain; at += MD5_BYTES) {
        hash(parts, at == 0 ? 3 : 2, plain + at);
        Cursor block = parts[1] = cursor_take(&in, MD5_BYTES);
        for (gsize i = 0; i < MD5_BYTES; i++)
            plain[at + i] ^= cursor_u8(&block);
    }
    memcpy(key, plain + 1, RADIUS_MPPE_KEY_BYTES);
    return plain[0] == RADIUS_MPPE_KEY_BYTES;
}

gboolean radius_read_keys(const Radius *accept, const guint8 *asked, const char *secret,
                          guint8 keys[2 * RADIUS_MPPE_KEY_BYTES])
{
    return decrypt_key(find_microsoft(accept, MPPE_RECV_KEY), asked, secret, keys) &&
           decrypt_key(find_microsoft(accept, MPPE_SEND_KEY), asked, secret, keys + RADIUS_MPPE_KEY_BYTES);
}
