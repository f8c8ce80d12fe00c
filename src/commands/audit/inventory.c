#include "commands/audit/inventory.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "commands/audit/certificates.h"
#include "commands/audit/releases.h"
#include "config/openssl/openssl.h"
#include "record/cell.h"

/* Of one kind in one file. */
enum { MOST_WEAKNESSES = 20000 };

typedef struct {
    const Risk *risk;
    Site place;
    const char *detail;
    ConfigEdit change;
} Weakness;

static void free_holding(gpointer holding)
{
    g_array_unref(((Holding *)holding)->places);
    g_free(holding);
}

static GHashTable *new_index(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static const char *optional_text(const Table *table, guint row, const char *column)
{
    for (guint i = 0; i < table->columns; i++)
        if (g_str_equal(table->fields->pdata[i], column) && *table_text(table, row, column))
            return table_text(table, row, column);
    return NULL;
}

static GHashTable *load_changes(void)
{
    GHashTable *changes = new_index(g_free);
    for (const EmbeddedFile *file = embedded_files; file->name; file++) {
        if (!g_pattern_match_simple("data/changes/*.csv", file->name))
            continue;
        g_autoptr(Table) table = table_load(file->name);
        for (guint row = 0; row < table->rows; row++) {
            g_autofree char *lines = g_strdelimit(g_strdup(table_text(table, row, "lines")), "|", '\n');
            ConfigEdit change = {*lines ? g_intern_string(lines) : NULL, optional_text(table, row, "locks_out"),
                                 optional_text(table, row, "undo")};
            g_hash_table_insert(changes,
                                g_strjoin(" ", table_text(table, row, "format"), table_text(table, row, "id"), NULL),
                                g_memdup2(&change, sizeof change));
        }
    }
    return changes;
}

Audit *audit_new(const Catalog *catalog, gboolean opens_files, GError **error)
{
    Library *library = library_new(catalog->algorithms, error);
    if (!library)
        return NULL;
    Audit audit = {
        .catalog = catalog,
        .library = library,
        .opens_files = opens_files,
        .releases = releases_new(),
        .risks = risks_load(),
        .changes = load_changes(),
        .patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref),
        .weaknesses = g_array_new(FALSE, FALSE, sizeof(Weakness)),
        .reported = new_index(NULL),
        .counts = new_index(NULL),
        .holdings = g_ptr_array_new_with_free_func(free_holding),
        .holdings_by_key = new_index(NULL),
        .files = json_array(),
        .records = g_hash_table_new(NULL, NULL),
        .assumptions = json_array(),
        .handshakes = g_array_new(FALSE, FALSE, sizeof(Handshake)),
        .openssl_defaults = g_array_new(FALSE, FALSE, sizeof(OpensslDefaults)),
        .thumbprints = g_array_new(FALSE, FALSE, sizeof(Thumbprint)),
        .certificates = new_index((GDestroyNotify)g_array_unref),
        .fingerprints = new_index(NULL),
        .cipher_lists = g_hash_table_new(NULL, NULL),
    };
    return g_memdup2(&audit, sizeof audit);
}

void audit_free(Audit *audit)
{
    GArray *arrays[] = {audit->risks, audit->weaknesses, audit->handshakes, audit->openssl_defaults,
                        audit->thumbprints};
    GHashTable *tables[] = {audit->changes,      audit->reported,     audit->holdings_by_key, audit->records,
                            audit->certificates, audit->fingerprints, audit->cipher_lists,    audit->counts};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_clear_pointer(&audit->public_roots, g_hash_table_unref);
    g_ptr_array_unref(audit->patterns);
    g_ptr_array_unref(audit->holdings);
    json_decref(audit->files);
    json_decref(audit->assumptions);
    releases_free(audit->releases);
    unpacked_free(audit->unpacked);
    library_free(audit->library);
    g_free(audit);
}

Site place_at(Site place, guint line)
{
    place.line = line;
    return place;
}

