/* By radsecproxy.conf(5) of releases 1.9 to 1.11. An unknown name is never repeated: it may be a misplaced secret. */
#include "config/radsecproxy/options.h"

#include "base/names.h"
#include "commands/audit/releases.h"
#include "record/finding.h"

#define TOP "top"
#define PEERS "client server"
#define LATER "1.12"

typedef enum { ONCE, REPEATED, SWITCH } Kind;

static const struct {
    const char *blocks;
    Kind kind;
    const char *names;
    const char *since;
} options[] = {
    {TOP, REPEATED,
     "ListenUDP ListenTCP ListenTLS ListenDTLS SourceUDP SourceTCP SourceTLS SourceDTLS AddTTL LogLevel"},
    {TOP, ONCE,
     "PidFile TTLAttribute LogDestination LogMAC LogKey FTicksReporting FTicksMAC FTicksKey FTicksSyslogFacility "
     "FTicksPrefix"},
    {TOP, SWITCH, "LogThreadId LogFullUsername LoopPrevention IPv4Only IPv6Only"},
    {TOP " server", SWITCH, "SNI", "1.10.0"},
    {TOP, SWITCH, "VerifyEAP", "1.11.0"},
    {TOP, SWITCH, "RequireMessageAuthenticator", LATER},
    {PEERS, ONCE, "Type Secret TLS Rewrite RewriteIn RewriteOut"},
    {PEERS, REPEATED, "Host MatchCertificateAttribute AddTTL"},
    {PEERS, SWITCH, "IPv4Only IPv6Only CertificateNameCheck TCPKeepalive"},
    {PEERS, ONCE, "ServerName", "1.10.0"},
    {PEERS, ONCE, "PSKidentity PSKkey", "1.11.0"},
    {PEERS, SWITCH, "RequireMessageAuthenticator", "1.11.0"},
    {PEERS, SWITCH, "CertificateCNCheck", LATER},
    {PEERS, REPEATED, "IdleTimeout", LATER},
    {"client", ONCE, "RewriteAttribute FTicksVISCOUNTRY FTicksVISINST"},
    {"client", REPEATED, "DuplicateInterval"},
    {"client", SWITCH, "RequireMessageAuthenticatorProxy", "1.11.0"},
    {"server", ONCE, "Port StatusServer DynamicLookupCommand"},
    {"server", REPEATED, "Source RetryInterval RetryCount"},
    {"server", SWITCH, "LoopPrevention BlockingStartup"},
    {"server", ONCE, "SNIservername", "1.10.0"},
    {"server", REPEATED, "DTLSForceMTU", "1.10.0"},
    {"realm", REPEATED, "Server AccountingServer"},
    {"realm", ONCE, "ReplyMessage"},
    {"realm", SWITCH, "AccountingResponse"},
    {"realm", SWITCH, "AccountingLog", "1.10.0"},
    {"tls", ONCE,
     "CACertificateFile CACertificatePath CertificateFile CertificateKeyFile CertificateKeyPassword CipherList "
     "CipherSuites TLSVersion DTLSVersion DHFile"},
    {"tls", REPEATED, "CacheExpiry PolicyOID"},
    {"tls", SWITCH, "CRLCheck"},
    {"rewrite", SWITCH, "WhitelistMode"},
    {"rewrite", REPEATED,
     "AddAttribute AddVendorAttribute SupplementAttribute SupplementVendorAttribute ModifyAttribute "
     "ModifyVendorAttribute RemoveAttribute RemoveVendorAttribute WhitelistAttribute WhitelistVendorAttribute"},
};

/* A file that old releases refuse cannot be running on one, so an unknown release is taken to be new enough. */
void radsecproxy_need_release(Audit *audit, Site place, const char *since)
{
    Answer answer = releases_have(audit, place, PROGRAM_RADSECPROXY, since);
    gboolean is_unknown = releases_have(audit, place, PROGRAM_RADSECPROXY, "1.11.0") == ANSWER_DEPENDS;
    if (answer == ANSWER_NO && is_unknown)
        audit_report(audit, place, "unknown-setting", "No radsecproxy up to 1.11.3 starts with this option here.");
    else if (answer == ANSWER_NO)
        audit_report(audit, place, "cannot-authenticate",
                     intern_printf("radsecproxy takes this setting only from %s on.", since));
    else if (answer == ANSWER_DEPENDS)
        audit_assume(audit, intern_printf("%s is read by radsecproxy %s or later. An older one does not start with it.",
                                          place.file, since));
}

static void check_option(Audit *audit, const char *block, const Setting *option)
{
    gsize row = 0;
    while (row < G_N_ELEMENTS(options) &&
           !(names_list_has(options[row].blocks, block) && names_list_has(options[row].names, option->name)))
        row++;
    const char *fault = row == G_N_ELEMENTS(options) ? "radsecproxy has no such option here."
                        : options[row].kind == SWITCH && !names_list_has("on off", option->value)
                            ? "radsecproxy takes only on or off here."
                        : options[row].kind == ONCE && tree_find(option->parent, option->name) != option
                            ? "This option is set again below, which radsecproxy refuses."
                            : NULL;
    if (fault)
        audit_report(audit, option->place, "cannot-authenticate", fault);
    else if (options[row].since)
        radsecproxy_need_release(audit, option->place, options[row].since);
}

void radsecproxy_check_options(Audit *audit, const Setting *root)
{
    for (guint i = 0; i < root->children->len; i++) {
        const Setting *item = root->children->pdata[i];
        if (!item->children)
            check_option(audit, TOP, item);
        else if (!names_list_has(PEERS " realm tls rewrite", item->name))
            audit_report(audit, item->place, "cannot-authenticate", "radsecproxy has no such type of block.");
        else
            for (guint j = 0; j < item->children->len; j++)
                check_option(audit, item->name, item->children->pdata[j]);
    }
}
