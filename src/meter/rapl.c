/* Intel's and AMD's energy counters, through powercap. The sensor's numbers are each zone's range and last count. */
#include <math.h>

#include "base/clock.h"
#include "meter/sensor.h"
#include "meter/sysfs.h"

enum { RANGE, LAST, NUMBERS_PER_ZONE };

static gboolean add_zones(Sensor *sensor, GStrv zones, const char *prefix, GError **error)
{
    for (char **zone = zones; *zone; zone++) {
        if (!g_str_has_prefix(sysfs_text(*zone, "name"), prefix))
            continue;
        if (!sensor_add_file(sensor, *zone, "energy_uj", error))
            return FALSE;
        double numbers[] = {[RANGE] = g_ascii_strtod(sysfs_text(*zone, "max_energy_range_uj"), NULL),
                            [LAST] = sensor_number(sensor, sensor->files->len - 1)};
        if (!(numbers[RANGE] > 0))
            return error_fault(error, "%s does not say where its counter wraps", *zone);
        g_array_append_vals(sensor->numbers, numbers, NUMBERS_PER_ZONE);
    }
    return TRUE;
}

/* psys includes the packages and the memory, and a package includes core and uncore. intel-rapl-mmio repeats the
 * packages. */
static gboolean open_rapl(Sensor *sensor, GError **error)
{
    g_auto(GStrv) zones = sysfs_find("/sys/class/powercap/intel-rapl:*");
    sensor->covers = "the platform (RAPL's psys zone)";
    if (!add_zones(sensor, zones, "psys", error))
        return FALSE;
    if (sensor->files->len > 0)
        return TRUE;
    if (!add_zones(sensor, zones, "package", error))
        return FALSE;
    guint packages = sensor->files->len;
    if (packages == 0)
        return error_fault(error, "this machine has no RAPL zone in /sys/class/powercap. --watts W gives an estimate.");
    if (!add_zones(sensor, zones, "dram", error))
        return FALSE;
    sensor->covers = sensor->files->len > packages
                         ? "the processor packages and the memory, not the rest of the machine"
                         : "the processor packages, not the memory or the rest of the machine";
    return TRUE;
}

static double read_rapl(Sensor *sensor)
{
    g_autofree double *counts = g_new(double, sensor->files->len);
    for (guint i = 0; i < sensor->files->len; i++) {
        counts[i] = sensor_number(sensor, i);
        if (isnan(counts[i]))
            return NAN;
    }
    double microjoules = 0;
    for (guint i = 0; i < sensor->files->len; i++) {
        double *zone = &g_array_index(sensor->numbers, double, i *NUMBERS_PER_ZONE);
        microjoules += counts[i] - zone[LAST] + (counts[i] < zone[LAST] ? zone[RANGE] : 0);
        zone[LAST] = counts[i];
    }
    return microjoules / 1e6;
}

const SensorType rapl_sensor = {.name = "rapl",
                                .period_ns = 10 * NS_PER_MS,
                                .least_window_ns = 100 * NS_PER_MS,
                                .counts_energy = TRUE,
                                .open = open_rapl,
                                .read = read_rapl};
