#include "engine/model/outline.h"

#include "crypto/operations.h"
#include "wire/tls.h"

/* RFC 8446's structures as OpenSSL 3.5 fills them, with TLS_AES_256_GCM_SHA384. The hellos are whole records without
 * their key shares, and the others are messages without their variable parts. */
enum {
    CLIENT_HELLO_BYTES = 214,
    POINT_FORMATS_BYTES = 8, /* with a group that TLS 1.2 has too */
    TICKET_OFFER_BYTES = 95,
    SERVER_HELLO_BYTES = 63,
    TICKET_CHOICE_BYTES = 6,
    CHANGE_CIPHER_SPEC_BYTES = 6,
    ENCRYPTED_EXTENSIONS_BYTES = 6,
    CERTIFICATE_REQUEST_BYTES = 61,
    CERTIFICATE_BYTES = 8,
    CERTIFICATE_ENTRY_BYTES = 5,
    CERTIFICATE_VERIFY_BYTES = 8,
    FINISHED_BYTES = 52,
    SEAL_BYTES = TLS_RECORD_HEADER_BYTES + 17,
    SCHEME_BYTES = 2,
};

/* A key's and a signature's DER around their bytes, with identifiers of ML-DSA's length; others differ by a few bytes.
 */
enum { KEY_WRAPPING_BYTES = 22, SIGNATURE_WRAPPING_BYTES = 31 };

/* What else is in the certificates that pki_generate makes. */
enum {
    SERVER_LEAF_BYTES = 193,
    CLIENT_LEAF_BYTES = 162,
    INTERMEDIATE_BYTES = 212,
    ROOT_BYTES = 179,
    ISSUER_BYTES = 24
};

static CertificateFacts certify(CertificateFacts facts, const Algorithm *key, const Algorithm *signer)
{
    facts.algorithm = key;
    facts.signer = signer;
    facts.key_name = key->name;
    facts.signature_name = signer->name;
    facts.key_bytes = key->key_bytes;
    facts.signature_bytes = signer->usual_output_bytes;
    facts.bytes =
        facts.other_bytes + KEY_WRAPPING_BYTES + facts.key_bytes + SIGNATURE_WRAPPING_BYTES + facts.signature_bytes;
    return facts;
}

GArray *outline_chain(const PkiShape *shape, Side side)
{
    GArray *chain = g_array_new(FALSE, FALSE, sizeof(CertificateFacts));
    for (guint depth = 0; depth <= shape->intermediates + shape->send_root; depth++) {
        CertificateFacts facts = {"leaf", "",
                                  .other_bytes = side == SIDE_SERVER ? SERVER_LEAF_BYTES : CLIENT_LEAF_BYTES,
                                  .issuer_bytes = ISSUER_BYTES};
        if (depth > 0) {
            facts.role = depth > shape->intermediates ? "root" : "intermediate";
            facts.other_bytes = depth > shape->intermediates ? ROOT_BYTES : INTERMEDIATE_BYTES;
        }
        facts = certify(facts, depth > 0 ? shape->ca_sig : shape->sig, shape->ca_sig);
        g_array_append_val(chain, facts);
    }
    return chain;
}

GArray *outline_reissue(const GArray *chain, const Algorithm *sig)
{
    GArray *reissued = g_array_copy((GArray *)chain);
    for (guint i = 0; i < reissued->len; i++)
        g_array_index(reissued, CertificateFacts, i) = certify(g_array_index(chain, CertificateFacts, i), sig, sig);
    return reissued;
}

static guint sealed(guint message_bytes)
{
    return message_bytes + SEAL_BYTES * ((message_bytes + TLS_MOST_RECORD_BYTES - 1) / TLS_MOST_RECORD_BYTES);
}

static gint64 cost_ns(const Algorithm *algorithm, Operation operation)
{
    return algorithm ? (gint64)algorithm->typical_ns[operation] : 0;
}

typedef struct {
    guint bytes; /* of Certificate and CertificateVerify */
    gint64 make_ns;
    gint64 check_ns;
} Proof;

