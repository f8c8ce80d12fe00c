/* The kernel's files about hardware. If PQTOLL_SENSOR_ROOT is set, sys/ and dev/ are looked for in that folder. */
#pragma once

#include "base/error.h"

/* Returns the sorted paths that match a pattern such as "/sys/class/hwmon/hwmon*". The caller frees them. */
GStrv sysfs_find(const char *pattern);

/* Returns a file's first line, interned, or "" if it cannot be read. */
const char *sysfs_text(const char *folder, const char *name);

/* Returns a descriptor, or -1 with errno set. The file stays readable after the process drops its privileges. */
int sysfs_open(const char *folder, const char *name);

/* Read an open file from its start, as text or as a number. The number is NAN on failure. */
gboolean sysfs_read(int fd, char *text, gsize size);
double sysfs_number(int fd);

/* Returns an array that closes the descriptors in it when it is freed. */
GArray *sysfs_files_new(void);
