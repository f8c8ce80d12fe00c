/* A daemon refuses a private key that is not its certificate's. */
#include "config/certificates.h"

#include <openssl/pem.h>

static int refuse_password(char *buffer G_GNUC_UNUSED, int size G_GNUC_UNUSED, int writes G_GNUC_UNUSED,
                           void *data G_GNUC_UNUSED)
{
    return -1;
}

static BIO *open_bytes(GBytes *bytes)
{
    return BIO_new_mem_buf(g_bytes_get_data(bytes, NULL), (int)g_bytes_get_size(bytes));
}

void private_key_check(ConfigFacts *facts, Location where, const char *key_path, const char *certificate_path)
{
    if (!key_path || !*key_path || !certificate_path || !*certificate_path)
        return;
    key_path = config_locate(facts->files, where, key_path);
    certificate_path = config_locate(facts->files, where, certificate_path);
    if (!g_hash_table_add(facts->checked_keys, g_strjoin("\n", key_path, certificate_path, NULL)))
        return;
    g_autoptr(GBytes) key_bytes = config_open(facts->files, key_path, NULL);
    g_autoptr(GBytes) chain_bytes = key_bytes ? config_open(facts->files, certificate_path, NULL) : NULL;
    if (!chain_bytes)
        return;
    g_autoptr(BIO) key_text = open_bytes(key_bytes), chain_text = open_bytes(chain_bytes);
    OSSL_LIB_CTX *context = facts->library->context;
    g_autoptr(EVP_PKEY) key =
        key_text ? PEM_read_bio_PrivateKey_ex(key_text, NULL, refuse_password, NULL, context, NULL) : NULL;
    g_autoptr(X509) leaf = X509_new_ex(context, NULL);
    if (key && chain_text && PEM_read_bio_X509(chain_text, &leaf, refuse_password, NULL) && X509_get0_pubkey(leaf) &&
        !X509_check_private_key(leaf, key))
        facts_add(facts, FACT_FAULT, where,
                  "The private key is not that of the first certificate in the certificate's file.");
    ERR_clear_error();
}
