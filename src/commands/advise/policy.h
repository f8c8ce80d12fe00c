/* Which algorithms may be advised: those of data/policies.csv, at a NIST level. */
#pragma once

#include "base/table.h"
#include "crypto/catalog.h"
#include "record/finding.h"

typedef struct {
    Table *table;
    guint chosen; /* a bit for each row; all of them must hold */
    guint level;
} Policy;

/* Takes an array of Value with the policies' names. */
Policy *policy_new(const GArray *names, guint level, GError **error);
void policy_free(Policy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Policy, policy_free)

/* Returns why `algorithm`, which may be NULL, is excluded, or an empty failure if it is allowed. */
Failure policy_judge(const Policy *policy, const Algorithm *algorithm);

gboolean policy_needs_aes_256(const Policy *policy);

/* Adds a finding for each chosen policy that asks for more than a suite. */
void policy_add_findings(const Policy *policy, GArray *findings);
