/* The state of an audit: what it has found so far. Texts are interned, so none may be a secret. */
#pragma once

#include "base/table.h"
#include "commands/audit/audit.h"
#include "commands/audit/unpacked.h"
#include "config/facts.h"

/* An entry of the bill of materials. */
typedef struct {
    Asset asset;
    GArray *locations;
} Holding;

struct Audit {
    ConfigFacts *facts; /* those that are not judged yet */
    ConfigFiles *files; /* of `facts` */
    Unpacked *unpacked; /* NULL until an archive is met */
    GArray *risks;
    Table *lookalikes;
    GHashTable *changes; /* rows of data/changes/, by format and id */

    GArray *weaknesses;
    GHashTable *reported; /* a set of keys that keeps findings, assumptions and locations from repeating */
    GHashTable *counts;   /* of weaknesses, by file and id */
    GPtrArray *holdings;
    GHashTable *holdings_by_key;
    json_t *assumptions;

    GArray *endpoints;        /* of TlsEndpoint, judged at the end */
    GArray *openssl_defaults; /* of OpensslDefaults, one for each OpenSSL configuration */
    GArray *thumbprints;      /* of Fact, looked up at the end */
    GHashTable *cipher_lists; /* which kinds of cipher suite each has */
};

/* Adds a finding of the risk `id`, or of PART-`id` where data/risks.csv has that for `where.part`. `detail` is a
 * sentence that goes before the risk's own, or NULL. */
void audit_report(Audit *audit, Location where, const char *id, const char *detail);

/* The same, with `change` as the lines to write instead of those of data/changes/, unless it is NULL. */
void audit_report_change(Audit *audit, Location where, const char *id, const char *detail, const char *change);

/* The same, but takes the row of data/changes/ whose id is `row`. */
void audit_report_row(Audit *audit, Location where, const char *id, const char *detail, const char *row,
                      const char *change);

/* Returns the lines of a row of data/changes/, or NULL. */
const char *audit_change(const Audit *audit, const char *format, const char *id);

/* Adds an asset to the bill of materials. */
void audit_hold(Audit *audit, Location where, Asset asset);

/* Judges the facts that have come in since the last call, and drops them. Those that another file may still change wait
 * for audit_judge_waiting. */
void audit_judge_facts(Audit *audit);
void audit_judge_waiting(Audit *audit);

/* As config_record; then judges the facts. */
void audit_record(Audit *audit, const char *path, const char *format, const GError *error);

/* A capture is streamed from its file, so it may have any size. */
gboolean capture_is_one(const char *path);
MUST_USE gboolean capture_audit(Audit *audit, Location where, GError **error);
