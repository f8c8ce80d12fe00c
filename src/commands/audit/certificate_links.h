/* What an audit needs to know of each certificate in a file. */
#pragma once

#include "commands/audit/handshake.h"

typedef struct {
    Asset asset;
    Asset key;
    Asset signature;
    gboolean is_ca;
    gboolean is_client;
    KeyKinds kind;
    guint bits;
    const char *prehash; /* its algorithm of that kind, or NULL */
    gboolean is_weak;
    const char *lapse;   /* as chain_lapse gives it */
    gboolean has_issuer; /* in the same file, or itself */
} Link;

/* An array of Link, leaf first, which the audit keeps. `password` is for PKCS#12; NULL stands for the user's. */
const GArray *certificate_links_parse(Audit *audit, GBytes *bytes, const char *what, const char *password,
                                      GError **error);

gboolean certificate_links_are_pkcs12(GBytes *bytes);
