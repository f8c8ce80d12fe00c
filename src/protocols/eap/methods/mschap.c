/* MD4 and single DES are otherwise in OpenSSL's legacy provider only, which not every build has. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "protocols/eap/methods/mschap.h"

#include <openssl/des.h>
#include <openssl/md4.h>

enum { SHA1_BYTES = 20, HASHED_CHALLENGE_BYTES = 8, DES_KEY_BYTES = 7 };

static void hash_three(Cursor first, Cursor second, const char *text, guint8 digest[SHA1_BYTES])
{
    g_autoptr(GChecksum) sha1 = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sha1, first.data, (gssize)first.size);
    g_checksum_update(sha1, second.data, (gssize)second.size);
    g_checksum_update(sha1, (const guint8 *)text, -1);
    g_checksum_get_digest(sha1, digest, &(gsize){SHA1_BYTES});
}

/* Section 8.6: each 7 bits of the key become a byte, whose last bit is parity that DES ignores. */
static void encrypt_block(const guint8 *clear, const guint8 *key, guint8 *cipher)
{
    guint64 bits = 0;
    for (int i = 0; i < DES_KEY_BYTES; i++)
        bits = bits << 8 | key[i];
    DES_cblock spread;
    for (int i = 0; i < 8; i++)
        spread[i] = (guint8)(bits >> (49 - 7 * i) << 1);
    DES_key_schedule schedule;
    DES_set_key_unchecked(&spread, &schedule);
    DES_ecb_encrypt((const_DES_cblock *)clear, (DES_cblock *)cipher, &schedule, DES_ENCRYPT);
}

static gboolean hash_password(const char *password, guint8 *hash)
{
    glong length = 0;
    g_autofree gunichar2 *wide = g_utf8_to_utf16(password, -1, NULL, &length, NULL);
    for (glong i = 0; wide && i < length; i++)
        wide[i] = GUINT16_TO_LE(wide[i]);
    return wide && MD4((const guint8 *)wide, (gsize)length * 2, hash);
}

gboolean mschap_compute(Mschap *mschap, const Account *account)
{
    guint8 key[3 * DES_KEY_BYTES] = {0}, key_hash[MD4_DIGEST_LENGTH], challenge[SHA1_BYTES], digest[SHA1_BYTES];
    const char *domain_end = strrchr(account->user, '\\');
    if (!hash_password(account->password, key))
        return FALSE;
    hash_three(cursor_over(mschap->peer_challenge, MSCHAP_CHALLENGE_BYTES),
               cursor_over(mschap->server_challenge, MSCHAP_CHALLENGE_BYTES),
               domain_end ? domain_end + 1 : account->user, challenge);
    for (gsize i = 0; i < 3; i++)
        encrypt_block(challenge, key + i * DES_KEY_BYTES, mschap->response + i * HASHED_CHALLENGE_BYTES);

    /* Section 8.7, with its two constants. */
    MD4(key, MD4_DIGEST_LENGTH, key_hash);
    hash_three(cursor_over(key_hash, sizeof key_hash), cursor_over(mschap->response, MSCHAP_RESPONSE_BYTES),
               "Magic server to client signing constant", digest);
    hash_three(cursor_over(digest, SHA1_BYTES), cursor_over(challenge, HASHED_CHALLENGE_BYTES),
               "Pad to make it do more than one iteration", digest);
    g_strlcpy(mschap->proof, "S=", sizeof mschap->proof);
    for (gsize i = 0; i < SHA1_BYTES; i++)
        g_snprintf(mschap->proof + 2 + 2 * i, 3, "%02X", digest[i]);
    OPENSSL_cleanse(key, sizeof key);
    return TRUE;
}

void mschap_write_response(const Mschap *mschap, GByteArray *out)
{
    put_bytes(out, cursor_over(mschap->peer_challenge, MSCHAP_CHALLENGE_BYTES));
    put_bytes(out, cursor_over((const guint8[MSCHAP_RESERVED_BYTES]){0}, MSCHAP_RESERVED_BYTES));
    put_bytes(out, cursor_over(mschap->response, MSCHAP_RESPONSE_BYTES));
}

gboolean mschap_check_response(Mschap *mschap, const Account *account, Cursor *in)
{
    Cursor challenge = cursor_take(in, MSCHAP_CHALLENGE_BYTES);
    cursor_take(in, MSCHAP_RESERVED_BYTES);
    Cursor response = cursor_take(in, MSCHAP_RESPONSE_BYTES);
    if (in->overrun)
        return FALSE;
    memcpy(mschap->peer_challenge, challenge.data, MSCHAP_CHALLENGE_BYTES);
    return mschap_compute(mschap, account) &&
           CRYPTO_memcmp(response.data, mschap->response, MSCHAP_RESPONSE_BYTES) == 0;
}

gboolean mschap_check_proof(const Mschap *mschap, Cursor *in)
{
    Cursor proof = cursor_take(in, MSCHAP_PROOF_BYTES);
    return !proof.overrun && *mschap->proof &&
           g_ascii_strncasecmp((const char *)proof.data, mschap->proof, MSCHAP_PROOF_BYTES) == 0;
}
