/* Judges each link of the certificate chains that a configuration names. */
#pragma once

#include "commands/audit/handshake.h"

typedef enum {
    USE_SERVER, /* a leaf, perhaps with its issuers */
    USE_CLIENT,
    USE_SERVER_CA, /* what is trusted */
    USE_CLIENT_CA,
    USE_UNSTATED, /* given on its own: its extensions tell */
} CertificateUse;

typedef struct {
    Site place;
    const char *hex;
} Thumbprint;

typedef struct {
    gboolean may_be_rsa; /* the first one's key */
    gboolean are_public; /* a system's bundle of public CAs, by its path or its size */
    KeyKinds key;        /* the first one's; 0 where it was not read */
    guint key_bits;
    gboolean are_post_quantum; /* every one's key */
    gboolean has_post_quantum; /* any key or signature */
    gboolean has_public;       /* such a bundle, or any public CA's root: strangers get certificates from it */
} Certificates;

/* What cannot be read is reported as unknown. `what` names the bytes in that finding. */
Certificates certificates_judge(Audit *audit, Site place, CertificateUse use, GBytes *bytes, const char *what);
Certificates certificates_judge_base64(Audit *audit, Site place, CertificateUse use, const char *text);

/* A path as the configuration gives it. A folder stands for the certificates in it. */
Certificates certificates_judge_file(Audit *audit, Site place, CertificateUse use, const char *path);

/* The same for what may be PKCS#12, with the password that the configuration gives, or NULL. */
Certificates certificates_unlock_base64(Audit *audit, Site place, CertificateUse use, const char *text,
                                        const char *password);
Certificates certificates_unlock_file(Audit *audit, Site place, CertificateUse use, const char *path,
                                      const char *password);

/* A file of certificates, given on its own. */
MUST_USE gboolean certificates_read(Audit *audit, Site place, GBytes *bytes, GError **error);

/* A certificate named by its SHA-1 or SHA-256 digest is unknown, unless it is among the audited files. */
void certificates_note_thumbprint(Audit *audit, Site place, const char *text);
void certificates_match_thumbprints(Audit *audit);
