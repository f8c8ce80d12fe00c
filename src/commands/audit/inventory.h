/* What an audit has found so far. Texts are interned, so none may be a secret. */
#pragma once

#include "base/table.h"
#include "commands/audit/audit.h"
#include "commands/audit/unpacked.h"
#include "config/facts.h"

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
    GHashTable *reported;
    GHashTable *counts; /* of weaknesses, by file and id */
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

/* With lines to change other than those of data/changes/, unless they are NULL. */
void audit_report_change(Audit *audit, Location where, const char *id, const char *detail, const char *change);

/* With the row of data/changes/ that has the id `row`; `change`, unless it is NULL, takes the place of its lines. */
void audit_report_row(Audit *audit, Location where, const char *id, const char *detail, const char *row,
                      const char *change);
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
