#include "config/certificates.h"

#include <openssl/pem.h>

#include "base/names.h"
#include "config/chain_members.h"
#include "config/releases.h"

#define EMBEDDED "the embedded data"
#define PUBLIC_ROOTS "/share/ca-certificates/mozilla/"

/* Returns a set of SHA-256 digests. */
static GHashTable *read_public_roots(void)
{
    GHashTable *digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) paths = config_list_folder("/usr" PUBLIC_ROOTS);
    for (guint i = 0; paths && i < paths->len; i++) {
        BIO *in = BIO_new_file(paths->pdata[i], "r");
        guint8 *der = NULL;
        long size = 0;
        if (in && PEM_bytes_read_bio(&der, &size, NULL, PEM_STRING_X509, in, NULL, NULL))
            g_hash_table_add(digests, g_compute_checksum_for_data(G_CHECKSUM_SHA256, der, (gsize)size));
        OPENSSL_free(der);
        BIO_free(in);
    }
    ERR_clear_error();
    return digests;
}

static gboolean is_public_root(ConfigFacts *facts, const char *sha256)
{
    if (!facts->public_roots && facts->files->may_open)
        facts->public_roots = read_public_roots();
    return facts->public_roots && g_hash_table_contains(facts->public_roots, sha256);
}

gboolean certificates_is_public_path(const char *path)
{
    return strstr(path, PUBLIC_ROOTS) != NULL;
}

static Certificates add_members(ConfigFacts *facts, Location where, CertificateUse use, const GArray *members)
{
    Fact *fact = facts_add(facts, FACT_CERTIFICATES, where, NULL);
    fact->certificates.use = use;
    fact->certificates.members = members;
    const ChainMember *first = &g_array_index(members, ChainMember, 0);
    Certificates summary = {
        .may_be_rsa = first->kind == KEY_RSA, .key = first->kind, .key_bits = first->bits, .are_post_quantum = TRUE};
    summary.are_public = summary.has_public = members->len > MOST_PRIVATE_CAS;
    for (const ChainMember *member = first; member < first + members->len; member++) {
        summary.are_post_quantum &= member->key.strength == STRENGTH_QUANTUM_SAFE;
        summary.has_post_quantum |=
            member->key.strength == STRENGTH_QUANTUM_SAFE || member->signature.strength == STRENGTH_QUANTUM_SAFE;
        if (!summary.has_public && (use == USE_SERVER_CA || use == USE_CLIENT_CA))
            summary.has_public = is_public_root(facts, member->asset.certificate.sha256);
    }
    return summary;
}

static Certificates add_unread(ConfigFacts *facts, Location where, const char *cause)
{
    facts_add(facts, FACT_UNKNOWN_CERTIFICATE, where,
              intern_printf("Not assessed: %s%s", cause, g_str_has_suffix(cause, ".") ? "" : "."));
    return (Certificates){.may_be_rsa = TRUE};
}

/* Opens PKCS#12 with the password that the configuration gives, else with the user's. `file` is NULL for embedded data.
 * A wrong one from the user is an error; having none is not. */
static const GArray *unlock(ConfigFacts *facts, Location where, GBytes *bytes, const char *file, const char *password,
                            GError **error)
{
    const char *what = file ? file : EMBEDDED;
    if (!chain_members_are_pkcs12(bytes))
        return chain_members_parse(facts, bytes, what, NULL, error);
    g_autoptr(GError) refusal = NULL;
    const GArray *members = password && *password ? chain_members_parse(facts, bytes, what, password, &refusal) : NULL;
    if (members)
        return members;
    if (refusal && strstr(refusal->message, "password is wrong"))
        facts_add(facts, FACT_FAULT, where, intern_printf("The password given here does not open %s.", what));
    g_clear_error(&refusal);
    members = chain_members_parse(facts, bytes, what, NULL, &refusal);
    if (members)
        return members;
    if (file && *facts->library->password)
        config_record(facts->files, file, NULL, refusal);
    g_propagate_prefixed_error(error, g_steal_pointer(&refusal), "the PKCS#12 in ");
    return NULL;
}

Certificates certificates_add(ConfigFacts *facts, Location where, CertificateUse use, GBytes *bytes, const char *what)
{
    g_autoptr(GError) error = NULL;
    const GArray *members = chain_members_parse(facts, bytes, what, NULL, &error);
    return members ? add_members(facts, where, use, members) : add_unread(facts, where, error->message);
}

Certificates certificates_add_pem(ConfigFacts *facts, Location where, CertificateUse use, const char *text)
{
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_strdup(text), strlen(text));
    return certificates_add(facts, where, use, bytes, "the embedded PEM");
}

