/* The configuration of Windows' Network Policy Server, as Export-NpsConfiguration or netsh writes it. An object has its
 * settings in Properties and further objects in Children. NPS has no TLS 1.3. */
#include "base/names.h"
#include "config/xml.h"

/* AUTHENTICATION_TYPE of the Windows SDK's sdoias.h. */
static const struct {
    const char *numbers;
    const char *name;
} plain_methods[] = {{"1", "PAP"}, {"2", "CHAP"}, {"3 9", "MS-CHAP"}, {"4 10", "MS-CHAPv2"}};
#define AUTHENTICATION_EAP "5 11"
#define AUTHENTICATION_NONE "7"

/* Offsets in msEAPConfiguration for PEAP, as seen in exports. Numbers have 4 bytes, the lowest first. */
enum { EAP_TLS = 13, EAP_PEAP = 25, HASH_SIZE_AT = 32, HASH_AT = 36, SHA1_BYTES = 20, INNER_AT = 60 };

static const Setting *child(const Setting *object, const char *name)
{
    return tree_section(tree_section(object, "Children"), name);
}

static const Setting *first_child(const Setting *object)
{
    return tree_first(tree_section(object, "Children"));
}

static const Setting *property(const Setting *object, const char *name)
{
    return tree_section(tree_section(object, "Properties"), name);
}

static Location location_of(const Setting *object, const Setting *element)
{
    Location where = xml_location(object->where, element);
    where.name = g_intern_string(object->name);
    return where;
}

/* Returns the 32-bit number at a byte offset of a hexadecimal text; 0 past its end. */
static guint32 number_at(const char *hex, gsize offset)
{
    char digits[9] = {0};
    if (strlen(hex) >= 2 * offset + 8)
        memcpy(digits, hex + 2 * offset, 8);
    return GUINT32_SWAP_LE_BE((guint32)g_ascii_strtoull(digits, NULL, 16));
}

/* A secret is empty where it comes from a template, which is exported apart. */
static void describe_secret(ConfigFacts *facts, const Setting *object, const char *name)
{
    const Setting *secret = property(object, name);
    facts_add_radius(facts, location_of(object, secret), secret && *secret->value ? secret->value : NULL);
}

static void describe_client(ConfigFacts *facts, const Setting *client)
{
    const Setting *required = property(client, "Require_Signature");
    if (xml_is(property(client, "Radius_Client_Enabled"), "0"))
        return;
    describe_secret(facts, client, "Shared_Secret");
    if (!xml_is(required, "1"))
        facts_add(facts, FACT_OPTIONAL_MESSAGE_AUTHENTICATOR, location_of(client, required),
                  "This client need not send it. The export does not show the server's RequireMsgAuth.");
}

static void describe_remote_server(ConfigFacts *facts, const Setting *server)
{
    const Setting *accounting = property(server, "Accounting_Secret");
    describe_secret(facts, server, "Authentication_Secret");
    if (accounting && *accounting->value)
        describe_secret(facts, server, "Accounting_Secret");
    facts_add(facts, FACT_UNKNOWN_SETTING, location_of(server, NULL),
              "The export does not show whether RequireMsgAuth refuses answers without Message-Authenticator.");
}

static const char *peap_settings(const Setting *profile)
{
    g_autoptr(GPtrArray) all = xml_search_all(profile, "msEAPConfiguration");
    for (guint i = 0; i < all->len; i++) {
        const char *hex = ((const Setting *)all->pdata[i])->value;
        if (number_at(hex, 0) == EAP_PEAP && number_at(hex, HASH_SIZE_AT) == SHA1_BYTES &&
            strlen(hex) >= (gsize)2 * INNER_AT)
            return hex;
    }
    return "";
}

/* An inner method has a version, its size and its type. */
static gboolean has_only_inner_tls(const char *peap)
{
    return number_at(peap, INNER_AT + 8) == EAP_TLS && INNER_AT + number_at(peap, INNER_AT + 4) == strlen(peap) / 2;
}

