#include "commands/audit/certificates.h"

#include "base/names.h"
#include "commands/audit/certificate_links.h"
#include "commands/audit/public_roots.h"
#include "config/tree.h"
#include "crypto/password.h"

/* More than this in one place are a system's public roots, which are some 150. */
enum { MOST_PRIVATE_CAS = 50 };
#define PUBLIC_PATHS                                                                                                   \
    "/etc/ssl/certs /etc/ssl/certs/ /etc/ssl/certs/ca-certificates.crt /etc/ssl/cert.pem /etc/ssl/ca-bundle.pem "      \
    "/etc/pki/tls/certs/ca-bundle.crt /etc/pki/tls/cert.pem /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem "        \
    "/usr/local/share/certs/ca-root-nss.crt /usr/local/etc/ssl/cert.pem "                                              \
    "/system/etc/security/cacerts /system/etc/security/cacerts/"

#define EMBEDDED "the embedded data"

/* How many certificates of one file have a weakness, and the first of them. */
typedef struct {
    const char *id;
    guint count;
    const char *first;
} Tally;

static void count(Tally *tally, const char *subject, const char *verb, const char *algorithm)
{
    if (tally->count++ == 0)
        tally->first = intern_printf("\"%s\" %s%s%s", subject, verb, algorithm ? " " : "", algorithm ? algorithm : "");
}

static Certificates judge(Audit *audit, Site place, CertificateUse use, const GArray *links)
{
    Tally ca = {"classical-ca"}, server = {"classical-server-key"}, client = {"classical-client-key"};
    Tally weak = {"weak-certificate"}, unknown = {"unknown-certificate"};
    Tally lapsed = {"certificate-expired"}, prehashed = {"cannot-authenticate"};
    guint post_quantum = 0;
    gboolean has_post_quantum = FALSE, has_public = links->len > MOST_PRIVATE_CAS;
    /* The bill of materials gives a large bundle one place, and not that of every profile. */
    gboolean is_held =
        links->len <= MOST_PRIVATE_CAS || g_hash_table_add(audit->reported, g_strdup_printf("%p", (const void *)links));
    for (guint i = 0; i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        const char *subject = link->asset.name;
        gboolean is_leaf = use == USE_UNSTATED ? !link->is_ca : use <= USE_CLIENT && i == 0;
        gboolean is_client = use == USE_UNSTATED ? link->is_client : use == USE_CLIENT;
        Tally *classical = !is_leaf ? &ca : is_client ? &client : &server;
        if (link->key.strength != STRENGTH_QUANTUM_SAFE)
            count(link->key.strength == STRENGTH_CLASSICAL ? classical : &unknown, subject, "has a key of type",
                  link->key.name);
        /* Where the issuer is absent, its signature still tells the kind of its key. */
        if (!link->has_issuer && link->signature.strength != STRENGTH_QUANTUM_SAFE)
            count(link->signature.strength == STRENGTH_CLASSICAL ? &ca : &unknown, link->asset.certificate.issuer,
                  "signs with", link->signature.name);
        if (link->is_weak)
            count(&weak, subject, "uses", intern_printf("%s and %s", link->key.name, link->signature.name));
        if (link->lapse)
            count(&lapsed, subject, link->lapse, NULL);
        if (link->prehash)
            count(&prehashed, subject, "uses",
                  intern_printf("%s, which is post-quantum but has no TLS signature scheme", link->prehash));
        post_quantum += link->key.strength == STRENGTH_QUANTUM_SAFE;
        has_post_quantum |=
            link->key.strength == STRENGTH_QUANTUM_SAFE || link->signature.strength == STRENGTH_QUANTUM_SAFE;
        if (use == USE_SERVER_CA || use == USE_CLIENT_CA)
            has_public = has_public || public_roots_have(audit, link->asset.certificate.sha256);
        if (!is_held)
            continue;
        audit_hold(audit, place, link->asset);
        audit_hold(audit, place, link->key);
        audit_hold(audit, place, link->signature);
    }
    /* A system's roots always include some that have expired, and are not the user's to renew. */
    if (lapsed.count &&
        (links->len > MOST_PRIVATE_CAS || (use == USE_UNSTATED && public_roots_have_path(audit_real_path(place.file)))))
        lapsed.count = 0;
    /* Another trusted CA may still serve. */
    if ((use == USE_SERVER_CA || use == USE_CLIENT_CA) && prehashed.count < links->len)
        prehashed.id = "unknown-certificate";
    const Tally *tallies[] = {&ca, &server, &client, &weak, &unknown, &lapsed, &prehashed};
    for (gsize i = 0; i < G_N_ELEMENTS(tallies); i++) {
        const Tally *tally = tallies[i];
        if (tally->count > 0)
            audit_report(audit, place, tally->id,
                         tally->count == 1 ? intern_printf("%s.", tally->first)
                                           : intern_printf("%s (and %u more).", tally->first, tally->count - 1));
    }
    const Link *first = &g_array_index(links, Link, 0);
    return (Certificates){first->kind == KEY_RSA,
                          links->len > MOST_PRIVATE_CAS,
                          first->kind,
                          first->bits,
                          post_quantum == links->len,
                          has_post_quantum,
                          has_public};
}

