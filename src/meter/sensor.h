/* A sensor reports the machine's power, or counts its energy. Each type is one file that fills a SensorType. */
#pragma once

#include "base/error.h"

typedef struct Sensor Sensor;

typedef struct {
    const char *name;
    gint64 period_ns;
    gint64 least_window_ns; /* the shortest interval that it can measure */
    gboolean counts_energy;

    /* Opens the sensor's files and sets `covers`. An error says why it failed and what to do. */
    gboolean (*open)(Sensor *sensor, GError **error);

    /* Returns watts, or with `counts_energy` the joules since the last reading; NAN on failure. */
    double (*read)(Sensor *sensor);
} SensorType;

struct Sensor {
    const SensorType *type;
    const char *covers; /* the parts of the machine that it measures; interned */
    GArray *files;      /* of descriptors */
    GArray *numbers;    /* of double: state that the type keeps */
};

extern const SensorType battery_sensor, hwmon_sensor, pi5_sensor, rapl_sensor;

/* Opens a sensor by its type's name. "auto" takes the first that works, or returns NULL without an error. */
Sensor *sensor_open(const char *name, GError **error);
void sensor_free(Sensor *sensor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sensor, sensor_free)

/* For sensor types: add a file to `files`, and read the number in one of them. */
MUST_USE gboolean sensor_add_file(Sensor *sensor, const char *folder, const char *name, GError **error);
double sensor_number(const Sensor *sensor, guint file);
