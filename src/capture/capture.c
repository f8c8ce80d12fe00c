#include "capture/capture.h"

#include "base/units.h"
#include "capture/layers.h"
#include "capture/series.h"
#include "record/finding.h"

const char *capture_list_unopened(const CaptureTotals *totals)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < totals->unopened_kinds; i++)
        g_string_append_printf(list, "%s%s in %s", i > 0 ? ", " : "", units_grouped((gint64)totals->unopened[i].frames),
                               totals->unopened[i].name);
    return list->len > 0 ? g_intern_string(list->str) : NULL;
}

gboolean capture_read(const char *path, CaptureSink sink, gpointer data, CaptureTotals *totals, GError **error)
{
    return capture_read_all((const char *const[]){path, NULL}, sink, data, totals, error);
}

gboolean capture_read_all(const char *const *paths, CaptureSink sink, gpointer data, CaptureTotals *totals,
                          GError **error)
{
    *totals = (CaptureTotals){0};
    g_autoptr(Series) series = series_open(paths, totals, error);
    if (!series)
        return FALSE;
    g_autoptr(GHashTable) by_key = g_hash_table_new(key_hash, key_equal);
    g_autoptr(GHashTable) hops = g_hash_table_new(NULL, NULL);
    Sessions sessions = {by_key, .hops_with_requests = hops, .totals = totals, .sink = sink, .data = data};
    Layers *layers = layers_new(&sessions);
    for (const Frame *frame; !sessions.error && (frame = series_next(series, &sessions.error));) {
        totals->frames++;
        sessions.now_ns = frame->time_ns;
        sessions.file = frame->file;
        sessions.frame_in_file = frame->number;
        sessions_tidy(&sessions);
        layers_add(layers, frame);
    }
    sessions_finish(&sessions);
    layers_free(layers);
    if (sessions.error) {
        g_propagate_error(error, sessions.error);
        return FALSE;
    }
    if (totals->frames > 0 && totals->unknown_frames == totals->frames)
        return error_input(
            error,
            "%s has link type %u, which pqtoll cannot read. Capture as Ethernet, Linux cooked, raw IP or radiotap.",
            paths[0], totals->unknown_link_type);
    if (totals->damage && totals->files > 1)
        totals->damage = intern_printf("%s%s, since %s", totals->damaged_file,
                                       totals->damaged_files > 1 ? " and others" : "", totals->damage);
    return TRUE;
}
