/* The rules that several formats share: EAP methods, a client's trust in its server, RADIUS secrets, Wi-Fi ciphers. */
#pragma once

#include "commands/audit/certificates.h"
#include "commands/audit/server_names.h"

/* Lists of methods are words in any letter case, separated by spaces. */
#define METHODS_WITH_TUNNEL "peap ttls fast teap"
#define METHODS_WITH_TLS "tls " METHODS_WITH_TUNNEL

typedef struct {
    Site place; /* of the methods */
    const char *methods;
    Site inner;
    gboolean inner_is_certificate; /* else a tunnel carries a password */

    Site trust;
    gboolean validates;     /* the server's certificate, at all */
    gboolean trusts_all;    /* every CA of the system */
    gboolean trusts_public; /* at least one public CA */
    gboolean trusts_only_post_quantum;
    gboolean checks_name;
    const char *name_flaw; /* why a check that the file has does not count, or NULL */
    Site prompt;           /* without a file where the user is never asked */
    Site anonymous;        /* likewise where EAP-FAST may not be provisioned by an anonymous server */
    Handshake handshake;
} Supplicant;

/* With every place at this one, and nothing checked. */
Supplicant rules_new_supplicant(Site place);

/* Notes one check of the server's name, which sets checks_name unless it admits strangers. `names` are separated by
 * semicolons; NULL or none is no check. Where a client has several checks, the server must pass them all. */
void rules_check_names(Supplicant *supplicant, NameMatch match, const char *names);

/* Notes the CAs that it trusts, from a file and from a folder. Either may be all zeros. */
void rules_note_cas(Supplicant *supplicant, Certificates in_file, Certificates in_folder);

/* Notes the client's own certificate, which it sends in EAP-TLS. */
void rules_note_client(Supplicant *supplicant, Certificates client);

void rules_judge_supplicant(Audit *audit, const Supplicant *supplicant);

/* The methods that may run outside a tunnel. */
void rules_judge_methods(Audit *audit, Site place, const char *methods);
gboolean rules_have_any(const char *list, const char *wanted);

/* By its number in IANA's registry; "unknown" where it is not one of ours. */
const char *rules_method_name(guint64 type);

/* A public CA is trusted. That is the risk `id`, unless a further check, which is not assessed, narrows it. */
void rules_judge_public_cas(Audit *audit, Site place, const char *id, gboolean is_narrowed);

/* RADIUS without TLS. The secret is NULL where it cannot be resolved. */
void rules_judge_radius(Audit *audit, Site place, const char *secret);

/* The ciphers in use, as hostap names them. */
void rules_judge_ciphers(Audit *audit, Site place, const char *ciphers);

/* Those that a client accepts. The access point picks, so a broken one counts only where there is no other. */
void rules_judge_accepted_ciphers(Audit *audit, Site place, const char *ciphers);
