/* What a FreeRADIUS configuration means: its sections, and its peers by src/main/client.c, realms.c and mainconfig.c.
 */
#include "config/formats.h"

#include "base/names.h"
#include "commands/audit/releases.h"
#include "config/freeradius/raddb.h"
#include "config/freeradius/syntax.h"
#include "config/freeradius/tls.h"
#include "config/freeradius/tunnels.h"
#include "record/cell.h"

#define REQUIRE "require_message_authenticator"

/* These brought "auto", limit_proxy_state, and the setting in security and home_server. Earlier releases obey only a
 * client's own yes or no, and only over UDP. */
#define SINCE_BLASTRADIUS "3.0.27 3.2.5"

static gboolean may_use_tcp(const Setting *client, const VirtualServers *servers)
{
    return freeradius_is(client, "proto", "tcp") || (freeradius_is(client, "proto", "*") && servers->listens_on_tcp);
}

/* The releases that added "auto" also took 1 and 0 in place of on and off. */
static void check_word(Audit *audit, const Setting *client, Answer is_new, const char *before)
{
    const char *word = freeradius_text(client, REQUIRE);
    if (is_new == ANSWER_NO && freeradius_is(client, REQUIRE, "auto 1 0"))
        audit_report(audit, tree_place(client, REQUIRE), "cannot-authenticate",
                     intern_printf("FreeRADIUS does not start with \"%s\" here. %s", word, before));
    else if (is_new == ANSWER_YES && freeradius_is(client, REQUIRE, "on off"))
        audit_report(audit, tree_place(client, REQUIRE), "cannot-authenticate",
                     intern_printf("From 3.2.5 FreeRADIUS does not start with \"%s\" here. Write yes.", word));
}

/* The default is "no", and from those releases "auto", which gives way to the first packet that lacks the attribute. */
static void judge_message_authenticator(Audit *audit, const Setting *peer, const VirtualServers *servers)
{
    const Setting *security = tree_section(tree_root(peer), "security");
    Answer is_new = releases_have(audit, peer->place, PROGRAM_FREERADIUS, SINCE_BLASTRADIUS);
    const char *before = releases_say_before(audit, peer->place, PROGRAM_FREERADIUS, SINCE_BLASTRADIUS);
    gboolean is_client = g_str_equal(peer->name, "client");
    gboolean obeys_own = is_new == ANSWER_YES || (is_client && !may_use_tcp(peer, servers));
    const Setting *owner = freeradius_find(peer, REQUIRE) ? peer : security;
    const Setting *limiter = freeradius_find(peer, "limit_proxy_state") ? peer : security;
    gboolean is_required = freeradius_is(owner, REQUIRE, FREERADIUS_YES);
    if (freeradius_is_unresolved(owner, REQUIRE)) {
        audit_report(audit, tree_place(owner, REQUIRE), "unknown-setting", REQUIRE " needs a variable.");
        return;
    }
    if (is_client)
        check_word(audit, peer, is_new, before);
    if (is_required && (owner == peer ? obeys_own : is_new == ANSWER_YES))
        return;
    const char *detail =
        "Nothing here requires it: the default is no, and from 3.2.5 auto, which any packet without it can turn off.";
    if (is_required)
        detail = intern_printf("The setting %s is ignored. %s",
                               owner != peer ? "in security"
                               : is_client   ? "for a client on TCP"
                                             : "in home_server",
                               before);
    else if (is_client && freeradius_is(limiter, "limit_proxy_state", FREERADIUS_YES))
        detail = is_new == ANSWER_YES
                     ? "limit_proxy_state stops the published attack, but packets are still not authenticated."
                     : intern_printf("limit_proxy_state is ignored. %s", before);
    else if (freeradius_is(owner, REQUIRE, "no false off 0"))
        detail = NULL;
    audit_report_row(audit, tree_place(peer, REQUIRE), "no-message-authenticator", detail,
                     obeys_own ? "no-message-authenticator" : "upgrade-for-message-authenticator", NULL);
}

