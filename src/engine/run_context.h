/* What the engines of one run share: tables, certificates, daemons, and the places for what they notice. */
#pragma once

#include "crypto/pki.h"
#include "device/device.h"
#include "link/link.h"
#include "record/fit.h"
#include "software/software.h"
#include "testbed/daemons.h"
#include "trace/dump.h"

typedef struct {
    Catalog *catalog;
    Links *links;
    Table *limits;
    Table *endings;
    Table *tls12_endings;
    Daemons *daemons;
    GHashTable *pkis;          /* of Pki: a user's by its name, a generated one by its shape */
    GHashTable *devices;       /* of Device, by name */
    GHashTable *own_times;     /* of double: what an operation takes on this machine, in ns */
    GHashTable *secrets;       /* what files of secrets hold, by their interned paths */
    GHashTable *usable_groups; /* a set of Algorithm: those of the user's providers that a handshake has proved */

    Fit fit; /* for the model */
    gboolean is_fitted;

    char *keep_folder; /* or NULL */
    Dump *dump;        /* or NULL */
    GArray *findings;
    json_t *provenance;
} Lab;

/* Both may be NULL. */
Lab *lab_new(const char *const *provider_files, const char *daemons_folder, GError **error);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

/* The shape of the cell's generated certificates. An algorithm that the catalog lacks is NULL. */
PkiShape lab_shape(const Lab *lab, const Cell *cell);

/* The cell's certificates, generated on first use. */
const Pki *lab_pki(Lab *lab, const Cell *cell, GError **error);

/* Every Algorithm that the cell uses: its group, then its certificates'. */
GPtrArray *lab_algorithms(const Lab *lab, const Cell *cell, const Pki *pki);

/* For the cell's JSON: NIST levels, implementations and certificate sizes. */
json_t *lab_describe(const Lab *lab, const Cell *cell, const Pki *pki);

/* A daemon whose path and version go into the provenance. */
const Daemon *lab_daemon(Lab *lab, DaemonId id, GError **error);
