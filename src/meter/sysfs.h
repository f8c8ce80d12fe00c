/* The kernel's files about hardware. PQTOLL_SENSOR_ROOT names a folder that holds sys/ and dev/, if not /. */
#pragma once

#include "base/error.h"

/* The paths that match a pattern such as "/sys/class/hwmon/hwmon*", sorted. The array is the caller's. */
GStrv sysfs_find(const char *pattern);

/* A file's first line, interned; "" where it cannot be read. */
const char *sysfs_text(const char *folder, const char *name);

/* -1, with errno set, on failure. An open file stays readable after the process has given up its rights. */
int sysfs_open(const char *folder, const char *name);

/* The open file's present content, as text or as a number. NAN where it has none. */
gboolean sysfs_read(int fd, char *text, gsize size);
double sysfs_number(int fd);

/* An array of descriptors, which it closes. */
GArray *sysfs_files_new(void);
