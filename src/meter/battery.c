/* Discharging batteries, through power_supply. Each has three entries in `files`: its status, then either its power and
 * -1, or its voltage and current. */
#include <math.h>

#include "base/clock.h"
#include "meter/sensor.h"
#include "meter/sysfs.h"

enum { STATUS, FIRST, SECOND, FILES_PER_BATTERY };

static gboolean add_battery(Sensor *sensor, const char *supply, GError **error)
{
    int none = -1;
    if (!sensor_add_file(sensor, supply, "status", error))
        return FALSE;
    if (!*sysfs_text(supply, "power_now"))
        return sensor_add_file(sensor, supply, "voltage_now", error) &&
               sensor_add_file(sensor, supply, "current_now", error);
    return sensor_add_file(sensor, supply, "power_now", error) && g_array_append_val(sensor->files, none);
}

/* µW, or µV times µA. Drivers differ in the sign of a discharge. */
static double read_battery(Sensor *sensor)
{
    double watts = NAN;
    for (guint i = 0; i < sensor->files->len; i += FILES_PER_BATTERY) {
        const int *files = &g_array_index(sensor->files, int, i);
        char status[32];
        if (!sysfs_read(files[STATUS], status, sizeof status) || !g_str_equal(status, "Discharging"))
            continue;
        double one =
            fabs(sysfs_number(files[FIRST]) / 1e6 * (files[SECOND] < 0 ? 1 : sysfs_number(files[SECOND]) / 1e6));
        if (isnan(one))
            return NAN;
        watts = fmax(watts, 0) + one;
    }
    return watts;
}

/* A battery with the scope "Device" is a mouse's or a headset's. */
static gboolean open_battery(Sensor *sensor, GError **error)
{
    g_auto(GStrv) supplies = sysfs_find("/sys/class/power_supply/*");
    for (char **supply = supplies; *supply; supply++)
        if (g_str_equal(sysfs_text(*supply, "type"), "Battery") &&
            !g_str_equal(sysfs_text(*supply, "scope"), "Device") && !add_battery(sensor, *supply, error))
            return FALSE;
    sensor->covers = "the whole machine, with its screen";
    if (sensor->files->len == 0)
        return error_fault(error,
                           "this machine has no battery in /sys/class/power_supply. --watts W gives an estimate.");
    return !isnan(read_battery(sensor)) || error_fault(error, "no battery is discharging. Unplug the charger.");
}

/* A fuel gauge smooths its reading over many seconds. */
const SensorType battery_sensor = {.name = "battery",
                                   .period_ns = NS_PER_S,
                                   .least_window_ns = 30 * NS_PER_S,
                                   .open = open_battery,
                                   .read = read_battery};