static Certificates report_unread(Audit *audit, Site place, const char *cause)
{
    audit_report(audit, place, "unknown-certificate",
                 intern_printf("Not assessed: %s%s", cause, g_str_has_suffix(cause, ".") ? "" : "."));
    return (Certificates){.may_be_rsa = TRUE};
}

/* With the password that the configuration gives, else with the user's. `file` is NULL for embedded data. A wrong one
 * from the user is an error; having none is not. */
static const GArray *unlock(Audit *audit, Site place, GBytes *bytes, const char *file, const char *password,
                            GError **error)
{
    const char *what = file ? file : EMBEDDED;
    if (!certificate_links_are_pkcs12(bytes))
        return certificate_links_parse(audit, bytes, what, NULL, error);
    g_autoptr(GError) refusal = NULL;
    const GArray *links =
        password && *password ? certificate_links_parse(audit, bytes, what, password, &refusal) : NULL;
    if (links)
        return links;
    if (refusal && strstr(refusal->message, "password is wrong"))
        audit_report(audit, place, "cannot-authenticate",
                     intern_printf("The password given here does not open %s.", what));
    g_clear_error(&refusal);
    links = certificate_links_parse(audit, bytes, what, NULL, &refusal);
    if (links)
        return links;
    if (file && *password_get())
        audit_record(audit, file, NULL, refusal);
    g_propagate_prefixed_error(error, g_steal_pointer(&refusal), "the PKCS#12 in ");
    return NULL;
}

Certificates certificates_judge(Audit *audit, Site place, CertificateUse use, GBytes *bytes, const char *what)
{
    g_autoptr(GError) error = NULL;
    const GArray *links = certificate_links_parse(audit, bytes, what, NULL, &error);
    return links ? judge(audit, place, use, links) : report_unread(audit, place, error->message);
}

Certificates certificates_unlock_base64(Audit *audit, Site place, CertificateUse use, const char *text,
                                        const char *password)
{
    gsize size = 0;
    guint8 *decoded = g_base64_decode(text, &size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(decoded, size);
    g_autoptr(GError) error = NULL;
    const GArray *links = unlock(audit, place, bytes, NULL, password, &error);
    return links ? judge(audit, place, use, links) : report_unread(audit, place, error->message);
}

Certificates certificates_judge_base64(Audit *audit, Site place, CertificateUse use, const char *text)
{
    return certificates_unlock_base64(audit, place, use, text, NULL);
}

static void remember(Audit *audit, const char *path, const GArray *links)
{
    g_hash_table_insert(audit->certificates, g_strconcat("at ", path, NULL), g_array_ref((GArray *)links));
}

/* OpenSSL looks only at names such as 5ed36f99.0. */
static Certificates judge_folder(Audit *audit, Site place, CertificateUse use, const char *folder)
{
    g_autoptr(GPtrArray) paths = tree_list_folder(folder);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Link));
    for (guint i = 0; paths && i < paths->len; i++) {
        if (!g_regex_match_simple("/[0-9a-f]{8}\\.[0-9]+$", paths->pdata[i], G_REGEX_RAW, 0))
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) bytes = audit_open(audit, paths->pdata[i], &error);
        const GArray *links = bytes ? certificate_links_parse(audit, bytes, paths->pdata[i], NULL, &error) : NULL;
        if (links)
            g_array_append_vals(all, links->data, links->len);
        else
            report_unread(audit, place, error->message);
    }
    if (!paths)
        return report_unread(audit, place, intern_printf("cannot list %s", folder));
    if (all->len)
        remember(audit, folder, all);
    return all->len ? judge(audit, place, use, all) : (Certificates){.may_be_rsa = TRUE};
}

