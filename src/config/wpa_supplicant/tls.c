/* The TLS versions that wpa_supplicant offers, whoever wrote its settings. */
#include "base/names.h"
#include "config/openssl/openssl.h"
#include "config/releases.h"
#include "config/wpa_supplicant/supplicants.h"

/* A client can offer only a range. Where a version in the middle is off, OpenSSL keeps the range below it. OpenSSL 3.5
 * first drops TLS 1.0 and 1.1, unless naming one of them has lowered the security level. */
static void close_gap(ConfigFacts *facts, TlsEndpoint *endpoint, TlsVersions named)
{
    TlsVersions versions = endpoint->versions, oldest = VERSION_1_0 | VERSION_1_1;
    gboolean is_new = endpoint->has_post_quantum_certificate ||
                      releases_have(facts, endpoint->most.where, OPENSSL_POST_QUANTUM) == SUPPORT_ALL;
    if (is_new && !(named & oldest) && versions != (versions | VERSION_1_1 | VERSION_1_2))
        versions &= ~oldest;
    /* Adding the lowest bit clears the lowest run of bits. */
    endpoint->versions = versions & ~(versions + (versions & -versions));
    if (versions & ~endpoint->versions & VERSION_1_3)
        endpoint->most.is_default = FALSE;
}

/* `what` cannot run on TLS 1.3, and wpa_supplicant does not fall back once the server has picked it. */
static void keep_below_tls13(ConfigFacts *facts, TlsEndpoint *endpoint, const char *what)
{
    if (endpoint->versions == VERSION_1_3)
        facts_add(facts, FACT_FAULT, endpoint->most.where, intern_printf("%s needs TLS 1.2, which is off.", what));
    else if (endpoint->versions & VERSION_1_3)
        facts_add(facts, FACT_UNKNOWN_SETTING, endpoint->most.where,
                  intern_printf("%s fails with any server that picks TLS 1.3, which is on here.", what));
    endpoint->versions = endpoint->versions == VERSION_1_3 ? VERSION_1_2 : endpoint->versions & ~VERSION_1_3;
}

void wpa_supplicant_settle_versions(ConfigFacts *facts, ClientProfile *profile, TlsVersions named, gboolean is_suite_b)
{
    TlsEndpoint *endpoint = &profile->endpoint;
    if (!names_list_has_any(profile->methods, METHODS_WITH_TLS))
        return;
    if (is_suite_b)
        endpoint->versions &= VERSION_1_2 | VERSION_1_3;
    close_gap(facts, endpoint, named);
    if (!endpoint->versions) {
        facts_add(facts, FACT_FAULT, endpoint->most.where, "No TLS version is left that OpenSSL would offer.");
        endpoint->versions = VERSION_1_2;
    }
    if (!names_list_has_any(profile->methods, "tls peap ttls")) {
        keep_below_tls13(facts, endpoint,
                         names_list_has_any(profile->methods, "fast") ? "EAP-FAST" : "TEAP, as FreeRADIUS runs it,");
        endpoint->no_tls13 = "FAST and TEAP stay on TLS 1.2. Use EAP-TLS, TTLS or PEAP.";
    } else if (is_suite_b) {
        keep_below_tls13(facts, endpoint, "Suite B with RSA");
    }
}
