/* A list of groups, as each generation of OpenSSL reads it (SSL_CTX_set1_groups_list(3)). */
#pragma once

#include "config/openssl/openssl.h"

typedef enum {
    OPENSSL_BEFORE_3_3,
    OPENSSL_BEFORE_3_5, /* a ? marks a name as optional */
    OPENSSL_FROM_3_5,   /* ML-KEM and ML-DSA; *, -, / and DEFAULT; names in any letter case, and more than once */
    OPENSSL_GENERATIONS,
} Generation;

typedef struct {
    Generation generation;
    Providers providers;
    gboolean providers_known; /* the configuration that would activate them is among the files */
} OpensslSetup;

enum { MOST_GROUPS = 64 };

/* Texts are interned. */
typedef struct {
    guint count;
    Asset groups[MOST_GROUPS];
    gboolean has_curve;      /* for ECDHE below TLS 1.3 */
    gboolean has_tls13;      /* one that TLS 1.3 can use */
    const char *refused;     /* a clause on why OpenSSL takes none of the list, or NULL */
    const char *of_provider; /* a name that only a provider can have, where it is not known if one does; or NULL */
} GroupList;

void groups_read(const Catalog *catalog, OpensslSetup setup, const char *text, GroupList *list);

/* Returns OpenSSL's default list. */
const char *groups_default(Generation generation);

/* The name of the first of this strength, or NULL. */
const char *groups_first(const GroupList *list, Strength strength);

/* Returns the groups of this strength, as OpenSSL's list would name them. */
const char *groups_join(const Catalog *catalog, const GroupList *list, Strength strength);
