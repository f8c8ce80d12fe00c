#include "meter/sensor.h"

#include <errno.h>
#include <math.h>

#include "base/clock.h"
#include "meter/sysfs.h"

static const SensorType *const types[] = {&pi5_sensor, &rapl_sensor, &hwmon_sensor, &battery_sensor};

static Sensor *open_type(const SensorType *type, GError **error)
{
    g_autoptr(Sensor) sensor =
        heap_new(Sensor, type, NULL, sysfs_files_new(), g_array_new(FALSE, TRUE, sizeof(double)));
    if (type->open(sensor, error) &&
        (!isnan(type->read(sensor)) || error_fault(error, "the sensor is there, but gives no complete reading")))
        return g_steal_pointer(&sensor);
    g_prefix_error(error, "--meter %s: ", type->name);
    return NULL;
}

/* "auto" skips slow sensors, because measuring the idle power with one delays the run. */
Sensor *sensor_open(const char *name, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_equal(name, types[i]->name))
            return open_type(types[i], error);
        gboolean is_tried = g_str_equal(name, "auto") && types[i]->least_window_ns <= NS_PER_S;
        Sensor *sensor = is_tried ? open_type(types[i], NULL) : NULL;
        if (sensor)
            return sensor;
    }
    return NULL;
}

void sensor_free(Sensor *sensor)
{
    g_array_unref(sensor->files);
    g_array_unref(sensor->numbers);
    g_free(sensor);
}

gboolean sensor_add_file(Sensor *sensor, const char *folder, const char *name, GError **error)
{
    int fd = sysfs_open(folder, name), cause = errno;
    if (fd < 0)
        return error_fault(error, "cannot read %s/%s: %s.%s", folder, name, g_strerror(cause),
                           cause == EACCES ? " Run pqtoll as root, or make that file readable." : "");
    g_array_append_val(sensor->files, fd);
    return TRUE;
}

double sensor_number(const Sensor *sensor, guint file)
{
    return sysfs_number(g_array_index(sensor->files, int, file));
}
