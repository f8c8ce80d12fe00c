/* What a FreeRADIUS configuration means: its sections, and its peers by src/main/client.c, realms.c and mainconfig.c.
 */
#include "base/names.h"
#include "config/freeradius/raddb.h"
#include "config/freeradius/syntax.h"
#include "config/freeradius/tunnels.h"
#include "config/releases.h"

#define REQUIRE "require_message_authenticator"

/* The fix brought "auto", limit_proxy_state, and the setting in security and home_server. Earlier releases obey only a
 * client's own yes or no, and only over UDP. */
static const Feature blastradius_fix = {"freeradius", "blastradius_fix"};

static gboolean may_use_tcp(const Setting *client, const VirtualServers *servers)
{
    return freeradius_is(client, "proto", "tcp") || (freeradius_is(client, "proto", "*") && servers->listens_on_tcp);
}

/* The releases that added "auto" also took 1 and 0 in place of on and off. */
static void check_word(ConfigFacts *facts, const Setting *client, Support is_new)
{
    const char *word = freeradius_text(client, REQUIRE);
    if (is_new == SUPPORT_NONE && freeradius_is(client, REQUIRE, "auto 1 0"))
        facts_add(facts, FACT_FAULT, tree_location(client, REQUIRE),
                  intern_printf("FreeRADIUS does not start with \"%s\" here.", word))
            ->without = blastradius_fix;
    else if (is_new == SUPPORT_ALL && freeradius_is(client, REQUIRE, "on off"))
        facts_add(facts, FACT_FAULT, tree_location(client, REQUIRE),
                  intern_printf("From 3.2.5 FreeRADIUS does not start with \"%s\" here. Write yes.", word));
}

/* The default is "no", and from those releases "auto", which gives way to the first packet that lacks the attribute. */
static void describe_message_authenticator(ConfigFacts *facts, const Setting *peer, const VirtualServers *servers)
{
    const Setting *security = tree_section(tree_root(peer), "security");
    Support is_new = releases_have(facts, peer->where, blastradius_fix);
    gboolean is_client = g_str_equal(peer->name, "client");
    gboolean obeys_own = is_new == SUPPORT_ALL || (is_client && !may_use_tcp(peer, servers));
    const Setting *owner = freeradius_find(peer, REQUIRE) ? peer : security;
    const Setting *limiter = freeradius_find(peer, "limit_proxy_state") ? peer : security;
    gboolean is_required = freeradius_is(owner, REQUIRE, FREERADIUS_YES);
    if (freeradius_is_unresolved(owner, REQUIRE)) {
        facts_add(facts, FACT_UNKNOWN_SETTING, tree_location(owner, REQUIRE), REQUIRE " needs a variable.");
        return;
    }
    if (is_client)
        check_word(facts, peer, is_new);
    if (is_required && (owner == peer ? obeys_own : is_new == SUPPORT_ALL))
        return;
    Fact *fact = facts_add(
        facts, FACT_OPTIONAL_MESSAGE_AUTHENTICATOR, tree_location(peer, REQUIRE),
        "Nothing here requires it: the default is no, and from 3.2.5 auto, which any packet without it can turn off.");
    fact->requirement = obeys_own ? REQUIREMENT_AVAILABLE : REQUIREMENT_IN_LATER_RELEASE;
    gboolean is_limited = is_client && freeradius_is(limiter, "limit_proxy_state", FREERADIUS_YES);
    if (is_required || (is_limited && is_new != SUPPORT_ALL))
        fact->without = blastradius_fix;
    if (is_required)
        fact->text = intern_printf("The setting %s is ignored.", owner != peer ? "in security"
                                                                 : is_client   ? "for a client on TCP"
                                                                               : "in home_server");
    else if (is_limited)
        fact->text = is_new == SUPPORT_ALL
                         ? "limit_proxy_state stops the published attack, but packets are still not authenticated."
                         : "limit_proxy_state is ignored.";
    else if (freeradius_is(owner, REQUIRE, "no false off 0"))
        fact->text = NULL;
}

