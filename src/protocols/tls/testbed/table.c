#include "protocols/tls/testbed/table.h"

#include "base/clock.h"
#include "protocols/tls/scenario.h"

const char *const tls_table_legend =
    "Times in ms from connect to the first byte: the median, over the baseline's, and the 95th percentile (with a "
    "payload, the median to its last byte). Then handshakes a second, TCP retransmissions, each side's CPU ms a "
    "handshake, and both sides' peak memory.";

static const char *in_ms(double ns)
{
    return text_figure(ns / NS_PER_MS, 2);
}

void tls_table_note_devices(const GPtrArray *summaries, GString *out)
{
    if (((const Summary *)summaries->pdata[0])->cell.device)
        g_string_append(out, "The client's ms are the device's, up to the first byte. Its memory is not modelled.\n");
}

void tls_table_add_heading(Grid *grid, const Cell *cell)
{
    grid_add(grid, "signature/key exchange", "done", "kB", "median", "over",
             cell->own[AXIS_PAYLOAD].number > 0 ? "last" : "p95", "/s", "retr", "client", "server", "MB", NULL);
}

void tls_table_add_row(Grid *grid, const Summary *summary, const char *suite, const char *done, const char *over)
{
    const Distribution *measures = summary->measures, *total = &measures[MEASURE_TOTAL_NS];
    gboolean is_device = summary->cell.device != NULL;
    grid_add(grid, suite, done,
             text_figure((measures[MEASURE_BYTES_UP].median + measures[MEASURE_BYTES_DOWN].median) / 1000, 1),
             in_ms(total->median), over,
             in_ms(summary->cell.own[AXIS_PAYLOAD].number > 0 ? measures[MEASURE_LAST_BYTE_NS].median : total->p95),
             text_figure(summary_per_second(summary), 2), text_figure(summary->sums[MEASURE_RETRANSMISSIONS], 0),
             in_ms(measures[is_device ? MEASURE_CLIENT_NS : MEASURE_CLIENT_CPU_NS].mean),
             in_ms(measures[MEASURE_SERVER_CPU_NS].mean),
             intern_printf("%s+%s",
                           is_device ? "-" : text_figure(measures[MEASURE_CLIENT_MEMORY_BYTES].median / 1e6, 0),
                           text_figure(measures[MEASURE_SERVER_MEMORY_BYTES].median / 1e6, 0)),
             NULL);
}
