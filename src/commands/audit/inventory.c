#include "commands/audit/inventory.h"

#include "base/embedded.h"
#include "config/openssl/openssl.h"
#include "record/cell.h"

/* Of one kind in one file. */
enum { MOST_WEAKNESSES = 20000 };

typedef struct {
    const Risk *risk;
    Location where;
    const char *detail;
    ConfigEdit change;
} Weakness;

static void free_holding(gpointer holding)
{
    g_array_unref(((Holding *)holding)->locations);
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
    ConfigFacts *facts = facts_new(catalog, opens_files, error);
    if (!facts)
        return NULL;
    facts->files->confine = unpacked_confine;
    Audit audit = {
        .files = facts->files,
        .facts = facts,
        .risks = risks_load(),
        .lookalikes = table_load("data/lookalikes.csv"),
        .changes = load_changes(),
        .weaknesses = array_new(Weakness),
        .reported = new_index(NULL),
        .counts = new_index(NULL),
        .holdings = g_ptr_array_new_with_free_func(free_holding),
        .holdings_by_key = new_index(NULL),
        .assumptions = json_array(),
        .endpoints = array_new(TlsEndpoint),
        .openssl_defaults = array_new(OpensslDefaults),
        .thumbprints = array_new(Fact),
        .cipher_lists = g_hash_table_new(NULL, NULL),
    };
    return g_memdup2(&audit, sizeof audit);
}

void audit_free(Audit *audit)
{
    GArray *arrays[] = {audit->risks, audit->weaknesses, audit->endpoints, audit->openssl_defaults, audit->thumbprints};
    GHashTable *tables[] = {audit->changes, audit->reported, audit->holdings_by_key, audit->cipher_lists,
                            audit->counts};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_ptr_array_unref(audit->holdings);
    json_decref(audit->assumptions);
    facts_free(audit->facts);
    table_free(audit->lookalikes);
    unpacked_free(audit->unpacked);
    g_free(audit);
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

void audit_report_row(Audit *audit, Location where, const char *id, const char *detail, const char *row,
                      const char *change)
{
    Weakness weakness = {risks_find(audit->risks, where.part, id), where, g_intern_string(detail),
                         complete_change(audit, where.format, row, change)};
    /* One reason why a line stops the program is enough. */
    const char *variant = g_str_equal(id, "cannot-authenticate") ? NULL : weakness.detail;
    char *key = g_strdup_printf("%s %s:%u %p %p", id, where.file, where.line, where.name, variant);
    if (!g_hash_table_add(audit->reported, key))
        return;
    char *kind = g_strjoin(" ", id, where.file, NULL);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(audit->counts, kind)) + 1;
    g_hash_table_insert(audit->counts, kind, GUINT_TO_POINTER(count));
    if (count == MOST_WEAKNESSES)
        weakness.detail = "This file's further findings of this kind, past the limit of 20,000, are left out.";
    if (count <= MOST_WEAKNESSES)
        g_array_append_val(audit->weaknesses, weakness);
}

void audit_report_change(Audit *audit, Location where, const char *id, const char *detail, const char *change)
{
    audit_report_row(audit, where, id, detail, id, change);
}

void audit_report(Audit *audit, Location where, const char *id, const char *detail)
{
    audit_report_change(audit, where, id, detail, NULL);
}

void audit_hold(Audit *audit, Location where, Asset asset)
{
    asset.name = g_intern_string(asset.name);
    const char *identity = asset.kind == ASSET_CERTIFICATE ? asset.certificate.sha256 : asset.name;
    g_autofree char *key = g_strdup_printf("%d %s", asset.kind, identity);
    Holding *holding = g_hash_table_lookup(audit->holdings_by_key, key);
    if (!holding) {
        holding = heap_new(Holding, asset, array_new(Location));
        g_ptr_array_add(audit->holdings, holding);
        g_hash_table_insert(audit->holdings_by_key, g_steal_pointer(&key), holding);
    }
    if (g_hash_table_add(audit->reported, g_strdup_printf("%p %s:%u", (void *)holding, where.file, where.line)))
        g_array_append_val(holding->locations, where);
}

void audit_record(Audit *audit, const char *path, const char *format, const GError *error)
{
    config_record(audit->files, path, format, error);
    audit_judge_facts(audit);
}

static json_t *list_files(const ConfigFiles *files)
{
    json_t *list = json_array();
    for (guint i = 0; i < files->all->len; i++) {
        const ConfigFile *file = files->all->pdata[i];
        json_array_append_new(list, json_pack("{so so so so}", "file", json_text(file->path), "format",
                                              json_text(file->format), "error", json_text(file->error), "unassessed",
                                              json_text(file->unsupported)));
    }
    return list;
}

static gint compare_urgency(gconstpointer a, gconstpointer b, gpointer horizon)
{
    return risk_compare(((const Weakness *)a)->risk, ((const Weakness *)b)->risk, horizon);
}

static Finding describe(const Audit *audit, const Weakness *weakness, const Horizon *horizon)
{
    const Location *where = &weakness->where;
    Finding finding = risk_to_finding(weakness->risk, horizon);
    finding.risk.part = where->part ? where->part : finding.risk.part;
    finding.file = where->file;
    finding.line = where->line;
    GString *subject = g_string_new(where->file);
    if (where->line)
        g_string_append_printf(subject, ":%u", where->line);
    if (where->name)
        g_string_append_printf(subject, " (%s)", where->name);
    finding.subject = intern_take(g_string_free(subject, FALSE));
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
    audit_judge_waiting(audit);
    g_array_sort_with_data(audit->weaknesses, compare_urgency, (gpointer)horizon);
    for (guint i = 0; i < audit->weaknesses->len; i++) {
        Finding finding = describe(audit, &g_array_index(audit->weaknesses, Weakness, i), horizon);
        g_array_append_val(findings, finding);
    }
    return unpacked_rename(audit->unpacked,
                           json_pack("{so sO}", "files", list_files(audit->files), "assumptions", audit->assumptions));
}
