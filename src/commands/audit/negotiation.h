/* What a program can really negotiate on one generation of OpenSSL, given its own settings and OpenSSL's configuration.
 * tests/commands/audit/test_audit_daemons.py checks it against real daemons. Texts are interned. */
#pragma once

#include "commands/audit/inventory.h"
#include "config/openssl/groups.h"

typedef struct {
    TlsEndpoint endpoint; /* with what OpenSSL's configuration fills in or forces */

    /* Why the program does not start or no handshake completes, or NULL. The rest is then the settings as written. */
    const char *failure;
    Location failure_location;
    gboolean lacks_post_quantum; /* the failure is only that this OpenSSL has no ML-KEM or ML-DSA */

    TlsVersions versions;  /* in which a handshake can complete; 0 where that is not known */
    const char *no_tls13;  /* why TLS 1.3 is allowed and cannot work, or NULL */
    gboolean groups_known; /* else `groups` are OpenSSL's defaults, which its configuration may change */
    GroupList groups;
    const char *groups_note; /* why they are not those that were written, or NULL */
    gboolean is_suite_b;     /* by the list of ciphers */
    gboolean has_rsa_transport;
    const char *safer_ciphers; /* in that case, a working cipher list without RSA key transport */
} Negotiation;

/* `defaults` is NULL where OpenSSL's configuration is not known. */
void negotiation_predict(Audit *audit, const TlsEndpoint *endpoint, const OpensslDefaults *defaults,
                         Generation generation, Negotiation *negotiation);
