#include "commands/audit/rules.h"

#include "base/names.h"

/* RFC 2865 section 3 prefers a secret of at least 16 octets. */
enum { LEAST_SECRET_BYTES = 16, LEAST_DISTINCT_BYTES = 8 };

static const struct {
    const char *name;
    guint type;
    const char *risk; /* outside a tunnel */
} methods[] = {
    {"md5", 4, "eap-md5"},
    {"otp", 5, "password-without-tunnel"},
    {"gtc", 6, "password-without-tunnel"},
    {"tls", 13},
    {"leap", 17, "leap"},
    {"sim", 18},
    {"ttls", 21},
    {"aka", 23},
    {"peap", 25},
    {"mschapv2", 26, "password-without-tunnel"},
    {"fast", 43},
    {"pax", 46},
    {"psk", 47},
    {"sake", 48},
    {"ikev2", 49, "classical-password-exchange"},
    {"aka'", 50},
    {"gpsk", 51},
    {"pwd", 52, "classical-password-exchange"},
    {"eke", 53, "classical-password-exchange"},
    {"teap", 55},
};

const char *rules_method_name(guint64 type)
{
    for (gsize i = 0; i < G_N_ELEMENTS(methods); i++)
        if (methods[i].type == type)
            return methods[i].name;
    return "unknown";
}

gboolean rules_have_any(const char *list, const char *wanted)
{
    g_auto(GStrv) words = g_strsplit(wanted, " ", -1);
    for (char **word = words; list && *word; word++)
        if (names_list_has(list, *word))
            return TRUE;
    return FALSE;
}

void rules_judge_methods(Audit *audit, Site place, const char *list)
{
    g_auto(GStrv) words = g_strsplit(list, " ", -1);
    for (char **word = words; *word; word++) {
        gsize i = 0;
        while (i < G_N_ELEMENTS(methods) && g_ascii_strcasecmp(methods[i].name, *word) != 0)
            i++;
        if (i < G_N_ELEMENTS(methods)) {
            g_autofree char *name = g_ascii_strup(*word, -1);
            audit_hold(audit, place, (Asset){ASSET_PROTOCOL, intern_printf("EAP-%s", name)});
            if (methods[i].risk)
                audit_report(audit, place, methods[i].risk, NULL);
        } else if (**word) {
            audit_report(audit, place, "unknown-setting", "An EAP method here is not one that pqtoll knows.");
        }
    }
}

Supplicant rules_new_supplicant(Site place)
{
    return (Supplicant){.place = place, .inner = place, .trust = place, .handshake = handshake_new(place)};
}

void rules_check_names(Supplicant *supplicant, NameMatch match, const char *names)
{
    if (!names || !names[strspn(names, "; \t\n")])
        return;
    const char *flaw = server_names_find_flaw(match, names);
    supplicant->checks_name |= !flaw;
    supplicant->name_flaw = flaw ? flaw : supplicant->name_flaw;
}

void rules_note_cas(Supplicant *supplicant, Certificates in_file, Certificates in_folder)
{
    supplicant->trusts_all |= in_file.are_public || in_folder.are_public;
    supplicant->trusts_public |= in_file.has_public || in_folder.has_public;
    supplicant->trusts_only_post_quantum = !supplicant->trusts_all && (in_file.key || in_folder.key) &&
                                           (!in_file.key || in_file.are_post_quantum) &&
                                           (!in_folder.key || in_folder.are_post_quantum);
    supplicant->handshake.has_post_quantum_certificate |= supplicant->trusts_only_post_quantum;
}

void rules_note_client(Supplicant *supplicant, Certificates client)
{
    if (rules_have_any(supplicant->methods, METHODS_WITH_TUNNEL))
        return;
    supplicant->handshake.keys = client.key;
    supplicant->handshake.has_post_quantum_certificate |= client.has_post_quantum;
}

/* The lines that keep a rogue server out. */
static const char *trust_change(const Audit *audit, const Supplicant *supplicant)
{
    const char *key = supplicant->anonymous.file && names_list_has(supplicant->methods, "fast")
                          ? "anonymous-provisioning"
                      : supplicant->validates && supplicant->prompt.file ? "trust-prompt"
                                                                         : "no-server-validation";
    return audit_change(audit, supplicant->trust.format, key);
}