/* A client, a home server, or a realm that names its own. */
static void judge_peer(Audit *audit, Setting *peer, const VirtualServers *servers)
{
    peer->place.name = intern_printf("%s %s", peer->name, peer->value ? peer->value : "");
    gboolean is_realm = g_str_equal(peer->name, "realm");
    if ((is_realm && !freeradius_find(peer, "authhost")) || freeradius_is(peer, "proto", "tls") ||
        freeradius_is(peer, "type", "acct coa") ||
        (!freeradius_find(peer, "secret") && !freeradius_find(peer, "$template")))
        return;
    rules_judge_radius(audit, tree_place(peer, "secret"),
                       freeradius_is_unresolved(peer, "secret") ? NULL : freeradius_text(peer, "secret"));
    if (is_realm)
        audit_report_row(audit, peer->place, "no-message-authenticator", "A realm with authhost cannot require it.",
                         "realm-message-authenticator", NULL);
    else
        judge_message_authenticator(audit, peer, servers);
}

static void note_peers_elsewhere(Audit *audit, const Setting *section)
{
    const char *name = freeradius_is(section, "read_clients", FREERADIUS_YES) ? "read_clients"
                       : freeradius_find(section, "dynamic_clients")          ? "dynamic_clients"
                       : g_str_equal(section->name, "proxy") && freeradius_is(section, "dynamic", FREERADIUS_YES)
                           ? "dynamic"
                           : NULL;
    if (name)
        audit_report(audit, tree_place(section, name), "unknown-setting",
                     "More peers, with their secrets, are loaded at run time.");
}

/* Gives how many sections were judged. */
static guint judge_sections(Audit *audit, const Setting *parent, const VirtualServers *servers)
{
    guint judged = 0;
    for (guint i = 0; i < parent->children->len; i++) {
        Setting *section = parent->children->pdata[i];
        if (!section->children || section->unresolved)
            continue;
        const char *name = section->name;
        Setting *tls = names_list_has("listen home_server", name) ? freeradius_section(section, "tls") : NULL;
        note_peers_elsewhere(audit, section);
        if (tls) {
            freeradius_judge_radsec(audit, tls, g_str_equal(name, "home_server"));
        } else if (g_str_equal(name, "eap") && (!parent->parent || g_str_equal(parent->name, "modules"))) {
            freeradius_judge_eap(audit, section, servers);
        } else if (names_list_has("client home_server realm", name)) {
            judge_peer(audit, section, servers);
        } else {
            judged += names_list_has("modules server clients", name) ? judge_sections(audit, section, servers) : 0;
            continue;
        }
        judged++;
    }
    return judged;
}

/* Then a site or module that was read beside it is not all that the audit saw of the server. */
static gboolean has_judged_eap_beside(const Audit *audit, const char *path)
{
    g_autofree char *folder = raddb_above(path);
    if (!folder)
        return FALSE;
    g_autofree char *enabled = g_build_filename(folder, "mods-enabled/eap", NULL);
    g_autofree char *available = g_build_filename(folder, "mods-available/eap", NULL);
    return audit_file_state(audit, enabled) == FILE_DONE || audit_file_state(audit, available) == FILE_DONE;
}

gboolean freeradius_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(Setting) root = freeradius_parse(audit, place, text, error);
    if (!root)
        return FALSE;
    g_auto(VirtualServers) servers = freeradius_read_servers(root);
    const Setting *caller = freeradius_find_call_without_eap(root);
    if (caller)
        audit_report(audit, caller->place, "unknown-setting", "This server calls eap, and no such module is included.");
    if (judge_sections(audit, root, &servers) == 0 && !has_judged_eap_beside(audit, place.file))
        audit_report(audit, place, "unknown-setting", "The file has no eap, client, home_server or RadSec section.");
    return TRUE;
}
