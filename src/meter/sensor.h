/* A sensor tells the machine's power, or counts its energy. Each type is one file that fills a SensorType. */
#pragma once

#include "base/error.h"

typedef struct Sensor Sensor;

typedef struct {
    const char *name;
    gint64 period_ns;
    gint64 least_window_ns;
    gboolean counts_energy;

    /* Opens the files and says what they cover. The error gives the cause and the way out. */
    gboolean (*open)(Sensor *sensor, GError **error);

    /* Watts, or for a counter the joules since the last reading. NAN where it cannot be read. */
    double (*read)(Sensor *sensor);
} SensorType;

struct Sensor {
    const SensorType *type;
    const char *covers; /* interned */
    GArray *files;      /* of descriptors */
    GArray *numbers;    /* of double: the type's own */
};

extern const SensorType battery_sensor, hwmon_sensor, pi5_sensor, rapl_sensor;

/* By its type's name. "auto" takes the first that works, and gives NULL without an error where none does. */
Sensor *sensor_open(const char *name, GError **error);
void sensor_free(Sensor *sensor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sensor, sensor_free)

/* For the types: opens one more file, and reads the number in one. */
MUST_USE gboolean sensor_add_file(Sensor *sensor, const char *folder, const char *name, GError **error);
double sensor_number(const Sensor *sensor, guint file);
