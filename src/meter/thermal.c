#include "meter/thermal.h"

#include <fcntl.h>
#include <math.h>

#include "base/names.h"
#include "meter/firmware.h"
#include "meter/sysfs.h"

/* In get_throttled: under-voltage, a capped frequency, throttling and the soft limit; now, and ever since booting. */
enum { THROTTLED_NOW = 0xf, THROTTLED_EVER = 0xf0000 };

struct Thermal {
    GArray *temperatures; /* of descriptors, in thousandths of a degree */
    GArray *counters;     /* of descriptors: Intel's counts of throttling events */
    double events;
    int firmware;
    guint64 flags;
};

static void add_file(GArray *files, int fd)
{
    if (fd >= 0)
        g_array_append_val(files, fd);
}

static void add_temperatures(Thermal *thermal, const char *pattern, const char *label, const char *file)
{
    g_auto(GStrv) folders = sysfs_find(pattern);
    for (char **folder = folders; *folder; folder++) {
        const char *name = sysfs_text(*folder, label);
        if (g_ascii_strncasecmp(name, "cpu", 3) == 0 || g_str_has_prefix(name, "soc") ||
            (*name && names_list_has("x86_pkg_temp coretemp k10temp zenpower", name)))
            add_file(thermal->temperatures, sysfs_open(*folder, file));
    }
}

Thermal *thermal_open(void)
{
    Thermal *thermal = heap_new(Thermal, sysfs_files_new(), sysfs_files_new(), .firmware = firmware_open());
    add_temperatures(thermal, "/sys/class/thermal/thermal_zone*", "type", "temp");
    if (thermal->temperatures->len == 0)
        add_temperatures(thermal, "/sys/class/hwmon/hwmon*", "name", "temp1_input");
    /* Only the first processor's counters are read, so that a large machine does not run out of descriptors. */
    g_auto(GStrv) counters = sysfs_find("/sys/devices/system/cpu/cpu0/thermal_throttle/*_throttle_count");
    for (char **counter = counters; *counter; counter++)
        add_file(thermal->counters, open(*counter, O_RDONLY | O_CLOEXEC));
    thermal_read(thermal, &(Window){0});
    return thermal;
}

void thermal_free(Thermal *thermal)
{
    g_array_unref(thermal->temperatures);
    g_array_unref(thermal->counters);
    descriptor_close(&thermal->firmware);
    g_free(thermal);
}

static gint ask_firmware(Thermal *thermal)
{
    static const char prefix[] = "throttled=";
    g_autofree char *answer = firmware_ask(thermal->firmware, "get_throttled");
    if (!answer || !g_str_has_prefix(answer, prefix))
        return UNMEASURED;
    guint64 before = thermal->flags;
    thermal->flags = g_ascii_strtoull(answer + strlen(prefix), NULL, 16);
    return (thermal->flags & THROTTLED_NOW) || (thermal->flags & ~before & THROTTLED_EVER);
}

static gint count_events(Thermal *thermal)
{
    double before = thermal->events;
    thermal->events = 0;
    for (guint i = 0; i < thermal->counters->len; i++)
        thermal->events += sysfs_number(g_array_index(thermal->counters, int, i));
    return thermal->counters->len == 0 || isnan(thermal->events - before) ? UNMEASURED : thermal->events > before;
}

void thermal_read(Thermal *thermal, Window *window)
{
    window->celsius = NAN;
    for (guint i = 0; i < thermal->temperatures->len; i++)
        window->celsius = fmax(window->celsius, sysfs_number(g_array_index(thermal->temperatures, int, i)) / 1000);
    window->throttled = thermal->firmware >= 0 ? ask_firmware(thermal) : count_events(thermal);
}
