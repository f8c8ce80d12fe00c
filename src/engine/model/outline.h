/* Scripts from sizes alone, with the typical CPU times of data/costs.csv. No key is needed. Chains here are arrays of
 * CertificateFacts, leaf first. */
#pragma once

#include "base/table.h"
#include "engine/model/script.h"

/* The chain that pki_generate would make for this side. */
GArray *outline_chain(const PkiShape *shape, Side side);

/* The same certificates with another algorithm's keys and signatures. */
GArray *outline_reissue(const GArray *chain, const Algorithm *sig);

/* `endings` is data/endings.csv. */
Script *outline_script(const Table *endings, GArray *const chains[SIDE_COUNT], const Algorithm *kem, Method method,
                       gboolean resumed, const Dialect *dialect);
