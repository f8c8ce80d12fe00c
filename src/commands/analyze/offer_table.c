#include "commands/analyze/offer_table.h"

#include "base/units.h"
#include "output/text.h"

enum { MOST_ROWS = 32 };

typedef struct {
    const char *versions, *group, *signature;
    guint64 hellos, completed, first_frame;
} Row;

struct OfferTable {
    Row rows[MOST_ROWS];
    guint count;
    guint64 others; /* hellos for which there was no row left */
};

OfferTable *offer_table_new(void)
{
    return g_new0(OfferTable, 1);
}

void offer_table_free(OfferTable *table)
{
    g_free(table);
}

void offer_table_add(OfferTable *table, const Observation *observation)
{
    const Offered *offered = &observation->offered;
    if (!offered->versions)
        return;
    Row *row = table->rows, *end = row + table->count;
    while (row < end && !(row->group == offered->pq_group && row->signature == offered->pq_signature &&
                          g_str_equal(row->versions, offered->versions)))
        row++;
    if (row == table->rows + MOST_ROWS) {
        table->others++;
        return;
    }
    if (row == end)
        table->rows[table->count++] = (Row){g_intern_string(offered->versions), offered->pq_group,
                                            offered->pq_signature, .first_frame = observation->seen->first_frame};
    row->hellos++;
    row->completed += !observation->sample.failure.id;
}

static int compare_rows(const void *first, const void *second)
{
    const Row *a = first, *b = second;
    if (a->hellos != b->hellos)
        return a->hellos > b->hellos ? -1 : 1;
    return (a->first_frame > b->first_frame) - (a->first_frame < b->first_frame);
}

void offer_table_print(OfferTable *table, GString *out)
{
    if (table->count == 0)
        return;
    qsort(table->rows, table->count, sizeof(Row), compare_rows);
    g_autoptr(Grid) grid = grid_new("lllrrr");
    grid_add(grid, "TLS offered", "PQ group", "PQ signature", "hellos", "completed", "frame", NULL);
    for (const Row *row = table->rows; row < table->rows + table->count; row++)
        grid_add(grid, *row->versions ? row->versions : "unknown", row->group ? row->group : "none",
                 row->signature ? row->signature : "none", units_grouped((gint64)row->hellos),
                 units_grouped((gint64)row->completed), intern_printf("%" G_GUINT64_FORMAT, row->first_frame), NULL);
    if (table->others > 0)
        grid_add(grid, "others", "", "", units_grouped((gint64)table->others), "", "", NULL);
    g_string_append_c(out, '\n');
    grid_print(grid, out);
}