Certificates certificates_add_base64(ConfigFacts *facts, Location where, CertificateUse use, const char *text,
                                     const char *password)
{
    gsize size = 0;
    guint8 *decoded = g_base64_decode(text, &size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(decoded, size);
    g_autoptr(GError) error = NULL;
    const GArray *members = unlock(facts, where, bytes, NULL, password, &error);
    return members ? add_members(facts, where, use, members) : add_unread(facts, where, error->message);
}

static void remember(ConfigFacts *facts, const char *path, const GArray *members)
{
    g_hash_table_insert(facts->chains, g_strconcat("at ", path, NULL), g_array_ref((GArray *)members));
}

/* OpenSSL looks only at names such as 5ed36f99.0. */
static Certificates add_folder(ConfigFacts *facts, Location where, CertificateUse use, const char *folder)
{
    g_autoptr(GPtrArray) paths = config_list_folder(folder);
    if (!paths)
        return add_unread(facts, where, intern_printf("cannot list %s", folder));
    g_autoptr(GArray) all = array_new(ChainMember);
    for (guint i = 0; i < paths->len; i++) {
        if (!g_regex_match_simple("/[0-9a-f]{8}\\.[0-9]+$", paths->pdata[i], G_REGEX_RAW, 0))
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) bytes = config_open(facts->files, paths->pdata[i], &error);
        const GArray *members = bytes ? chain_members_parse(facts, bytes, paths->pdata[i], NULL, &error) : NULL;
        if (members)
            g_array_append_vals(all, members->data, members->len);
        else
            add_unread(facts, where, error->message);
    }
    if (all->len)
        remember(facts, folder, all);
    return all->len ? add_members(facts, where, use, all) : (Certificates){.may_be_rsa = TRUE};
}

static Certificates add_path(ConfigFacts *facts, Location where, CertificateUse use, const char *path,
                             const char *password)
{
    /* Such an address may hold a PIN, so it is not repeated. */
    if (strstr(path, "://") || g_ascii_strncasecmp(path, "pkcs11:", strlen("pkcs11:")) == 0)
        return add_unread(facts, where, "it is in a token or a key store");
    if (strstr(path, "-----BEGIN"))
        return add_unread(facts, where, "PEM text stands where a file's name should");
    path = config_locate(facts->files, where, path);
    g_autofree char *key = g_strconcat("at ", path, NULL);
    const GArray *members = password ? NULL : g_hash_table_lookup(facts->chains, key);
    if (members)
        return add_members(facts, where, use, members);
    if (facts->files->may_open && g_file_test(path, G_FILE_TEST_IS_DIR) && use >= USE_SERVER_CA)
        return add_folder(facts, where, use, path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = config_open(facts->files, path, &error);
    members = bytes ? unlock(facts, where, bytes, path, password, &error) : NULL;
    if (!members)
        return add_unread(facts, where, error->message);
    remember(facts, path, members);
    return add_members(facts, where, use, members);
}

Certificates certificates_add_file(ConfigFacts *facts, Location where, CertificateUse use, const char *path,
                                   const char *password)
{
    Certificates certificates = add_path(facts, where, use, path, password);
    certificates.are_public |= names_list_has(releases_value(facts, "openssl", "system_ca_paths"), path);
    certificates.has_public |= certificates.are_public || certificates_is_public_path(path);
    return certificates;
}

Certificates certificates_add_setting(ConfigFacts *facts, const Setting *section, const char *names, CertificateUse use)
{
    const Setting *file = tree_any(section, names);
    return file ? certificates_add_file(facts, tree_location(section, file->name), use, file->value, NULL)
                : (Certificates){0};
}

gboolean certificates_read(ConfigFacts *facts, Location where, GBytes *bytes, GError **error)
{
    gboolean is_locked = !*facts->library->password && chain_members_are_pkcs12(bytes);
    g_autoptr(GError) refusal = NULL;
    const GArray *members = is_locked ? unlock(facts, where, bytes, where.file, NULL, &refusal)
                                      : chain_members_parse(facts, bytes, where.file, NULL, error);
    if (members)
        add_members(facts, where, USE_UNSTATED, members);
    else if (is_locked)
        add_unread(facts, where, refusal->message);
    return members || is_locked;
}

void certificates_add_thumbprint(ConfigFacts *facts, Location where, const char *text)
{
    /* Windows puts spaces between the bytes, and drops their leading zeros. */
    g_autoptr(GString) hex = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit_set(text, " :\t\n", -1);
    for (char **word = words; *word; word++)
        g_string_append_printf(hex, "%s%s", strlen(*word) == 1 ? "0" : "", *word);
    facts_add(facts, FACT_THUMBPRINT, where, g_string_ascii_down(hex)->str);
}
