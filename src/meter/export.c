#include "meter/export.h"

#include <math.h>

#include "base/clock.h"
#include "base/names.h"
#include "base/sheet.h"
#include "base/table.h"
#include "base/units.h"

/* Two clocks agree only so well. */
#define LEAST_WINDOW_NS NS_PER_S
#define MOST_STEP_BACK_NS (NS_PER_S / 4)

/* A time above the first is a date. The second, in 2096, keeps sums of two within 64 bits. */
#define LEAST_UNIX_S 1e9
#define MOST_UNIX_S 4e9

enum { MOST_TITLE_ROWS = 100, LEAST_ROWS_IN_WINDOW = 10 };

typedef struct {
    const char *meter;
    gint time, current, voltage, power; /* columns, or -1 */
    double seconds, amperes;            /* their units */
} Layout;

/* A window, and what the export says of it. */
typedef struct {
    Window *window;
    gint64 run;
    double joules;
    gint64 longest_step_ns;
} Claim;

typedef struct {
    GArray *claims; /* by their start */
    guint first_open;
    double origin_s; /* the export's time at `start_ns` */
    gint64 start_ns; /* or UNMEASURED */
    gint64 first_ns; /* or UNMEASURED */
    gint64 last_ns;
    guint64 steps;
    double joules;
    double pooled_watts;
    guint pooled;
} Overlay;

static gboolean read_start(const char *text, gint64 *start_ns, GError **error)
{
    double seconds = 0;
    *start_ns = UNMEASURED;
    if (!text)
        return TRUE;
    if (!units_read_moment(text, &seconds, NULL) || seconds < LEAST_UNIX_S || seconds > MOST_UNIX_S)
        return error_input(error, "--meter-start: \"%s\" is not a time. Give 2026-03-01T14:05:09.5Z, or Unix seconds.",
                           text);
    *start_ns = llround(seconds * 1e6) * NS_PER_US;
    return TRUE;
}

static gboolean find_header(Sheet *sheet, Layout *layout, GError **error)
{
    g_autoptr(Table) table = table_load("data/meter_exports.csv");
    while (sheet->line < MOST_TITLE_ROWS && sheet_next(sheet, error)) {
        for (guint row = 0; row < table->rows; row++) {
            *layout = (Layout){table_text(table, row, "meter"),
                               sheet_find(sheet, table_text(table, row, "time")),
                               sheet_find(sheet, table_text(table, row, "current")),
                               sheet_find(sheet, table_text(table, row, "voltage")),
                               sheet_find(sheet, table_text(table, row, "power")),
                               table_number(table, row, "seconds"),
                               table_number(table, row, "amperes")};
            if (layout->time >= 0 && (layout->current >= 0 || layout->power >= 0)) {
                sheet_take_header(sheet);
                return TRUE;
            }
        }
    }
    return !*error && error_input(error,
                                  "%s has no header of a PPK2, Joulescope, Monsoon or FNIRSI export. For another "
                                  "meter, name the columns time(s) and power(W).",
                                  sheet->path);
}

static gboolean check_volts(const Export *export, const Layout *layout, GError **error)
{
    if (layout->power < 0 && layout->voltage < 0)
        return export->volts > 0 ||
               error_input(error, "%s has no voltage. Give the supply's with --volts.", export->path);
    return isnan(export->volts) ||
           error_input(error, "%s has its own voltage or power. Leave --volts out.", export->path);
}

static gint compare_claims(gconstpointer a, gconstpointer b)
{
    gint64 x = ((const Claim *)a)->window->began_unix_ns, y = ((const Claim *)b)->window->began_unix_ns;
    return (x > y) - (x < y);
}

static GArray *gather_claims(const Results *results)
{
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    for (guint i = 0; i < results->summaries->len; i++) {
        const Summary *summary = results->summaries->pdata[i];
        for (guint j = 0; summary->windows && j < summary->windows->len; j++) {
            Claim claim = {&g_array_index(summary->windows, Window, j), summary->run};
            g_array_append_val(claims, claim);
        }
    }
    g_array_sort(claims, compare_claims);
    return claims;
}

