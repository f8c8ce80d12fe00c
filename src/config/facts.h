/* What the programs that read some configuration files would do, as a list of facts. commands/audit judges them. */
#pragma once

#include "config/files.h"
#include "crypto/chain.h"
#include "record/finding.h"

typedef enum { STRENGTH_CLASSICAL, STRENGTH_QUANTUM_SAFE, STRENGTH_UNKNOWN } Strength;

typedef enum { ASSET_SIGNATURE, ASSET_GROUP, ASSET_CIPHER, ASSET_CERTIFICATE, ASSET_TLS, ASSET_PROTOCOL } AssetKind;

/* Something cryptographic that a file uses or allows. */
typedef struct {
    AssetKind kind;
    const char *name; /* for TLS, the version; for a certificate, its subject */
    Strength strength;
    guint level; /* NIST's security category */
    struct {
        const char *sha256;
        const char *issuer;
        const char *not_before;
        const char *not_after;
        const char *key;
        const char *signature;
    } certificate;
} Asset;

typedef struct Releases Releases;

/* The facts so far, and what is needed to find more. */
typedef struct {
    ConfigFiles *files; /* holds the list */
    const Catalog *catalog;
    Library *library;
    Releases *releases;
    GHashTable *chains;       /* arrays of ChainMember, by the digest or the path of their file */
    GHashTable *fingerprints; /* a set: SHA-1 and SHA-256 of every certificate that was read */
    GHashTable *checked_keys; /* a set of pairs of paths */
    GHashTable *public_roots; /* a set of digests; NULL until it is needed */
} ConfigFacts;

/* `catalog` must outlive it. `may_open` is as in ConfigFiles. */
ConfigFacts *facts_new(const Catalog *catalog, gboolean may_open, GError **error);
void facts_free(ConfigFacts *facts);

/* As config_note. The second stores a copy of `details`. */
Fact *facts_add(ConfigFacts *facts, FactKind kind, Location where, const char *text);
Fact *facts_add_details(ConfigFacts *facts, FactKind kind, Location where, gconstpointer details, gsize size);
#define facts_assume(facts, ...) facts_add(facts, FACT_ASSUMPTION, (Location){0}, intern_printf(__VA_ARGS__))

/* `secret` is NULL where the file does not hold it. */
void facts_add_radius(ConfigFacts *facts, Location where, const char *secret);