static guint signature_bytes(const CertificateFacts *leaf)
{
    if (leaf->algorithm && leaf->algorithm->usual_output_bytes)
        return leaf->algorithm->usual_output_bytes;
    /* An RSA signature is as long as the modulus, and ECDSA's as the point. Else the issuer's is the best guess. */
    if (g_str_has_prefix(leaf->key_name, "RSA") || g_str_has_prefix(leaf->key_name, "ECDSA"))
        return leaf->key_bytes;
    return leaf->signature_bytes;
}

static Proof prove(const GArray *chain)
{
    const CertificateFacts *certificates = (const CertificateFacts *)chain->data;
    guint list_bytes = 0;
    Proof proof = {0, cost_ns(certificates->algorithm, OPERATION_MAKE),
                   cost_ns(certificates->algorithm, OPERATION_CHECK)};
    for (guint i = 0; i < chain->len; i++) {
        list_bytes += CERTIFICATE_ENTRY_BYTES + certificates[i].bytes;
        proof.check_ns +=
            g_str_equal(certificates[i].role, "root") ? 0 : cost_ns(certificates[i].signer, OPERATION_CHECK);
    }
    proof.bytes =
        sealed(CERTIFICATE_BYTES + list_bytes) + sealed(CERTIFICATE_VERIFY_BYTES + signature_bytes(certificates));
    return proof;
}

static void add_ending(Script *script, const Table *endings, const Dialect *dialect, gint64 work_ns)
{
    guint row = 0;
    while (!g_str_equal(table_text(endings, row, "server"), dialect->name) ||
           !g_str_equal(table_text(endings, row, "method"), method_kinds[script->method].name) ||
           g_str_equal(table_text(endings, row, "session"), "resumed") != script->resumed)
        row++;
    for (char *sizes = (char *)table_text(endings, row, "flights"); *sizes; work_ns = 0)
        script_add(script, (Turn){(guint)g_ascii_strtoull(sizes, &sizes, 10), work_ns});
    script_add(script, (Turn){0, work_ns});
}

Script *outline_script(const Table *endings, GArray *const chains[SIDE_COUNT], const Algorithm *kem, Method method,
                       gboolean resumed, const Dialect *dialect)
{
    gboolean is_mutual = method == METHOD_TLS && !resumed;
    Proof server = resumed ? (Proof){0} : prove(chains[SIDE_SERVER]),
          client = is_mutual ? prove(chains[SIDE_CLIENT]) : (Proof){0};
    const Algorithm *sig = g_array_index(chains[SIDE_SERVER], CertificateFacts, 0).algorithm;
    guint scheme_bytes = sig && sig->tls_provider->path ? SCHEME_BYTES : 0;
    guint hello = CLIENT_HELLO_BYTES + scheme_bytes + kem->key_bytes + (resumed ? TICKET_OFFER_BYTES : 0) +
                  (g_str_equal(kem->family, "classical") ? POINT_FORMATS_BYTES : 0);
    guint flight = SERVER_HELLO_BYTES + kem->output_bytes + (resumed ? TICKET_CHOICE_BYTES : 0) +
                   (dialect->sends_change_cipher_spec ? CHANGE_CIPHER_SPEC_BYTES : 0) +
                   sealed(ENCRYPTED_EXTENSIONS_BYTES) + server.bytes + sealed(FINISHED_BYTES);
    if (is_mutual) {
        const GArray *chain = chains[SIDE_CLIENT];
        flight += sealed(CERTIFICATE_REQUEST_BYTES + scheme_bytes +
                         g_array_index(chain, CertificateFacts, chain->len - 1).issuer_bytes);
    }
    Script *script = script_new(method, resumed);
    script_add(script, (Turn){hello, cost_ns(kem, OPERATION_KEYGEN)});
    script_add(script, (Turn){flight, cost_ns(kem, OPERATION_MAKE) + server.make_ns});
    script_add(script, (Turn){client.bytes + sealed(FINISHED_BYTES),
                              cost_ns(kem, OPERATION_CHECK) + server.check_ns + client.make_ns});
    add_ending(script, endings, dialect, client.check_ns);
    return script;
}
