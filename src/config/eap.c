#include "config/eap.h"

#include "base/names.h"

static const char *const method_names[] = {
    [4] = "md5",    [5] = "otp",   [6] = "gtc",       [13] = "tls",  [17] = "leap", [18] = "sim", [21] = "ttls",
    [23] = "aka",   [25] = "peap", [26] = "mschapv2", [43] = "fast", [46] = "pax",  [47] = "psk", [48] = "sake",
    [49] = "ikev2", [50] = "aka'", [51] = "gpsk",     [52] = "pwd",  [53] = "eke",  [55] = "teap"};

const char *config_method_name(guint64 type)
{
    return type < G_N_ELEMENTS(method_names) && method_names[type] ? method_names[type] : "unknown";
}

gboolean config_method_is_known(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(method_names); i++)
        if (method_names[i] && g_ascii_strcasecmp(method_names[i], name) == 0)
            return TRUE;
    return FALSE;
}

ClientProfile profile_new(Location where)
{
    return (ClientProfile){.where = where, .inner = where, .trust = where, .endpoint = endpoint_new(where)};
}

void profile_add(ConfigFacts *facts, ClientProfile *profile)
{
    profile->methods = g_intern_string(profile->methods);
    profile->endpoint.is_client = TRUE;
    if (names_list_has_any(profile->methods, METHODS_WITH_TUNNEL) && !profile->inner_is_certificate)
        profile->endpoint.password = profile->inner;
    facts_add_details(facts, FACT_CLIENT_PROFILE, profile->where, profile, sizeof *profile);
    if (names_list_has_any(profile->methods, METHODS_WITH_TLS))
        endpoint_add(facts, &profile->endpoint);
}

void profile_check_names(ClientProfile *profile, NameMatch match, const char *names)
{
    if (!names || !names[strspn(names, "; \t\n")])
        return;
    g_assert(profile->name_check_count < G_N_ELEMENTS(profile->name_checks));
    profile->name_checks[profile->name_check_count].match = match;
    profile->name_checks[profile->name_check_count++].names = g_intern_string(names);
}

void profile_set_cas(ClientProfile *profile, Certificates in_file, Certificates in_folder)
{
    profile->trusts_all |= in_file.are_public || in_folder.are_public;
    profile->trusts_public |= in_file.has_public || in_folder.has_public;
    profile->trusts_only_post_quantum = !profile->trusts_all && (in_file.key || in_folder.key) &&
                                        (!in_file.key || in_file.are_post_quantum) &&
                                        (!in_folder.key || in_folder.are_post_quantum);
    profile->endpoint.has_post_quantum_certificate |= profile->trusts_only_post_quantum;
}

void profile_set_certificate(ClientProfile *profile, Certificates client)
{
    if (names_list_has_any(profile->methods, METHODS_WITH_TUNNEL))
        return;
    profile->endpoint.keys = client.key;
    profile->endpoint.has_post_quantum_certificate |= client.has_post_quantum;
}
