#include "config/endpoint.h"

const char *const endpoint_version_names[4] = {"1.0", "1.1", "1.2", "1.3"};

TlsEndpoint endpoint_new(Location where)
{
    Choice fallback = {where, .is_default = TRUE};
    return (TlsEndpoint){.most = fallback, .least = fallback, .groups = fallback, .ciphers = fallback};
}

TlsVersions endpoint_version(const char *text)
{
    text += g_str_has_prefix(text, "TLSv") ? strlen("TLSv") : 0;
    for (guint i = 0; i < G_N_ELEMENTS(endpoint_version_names); i++)
        if (g_str_equal(text, endpoint_version_names[i]))
            return 1U << i;
    return g_str_equal(text, "1") ? VERSION_1_0 : 0;
}

TlsVersions endpoint_range(TlsVersions least, TlsVersions most)
{
    return least && most ? (2 * most - 1) & ~(least - 1) : 0;
}

void endpoint_add(ConfigFacts *facts, const TlsEndpoint *endpoint)
{
    facts_add_details(facts, FACT_TLS_ENDPOINT, endpoint->most.where, endpoint, sizeof *endpoint);
}

Choice endpoint_choice(const Setting *section, const char *name, Choice fallback)
{
    const Setting *setting = tree_any(section, name);
    return setting ? (Choice){tree_location(section, name), g_intern_string(setting->value)} : fallback;
}

void endpoint_add_trust(ConfigFacts *facts, PeerTrust trust)
{
    facts_add_details(facts, FACT_PEER_TRUST, trust.public_cas, &trust, sizeof trust);
}
