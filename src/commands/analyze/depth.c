#include "commands/analyze/depth.h"

#include <math.h>

/* What a certificate's entry holds besides its key and its signature. The least is a bare certificate with short names,
 * and the most a public CA's leaf with timestamps and many names. */
enum {
    LEAST_OTHER_BYTES = 200,
    LEAST_COMPRESSED_OTHER_BYTES = 100,
    USUAL_OTHER_BYTES = 270,
    MOST_LEAF_OTHER_BYTES = 1500,
    MOST_CA_OTHER_BYTES = 900,
};

/* Longer chains are believed only where no shorter one fits, up to what --intermediates and --send-root can say. */
enum { MOST_USUAL_CERTIFICATES = 4, MOST_GUESSED_CERTIFICATES = 3, MOST_CERTIFICATES = 10 };

/* RFC 8446 section 4.4: each message's header and fixed fields. */
enum { CERTIFICATE_BYTES = 8, CERTIFICATE_VERIFY_BYTES = 8, FINISHED_BYTES = 4, SEAL_BYTES = 17 };

static gboolean is_finished(guint record_bytes)
{
    return record_bytes == SEAL_BYTES + FINISHED_BYTES + 32 || record_bytes == SEAL_BYTES + FINISHED_BYTES + 48;
}

/* A message goes on in the next record where it fills one, whose size is a power of two. */
static gboolean is_filled(guint record_bytes)
{
    guint bytes = record_bytes - SEAL_BYTES;
    return record_bytes >= 512 + SEAL_BYTES && (bytes & (bytes - 1)) == 0;
}

/* Takes the message that ends in the record before `end`. */
static guint take_message(const guint16 *records, guint *end)
{
    guint bytes = 0;
    while (*end > 0 && records[*end - 1] > SEAL_BYTES && (bytes == 0 || is_filled(records[*end - 1])))
        bytes += records[--*end] - SEAL_BYTES;
    return bytes;
}

/* OpenSSL and most others end each message's record with it: Certificate, CertificateVerify, Finished. */
static void read_records(const TlsView *tls, Direction direction, ChainEvidence *evidence)
{
    enum { LEAST_SIGNATURE_BYTES = 64 };
    const guint16 *records = tls->first_data_bytes[direction];
    guint end = direction == DIRECTION_DOWN ? 3 : 2; /* a server starts with EncryptedExtensions */
    while (end < TLS_FIRST_RECORDS && !is_finished(records[end]))
        end++;
    if (end == TLS_FIRST_RECORDS)
        return;
    guint verify_bytes = take_message(records, &end), certificate_bytes = take_message(records, &end);
    if (verify_bytes >= CERTIFICATE_VERIFY_BYTES + LEAST_SIGNATURE_BYTES &&
        certificate_bytes > CERTIFICATE_BYTES + LEAST_OTHER_BYTES) {
        evidence->list_bytes = certificate_bytes - CERTIFICATE_BYTES;
        evidence->signature_bytes = verify_bytes - CERTIFICATE_VERIFY_BYTES;
    }
}

ChainEvidence depth_observe(const EapTrace *trace, Direction direction, gboolean is_full)
{
    const TlsView *tls = &trace->tls;
    ChainEvidence evidence = {tls->certificates[direction], .may_be_compressed = tls->offer.compression,
                              .group = direction == DIRECTION_DOWN ? tls->group : 0};
    if (tls->resumed || (direction == DIRECTION_UP && trace->method != EAP_TLS))
        return (ChainEvidence){0};
    if (tls->version == TLS_1_3)
        read_records(tls, direction, &evidence);
    if (is_full)
        evidence.flight_bytes = trace->base.largest_flight_bytes[direction];
    return evidence;
}

typedef struct {
    guint key_bytes;
    guint signature_bytes;
} KeySizes;

static const KeySizes p256 = {65, 71}, rsa_2048 = {270, 256}, rsa_4096 = {526, 512};

static KeySizes sizes_of(const Algorithm *sig)
{
    return (KeySizes){sig->key_bytes, sig->usual_output_bytes};
}

/* The catalog lists standards first. An unknown key is taken to be as long as its signature, as RSA's is. */
static KeySizes identify_key(const Catalog *catalog, guint signature_bytes)
{
    for (guint i = 0; i < catalog->algorithms->len; i++) {
        const Algorithm *sig = catalog->algorithms->pdata[i];
        guint spread = 4 * (sig->output_bytes - sig->usual_output_bytes);
        if (sig->kind == ALGORITHM_SIGNATURE && signature_bytes <= sig->output_bytes &&
            signature_bytes + spread >= sig->usual_output_bytes)
            return sizes_of(sig);
    }
    return (KeySizes){signature_bytes, signature_bytes};
}

