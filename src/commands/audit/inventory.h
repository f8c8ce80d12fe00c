/* What an audit has seen so far. The readers of the formats write to it. Texts are interned, so none may be a secret.
 */
#pragma once

#include "commands/audit/audit.h"
#include "commands/audit/unpacked.h"
#include "crypto/chain.h"

typedef struct {
    const char *format; /* as data/changes/ has it */
    const char *file;
    guint line;       /* 0 where the file has no lines */
    const char *name; /* of the network, client or section, or NULL */
    const char *part; /* in place of the risk's own, or NULL */
} Site;

typedef enum { STRENGTH_CLASSICAL, STRENGTH_QUANTUM_SAFE, STRENGTH_UNKNOWN } Strength;

typedef enum { ASSET_SIGNATURE, ASSET_GROUP, ASSET_CIPHER, ASSET_CERTIFICATE, ASSET_TLS, ASSET_PROTOCOL } AssetKind;

/* Something cryptographic that a file uses or allows. */
typedef struct {
    AssetKind kind;
    const char *name; /* for TLS, the version; for a certificate, its subject */
    Strength strength;
    guint level;
    struct {
        const char *sha256;
        const char *issuer;
        const char *not_before;
        const char *not_after;
        const char *key;
        const char *signature;
    } certificate;
} Asset;

typedef struct {
    Asset asset;
    GArray *places;
} Holding;

typedef struct Releases Releases;

struct Audit {
    const Catalog *catalog;
    Library *library;
    gboolean opens_files;
    Releases *releases;
    Unpacked *unpacked; /* NULL until an archive is met */
    GArray *risks;
    GHashTable *changes; /* rows of data/changes/, by format and id */
    GPtrArray *patterns; /* of GRegex, by format */

    GArray *weaknesses;
    GHashTable *reported;
    GHashTable *counts; /* of weaknesses, by file and id */
    GPtrArray *holdings;
    GHashTable *holdings_by_key;
    json_t *files;
    GHashTable *records; /* the members of `files`, by real path */
    json_t *assumptions;

    GArray *handshakes;       /* of Handshake, judged at the end */
    GArray *openssl_defaults; /* of OpensslDefaults, one for each OpenSSL configuration */
    GArray *thumbprints;      /* of Thumbprint, looked up at the end */
    GHashTable *certificates; /* arrays of what is known of them, by the digest or the path of their file */
    GHashTable *fingerprints; /* of every certificate that was read */
    GHashTable *public_roots; /* digests; NULL until they are needed */
    GHashTable *cipher_lists; /* which kinds of cipher suite each has */
};

Site place_at(Site place, guint line);

/* `detail` is a sentence that goes before the risk's own, or NULL. */
void audit_report(Audit *audit, Site place, const char *id, const char *detail);

/* With lines to change other than those of data/changes/, unless they are NULL. */
void audit_report_change(Audit *audit, Site place, const char *id, const char *detail, const char *change);

/* With the row of data/changes/ that has the id `row`; `change`, unless it is NULL, takes the place of its lines. */
void audit_report_row(Audit *audit, Site place, const char *id, const char *detail, const char *row,
                      const char *change);
const char *audit_change(const Audit *audit, const char *format, const char *id);

/* A sentence on what the findings rest on. Each is kept once. */
void audit_assume(Audit *audit, const char *sentence);

void audit_hold(Audit *audit, Site place, Asset asset);

/* A path that a file gives, from that file's folder. Interned. */
const char *audit_locate(Site place, const char *path);

/* How a reader fails where a file is not malformed, but is none that it can judge. audit_record makes that
 * unassessed-file, and no error. */
#define AUDIT_UNASSESSED g_quark_from_static_string("pqtoll-unassessed")
#define error_unassessed(error, ...) (g_set_error(error, AUDIT_UNASSESSED, 0, __VA_ARGS__), FALSE)

/* What became of a file: it has a format, or an error, which is also a finding, or was passed over. */
void audit_record(Audit *audit, const char *path, const char *format, const GError *error);

typedef enum { FILE_UNSEEN, FILE_PASSED_OVER, FILE_DONE } FileState;
FileState audit_file_state(const Audit *audit, const char *path);

/* A regular file that a configuration names. It is then no longer audited on its own. */
GBytes *audit_open(Audit *audit, const char *path, GError **error);

/* The same as text; NULL, and a finding at `place`, where it cannot be read. */
char *audit_open_text(Audit *audit, Site place, const char *path);

/* With links resolved where the file exists. Interned. */
const char *audit_real_path(const char *path);
