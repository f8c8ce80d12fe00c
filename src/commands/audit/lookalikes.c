#include "commands/audit/lookalikes.h"

#include "base/table.h"

struct Lookalikes {
    Table *table;
    GRegex **patterns; /* by row; compiled when first needed */
};

Lookalikes *lookalikes_new(void)
{
    Lookalikes *lookalikes = g_new(Lookalikes, 1);
    lookalikes->table = table_load("data/lookalikes.csv");
    lookalikes->patterns = g_new0(GRegex *, lookalikes->table->rows);
    return lookalikes;
}

void lookalikes_free(Lookalikes *lookalikes)
{
    for (guint row = 0; row < lookalikes->table->rows; row++)
        g_clear_pointer(&lookalikes->patterns[row], g_regex_unref);
    g_free(lookalikes->patterns);
    table_free(lookalikes->table);
    g_free(lookalikes);
}

const char *lookalikes_find(Lookalikes *lookalikes, const char *kind, const char *subject)
{
    const Table *table = lookalikes->table;
    for (guint row = 0; subject && row < table->rows; row++) {
        if (!g_str_equal(table_text(table, row, "kind"), kind))
            continue;
        if (!lookalikes->patterns[row])
            lookalikes->patterns[row] =
                g_regex_new(table_text(table, row, "pattern"),
                            G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
        if (g_regex_match(lookalikes->patterns[row], subject, 0, NULL))
            return table_text(table, row, "what");
    }
    return NULL;
}
