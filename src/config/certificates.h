/* Reads the certificates that a configuration names, and adds them to the facts. */
#pragma once

#include "config/facts.h"

/* A file or folder with more CAs than this is taken for a system's public roots, which number about 150. */
enum { MOST_PRIVATE_CAS = 50 };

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

/* A summary of the certificates in one file or folder. */
typedef struct {
    gboolean may_be_rsa; /* the first one's key */
    gboolean are_public; /* a system's bundle of public CAs, by its path or its size */
    KeyKinds key;        /* the first one's; 0 where it was not read */
    guint key_bits;
    gboolean are_post_quantum; /* every one's key */
    gboolean has_post_quantum; /* any key or signature */
    gboolean has_public;       /* such a bundle, or any public CA's root: strangers get certificates from it */
} Certificates;

/* Each adds FACT_CERTIFICATES, or FACT_UNKNOWN_CERTIFICATE with the cause. `what` names the bytes in that cause.
 * `password` is the one that the configuration gives for PKCS#12, or NULL. */
Certificates certificates_add(ConfigFacts *facts, Location where, CertificateUse use, GBytes *bytes, const char *what);
Certificates certificates_add_pem(ConfigFacts *facts, Location where, CertificateUse use, const char *text);
Certificates certificates_add_base64(ConfigFacts *facts, Location where, CertificateUse use, const char *text,
                                     const char *password);

/* `path` is as the configuration gives it. A folder stands for the certificates in it. */
Certificates certificates_add_file(ConfigFacts *facts, Location where, CertificateUse use, const char *path,
                                   const char *password);

/* The same for the path in the first of the settings `names` that is set. Returns zeros where none is. */
Certificates certificates_add_setting(ConfigFacts *facts, const Setting *section, const char *names,
                                      CertificateUse use);

/* For a file of certificates that no configuration names. */
MUST_USE gboolean certificates_read(ConfigFacts *facts, Location where, GBytes *bytes, GError **error);

/* `text` is a SHA-1 or SHA-256 digest in hexadecimal. */
void certificates_add_thumbprint(ConfigFacts *facts, Location where, const char *text);

/* Adds a fault where a private key is not its certificate's. Adds nothing where either file is missing or the key is
 * encrypted: folders are often copied without their keys. */
void private_key_check(ConfigFacts *facts, Location where, const char *key_path, const char *certificate_path);

/* Whether it is the path, on any machine, of a root of the ca-certificates package. Local additions are not. */
gboolean certificates_is_public_path(const char *path);
