#include "study/overlay.h"

#include <math.h>

#include "meter/export.h"

gboolean overlay_energy(const Options *options, Results *results, GError **error)
{
    Value watts, volts, start;
    if (!options_value(options, NULL, "watts", &watts, error) ||
        !options_value(options, NULL, "volts", &volts, error) ||
        !options_value(options, NULL, "meter-start", &start, error))
        return FALSE;
    Export export = {options_path(options, "meter-file"), start.text, volts.number};
    if (export.path && !isnan(watts.number))
        return error_input(error, "--meter-file and --watts exclude each other: one measures, the other assumes");
    if (export.path)
        return export_overlay(&export, results, error);
    if (export.start || !isnan(export.volts))
        return error_input(error, "--meter-start and --volts describe an export. Name it with --meter-file.");
    for (gsize i = 0; !isnan(watts.number) && i < json_array_size(results->runs); i++)
        json_object_set_new(json_array_get(results->runs, i), "watts", json_figure(watts.number));
    return TRUE;
}
