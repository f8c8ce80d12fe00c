/* Texas Instruments' INA current monitors, through hwmon. `files` has one power, or pairs of voltage and current. */
#include "base/clock.h"
#include "meter/sensor.h"
#include "meter/sysfs.h"

enum { INA3221_CHANNELS = 3 };

/* On NVIDIA's Jetson modules this rail feeds the other two, so a sum would count those twice. */
static guint find_input_channel(const char *chip)
{
    for (guint channel = 1; channel <= INA3221_CHANNELS; channel++)
        if (g_str_equal(sysfs_text(chip, intern_printf("in%u_label", channel)), "VDD_IN"))
            return channel;
    return 0;
}

static gboolean add_channels(Sensor *sensor, const char *chip, GError **error)
{
    guint input = find_input_channel(chip);
    for (guint channel = 1; channel <= INA3221_CHANNELS; channel++) {
        if ((input && channel != input) || g_str_equal(sysfs_text(chip, intern_printf("in%u_enable", channel)), "0"))
            continue;
        if (!sensor_add_file(sensor, chip, intern_printf("in%u_input", channel), error) ||
            !sensor_add_file(sensor, chip, intern_printf("curr%u_input", channel), error))
            return FALSE;
    }
    sensor->covers = input ? "the rail VDD_IN of the ina3221" : "the sum of the ina3221's enabled channels";
    return sensor->files->len > 0 || error_fault(error, "%s has no enabled channel", chip);
}

/* Other drivers with a power file watch a graphics card or a part of the processor, which would mislead. */
static gboolean open_hwmon(Sensor *sensor, GError **error)
{
    g_auto(GStrv) chips = sysfs_find("/sys/class/hwmon/hwmon*");
    const char *found = NULL;
    for (char **chip = chips; *chip; chip++) {
        if (!g_str_has_prefix(sysfs_text(*chip, "name"), "ina"))
            continue;
        if (found)
            return error_fault(error, "%s and %s are both INA monitors, and one may feed the other. Unbind one.", found,
                               *chip);
        found = *chip;
    }
    if (!found)
        return error_fault(error, "this machine has no INA monitor in /sys/class/hwmon. --watts W gives an estimate.");
    const char *name = sysfs_text(found, "name"), *shunt = sysfs_text(found, "shunt_resistor");
    if (g_str_equal(name, "ina3221"))
        return add_channels(sensor, found, error);
    sensor->covers = intern_printf("what the %s's shunt feeds%s", name,
                                   *shunt ? intern_printf(", taken to be %s micro-ohms", shunt) : "");
    return sensor_add_file(sensor, found, "power1_input", error);
}

/* µW, or mV times mA. */
static double read_hwmon(Sensor *sensor)
{
    double microwatts = sensor->files->len == 1 ? sensor_number(sensor, 0) : 0;
    for (guint i = 0; i + 1 < sensor->files->len; i += 2)
        microwatts += sensor_number(sensor, i) * sensor_number(sensor, i + 1);
    return microwatts / 1e6;
}

const SensorType hwmon_sensor = {.name = "hwmon",
                                 .period_ns = 20 * NS_PER_MS,
                                 .least_window_ns = 200 * NS_PER_MS,
                                 .open = open_hwmon,
                                 .read = read_hwmon};