/* A row is the mean of the time since the row before. Loggers stamp a packet's rows alike, or step back a little: such
 * rows count towards the next step. */
static void add_row(Overlay *overlay, gint64 time_ns, double watts)
{
    overlay->pooled_watts += watts;
    overlay->pooled++;
    gint64 from_ns = overlay->last_ns;
    if (time_ns <= from_ns)
        return;
    double joules = overlay->pooled_watts / overlay->pooled * (double)(time_ns - from_ns) / NS_PER_S;
    Claim *claims = (Claim *)overlay->claims->data;
    for (guint i = overlay->first_open; i < overlay->claims->len && claims[i].window->began_unix_ns < time_ns; i++) {
        if (claims[i].window->ended_unix_ns <= from_ns) {
            overlay->first_open += i == overlay->first_open;
            continue;
        }
        claims[i].joules += window_share(claims[i].window, from_ns, time_ns, joules);
        claims[i].longest_step_ns = MAX(claims[i].longest_step_ns, time_ns - from_ns);
    }
    overlay->joules += joules;
    overlay->last_ns = time_ns;
    overlay->steps++;
    overlay->pooled_watts = overlay->pooled = 0;
}

static gboolean read_watts(Sheet *sheet, const Layout *layout, double volts, double *watts, GError **error)
{
    if (layout->power >= 0)
        return sheet_number(sheet, layout->power, FALSE, watts, error);
    if (!sheet_number(sheet, layout->current, FALSE, watts, error) ||
        (layout->voltage >= 0 && !sheet_number(sheet, layout->voltage, FALSE, &volts, error)))
        return FALSE;
    *watts *= layout->amperes * volts;
    return TRUE;
}

static gboolean place_row(Overlay *overlay, const Sheet *sheet, double seconds, double watts, GError **error)
{
    gboolean is_first = overlay->first_ns == UNMEASURED;
    if (fabs(seconds) > MOST_UNIX_S)
        return sheet_error(sheet, error, "%g s is not a time that a meter writes", seconds);
    if (is_first && seconds < LEAST_UNIX_S && overlay->start_ns == UNMEASURED)
        return error_input(error,
                           "%s counts time from the start of its recording. Say when that was with --meter-start.",
                           sheet->path);
    if (is_first && seconds >= LEAST_UNIX_S) {
        overlay->origin_s = seconds;
        overlay->start_ns = overlay->start_ns == UNMEASURED ? llround(seconds * 1e6) * NS_PER_US : overlay->start_ns;
    }
    gint64 time_ns = overlay->start_ns + llround((seconds - overlay->origin_s) * 1e6) * NS_PER_US;
    if (is_first)
        overlay->first_ns = overlay->last_ns = time_ns;
    else if (time_ns < overlay->last_ns - MOST_STEP_BACK_NS)
        return sheet_error(sheet, error, "the time goes back. Give one recording, in the order of time.");
    else
        add_row(overlay, time_ns, watts);
    return TRUE;
}

/* A comment, a line of units, a repeated header or a total. */
static gboolean is_note(const Sheet *sheet, const Layout *layout)
{
    const char *time = sheet_text(sheet, layout->time), *first = sheet_text(sheet, 0);
    const char *value = sheet_text(sheet, layout->power >= 0 ? layout->power : layout->current);
    return g_str_has_prefix(first, "# ") || (*first && names_list_has("total sum mean average", first)) ||
           (!g_ascii_isdigit(*time) && !g_ascii_isdigit(value[*value == '-']));
}

