/* The reader of each format. It fails where the file is so malformed that its owner would refuse it; the error then
 * gives the line, and nothing of what stands there. A reader may write into the text. */
#pragma once

#include "commands/audit/certificates.h"
#include "commands/audit/rules.h"
#include "config/tree.h"

#define FORMAT_CERTIFICATE "certificate"

typedef struct {
    const char *name;
    const char *pattern;
    gboolean (*read)(Audit *audit, Site place, char *text, GError **error); /* NULL for certificates */
    const char *also;                                                       /* a pattern that must match too, or NULL */
    const char *unless;                                                     /* one that must not */
    gboolean (*is_one)(const char *text);                                   /* where only parsing tells */
} Format;

/* By content. NULL where the text is NULL or of no known format. */
const Format *formats_recognise(Audit *audit, const char *text);

MUST_USE gboolean wpa_supplicant_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean hostapd_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean freeradius_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean openssl_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean network_manager_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean windows_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean apple_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean eap_config_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean radsecproxy_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean iwd_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean netplan_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean ifcfg_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean uci_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean onc_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean nps_read(Audit *audit, Site place, char *text, GError **error);
MUST_USE gboolean cisco_read(Audit *audit, Site place, char *text, GError **error);

gboolean netplan_is_one(const char *text);
gboolean onc_is_one(const char *text);

/* A capture is streamed from its file, so it may have any size. */
gboolean capture_is_one(const char *path);
MUST_USE gboolean capture_audit(Audit *audit, Site place, GError **error);

/* The XML inside a signed or binary Apple profile. NULL without an error where the bytes are neither. */
GBytes *apple_unwrap(GBytes *bytes, const char *path, GError **error);

/* What wpa_supplicant allows by default, for those who configure it. */
Handshake wpa_supplicant_defaults(Site place);
