/* What is known of each certificate in a file. */
#pragma once

#include "config/certificates.h"

typedef struct {
    Asset asset;
    Asset key;
    Asset signature;
    gboolean is_ca;
    gboolean is_client;
    KeyKinds kind;
    guint bits;
    const char *prehash;        /* its HashML-DSA or HashSLH-DSA algorithm, or NULL */
    gboolean has_md5_signature; /* or MD4, by another certificate */
    const char *lapse;          /* as chain_lapse gives it */
    gboolean has_issuer;        /* in the same file, or itself */
} ChainMember;

/* Returns an array of ChainMember, leaf first, which `facts` owns. `password` is for PKCS#12; NULL stands for the
 * user's. */
const GArray *chain_members_parse(ConfigFacts *facts, GBytes *bytes, const char *what, const char *password,
                                  GError **error);

gboolean chain_members_are_pkcs12(GBytes *bytes);
