/* What one end allows in a TLS handshake, whichever format said it. Texts are interned. */
#pragma once

#include "commands/audit/inventory.h"

typedef enum {
    VERSION_1_0 = 1 << 0,
    VERSION_1_1 = 1 << 1,
    VERSION_1_2 = 1 << 2,
    VERSION_1_3 = 1 << 3,
    VERSION_BEFORE_1_3 = VERSION_1_3 - 1,
    VERSION_ANY = VERSION_1_3 | VERSION_BEFORE_1_3,
} TlsVersions;

typedef enum {
    KEY_RSA = 1 << 0,
    KEY_RSA_PSS = 1 << 1,
    KEY_P256 = 1 << 2,
    KEY_P384 = 1 << 3,
    KEY_P521 = 1 << 4,
    KEY_EDDSA = 1 << 5,
    KEY_ML_DSA = 1 << 6,
    KEY_OTHER_POST_QUANTUM = 1 << 7, /* only through a provider */
    KEY_OTHER = 1 << 8,
    KEYS_ECDSA = KEY_P256 | KEY_P384 | KEY_P521,
    KEYS_POST_QUANTUM = KEY_ML_DSA | KEY_OTHER_POST_QUANTUM,
    KEYS_ANY = 2 * KEY_OTHER - 1,
} KeyKinds;

/* A setting, or the line where it would stand. */
typedef struct {
    Site place;
    const char *text;   /* NULL where something else decides */
    gboolean unsaid;    /* what holds is the program's default */
    const char *change; /* in place of that of data/changes/, or NULL */
} Choice;

typedef struct {
    TlsVersions versions; /* 0 where the file does not decide them */
    TlsVersions insisted; /* those that OpenSSL's configuration cannot take away, as the program overrides it */
    Choice most;
    Choice least;
    Choice groups; /* as OpenSSL writes them */
    Choice ciphers;
    Choice signatures;
    const char *no_tls13; /* a sentence on why no setting can turn it on, or NULL */
    gboolean on_openssl;  /* whose configuration fills in what the file leaves open */
    gboolean is_client;   /* a supplicant: a server's OpenSSL configuration says nothing about it */
    gboolean is_remote;   /* on a device of its own, to which no OpenSSL configuration here applies */
    gboolean is_radsec;
    const char *around_tls13; /* lines that go around {}, a change that sets a version to TLS 1.3 */
    gboolean
        has_post_quantum_certificate; /* its own, or every CA that it trusts: it needs OpenSSL 3.5 to work at all */
    KeyKinds keys;                    /* of its own certificates; 0 where they are not known */
    guint rsa_bits;                   /* of its own key, if that is RSA */
    Site certificate;                 /* where that is named; may be without a file */
    gboolean no_dhe;                  /* it has no parameters for finite fields below TLS 1.3 */
    gboolean ignores_protocol;        /* OpenSSL's command of that name */
    gboolean sets_ciphers_first;      /* so that their @SECLEVEL decides which certificates load */
    gboolean lowers_security_level;   /* to 0 */
    gboolean no_rsa_key;              /* the server's key is known, and of another kind */
    Site password;                    /* without a file where none is sent */
    Site resumption;                  /* likewise */
} Handshake;

/* With every choice unsaid, at this place. */
Handshake handshake_new(Site place);

/* By "1.2" or "TLSv1.2"; 0 for anything else. */
TlsVersions handshake_version(const char *text);
TlsVersions handshake_range(TlsVersions least, TlsVersions most);

void handshake_add(Audit *audit, const Handshake *handshake);
void handshakes_judge(Audit *audit);
