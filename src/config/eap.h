/* EAP methods, and a supplicant's settings for one network. */
#pragma once

#include "config/endpoint.h"

/* Lists of methods are words in any letter case, separated by spaces. */
#define METHODS_WITH_TUNNEL "peap ttls fast teap"
#define METHODS_WITH_TLS "tls " METHODS_WITH_TUNNEL

/* Takes a number of IANA's registry of EAP types. Returns "unknown" for one that pqtoll does not know. */
const char *config_method_name(guint64 type);
gboolean config_method_is_known(const char *name);

typedef enum {
    MATCH_EXACT,
    MATCH_SUFFIX,    /* the name, and any below it */
    MATCH_WILDCARD,  /* a * stands for a label, or for a part of one */
    MATCH_REGEX,     /* as in Windows: a name with a * is a regular expression */
    MATCH_SUBSTRING, /* anywhere in the subject */
} NameMatch;

/* As in TlsEndpoint, a Location whose file is NULL means that the setting is absent. */
typedef struct {
    Location where; /* of the methods */
    const char *methods;
    Location inner;
    gboolean inner_is_certificate; /* else a tunnel carries a password */

    Location trust;
    gboolean validates;     /* the server's certificate, at all */
    gboolean trusts_all;    /* every CA of the system */
    gboolean trusts_public; /* at least one public CA */
    gboolean trusts_only_post_quantum;
    gboolean pins_server; /* by the digest of its certificate */
    struct {
        NameMatch match;
        const char *names; /* separated by semicolons; any one will do */
    } name_checks[4];      /* the server must pass them all */
    guint name_check_count;
    Location prompt;                 /* the setting by which the user may accept an unknown server */
    Location anonymous;              /* the setting by which an anonymous server may provision EAP-FAST */
    const char *fixed_rsa_transport; /* a sentence on why it always offers RSA key transport, or NULL */
    TlsEndpoint endpoint;
} ClientProfile;

/* Returns a profile that checks nothing, with every location at `where`. */
ClientProfile profile_new(Location where);
void profile_add(ConfigFacts *facts, ClientProfile *profile);

/* Adds a check of the server's name, unless `names` is NULL or holds none. */
void profile_check_names(ClientProfile *profile, NameMatch match, const char *names);

/* Sets the CAs that it trusts, from a file and from a folder. Either may be all zeros. */
void profile_set_cas(ClientProfile *profile, Certificates in_file, Certificates in_folder);

/* Sets the client's own certificate, which it sends in EAP-TLS. */
void profile_set_certificate(ClientProfile *profile, Certificates client);
