#include "base/clock.h"
#include "base/json_path.h"
#include "speed/speed.h"

static const char *plain_field(const char *text)
{
    g_autofree char *plain = g_strdelimit(g_strdup(text ? text : "unknown"), ",;|\"\t\r\n", ' ');
    return g_intern_string(plain + strspn(plain, "=+-@ "));
}

/* Two decimals, so that no spreadsheet takes the mark for one that groups thousands. */
gboolean speed_save_device(const Catalog *catalog, const Results *results, Destination *file, GError **error)
{
    const json_t *run = json_array_get(results->runs, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, DEVICE_MARK ",%d\ndescription,%s\nmeasured,%s\nalgorithm,operation,microseconds,source\n",
                    DEVICE_FORMAT_VERSION, plain_field(json_text_at(run, "cpu")),
                    plain_field(json_text_at(run, "started")));
    gsize head = text->len;
    for (guint i = 0; i < results->summaries->len; i++) {
        const Summary *summary = results->summaries->pdata[i];
        const Value *own = summary->cell.own;
        if (summary->cell.type != &speed_cell_type)
            continue;
        if (summary_is_disturbed(summary))
            return error_fault(error,
                               "--save-device: other work disturbed %s %s, so no device file was written. "
                               "Measure again when the machine is quiet.",
                               own[AXIS_ALGORITHM].text, own[AXIS_OPERATION].text);
        const Algorithm *algorithm = speed_find_algorithm(catalog, &summary->cell);
        if (!algorithm || summary->completed == 0 ||
            !g_str_equal(algorithm->provider->name, own[AXIS_IMPLEMENTATION].text))
            continue;
        char median_us[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(median_us, sizeof median_us, "%.2f", summary->measures[MEASURE_TOTAL_NS].median / NS_PER_US);
        g_string_append_printf(text, "%s,%s,%s,%s: median of %u\n", algorithm->name, own[AXIS_OPERATION].text,
                               median_us, plain_field(catalog_implementation(algorithm->provider)), summary->completed);
    }
    if (text->len == head)
        return error_input(error,
                           "--save-device: this run measured no single operation. It belongs to \"pqtoll speed\".");
    return destination_write(file, text->str, error);
}
