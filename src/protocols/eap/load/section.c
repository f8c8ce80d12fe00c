/* How load cells are printed. */
#include <math.h>

#include "output/cell_json.h"
#include "output/cell_table.h"
#include "protocols/eap/scenarios.h"

static gboolean seeks_capacity(const Summary *summary)
{
    return !isnan(summary->cell.own[AXIS_P99].number);
}

static const char *offered(const TableRow *row)
{
    const Cell *cell = &row->summary->cell;
    double capacity = json_number_at(row->summary->details, "capacity.per_second");
    if (seeks_capacity(row->summary))
        return isnan(capacity) ? "max none" : intern_printf("max %s/s", text_figure(capacity, 1));
    return isnan(cell->arrivals) ? intern_printf("%.0f at once", cell->clients) : intern_printf("%g/s", cell->arrivals);
}

static const char *bottleneck(const TableRow *row)
{
    const char *path = seeks_capacity(row->summary) ? "capacity.bottleneck" : "load.bottleneck";
    return summary_is_disturbed(row->summary) ? "disturbed" : json_text_at(row->summary->details, path);
}

static const Column columns[] = {
    {"signature/key exchange", ALIGN_LEFT, .text = column_suite},
    {"offered", .text = offered},
    {"done", .text = column_done},
    {"/s", .number = summary_per_second, .decimals = 1, .instead = column_failure},
    {"median", MEDIAN(MEASURE_TOTAL_NS), IN_MS(1)},
    {"p95", FIGURE(measures[MEASURE_TOTAL_NS].p95), IN_MS(1)},
    {"p99", FIGURE(measures[MEASURE_TOTAL_NS].p99), IN_MS(1)},
    {"max", FIGURE(measures[MEASURE_TOTAL_NS].most), IN_MS(1)},
    {"retr", FIGURE(sums[MEASURE_RETRANSMISSIONS])},
    {"CPU", MEAN(MEASURE_SERVER_CPU_NS), IN_MS(2)},
    {"bottleneck", ALIGN_LEFT, .text = bottleneck},
    {0},
};

static void introduce(const GPtrArray *summaries G_GNUC_UNUSED, const char *shared, GString *out)
{
    text_paragraph(out, "Basis: measured. %s.", shared);
    text_paragraph(out, "Authentications served a second; their times in ms, from when each was due; RADIUS "
                        "retransmissions; the server's CPU ms for each. An offer of \"max\" is the capacity found.");
}

static const Field fields[] = {
    {.add = cell_json_add_handshake}, {.add = cell_json_add_rate}, {.add = cell_json_add_intervals}, {0}};

const Section load_section = {
    .columns = columns,
    .repeats_headings = TRUE,
    .grouping = GROUP_IN_ORDER,
    .axes_in_columns = "clients arrivals session",
    .introduce = introduce,
    .fields = fields,
};
