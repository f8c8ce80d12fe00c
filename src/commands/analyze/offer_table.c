#include "commands/analyze/offer_table.h"

#include "base/units.h"

void offer_table_add(OfferTable *table, const Observation *observation)
{
    const Offered *offered = &observation->offered;
    if (!offered->versions)
        return;
    OfferRow *row = table->rows, *end = row + table->count;
    while (row < end && !(row->group == offered->pq_group && row->signature == offered->pq_signature &&
                          g_str_equal(row->versions, offered->versions)))
        row++;
    if (row == table->rows + OFFER_MOST_ROWS) {
        table->others++;
        return;
    }
    if (row == end)
        table->rows[table->count++] = (OfferRow){g_intern_string(offered->versions), offered->pq_group,
                                                 offered->pq_signature, .first_frame = observation->flow->first_frame};
    row->hellos++;
    row->completed += !observation->sample.failure.id;
}

static int compare_rows(const void *first, const void *second)
{
    const OfferRow *a = first, *b = second;
    if (a->hellos != b->hellos)
        return a->hellos > b->hellos ? -1 : 1;
    return (a->first_frame > b->first_frame) - (a->first_frame < b->first_frame);
}

static const Column columns[] = {
    {"TLS offered", ALIGN_LEFT, .path = "versions"},
    {"PQ group", ALIGN_LEFT, .path = "group"},
    {"PQ signature", ALIGN_LEFT, .path = "signature"},
    {"hellos", .path = "hellos"},
    {"completed", .path = "completed"},
    {"frame", .path = "frame"},
    {0},
};

void offer_table_print(OfferTable *table, Document *document)
{
    if (table->count == 0)
        return;
    qsort(table->rows, table->count, sizeof(OfferRow), compare_rows);
    g_string_append_c(document_text(document), '\n');
    document_begin(document, &(Section){.columns = columns});
    for (const OfferRow *row = table->rows; row < table->rows + table->count; row++)
        document_add_row(
            document, json_pack("{ss ss ss sI sI so}", "versions", *row->versions ? row->versions : "unknown", "group",
                                row->group ? row->group : "none", "signature", row->signature ? row->signature : "none",
                                "hellos", (json_int_t)row->hellos, "completed", (json_int_t)row->completed, "frame",
                                json_sprintf("%" G_GUINT64_FORMAT, row->first_frame)));
    if (table->others > 0)
        document_add_texts(document, GRID_ROW("others", "", "", units_grouped((gint64)table->others), "", ""));
}
