/* TLS 1.3 handshakes in memory, with a certificate on both sides. */
#include <openssl/ssl.h>

#include "glue.h"

DEFINE_AUTO(SSL, SSL_free)
DEFINE_AUTO(SSL_CTX, SSL_CTX_free)
DEFINE_AUTO(X509, X509_free)

static X509 *certify(OSSL_LIB_CTX *library, EVP_PKEY *key)
{
    /* An s set of SLH-DSA takes up to seconds for a signature, and one in a certificate is wholly OpenSSL's work. */
    bool dear = g_pattern_match_simple("SLH-DSA-*s", EVP_PKEY_get0_type_name(key));
    AUTO(EVP_PKEY) other = dear ? EVP_PKEY_Q_keygen(library, NULL, "ML-DSA-87") : NULL;
    X509 *certificate = X509_new_ex(library, NULL);
    X509_NAME *name = X509_get_subject_name(certificate);
    g_assert_true(X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, (const uint8_t *)"test", -1, -1, 0) &&
                  X509_set_issuer_name(certificate, name) && X509_set_pubkey(certificate, key) &&
                  X509_gmtime_adj(X509_getm_notBefore(certificate), -60) &&
                  X509_gmtime_adj(X509_getm_notAfter(certificate), 3600) &&
                  X509_sign(certificate, dear ? other : key, NULL));
    return certificate;
}

static SSL_CTX *new_context(OSSL_LIB_CTX *library, EVP_PKEY *key, const char *group)
{
    SSL_CTX *context = SSL_CTX_new_ex(library, NULL, TLS_method());
    AUTO(X509) certificate = certify(library, key);
    g_assert_true(context && SSL_CTX_use_certificate(context, certificate) && SSL_CTX_use_PrivateKey(context, key) &&
                  X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate) &&
                  SSL_CTX_set1_groups_list(context, group));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    X509_STORE_set_flags(SSL_CTX_get_cert_store(context), X509_V_FLAG_CHECK_SS_SIGNATURE | X509_V_FLAG_PARTIAL_CHAIN);
    return context;
}

/* Keeps the code point of a received CertificateVerify. */
static void note_scheme(int sent, int version, int type, const void *data, size_t size, SSL *ssl, void *scheme)
{
    (void)version, (void)ssl;
    const uint8_t *message = data;
    if (!sent && type == SSL3_RT_HANDSHAKE && size > 6 && message[0] == SSL3_MT_CERTIFICATE_VERIFY)
        *(unsigned *)scheme = message[4] << 8 | message[5];
}

typedef struct {
    unsigned group, server_scheme, client_scheme;
} Negotiated;

static Negotiated shake_hands(SSL_CTX *context)
{
    Negotiated negotiated = {0};
    SSL_CTX_set_msg_callback(context, note_scheme);
    AUTO(SSL) client = SSL_new(context);
    AUTO(SSL) server = SSL_new(context);
    SSL_set_msg_callback_arg(client, &negotiated.server_scheme);
    SSL_set_msg_callback_arg(server, &negotiated.client_scheme);
    BIO *ends[2];
    g_assert_true(BIO_new_bio_pair(&ends[0], 1 << 18, &ends[1], 1 << 18));
    SSL_set_bio(client, ends[0], ends[0]);
    SSL_set_bio(server, ends[1], ends[1]);
    for (int flight = 0; flight < 2; flight++) {
        SSL_connect(client);
        SSL_accept(server);
    }
    ERR_print_errors_fp(stderr);
    g_assert_true(SSL_is_init_finished(client) && SSL_is_init_finished(server));
    negotiated.group = SSL_get_negotiated_group(client) & 0xFFFF;
    return negotiated;
}

/* OpenSSL's security levels 3, 4 and 5 ask for 128, 192 and 256 bits. */
static void demand_bits(SSL_CTX *context, int bits)
{
    SSL_CTX_set_security_level(context, bits / 64 + 1);
}

static void check_scheme(OSSL_LIB_CTX *library, EVP_PKEY *key, const char *name, unsigned code_point)
{
    AUTO(SSL_CTX) context = new_context(library, key, "P-521");
    demand_bits(context, EVP_PKEY_get_security_bits(key));
    Negotiated negotiated = shake_hands(context);
    g_assert_cmphex(negotiated.server_scheme, ==, code_point);
    g_assert_cmphex(negotiated.client_scheme, ==, code_point);
    g_assert_true(SSL_CTX_set1_sigalgs_list(context, name));
}

static void check_group(const Row *row, const char *name)
{
    AUTO(EVP_PKEY) key = EVP_PKEY_Q_keygen(row->context, NULL, "ML-DSA-87");
    AUTO(SSL_CTX) context = new_context(row->context, key, name);
    demand_bits(context, EVP_PKEY_get_security_bits(row->pair));
    g_assert_cmphex(shake_hands(context).group, ==, row->algorithm->code_point);
}