/* Gives whether any server can pose as the network. */
static gboolean judge_trust(Audit *audit, const Supplicant *supplicant)
{
    if (supplicant->anonymous.file && names_list_has(supplicant->methods, "fast")) {
        audit_report_change(audit, supplicant->anonymous, "no-server-validation",
                            "EAP-FAST takes its first credential from an anonymous server.",
                            trust_change(audit, supplicant));
        return TRUE;
    }
    if (supplicant->validates && supplicant->prompt.file)
        audit_report(audit, supplicant->prompt, "trust-prompt", NULL);
    gboolean trusts_public = supplicant->trusts_all || supplicant->trusts_public;
    const char *whom = supplicant->trusts_all ? "Every" : "A";
    if (!supplicant->validates || (trusts_public && !supplicant->checks_name && !supplicant->prompt.file)) {
        audit_report(audit, supplicant->trust, "no-server-validation",
                     !supplicant->validates  ? "The server's certificate is not checked."
                     : supplicant->name_flaw ? intern_printf("%s public CA is trusted. %s", whom, supplicant->name_flaw)
                                             : intern_printf("%s public CA is trusted, for any name.", whom));
        return TRUE;
    }
    if (supplicant->trusts_all && supplicant->checks_name)
        audit_report(audit, supplicant->trust, "unknown-certificate", "Every CA of the system is trusted.");
    if (!supplicant->checks_name && !supplicant->prompt.file)
        audit_report(audit, supplicant->trust, "no-server-name", supplicant->name_flaw);
    return supplicant->prompt.file != NULL;
}

/* A post-quantum key cannot sign before TLS 1.3. A post-quantum CA works there, but only above a classical key. */
static void judge_without_tls13(Audit *audit, const Supplicant *supplicant)
{
    const Handshake *handshake = &supplicant->handshake;
    gboolean has_own = (handshake->keys & (KEY_ML_DSA | KEY_OTHER_POST_QUANTUM)) != 0;
    if (has_own && !handshake->on_openssl)
        audit_report(audit, handshake->most.place, "cannot-authenticate",
                     "TLS 1.3 is off, and the client's post-quantum key cannot sign in an older version.");
    else if (!has_own && supplicant->trusts_only_post_quantum)
        audit_report(audit, supplicant->trust, "unknown-certificate",
                     "Only post-quantum CAs are trusted, and TLS 1.3 is off. If the server's own key is post-quantum "
                     "too, this client cannot authenticate.");
}

void rules_judge_supplicant(Audit *audit, const Supplicant *supplicant)
{
    rules_judge_methods(audit, supplicant->place, *supplicant->methods ? supplicant->methods : "unknown");
    if (!rules_have_any(supplicant->methods, METHODS_WITH_TLS))
        return;
    Handshake handshake = supplicant->handshake;
    handshake.is_client = TRUE;
    gboolean is_open = judge_trust(audit, supplicant);
    if (rules_have_any(supplicant->methods, METHODS_WITH_TUNNEL) && !supplicant->inner_is_certificate) {
        handshake.password = supplicant->inner;
        if (is_open)
            audit_report_change(audit, supplicant->inner, "password-open-to-rogue", NULL,
                                trust_change(audit, supplicant));
    }
    if (handshake.versions && !(handshake.versions & VERSION_1_3))
        judge_without_tls13(audit, supplicant);
    handshake_add(audit, &handshake);
}

void rules_judge_public_cas(Audit *audit, Site place, const char *id, gboolean is_narrowed)
{
    audit_report(audit, place, is_narrowed ? "unknown-setting" : id,
                 is_narrowed ? "A public CA is trusted, so all rests on a further check of the certificate." : NULL);
}

