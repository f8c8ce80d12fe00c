/* What an OpenSSL configuration sets for every program that reads it, and which programs those are. */
#pragma once

#include "config/endpoint.h"

/* The providers, beside OpenSSL's own, that a configuration activates. */
typedef enum {
    PROVIDER_PQTOLL = 1 << 0,
    PROVIDER_OQS = 1 << 1,
    PROVIDER_OTHER = 1 << 2, /* what it has is not known */
} Providers;

typedef struct {
    const char *file;
    TlsEndpoint endpoint;
    gboolean versions_known; /* else those of `endpoint` need a variable */
    Choice protocol;         /* Protocol, whose versions that are off stay off under FreeRADIUS's own limits */
    TlsVersions turned_off;  /* by that */
    Location no_suites;      /* without a file unless Ciphersuites is empty */
    Providers providers;
    gboolean is_strict;   /* config_diagnostics: from 3.4 a command that fails stops the program */
    Location bad_command; /* the first unknown command or TLS version; its file is NULL if there is none */
} OpensslDefaults;

/* The releases with ML-KEM and ML-DSA. */
#define OPENSSL_POST_QUANTUM ((Feature){"openssl", "post_quantum"})

/* Takes arrays of OpensslDefaults and TlsEndpoint. Returns for each endpoint the defaults that apply to it, or NULL. */
GPtrArray *openssl_find_defaults(const GArray *all, const GArray *endpoints);