void check_handshake(const Row *row)
{
    const Algorithm *algorithm = row->algorithm;
    if (!algorithm_is_kem(algorithm)) {
        check_scheme(row->context, row->pair, algorithm->name, algorithm->code_point);
        return;
    }
    check_group(row, algorithm->name);
    if (algorithm->aliases)
        check_group(row, algorithm->aliases);
}

/* In the order of their code points, from 0x0911. */
static char *slh_dsa_name(int index)
{
    return g_strdup_printf("SLH-DSA-%s-%d%c", index < 6 ? "SHA2" : "SHAKE", 128 + index % 6 / 2 * 64, "sf"[index % 2]);
}

static void test_slh_dsa(const void *data)
{
    int index = GPOINTER_TO_INT(data);
    g_autofree char *name = slh_dsa_name(index);
    if (skipped_as_slow(!g_str_has_suffix(name, "128f")))
        return;
    g_auto(Library) library = library_open(NULL);
    AUTO(EVP_PKEY) key = EVP_PKEY_Q_keygen(library.context, NULL, name);
    g_assert_true(EVP_PKEY_get0_provider(key) == library.standard);
    check_scheme(library.context, key, name, 0x0911 + index);
}

/* The ClientHello that a context of this library sends unless told otherwise. */
static long hello_size(OSSL_LIB_CTX *library)
{
    AUTO(SSL_CTX) context = SSL_CTX_new_ex(library, NULL, TLS_method());
    AUTO(SSL) client = SSL_new(context);
    SSL_set_bio(client, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    g_assert_cmpint(SSL_get_error(client, SSL_connect(client)), ==, SSL_ERROR_WANT_READ);
    return BIO_pending(SSL_get_wbio(client));
}

static void test_announcing_fewer(void)
{
    long schemes = 12;
    for (size_t i = 0; i < algorithm_count; i++)
        schemes += !algorithm_is_kem(&algorithms[i]);
    g_auto(Library) all = library_open(NULL);
    g_auto(Library) none = library_open("none");
    g_auto(Library) some =
        library_open("Falcon-512, slh-dsa-sha2-128f:1.3.6.1.5.5.7.6.39 falcon512 2.16.840.1.101.3.4.3.27");
    long without_provider = hello_size(NULL);
    g_assert_cmpint(hello_size(none.context), ==, without_provider);
    g_assert_cmpint(hello_size(some.context), ==, without_provider + 2 * 4);
    g_assert_cmpint(hello_size(all.context), ==, without_provider + 2 * schemes);
    AUTO(EVP_PKEY) key = EVP_PKEY_Q_keygen(some.context, NULL, "MLDSA44-Ed25519");
    check_scheme(some.context, key, "MLDSA44-Ed25519", 0xFFA2);
}

static int check_announced_bits(const OSSL_PARAM parameters[], void *library)
{
    const OSSL_PARAM *name = OSSL_PARAM_locate_const(parameters, OSSL_CAPABILITY_TLS_SIGALG_NAME);
    const OSSL_PARAM *bits = OSSL_PARAM_locate_const(parameters, OSSL_CAPABILITY_TLS_SIGALG_SECURITY_BITS);
    if (!name) {
        name = OSSL_PARAM_locate_const(parameters, OSSL_CAPABILITY_TLS_GROUP_ALG);
        bits = OSSL_PARAM_locate_const(parameters, OSSL_CAPABILITY_TLS_GROUP_SECURITY_BITS);
    }
    /* OpenSSL makes no empty key of these, whose names end in their bits and a letter. */
    if (g_str_has_prefix(name->data, "SLH-DSA")) {
        g_assert_cmpint(*(const int *)bits->data, ==, strtol(strrchr(name->data, '-') + 1, NULL, 10));
        return true;
    }
    AUTO(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name(library, name->data, NULL);
    AUTO(EVP_PKEY) empty = NULL;
    g_assert_true(EVP_PKEY_paramgen_init(context) == 1 && EVP_PKEY_paramgen(context, &empty) == 1);
    g_assert_cmpint(*(const int *)bits->data, ==, EVP_PKEY_get_security_bits(empty));
    return true;
}

static void test_security_bits(void)
{
    g_auto(Library) library = library_open(NULL);
    g_assert_true(OSSL_PROVIDER_get_capabilities(library.ours, "TLS-SIGALG", check_announced_bits, library.context));
    g_assert_true(OSSL_PROVIDER_get_capabilities(library.ours, "TLS-GROUP", check_announced_bits, library.context));
}

void add_tls_tests(void)
{
    for (int index = 0; index < 12; index++) {
        g_autofree char *name = slh_dsa_name(index);
        g_autofree char *path = g_strconcat("/tls/", name, NULL);
        g_test_add_data_func(path, GINT_TO_POINTER(index), test_slh_dsa);
    }
    g_test_add_func("/tls/announcing-fewer", test_announcing_fewer);
    g_test_add_func("/tls/security-bits", test_security_bits);
}