static ConfigEdit find_change(const Audit *audit, const char *format, const char *id)
{
    g_autofree char *key = g_strjoin(" ", format, id, NULL);
    const ConfigEdit *change = g_hash_table_lookup(audit->changes, key);
    return change ? *change : (ConfigEdit){0};
}

const char *audit_change(const Audit *audit, const char *format, const char *id)
{
    return find_change(audit, format, id).lines;
}

/* The format "*" says whom a change locks out, and how to go back, for every format that does not. */
static ConfigEdit complete_change(const Audit *audit, const char *format, const char *id, const char *lines)
{
    ConfigEdit own = find_change(audit, format, id), general = find_change(audit, "*", id);
    lines = lines ? g_intern_string(lines) : own.lines;
    if (!lines)
        return (ConfigEdit){0};
    return (ConfigEdit){lines, own.locks_out ? own.locks_out : general.locks_out, own.undo ? own.undo : general.undo};
}

void audit_report_row(Audit *audit, Site place, const char *id, const char *detail, const char *row, const char *change)
{
    Weakness weakness = {risks_find(audit->risks, id), place, g_intern_string(detail),
                         complete_change(audit, place.format, row, change)};
    /* One reason why a line stops the program is enough. */
    const char *variant = g_str_equal(id, "cannot-authenticate") ? NULL : weakness.detail;
    char *key = g_strdup_printf("%s %s:%u %p %p", id, place.file, place.line, place.name, variant);
    if (!g_hash_table_add(audit->reported, key))
        return;
    char *kind = g_strjoin(" ", id, place.file, NULL);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(audit->counts, kind)) + 1;
    g_hash_table_insert(audit->counts, kind, GUINT_TO_POINTER(count));
    if (count == MOST_WEAKNESSES)
        weakness.detail = "This file's further findings of this kind, past the limit of 20,000, are left out.";
    if (count <= MOST_WEAKNESSES)
        g_array_append_val(audit->weaknesses, weakness);
}

void audit_report_change(Audit *audit, Site place, const char *id, const char *detail, const char *change)
{
    audit_report_row(audit, place, id, detail, id, change);
}

void audit_report(Audit *audit, Site place, const char *id, const char *detail)
{
    audit_report_change(audit, place, id, detail, NULL);
}

void audit_assume(Audit *audit, const char *sentence)
{
    if (g_hash_table_add(audit->reported, g_strdup(sentence)))
        json_array_append_new(audit->assumptions, json_text(sentence));
}

void audit_hold(Audit *audit, Site place, Asset asset)
{
    asset.name = g_intern_string(asset.name);
    const char *identity = asset.kind == ASSET_CERTIFICATE ? asset.certificate.sha256 : asset.name;
    g_autofree char *key = g_strdup_printf("%d %s", asset.kind, identity);
    Holding *holding = g_hash_table_lookup(audit->holdings_by_key, key);
    if (!holding) {
        holding = g_new(Holding, 1);
        *holding = (Holding){asset, g_array_new(FALSE, FALSE, sizeof(Site))};
        g_ptr_array_add(audit->holdings, holding);
        g_hash_table_insert(audit->holdings_by_key, g_steal_pointer(&key), holding);
    }
    if (g_hash_table_add(audit->reported, g_strdup_printf("%p %s:%u", (void *)holding, place.file, place.line)))
        g_array_append_val(holding->places, place);
}

const char *audit_locate(Site place, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(place.file), *joined = g_build_filename(folder, path, NULL);
    return unpacked_confine(place.file,
                            g_intern_string(g_path_is_absolute(path) || g_str_equal(folder, ".") ? path : joined));
}

const char *audit_real_path(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return g_intern_string(real ? real : path);
}

