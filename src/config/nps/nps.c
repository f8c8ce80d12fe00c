/* The configuration of Windows' Network Policy Server, as Export-NpsConfiguration or netsh writes it. An object has its
 * settings in Properties and further objects in Children. NPS has no TLS 1.3. */
#include "config/formats.h"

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

/* NULL past the last. */
static const Setting *child_at(const Setting *object, guint i)
{
    const Setting *children = tree_section(object, "Children");
    return children && i < children->children->len ? children->children->pdata[i] : NULL;
}

static const Setting *property(const Setting *object, const char *name)
{
    return tree_section(tree_section(object, "Properties"), name);
}

static Site place_of(const Setting *object, const Setting *element)
{
    Site place = xml_place(object->place, element);
    place.name = g_intern_string(object->name);
    return place;
}

/* At an offset in bytes of a hexadecimal text; 0 past its end. */
static guint32 number_at(const char *hex, gsize offset)
{
    char digits[9] = {0};
    if (strlen(hex) >= 2 * offset + 8)
        memcpy(digits, hex + 2 * offset, 8);
    return GUINT32_SWAP_LE_BE((guint32)g_ascii_strtoull(digits, NULL, 16));
}

/* It is empty where it comes from a template, which is exported apart. */
static void judge_secret(Audit *audit, const Setting *object, const char *name)
{
    const Setting *secret = property(object, name);
    rules_judge_radius(audit, place_of(object, secret), secret && *secret->value ? secret->value : NULL);
}

static void judge_client(Audit *audit, const Setting *client)
{
    const Setting *required = property(client, "Require_Signature");
    if (xml_is(property(client, "Radius_Client_Enabled"), "0"))
        return;
    judge_secret(audit, client, "Shared_Secret");
    if (!xml_is(required, "1"))
        audit_report(audit, place_of(client, required), "no-message-authenticator",
                     "This client need not send it. The export does not show the server's RequireMsgAuth.");
}

static void judge_remote_server(Audit *audit, const Setting *server)
{
    const Setting *accounting = property(server, "Accounting_Secret");
    judge_secret(audit, server, "Authentication_Secret");
    if (accounting && *accounting->value)
        judge_secret(audit, server, "Accounting_Secret");
    audit_report(audit, place_of(server, NULL), "unknown-setting",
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

static void judge_eap_type(Audit *audit, Site place, guint32 type, const char *peap)
{
    const char *method = rules_method_name(type);
    rules_judge_methods(audit, place, method);
    if (!rules_have_any(method, METHODS_WITH_TLS))
        return;
    Handshake handshake = handshake_new(place);
    handshake.versions = VERSION_BEFORE_1_3;
    handshake.no_tls13 = "NPS has no TLS 1.3.";
    if (type != EAP_TLS && !(type == EAP_PEAP && has_only_inner_tls(peap)))
        handshake.password = place;
    handshake_add(audit, &handshake);
    g_autofree char *thumbprint = *peap ? g_strndup(peap + (gsize)2 * HASH_AT, (gsize)2 * SHA1_BYTES) : NULL;
    if (type == EAP_PEAP && thumbprint)
        certificates_note_thumbprint(audit, place, thumbprint);
    else
        audit_report(audit, place, "unknown-certificate", "The server's is in Windows' certificate store.");
}

static void judge_eap(Audit *audit, const Setting *profile)
{
    g_autoptr(GPtrArray) types = xml_search_all(profile, "msNPAllowedEapType");
    const char *peap = peap_settings(profile);
    if (types->len == 0)
        audit_report(audit, place_of(profile, NULL), "unknown-setting", "EAP is allowed, and no method is named.");
    for (guint i = 0; i < types->len; i++) {
        const Setting *type = types->pdata[i];
        judge_eap_type(audit, place_of(profile, type), number_at(type->value, 0), peap);
    }
}

static void judge_methods(Audit *audit, const Setting *profile)
{
    g_autoptr(GPtrArray) types = xml_search_all(profile, "msNPAuthenticationType2");
    gboolean has_eap = FALSE;
    if (types->len == 0)
        audit_report(audit, place_of(profile, NULL), "unknown-setting", "The policy names no authentication method.");
    for (guint i = 0; i < types->len; i++) {
        const Setting *type = types->pdata[i];
        Site place = place_of(profile, type);
        gsize row = 0;
        while (row < G_N_ELEMENTS(plain_methods) && !xml_is(type, plain_methods[row].numbers))
            row++;
        if (xml_is(type, AUTHENTICATION_EAP))
            has_eap = TRUE;
        else if (row < G_N_ELEMENTS(plain_methods))
            audit_report(audit, place_of(profile, NULL), "password-without-tunnel",
                         intern_printf("%s is allowed without EAP.", plain_methods[row].name));
        else
            audit_report(audit, place, "unknown-setting",
                         xml_is(type, AUTHENTICATION_NONE) ? "The policy lets clients in without authentication."
                                                           : "A method here is not one that pqtoll knows.");
    }
    if (has_eap)
        judge_eap(audit, profile);
}

/* A policy has the conditions, and the profile of the same name the methods. */
static gboolean is_enabled(const Setting *policies, const Setting *profile)
{
    return !xml_is(property(child(policies, profile->name), "Policy_Enabled"), "0");
}

static void judge_policies(Audit *audit, const Setting *service)
{
    const Setting *profile = NULL;
    for (guint i = 0; (profile = child_at(child(service, "RadiusProfiles"), i)); i++)
        if (is_enabled(child(service, "NetworkPolicy"), profile) && !xml_is(property(profile, "msNPAllowDialin"), "0"))
            judge_methods(audit, profile);
    for (guint i = 0; (profile = child_at(child(service, "Proxy_Profiles"), i)); i++) {
        if (!is_enabled(child(service, "Proxy_Policies"), profile))
            continue;
        if (xml_is(property(profile, "msAuthProviderType"), "0"))
            audit_report(audit, place_of(profile, NULL), "unknown-setting",
                         "The policy accepts users without validating their credentials.");
        else if (xml_is(property(profile, "msOverrideRAPAuth"), "1"))
            judge_methods(audit, profile);
    }
}

gboolean nps_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(Setting) root = xml_parse(place, text, error);
    if (!root)
        return FALSE;
    const Setting *service = child(root, "Microsoft_Internet_Authentication_Service"), *object = NULL, *group = NULL;
    const Setting *clients = child(child(child(service, "Protocols"), "Microsoft_Radius_Protocol"), "Clients");
    if (!clients || !child(service, "RadiusProfiles"))
        audit_report(audit, place, "unknown-setting", "The export lacks its list of clients or of policies.");
    for (guint i = 0; (object = child_at(clients, i)); i++)
        judge_client(audit, object);
    for (guint i = 0; (group = child_at(child(service, "RADIUS_Server_Groups"), i)); i++)
        for (guint j = 0; (object = child_at(child(group, "Servers"), j)); j++)
            judge_remote_server(audit, object);
    judge_policies(audit, service);
    audit_assume(audit, intern_printf("The clients and policies that %s disables stay off, and no user's account "
                                      "overrides a policy that denies access.",
                                      place.file));
    return TRUE;
}