/* A logger that is stopped cuts its last row short. */
static gboolean read_rows(Overlay *overlay, Sheet *sheet, const Layout *layout, double volts, GError **error)
{
    guint least_fields = 0;
    while (sheet_next(sheet, error)) {
        if (is_note(sheet, layout) || (sheet->line_end == EOF && sheet->fields->len < least_fields))
            continue;
        least_fields = sheet->fields->len;
        double count = 0, watts = 0;
        if (!sheet_number(sheet, layout->time, FALSE, &count, error) ||
            !read_watts(sheet, layout, volts, &watts, error) ||
            !place_row(overlay, sheet, count * layout->seconds, watts, error))
            return FALSE;
    }
    return !*error &&
           (overlay->steps > 0 || error_input(error, "%s has no two rows in the order of time", sheet->path));
}

static const char *format_time(gint64 unix_ns)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(unix_ns / NS_PER_S);
    g_autofree char *text = g_date_time_format(date, "%Y-%m-%dT%H:%M:%SZ");
    return g_intern_string(text);
}

static json_t *describe(const Export *export, const Layout *layout, const Overlay *overlay)
{
    gint64 length_ns = overlay->last_ns - overlay->first_ns;
    gint64 step_ns = MIN(length_ns / (gint64)overlay->steps, G_MAXINT64 / LEAST_ROWS_IN_WINDOW);
    json_t *meter = energy_describe_meter(layout->meter, "whatever the bench meter supplies",
                                          (double)overlay->steps * NS_PER_S / (double)length_ns,
                                          MAX(step_ns * LEAST_ROWS_IN_WINDOW, LEAST_WINDOW_NS));
    json_object_update_new(meter, json_pack("{so so so}", "file", json_text(export->path), "file_joules",
                                            json_figure(overlay->joules), "file_s",
                                            json_figure((double)length_ns / NS_PER_S)));
    return meter;
}

/* A window that the export covers in part, or with a gap, has no energy. */
static gboolean settle(const Overlay *overlay, const char *path, json_t *meter, Results *results, GError **error)
{
    const Claim *claims = (const Claim *)overlay->claims->data, *end = claims + overlay->claims->len;
    gboolean overlaps = FALSE;
    for (const Claim *claim = claims; claim < end; claim++) {
        json_t *run = json_array_get(results->runs, (gsize)claim->run - 1);
        if (claim->longest_step_ns > 0 && claim->window->attempts > 0) {
            overlaps = TRUE;
            json_object_set(run, "meter", meter);
            json_object_del(run, "watts");
        }
    }
    for (const Claim *claim = claims; claim < end; claim++) {
        Window *window = claim->window;
        gboolean is_whole = window->began_unix_ns >= overlay->first_ns && window->ended_unix_ns <= overlay->last_ns &&
                            claim->longest_step_ns <= window_length_ns(window) / (LEAST_ROWS_IN_WINDOW / 2);
        if (json_object_get(json_array_get(results->runs, (gsize)claim->run - 1), "meter") == meter)
            window->joules = is_whole ? claim->joules : NAN;
    }
    return overlaps ||
           error_input(error,
                       "%s, from %s to %s, overlaps no run; those lie from %s to %s. Check --meter-start and its zone.",
                       path, format_time(overlay->first_ns), format_time(overlay->last_ns),
                       format_time(claims->window->began_unix_ns), format_time(end[-1].window->ended_unix_ns));
}

gboolean export_overlay(const Export *export, Results *results, GError **error)
{
    g_autoptr(GArray) claims = gather_claims(results);
    if (claims->len == 0)
        return error_input(error, "%s overlaps no run: these results hold none that took real time", export->path);
    Overlay overlay = {claims, .first_ns = UNMEASURED};
    Layout layout = {0};
    g_autoptr(Sheet) sheet =
        read_start(export->start, &overlay.start_ns, error) ? sheet_open(export->path, error) : NULL;
    if (!sheet || !find_header(sheet, &layout, error) || !check_volts(export, &layout, error) ||
        !read_rows(&overlay, sheet, &layout, export->volts, error))
        return FALSE;
    g_autoptr(json_t) meter = describe(export, &layout, &overlay);
    return settle(&overlay, export->path, meter, results, error);
}