static gboolean is_guessable(const char *secret)
{
    static const char *const common[] = {"testing123", "testing",    "password", "secret", "radius", "shared",
                                         "changeme",   "1234567890", "123456",   "qwerty", "abcdef", "eduroam"};
    g_autoptr(GString) rest = g_string_ascii_down(g_string_new_len(secret, (gssize)strnlen(secret, 1024)));
    for (gsize i = 0; i < G_N_ELEMENTS(common); i++)
        g_string_replace(rest, common[i], "", 0);
    gboolean seen[256] = {0};
    guint distinct = 0, length = 0;
    for (gsize i = 0, run = 0; i < rest->len; i++) {
        /* A run through the alphabet or the digits counts for three at most. */
        run = i > 0 && rest->str[i] == rest->str[i - 1] + 1 ? run + 1 : 0;
        length += run < 3;
        distinct += !seen[(guint8)rest->str[i]];
        seen[(guint8)rest->str[i]] = TRUE;
    }
    return length < LEAST_SECRET_BYTES || distinct < LEAST_DISTINCT_BYTES;
}

/* Two thirds of it are runs of four or more letters, small after the first, a quarter of which are vowels. */
static gboolean is_wordlike(const char *secret)
{
    gsize length = strlen(secret), in_words = 0;
    if (secret[strspn(secret, G_CSET_DIGITS "abcdefABCDEF")] == '\0')
        return FALSE;
    for (gsize run = 1; *secret; secret += run) {
        gsize vowels = 0;
        run = 1 + (g_ascii_isalpha(*secret) ? strspn(secret + 1, G_CSET_a_2_z) : 0);
        for (gsize i = 0; i < run; i++)
            vowels += strchr("aeiouy", g_ascii_tolower(secret[i])) != NULL;
        in_words += run >= 4 && 4 * vowels >= run ? run : 0;
    }
    return 3 * in_words >= 2 * length;
}

void rules_judge_radius(Audit *audit, Site place, const char *secret)
{
    place.part = "radius";
    audit_hold(audit, place, (Asset){ASSET_PROTOCOL, "RADIUS"});
    if (!secret)
        audit_report(audit, place, "unknown-setting", "The RADIUS secret is not in the file.");
    else if (is_guessable(secret))
        audit_report(audit, place, "guessable-secret", NULL);
    else if (is_wordlike(secret))
        audit_report_change(audit, place, "wordlike-secret", NULL,
                            audit_change(audit, place.format, "guessable-secret"));
    else
        audit_report(audit, place, "radius-key-transport", NULL);
}

static const struct {
    const char *name;
    const char *risk;
    guint level;
} ciphers[] = {
    {"WEP", "broken-wifi-cipher"}, {"TKIP", "broken-wifi-cipher"}, {"CCMP", "wifi-cipher", 1},
    {"GCMP", "wifi-cipher", 1},    {"CCMP-256", NULL, 5},          {"GCMP-256", NULL, 5},
};

static void judge_ciphers(Audit *audit, Site place, const char *list, guint least_level)
{
    if (!rules_have_any(list, "WEP TKIP CCMP GCMP CCMP-256 GCMP-256"))
        audit_report(audit, place, "unknown-setting", "No Wi-Fi cipher that pqtoll knows is named here.");
    for (gsize i = 0; i < G_N_ELEMENTS(ciphers); i++) {
        if (!names_list_has(list, ciphers[i].name) || ciphers[i].level < least_level)
            continue;
        audit_hold(audit, place,
                   (Asset){ASSET_CIPHER, ciphers[i].name, ciphers[i].level ? STRENGTH_QUANTUM_SAFE : STRENGTH_CLASSICAL,
                           ciphers[i].level});
        if (ciphers[i].risk)
            audit_report(audit, place, ciphers[i].risk, intern_printf("%s is allowed.", ciphers[i].name));
    }
}

void rules_judge_ciphers(Audit *audit, Site place, const char *list)
{
    judge_ciphers(audit, place, list, 0);
}

void rules_judge_accepted_ciphers(Audit *audit, Site place, const char *list)
{
    judge_ciphers(audit, place, list, rules_have_any(list, "CCMP GCMP CCMP-256 GCMP-256") ? 1 : 0);
}
