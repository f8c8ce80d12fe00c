/* The TLS versions that wpa_supplicant offers, whoever wrote its settings. */
#include "commands/audit/releases.h"
#include "config/wpa_supplicant/supplicants.h"

/* A client can offer only a range. Where a version in the middle is off, OpenSSL keeps the range below it. OpenSSL 3.5
 * first drops TLS 1.0 and 1.1, unless naming one of them has lowered the security level. */
static void close_gap(Audit *audit, Handshake *handshake, TlsVersions named)
{
    TlsVersions versions = handshake->versions, oldest = VERSION_1_0 | VERSION_1_1;
    gboolean is_new = handshake->has_post_quantum_certificate ||
                      releases_have(audit, handshake->most.place, PROGRAM_OPENSSL, "3.5") == ANSWER_YES;
    if (is_new && !(named & oldest) && versions != (versions | VERSION_1_1 | VERSION_1_2))
        versions &= ~oldest;
    /* Adding the lowest bit clears the lowest run of bits. */
    handshake->versions = versions & ~(versions + (versions & -versions));
    if (versions & ~handshake->versions & VERSION_1_3)
        handshake->most.unsaid = FALSE;
}

/* `what` cannot run on TLS 1.3, and wpa_supplicant does not fall back once the server has picked it. */
static void keep_below_tls13(Audit *audit, Handshake *handshake, const char *what)
{
    if (handshake->versions == VERSION_1_3)
        audit_report(audit, handshake->most.place, "cannot-authenticate",
                     intern_printf("%s needs TLS 1.2, which is off.", what));
    else if (handshake->versions & VERSION_1_3)
        audit_report(audit, handshake->most.place, "unknown-setting",
                     intern_printf("%s fails with any server that picks TLS 1.3, which is on here.", what));
    handshake->versions = handshake->versions == VERSION_1_3 ? VERSION_1_2 : handshake->versions & ~VERSION_1_3;
}

void wpa_supplicant_settle_versions(Audit *audit, Supplicant *supplicant, TlsVersions named, gboolean is_suite_b)
{
    Handshake *handshake = &supplicant->handshake;
    if (!rules_have_any(supplicant->methods, METHODS_WITH_TLS))
        return;
    if (is_suite_b)
        handshake->versions &= VERSION_1_2 | VERSION_1_3;
    close_gap(audit, handshake, named);
    if (!handshake->versions) {
        audit_report(audit, handshake->most.place, "cannot-authenticate",
                     "No TLS version is left that OpenSSL would offer.");
        handshake->versions = VERSION_1_2;
    }
    if (!rules_have_any(supplicant->methods, "tls peap ttls")) {
        keep_below_tls13(audit, handshake,
                         rules_have_any(supplicant->methods, "fast") ? "EAP-FAST" : "TEAP, as FreeRADIUS runs it,");
        handshake->no_tls13 = "FAST and TEAP stay on TLS 1.2. Use EAP-TLS, TTLS or PEAP.";
    } else if (is_suite_b) {
        keep_below_tls13(audit, handshake, "Suite B with RSA");
    }
}