void audit_record(Audit *audit, const char *path, const char *format, const GError *error)
{
    gpointer real = (gpointer)audit_real_path(path);
    json_t *record = g_hash_table_lookup(audit->records, real);
    if (!record) {
        json_array_append_new(audit->files, record = json_object());
        g_hash_table_insert(audit->records, real, record);
    }
    gboolean is_unassessed = error && error->domain == AUDIT_UNASSESSED;
    json_object_update_new(record, json_pack("{so so so so}", "file", json_text(path), "format", json_text(format),
                                             "error", json_text(error && !is_unassessed ? error->message : NULL),
                                             "unassessed", json_text(is_unassessed ? error->message : NULL)));
    if (error)
        audit_report(audit, (Site){"", g_intern_string(path)}, is_unassessed ? "unassessed-file" : "unreadable-file",
                     intern_printf("%s%s", error->message, g_str_has_suffix(error->message, ".") ? "" : "."));
}

FileState audit_file_state(const Audit *audit, const char *path)
{
    const json_t *record = g_hash_table_lookup(audit->records, audit_real_path(path));
    if (!record)
        return FILE_UNSEEN;
    gboolean is_done = json_is_string(json_object_get(record, "format")) ||
                       json_is_string(json_object_get(record, "error")) ||
                       json_is_string(json_object_get(record, "unassessed"));
    return is_done ? FILE_DONE : FILE_PASSED_OVER;
}

GBytes *audit_open(Audit *audit, const char *path, GError **error)
{
    /* A pipe or a device could block, or never end. */
    struct stat status;
    if (!audit->opens_files || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
        if (audit->opens_files && access(path, R_OK) != 0)
            (void)error_input(error, "cannot read %s: %s", path, g_strerror(errno));
        else
            (void)error_input(error, "%s is not a regular file", path);
        return NULL;
    }
    GBytes *bytes = files_read(path, AUDIT_MOST_FILE_BYTES, error);
    if (bytes && audit_file_state(audit, path) != FILE_DONE)
        audit_record(audit, path, "included", NULL);
    return bytes;
}

char *audit_open_text(Audit *audit, Site place, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = audit_open(audit, path, &error);
    char *text = bytes ? text_decode(bytes) : NULL;
    if (!text)
        audit_report(audit, place, "unknown-setting",
                     error ? intern_printf("Not assessed: %s.", error->message)
                           : intern_printf("%s is not text.", path));
    return text;
}

static gint compare_urgency(gconstpointer a, gconstpointer b, gpointer horizon)
{
    return risk_compare(((const Weakness *)a)->risk, ((const Weakness *)b)->risk, horizon);
}

static Finding describe(const Audit *audit, const Weakness *weakness, const Horizon *horizon)
{
    const Site *place = &weakness->place;
    Finding finding = risk_to_finding(weakness->risk, horizon);
    finding.risk.part = place->part ? place->part : finding.risk.part;
    finding.file = place->file;
    finding.line = place->line;
    finding.subject = intern_printf("%s%s%s", place->file, place->line ? intern_printf(":%u", place->line) : "",
                                    place->name ? intern_printf(" (%s)", place->name) : "");
    finding.detail = weakness->detail;
    finding.message = finding.detail ? intern_printf("%s %s", finding.detail, finding.message) : finding.message;
    finding.edit = weakness->change;
    const char **texts[] = {&finding.file, &finding.subject, &finding.detail, &finding.message, &finding.edit.lines};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = unpacked_rename_text(audit->unpacked, *texts[i]);
    return finding;
}

json_t *audit_finish(Audit *audit, const Horizon *horizon, GArray *findings)
{
    handshakes_judge(audit);
    certificates_match_thumbprints(audit);
    g_array_sort_with_data(audit->weaknesses, compare_urgency, (gpointer)horizon);
    for (guint i = 0; i < audit->weaknesses->len; i++) {
        Finding finding = describe(audit, &g_array_index(audit->weaknesses, Weakness, i), horizon);
        g_array_append_val(findings, finding);
    }
    return unpacked_rename(audit->unpacked,
                           json_pack("{sO sO}", "files", audit->files, "assumptions", audit->assumptions));
}
