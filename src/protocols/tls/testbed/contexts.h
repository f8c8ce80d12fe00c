/* A cell's OpenSSL contexts. They are made before the processes fork, so a server's workers share its ticket keys. */
#pragma once

#include "crypto/tls.h"
#include "engine/run_context.h"

typedef struct {
    Library *library;
    const Pki *pki;             /* NULL for a target, unless the user gave certificates */
    SSL_CTX *sides[SIDE_COUNT]; /* NULL for a side that is elsewhere */
    const char *server_name;    /* for the client to ask for, or NULL */
} Contexts;

Contexts *contexts_new(RunContext *context, const Cell *cell, GError **error);

/* A server alone, which accepts each group of an array of Algorithm. */
Contexts *contexts_new_server(RunContext *context, const Cell *cell, const GPtrArray *groups, GError **error);

void contexts_free(Contexts *contexts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contexts, contexts_free)

/* Every Algorithm of that kind. */
GPtrArray *contexts_all_algorithms(const RunContext *context, AlgorithmKind kind);
