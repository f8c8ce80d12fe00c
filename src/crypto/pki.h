/* A PKI is the certificates and keys of a server and a client, as PEM text, so that it belongs to no library context.
 */
#pragma once

#include <jansson.h>

#include "crypto/chain.h"

#define PKI_SERVER_NAME "radius.test"
#define PKI_USER_NAME "user"

typedef enum { SIDE_SERVER, SIDE_CLIENT, SIDE_COUNT } Side;

/* By Side: "server" and "client". */
extern const char *const side_names[SIDE_COUNT];

typedef struct {
    char *chain_pem; /* what this side sends */
    char *key_pem;
    char *ca_pem;    /* what the other side trusts it by */
    GArray *sent;    /* of CertificateFacts, leaf first */
    GArray *issuers; /* of CertificateFacts: the trusted certificate that the chain ends in, where that is not sent */
    char *leaf_sha256;
    gboolean is_users; /* read from files, not generated */
} Credentials;

typedef struct {
    Credentials sides[SIDE_COUNT];
    char *server_name;         /* NULL where the certificate has no plain one */
    GPtrArray *algorithms;     /* every Algorithm that a certificate uses */
    gboolean roots_are_shared; /* a side's own root is among those that it trusts */
} Pki;

typedef struct {
    const Algorithm *sig;
    const Algorithm *ca_sig;
    guint intermediates;
    gboolean send_root;
    const char *server_name;
} PkiShape;

/* A user's files for one side. Without a chain there are none; the key and the root may stand in the chain's file. */
typedef struct {
    const char *chain;
    const char *key;
    const char *ca;
} PkiFiles;

/* Server and client get separate roots, since the daemons send a root that they also trust. */
Pki *pki_generate(const Catalog *catalog, const PkiShape *shape, GError **error);

/* Checks keys and chains. A side without files is generated, in the other's algorithms and shape. */
Pki *pki_load(const Catalog *catalog, const PkiFiles files[SIDE_COUNT], GError **error);

void pki_free(Pki *pki);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pki, pki_free)

/* The names in a folder that pki_write fills, by Side. */
extern const PkiFiles pki_file_names[SIDE_COUNT];
MUST_USE gboolean pki_write(const Pki *pki, const char *folder, GError **error);

const CertificateFacts *pki_leaf(const Pki *pki, Side side);
guint pki_chain_bytes(const Pki *pki, Side side);
guint pki_count_role(const Pki *pki, Side side, const char *role);

/* An array with the sizes of each certificate. */
json_t *pki_to_json(const Pki *pki);
void pki_append_json(json_t *array, Side side, const GArray *list, gboolean sent);
