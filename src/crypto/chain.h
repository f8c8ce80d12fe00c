/* Certificate chains: arrays that own their X509s, leaf first. */
#pragma once

#include "crypto/library.h"

enum { CHAIN_MOST_FILE_BYTES = 4 << 20, CHAIN_MOST_CERTIFICATES = 500 };

/* What can be said of a certificate without its library. Texts are interned. */
typedef struct {
    const char *role; /* "leaf", "intermediate" or "root" */
    const char *subject;
    const char *issuer;
    gboolean is_ca;
    const Algorithm *algorithm; /* of its key; NULL where the catalog lacks it */
    const Algorithm *signer;    /* of its signature, likewise */
    const char *key_name;
    const char *signature_name;
    guint bytes;
    guint key_bytes;
    guint signature_bytes;
    guint other_bytes; /* all but the key, the signature and their identifiers */
    guint issuer_bytes;
} CertificateFacts;

GPtrArray *chain_new(void);

/* PEM, DER or PKCS#7, in any order. Certificates that are not on the leaf's path come last. `path` is for errors. */
GPtrArray *chain_parse(const Library *library, GBytes *bytes, const char *path, GError **error);
GPtrArray *chain_read(const Library *library, const char *path, GError **error);
GPtrArray *chain_from_pem(const Library *library, const char *text, GError **error);

char *chain_to_pem(const GPtrArray *chain);

/* By names and key identifiers alone, so that it holds for algorithms that we lack. */
gboolean chain_issued(X509 *issuer, X509 *subject);

CertificateFacts chain_describe(const Catalog *catalog, X509 *certificate, gboolean is_leaf);

/* Its first DNS name, else its common name; NULL where that is not a plain host name. */
char *chain_server_name(X509 *leaf);
