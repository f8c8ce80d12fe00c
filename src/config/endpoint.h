/* What one end of a TLS connection allows, and whom it trusts, whichever format said it. Texts are interned. A Location
 * whose file is NULL means that the setting is absent. */
#pragma once

#include "config/certificates.h"

typedef enum {
    VERSION_1_0 = 1 << 0,
    VERSION_1_1 = 1 << 1,
    VERSION_1_2 = 1 << 2,
    VERSION_1_3 = 1 << 3,
    VERSION_BEFORE_1_3 = VERSION_1_3 - 1,
    VERSION_ANY = VERSION_1_3 | VERSION_BEFORE_1_3,
} TlsVersions;

/* By bit of TlsVersions: "1.0" to "1.3". */
extern const char *const endpoint_version_names[4];

/* A setting, or the line where it would stand. */
typedef struct {
    Location where;
    const char *text;      /* NULL where something else decides */
    gboolean is_default;   /* the file does not set it */
    const char *rewritten; /* where the line holds other flags too: the line with only this choice changed; or NULL */
} Choice;

typedef struct {
    TlsVersions versions; /* 0 where the file does not decide them */
    TlsVersions forced;   /* those that OpenSSL's configuration cannot take away, as the program overrides it */
    Choice most;          /* rewritten to allow TLS 1.3 */
    Choice least;         /* rewritten to allow only TLS 1.3 */
    Choice groups;        /* these three in OpenSSL's notation */
    Choice ciphers;
    Choice signatures;
    const char *no_tls13; /* a sentence on why no setting can turn it on, or NULL */
    gboolean on_openssl;  /* OpenSSL's configuration fills in what the file leaves open */
    gboolean is_client;   /* a supplicant: a server's OpenSSL configuration says nothing about it */
    gboolean is_remote;   /* on a device of its own, to which no OpenSSL configuration here applies */
    gboolean is_radsec;
    gboolean is_to_home_server;            /* a proxy's outgoing connection */
    gboolean has_post_quantum_certificate; /* its own, or every CA that it trusts; so it needs OpenSSL 3.5 */
    KeyKinds keys;                         /* of its own certificates; 0 where they are not known */
    guint rsa_bits;                        /* of its own key, if that is RSA */
    Location certificate;                  /* the setting that names its own */
    gboolean no_dhe;                       /* it has no parameters for finite fields below TLS 1.3 */
    gboolean ignores_protocol;             /* it overrides the "Protocol" command of OpenSSL's configuration */
    gboolean sets_ciphers_first;           /* so that their @SECLEVEL decides which certificates load */
    gboolean lowers_security_level;        /* to 0 */
    gboolean no_rsa_key;                   /* the server's key is known, and of another kind */
    Location password;                     /* the setting by which a password is sent inside TLS */
    Location resumption;                   /* the setting that allows it */
} TlsEndpoint;

/* Returns an endpoint with every choice at its default, and at `where`. */
TlsEndpoint endpoint_new(Location where);
void endpoint_add(ConfigFacts *facts, const TlsEndpoint *endpoint);

/* Returns the setting `name` as a choice, or `fallback` where it is missing or empty. */
Choice endpoint_choice(const Setting *section, const char *name, Choice fallback);

/* Reads "1.2" or "TLSv1.2". Returns 0 for anything else. */
TlsVersions endpoint_version(const char *text);
TlsVersions endpoint_range(TlsVersions least, TlsVersions most);

/* How an EAP server or a RadSec peer checks the other end's certificate. */
typedef struct {
    gboolean is_radsec;
    Choice no_certificate; /* the setting by which it asks for none */
    Location public_cas;   /* the setting by which it trusts a public CA */
    gboolean checks_name;
    gboolean checks_more; /* the issuer, an attribute or a policy; what that admits is not known */
    Location any_server;  /* the setting by which it takes a server of any name */
} PeerTrust;

void endpoint_add_trust(ConfigFacts *facts, PeerTrust trust);