static guint chain_bytes(KeySizes leaf, KeySizes ca, guint count, guint leaf_other_bytes, guint ca_other_bytes)
{
    return leaf.key_bytes + ca.signature_bytes + leaf_other_bytes +
           (count - 1) * (ca.key_bytes + ca.signature_bytes + ca_other_bytes);
}

/* Adds the counts at which such a leaf, under CAs whose keys lie between these two, makes a list of this size. */
static void widen(Depth *depth, const ChainEvidence *evidence, guint bytes, KeySizes leaf, KeySizes least_ca,
                  KeySizes most_ca)
{
    guint least_other = evidence->may_be_compressed ? LEAST_COMPRESSED_OTHER_BYTES : LEAST_OTHER_BYTES;
    for (guint count = 1; count <= MOST_CERTIFICATES; count++) {
        if (bytes >= chain_bytes(leaf, least_ca, count, least_other, least_other) &&
            bytes <= chain_bytes(leaf, most_ca, count, MOST_LEAF_OTHER_BYTES, MOST_CA_OTHER_BYTES)) {
            depth->least = depth->least ? MIN(depth->least, count) : count;
            depth->most = MAX(depth->most, count);
        }
    }
}

static Depth settle(Depth depth, guint bytes, KeySizes key, guint most_believed)
{
    guint usual = (guint)rint((double)bytes / (key.key_bytes + key.signature_bytes + USUAL_OTHER_BYTES));
    if (depth.least == 0)
        depth.least = depth.most = CLAMP(usual, 1, MOST_CERTIFICATES);
    depth.most = MAX(depth.least, MIN(depth.most, most_believed));
    depth.likeliest = CLAMP(usual, depth.least, depth.most);
    return depth;
}

/* A classical leaf's CAs have keys from the least of its kind up to RSA-4096. A post-quantum leaf's have its own
 * algorithm, or any other where that cannot be. */
static Depth estimate_by_messages(const Catalog *catalog, const ChainEvidence *evidence)
{
    KeySizes leaf = identify_key(catalog, evidence->signature_bytes);
    guint bytes = evidence->list_bytes;
    Depth depth = {0};
    KeySizes least_ca = leaf.key_bytes >= rsa_2048.key_bytes ? rsa_2048
                        : leaf.key_bytes >= p256.key_bytes   ? p256
                                                             : leaf;
    if (leaf.signature_bytes <= rsa_4096.signature_bytes)
        widen(&depth, evidence, bytes, leaf, least_ca, rsa_4096);
    else
        widen(&depth, evidence, bytes, leaf, leaf, leaf);
    gboolean is_mixed = depth.least == 0;
    for (guint i = 0; is_mixed && i < catalog->algorithms->len; i++) {
        const Algorithm *ca = catalog->algorithms->pdata[i];
        if (ca->kind == ALGORITHM_SIGNATURE)
            widen(&depth, evidence, bytes, leaf, sizes_of(ca), sizes_of(ca));
    }
    return settle(depth, bytes, leaf, MOST_USUAL_CERTIFICATES);
}

/* The key type is unknown, so every standard one is tried. */
static Depth estimate_by_flight(const Catalog *catalog, const ChainEvidence *evidence)
{
    enum { SHORT_MESSAGES_BYTES = 150 };
    const Algorithm *kem = evidence->group ? catalog_find_code(catalog, ALGORITHM_KEM, evidence->group) : NULL;
    guint rest_bytes = SHORT_MESSAGES_BYTES + (kem ? kem->output_bytes : 0);
    guint bytes = MAX(evidence->flight_bytes, rest_bytes) - rest_bytes;
    Depth depth = {0};
    for (guint i = 0; i < catalog->algorithms->len; i++) {
        const Algorithm *sig = catalog->algorithms->pdata[i];
        if (sig->kind == ALGORITHM_SIGNATURE && !sig->provider->path && bytes > sig->usual_output_bytes)
            widen(&depth, evidence, bytes - sig->usual_output_bytes, sizes_of(sig), sizes_of(sig), sizes_of(sig));
    }
    return settle(depth, MAX(bytes, rsa_2048.signature_bytes) - rsa_2048.signature_bytes, rsa_2048,
                  MOST_GUESSED_CERTIFICATES);
}

Depth depth_estimate(const Catalog *catalog, const ChainEvidence *evidence)
{
    guint counted = MIN(evidence->certificates, MOST_CERTIFICATES);
    if (counted > 0)
        return (Depth){counted, counted, counted};
    if (evidence->list_bytes > 0)
        return estimate_by_messages(catalog, evidence);
    return evidence->flight_bytes > 0 ? estimate_by_flight(catalog, evidence) : (Depth){0};
}
