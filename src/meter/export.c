#include "meter/export.h"

#include <math.h>

#include "base/clock.h"
#include "base/names.h"
#include "base/sheet.h"
#include "base/table.h"
#include "base/units.h"

/* The meter's clock and the machine's differ, so a shorter window cannot be aligned. */
#define LEAST_WINDOW_NS NS_PER_S
#define MOST_STEP_BACK_NS (NS_PER_S / 4)

/* A time above LEAST_UNIX_S is a date. MOST_UNIX_S, in 2096, keeps the sum of two times within 64 bits. */
#define LEAST_UNIX_S 1e9
#define MOST_UNIX_S 4e9

enum { MOST_TITLE_ROWS = 100, LEAST_ROWS_IN_WINDOW = 10 };

typedef struct {
    const char *meter;
    gint time, current, voltage, power; /* columns, or -1 */
    double seconds, amperes;            /* their units */
} Layout;

/* A window, and the energy that the export's rows add up to in it. */
typedef struct {
    Window *window;
    gint64 run;
    double joules;
    gint64 longest_step_ns;
} WindowEnergy;

typedef struct {
    GArray *energies; /* of WindowEnergy, sorted by start */
    guint first_open;
    double origin_s; /* the export's time at `start_ns` */
    gint64 start_ns; /* or UNMEASURED */
    gint64 first_ns; /* or UNMEASURED */
    gint64 last_ns;
    guint64 steps;
    double joules;
    double pending_watts;
    guint pending_rows;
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

static gint compare_starts(gconstpointer a, gconstpointer b)
{
    gint64 x = ((const WindowEnergy *)a)->window->began_unix_ns, y = ((const WindowEnergy *)b)->window->began_unix_ns;
    return (x > y) - (x < y);
}

static GArray *list_windows(const Results *results)
{
    GArray *energies = array_new(WindowEnergy);
    for (guint i = 0; i < results->summaries->len; i++) {
        const Summary *summary = results->summaries->pdata[i];
        for (guint j = 0; summary->windows && j < summary->windows->len; j++)
            array_add(energies, WindowEnergy, &g_array_index(summary->windows, Window, j), summary->run);
    }
    g_array_sort(energies, compare_starts);
    return energies;
}

/* A row is the mean power since the previous row. Some loggers give several rows one timestamp, or step back a little.
 * Such rows are averaged into the next step. */
static void add_row(Overlay *overlay, gint64 time_ns, double watts)
{
    overlay->pending_watts += watts;
    overlay->pending_rows++;
    gint64 from_ns = overlay->last_ns;
    if (time_ns <= from_ns)
        return;
    double joules = overlay->pending_watts / overlay->pending_rows * (double)(time_ns - from_ns) / NS_PER_S;
    WindowEnergy *energies = (WindowEnergy *)overlay->energies->data;
    for (guint i = overlay->first_open; i < overlay->energies->len && energies[i].window->began_unix_ns < time_ns;
         i++) {
        if (energies[i].window->ended_unix_ns <= from_ns) {
            overlay->first_open += i == overlay->first_open;
            continue;
        }
        energies[i].joules += window_share(energies[i].window, from_ns, time_ns, joules);
        energies[i].longest_step_ns = MAX(energies[i].longest_step_ns, time_ns - from_ns);
    }
    overlay->joules += joules;
    overlay->last_ns = time_ns;
    overlay->steps++;
    overlay->pending_watts = overlay->pending_rows = 0;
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

static gboolean align_row(Overlay *overlay, const Sheet *sheet, double seconds, double watts, GError **error)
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

/* True for a comment, a line of units, a repeated header or a total. */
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
            !align_row(overlay, sheet, count * layout->seconds, watts, error))
            return FALSE;
    }
    return !*error &&
           (overlay->steps > 0 || error_input(error, "%s has no two rows in the order of time", sheet->path));
}

static const char *format_time(gint64 unix_ns)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(unix_ns / NS_PER_S);
    return intern_take(g_date_time_format(date, "%Y-%m-%dT%H:%M:%SZ"));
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
static gboolean store_energies(const Overlay *overlay, const char *path, json_t *meter, Results *results,
                               GError **error)
{
    const WindowEnergy *energies = (const WindowEnergy *)overlay->energies->data,
                       *end = energies + overlay->energies->len;
    gboolean overlaps = FALSE;
    for (const WindowEnergy *energy = energies; energy < end; energy++) {
        json_t *run = json_array_get(results->runs, (gsize)energy->run - 1);
        if (energy->longest_step_ns > 0 && energy->window->attempts > 0) {
            overlaps = TRUE;
            json_object_set(run, "meter", meter);
            json_object_del(run, "watts");
        }
    }
    for (const WindowEnergy *energy = energies; energy < end; energy++) {
        Window *window = energy->window;
        gboolean is_whole = window->began_unix_ns >= overlay->first_ns && window->ended_unix_ns <= overlay->last_ns &&
                            energy->longest_step_ns <= window_length_ns(window) / (LEAST_ROWS_IN_WINDOW / 2);
        if (json_object_get(json_array_get(results->runs, (gsize)energy->run - 1), "meter") == meter)
            window->joules = is_whole ? energy->joules : NAN;
    }
    return overlaps ||
           error_input(error,
                       "%s, from %s to %s, overlaps no run; those lie from %s to %s. Check --meter-start and its zone.",
                       path, format_time(overlay->first_ns), format_time(overlay->last_ns),
                       format_time(energies->window->began_unix_ns), format_time(end[-1].window->ended_unix_ns));
}

gboolean export_overlay(const Export *export, Results *results, GError **error)
{
    g_autoptr(GArray) energies = list_windows(results);
    if (energies->len == 0)
        return error_input(error, "%s overlaps no run: these results hold none that took real time", export->path);
    Overlay overlay = {energies, .first_ns = UNMEASURED};
    Layout layout = {0};
    g_autoptr(Sheet) sheet =
        read_start(export->start, &overlay.start_ns, error) ? sheet_open(export->path, error) : NULL;
    if (!sheet || !find_header(sheet, &layout, error) || !check_volts(export, &layout, error) ||
        !read_rows(&overlay, sheet, &layout, export->volts, error))
        return FALSE;
    g_autoptr(json_t) meter = describe(export, &layout, &overlay);
    return store_energies(&overlay, export->path, meter, results, error);
}