/* A client, a home server, or a realm that names its own. */
static void describe_peer(ConfigFacts *facts, Setting *peer, const VirtualServers *servers)
{
    peer->where.name = intern_printf("%s %s", peer->name, peer->value ? peer->value : "");
    gboolean is_realm = g_str_equal(peer->name, "realm");
    if ((is_realm && !freeradius_find(peer, "authhost")) || freeradius_is(peer, "proto", "tls") ||
        freeradius_is(peer, "type", "acct coa") ||
        (!freeradius_find(peer, "secret") && !freeradius_find(peer, "$template")))
        return;
    facts_add_radius(facts, tree_location(peer, "secret"),
                     freeradius_is_unresolved(peer, "secret") ? NULL : freeradius_text(peer, "secret"));
    if (is_realm)
        facts_add(facts, FACT_OPTIONAL_MESSAGE_AUTHENTICATOR, peer->where, "A realm with authhost cannot require it.")
            ->requirement = REQUIREMENT_NOT_IN_REALM;
    else
        describe_message_authenticator(facts, peer, servers);
}

static void note_peers_elsewhere(ConfigFacts *facts, const Setting *section)
{
    const char *name = freeradius_is(section, "read_clients", FREERADIUS_YES) ? "read_clients"
                       : freeradius_find(section, "dynamic_clients")          ? "dynamic_clients"
                       : g_str_equal(section->name, "proxy") && freeradius_is(section, "dynamic", FREERADIUS_YES)
                           ? "dynamic"
                           : NULL;
    if (name)
        facts_add(facts, FACT_UNKNOWN_SETTING, tree_location(section, name),
                  "More peers, with their secrets, are loaded at run time.");
}

/* Returns how many sections it described. */
static guint describe_sections(ConfigFacts *facts, const Setting *parent, const VirtualServers *servers)
{
    guint described = 0;
    for (Setting *section = tree_first(parent); section; section = section->next) {
        if (!section->children || section->unresolved)
            continue;
        const char *name = section->name;
        Setting *tls = names_list_has("listen home_server", name) ? freeradius_section(section, "tls") : NULL;
        note_peers_elsewhere(facts, section);
        if (tls) {
            freeradius_describe_radsec(facts, tls, g_str_equal(name, "home_server"));
        } else if (g_str_equal(name, "eap") && (!parent->parent || g_str_equal(parent->name, "modules"))) {
            freeradius_describe_eap(facts, section, servers);
        } else if (names_list_has("client home_server realm", name)) {
            describe_peer(facts, section, servers);
        } else {
            described +=
                names_list_has("modules server clients", name) ? describe_sections(facts, section, servers) : 0;
            continue;
        }
        described++;
    }
    return described;
}

/* Whether the eap module of the same FreeRADIUS folder has been read. */
static gboolean has_read_eap_beside(const ConfigFacts *facts, const char *path)
{
    g_autofree char *folder = raddb_above(path);
    if (!folder)
        return FALSE;
    g_autofree char *enabled = g_build_filename(folder, "mods-enabled/eap", NULL);
    g_autofree char *available = g_build_filename(folder, "mods-available/eap", NULL);
    return config_file_state(facts->files, enabled) == FILE_DONE ||
           config_file_state(facts->files, available) == FILE_DONE;
}

void freeradius_describe(ConfigFacts *facts, Setting *root)
{
    g_auto(VirtualServers) servers = freeradius_read_servers(root);
    const Setting *caller = freeradius_find_call_without_eap(root);
    if (caller)
        facts_add(facts, FACT_UNKNOWN_SETTING, caller->where, "This server calls eap, and no such module is included.");
    if (describe_sections(facts, root, &servers) == 0 && !has_read_eap_beside(facts, root->where.file))
        facts_add(facts, FACT_UNKNOWN_SETTING, root->where,
                  "The file has no eap, client, home_server or RadSec section.");
}
