/* The Raspberry Pi 5's power management chip. Its answer has lines such as "VDD_CORE_A current(7)=0.82156000A" and
 * "VDD_CORE_V volt(15)=0.81203820V". The numbers in brackets do not match, so rails are paired by name. */
#include <errno.h>
#include <math.h>

#include "base/clock.h"
#include "base/units.h"
#include "meter/firmware.h"
#include "meter/sensor.h"

enum { RAILS = 12 };

static gboolean open_pi5(Sensor *sensor, GError **error)
{
    int fd = firmware_open(), cause = errno;
    if (fd < 0)
        return error_fault(error, "cannot open /dev/vcio: %s. %s", g_strerror(cause),
                           cause == EACCES ? "Join the group video." : "This sensor is the Raspberry Pi 5's.");
    g_array_append_val(sensor->files, fd);
    sensor->covers = "the Raspberry Pi 5's twelve rails, not USB (so no modem), HATs, NVMe or the regulators' losses";
    return TRUE;
}

static double read_value(const char *line, const char *unit)
{
    const char *sign = strchr(line, '=');
    double value = NAN;
    return sign && units_read_number(sign + 1, unit, &value, NULL) ? value : NAN;
}

static double find_volts(GStrv lines, const char *rail, gsize length)
{
    for (char **line = lines; *line; line++)
        if (strncmp(*line, rail, length) == 0 && g_str_has_prefix(*line + length, "_V "))
            return read_value(*line, "V");
    return NAN;
}

static double read_pi5(Sensor *sensor)
{
    g_autofree char *answer = firmware_ask(g_array_index(sensor->files, int, 0), "pmic_read_adc");
    g_auto(GStrv) lines = g_strsplit(answer ? answer : "", "\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    double watts = 0;
    guint rails = 0;
    for (char **line = lines; *line; line++) {
        const char *end = strstr(*line, "_A ");
        if (end) {
            watts += read_value(*line, "A") * find_volts(lines, *line, (gsize)(end - *line));
            rails++;
        }
    }
    return rails >= RAILS ? watts : NAN;
}

const SensorType pi5_sensor = {
    .name = "pi5", .period_ns = 50 * NS_PER_MS, .least_window_ns = 500 * NS_PER_MS, .open = open_pi5, .read = read_pi5};