static Certificates judge_path(Audit *audit, Site place, CertificateUse use, const char *path, const char *password)
{
    /* Such an address may hold a PIN, so it is not repeated. */
    if (strstr(path, "://") || g_ascii_strncasecmp(path, "pkcs11:", strlen("pkcs11:")) == 0)
        return report_unread(audit, place, "it is in a token or a key store");
    if (strstr(path, "-----BEGIN"))
        return report_unread(audit, place, "PEM text stands where a file's name should");
    path = audit_locate(place, path);
    g_autofree char *key = g_strconcat("at ", path, NULL);
    const GArray *links = password ? NULL : g_hash_table_lookup(audit->certificates, key);
    if (links)
        return judge(audit, place, use, links);
    if (audit->opens_files && g_file_test(path, G_FILE_TEST_IS_DIR) && use >= USE_SERVER_CA)
        return judge_folder(audit, place, use, path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = audit_open(audit, path, &error);
    links = bytes ? unlock(audit, place, bytes, path, password, &error) : NULL;
    if (!links)
        return report_unread(audit, place, error->message);
    remember(audit, path, links);
    return judge(audit, place, use, links);
}

Certificates certificates_unlock_file(Audit *audit, Site place, CertificateUse use, const char *path,
                                      const char *password)
{
    Certificates certificates = judge_path(audit, place, use, path, password);
    certificates.are_public |= names_list_has(PUBLIC_PATHS, path);
    certificates.has_public |= certificates.are_public || public_roots_have_path(path);
    return certificates;
}

Certificates certificates_judge_file(Audit *audit, Site place, CertificateUse use, const char *path)
{
    return certificates_unlock_file(audit, place, use, path, NULL);
}

gboolean certificates_read(Audit *audit, Site place, GBytes *bytes, GError **error)
{
    gboolean is_locked = !*password_get() && certificate_links_are_pkcs12(bytes);
    g_autoptr(GError) refusal = NULL;
    const GArray *links = is_locked ? unlock(audit, place, bytes, place.file, NULL, &refusal)
                                    : certificate_links_parse(audit, bytes, place.file, NULL, error);
    if (links)
        judge(audit, place, USE_UNSTATED, links);
    else if (is_locked)
        report_unread(audit, place, refusal->message);
    return links || is_locked;
}

void certificates_note_thumbprint(Audit *audit, Site place, const char *text)
{
    /* Windows puts spaces between the bytes, and drops their leading zeros. */
    g_autoptr(GString) hex = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit_set(text, " :\t\n", -1);
    for (char **word = words; *word; word++)
        g_string_append_printf(hex, "%s%s", strlen(*word) == 1 ? "0" : "", *word);
    Thumbprint thumbprint = {place, g_intern_string(g_string_ascii_down(hex)->str)};
    g_array_append_val(audit->thumbprints, thumbprint);
}

void certificates_match_thumbprints(Audit *audit)
{
    for (guint i = 0; i < audit->thumbprints->len; i++) {
        const Thumbprint *thumbprint = &g_array_index(audit->thumbprints, Thumbprint, i);
        if (!g_hash_table_contains(audit->fingerprints, thumbprint->hex))
            report_unread(audit, thumbprint->place, "the file gives only its thumbprint");
    }
}
