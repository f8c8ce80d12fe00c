/* What an OpenSSL configuration sets for every program that reads it, and which programs those are. */
#pragma once

#include "commands/audit/handshake.h"

/* Those beside OpenSSL's own that a configuration activates. */
typedef enum {
    PROVIDER_PQTOLL = 1 << 0,
    PROVIDER_OQS = 1 << 1,
    PROVIDER_OTHER = 1 << 2, /* what it has is not known */
} Providers;

typedef struct {
    const char *file;
    Handshake handshake;
    gboolean versions_known; /* else those of `handshake` need a variable */
    Choice protocol;         /* Protocol, whose versions that are off stay off under FreeRADIUS's own limits */
    TlsVersions turned_off;  /* by that */
    Site no_suites;          /* without a file unless Ciphersuites is empty */
    Providers providers;
    gboolean is_strict; /* config_diagnostics: from 3.4 a command that fails stops the program */
    Site bad_command;   /* the first that is unknown, or whose version is; else without a file */
} OpensslDefaults;

/* For each of the audit's handshakes, the OpensslDefaults that applies to it, or NULL. */
GPtrArray *openssl_find_defaults(const Audit *audit);
