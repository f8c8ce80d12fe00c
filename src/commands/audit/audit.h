/* An audit reads configurations, certificates and captures, and lists their weaknesses by the risk model. It keeps no
 * secret that it reads, and puts none into a finding or an error. */
#pragma once

#include <jansson.h>

#include "commands/audit/risk.h"
#include "crypto/catalog.h"

typedef struct Audit Audit;

/* The catalog must outlive it. Without `opens_files`, the files that a configuration names count as missing. */
Audit *audit_new(const Catalog *catalog, gboolean opens_files, GError **error);
void audit_free(Audit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Audit, audit_free)

/* Files and folders. One that cannot be read becomes a finding, and the rest go on. */
void audit_paths(Audit *audit, const char *const *paths);
void audit_bytes(Audit *audit, const char *name, GBytes *bytes);

/* Call it once all files are in, since one may settle what another leaves open. Appends to `findings`, the most urgent
 * first. Returns an object with "assumptions" and "files", each with its "format", its "error" or why it is
 * "unassessed", or none if it was passed over. */
json_t *audit_finish(Audit *audit, const Horizon *horizon, GArray *findings);

/* After audit_finish: what was seen, as a CycloneDX 1.6 cryptographic bill of materials. */
json_t *audit_cbom(const Audit *audit);
