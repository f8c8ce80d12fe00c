/* Certificate chains: arrays that own their X509s, leaf first. */
#pragma once

#include "crypto/library.h"

enum { CHAIN_MOST_FILE_BYTES = 4 << 20, CHAIN_MOST_CERTIFICATES = 500 };

/* A certificate's properties, which outlive its Library. Texts are interned. */
typedef struct {
    const char *role; /* "leaf", "intermediate" or "root" */
    const char *subject;
    const char *issuer;
    gboolean is_ca;
    const Algorithm *algorithm; /* of its key; NULL where the catalog lacks it */
    const Algorithm *signer;    /* of its signature, likewise */
    gboolean has_classical_key; /* also for a classical algorithm that the catalog lacks */
    gboolean has_classical_signature;
    const char *key_name;
    const char *signature_name;
    guint bytes;
    guint key_bytes;
    guint signature_bytes;
    guint other_bytes; /* all but the key, the signature and their identifiers */
    guint issuer_bytes;
    guint subject_bytes;
    gint64 not_before_s; /* in Unix time; 0 where it cannot be read */
    gint64 not_after_s;
} CertificateFacts;

GPtrArray *chain_new(void);

/* Read PEM, DER, PKCS#7 or PKCS#12, and sort the certificates from the leaf upwards. Those that are not on the leaf's
 * path come last. `path` is for errors. */
GPtrArray *chain_parse(const Library *library, GBytes *bytes, const char *path, GError **error);
GPtrArray *chain_read(const Library *library, const char *path, GError **error);
GPtrArray *chain_from_pem(const Library *library, const char *text, GError **error);

char *chain_to_pem(const GPtrArray *chain);

/* True if `issuer` issued `subject`, going by names and key identifiers. It verifies no signature, so it works for
 * unknown algorithms too. */
gboolean chain_issued(X509 *issuer, X509 *subject);

CertificateFacts chain_describe(const Catalog *catalog, X509 *certificate, gboolean is_leaf);

/* Appends the CertificateFacts of each X509 to `list`, whose first is the leaf. Returns `list`. */
GArray *chain_describe_all(const Catalog *catalog, const GPtrArray *certificates, GArray *list);

/* Takes an array of CertificateFacts. */
guint chain_count_role(const GArray *certificates, const char *role);

/* Returns NULL if it is valid today, else "expired on 2024-01-31 12:00 UTC" or "is not valid before ...". Interned. */
const char *chain_lapse(const CertificateFacts *certificate);

/* Returns the first DNS name, else the common name; NULL if that is not a plain host name. */
char *chain_server_name(X509 *leaf);