static void describe_eap_type(ConfigFacts *facts, Location where, guint32 type, const char *peap)
{
    const char *method = config_method_name(type);
    facts_add(facts, FACT_EAP_METHODS, where, method);
    if (!names_list_has_any(method, METHODS_WITH_TLS))
        return;
    TlsEndpoint endpoint = endpoint_new(where);
    endpoint.versions = VERSION_BEFORE_1_3;
    endpoint.no_tls13 = "NPS has no TLS 1.3.";
    if (type != EAP_TLS && !(type == EAP_PEAP && has_only_inner_tls(peap)))
        endpoint.password = where;
    endpoint_add(facts, &endpoint);
    g_autofree char *thumbprint = *peap ? g_strndup(peap + (gsize)2 * HASH_AT, (gsize)2 * SHA1_BYTES) : NULL;
    if (type == EAP_PEAP && thumbprint)
        certificates_add_thumbprint(facts, where, thumbprint);
    else
        facts_add(facts, FACT_UNKNOWN_CERTIFICATE, where, "The server's is in Windows' certificate store.");
}

static void describe_eap(ConfigFacts *facts, const Setting *profile)
{
    g_autoptr(GPtrArray) types = xml_search_all(profile, "msNPAllowedEapType");
    const char *peap = peap_settings(profile);
    if (types->len == 0)
        facts_add(facts, FACT_UNKNOWN_SETTING, location_of(profile, NULL), "EAP is allowed, and no method is named.");
    for (guint i = 0; i < types->len; i++) {
        const Setting *type = types->pdata[i];
        describe_eap_type(facts, location_of(profile, type), number_at(type->value, 0), peap);
    }
}

static void describe_methods(ConfigFacts *facts, const Setting *profile)
{
    g_autoptr(GPtrArray) types = xml_search_all(profile, "msNPAuthenticationType2");
    gboolean has_eap = FALSE;
    if (types->len == 0)
        facts_add(facts, FACT_UNKNOWN_SETTING, location_of(profile, NULL),
                  "The policy names no authentication method.");
    for (guint i = 0; i < types->len; i++) {
        const Setting *type = types->pdata[i];
        Location where = location_of(profile, type);
        gsize row = 0;
        while (row < G_N_ELEMENTS(plain_methods) && !xml_is(type, plain_methods[row].numbers))
            row++;
        if (xml_is(type, AUTHENTICATION_EAP))
            has_eap = TRUE;
        else if (row < G_N_ELEMENTS(plain_methods))
            facts_add(facts, FACT_PLAIN_PASSWORD, location_of(profile, NULL), plain_methods[row].name);
        else
            facts_add(facts, FACT_UNKNOWN_SETTING, where,
                      xml_is(type, AUTHENTICATION_NONE) ? "The policy lets clients in without authentication."
                                                        : "A method here is not one that pqtoll knows.");
    }
    if (has_eap)
        describe_eap(facts, profile);
}

/* A policy has the conditions, and the profile of the same name the methods. */
static gboolean is_enabled(const Setting *policies, const Setting *profile)
{
    return !xml_is(property(child(policies, profile->name), "Policy_Enabled"), "0");
}

static void describe_policies(ConfigFacts *facts, const Setting *service)
{
    for (const Setting *profile = first_child(child(service, "RadiusProfiles")); profile; profile = profile->next)
        if (is_enabled(child(service, "NetworkPolicy"), profile) && !xml_is(property(profile, "msNPAllowDialin"), "0"))
            describe_methods(facts, profile);
    for (const Setting *profile = first_child(child(service, "Proxy_Profiles")); profile; profile = profile->next) {
        if (!is_enabled(child(service, "Proxy_Policies"), profile))
            continue;
        if (xml_is(property(profile, "msAuthProviderType"), "0"))
            facts_add(facts, FACT_UNKNOWN_SETTING, location_of(profile, NULL),
                      "The policy accepts users without validating their credentials.");
        else if (xml_is(property(profile, "msOverrideRAPAuth"), "1"))
            describe_methods(facts, profile);
    }
}

void nps_describe(ConfigFacts *facts, Setting *root)
{
    Location where = root->where;
    const Setting *service = child(tree_first(root), "Microsoft_Internet_Authentication_Service");
    const Setting *clients = child(child(child(service, "Protocols"), "Microsoft_Radius_Protocol"), "Clients");
    if (!clients || !child(service, "RadiusProfiles"))
        facts_add(facts, FACT_UNKNOWN_SETTING, where, "The export lacks its list of clients or of policies.");
    for (const Setting *object = first_child(clients); object; object = object->next)
        describe_client(facts, object);
    for (const Setting *group = first_child(child(service, "RADIUS_Server_Groups")); group; group = group->next)
        for (const Setting *object = first_child(child(group, "Servers")); object; object = object->next)
            describe_remote_server(facts, object);
    describe_policies(facts, service);
    facts_assume(facts,
                 "The clients and policies that %s disables stay off, and no user's account "
                 "overrides a policy that denies access.",
                 where.file);
}
