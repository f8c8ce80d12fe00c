#include "meter/sysfs.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"

GStrv sysfs_find(const char *pattern)
{
    return files_find(g_getenv("PQTOLL_SENSOR_ROOT"), pattern);
}

int sysfs_open(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return open(path, O_RDONLY | O_CLOEXEC);
}

gboolean sysfs_read(int fd, char *text, gsize size)
{
    gssize got = pread(fd, text, size - 1, 0);
    text[MAX(got, 0)] = '\0';
    text[strcspn(text, "\n")] = '\0';
    return got > 0;
}

const char *sysfs_text(const char *folder, const char *name)
{
    char text[128];
    AUTO_CLOSE int fd = sysfs_open(folder, name);
    return sysfs_read(fd, text, sizeof text) ? g_intern_string(text) : "";
}

double sysfs_number(int fd)
{
    char text[64];
    double number = NAN;
    return sysfs_read(fd, text, sizeof text) && units_read_number(text, NULL, &number, NULL) ? number : NAN;
}

GArray *sysfs_files_new(void)
{
    GArray *files = array_new(int);
    g_array_set_clear_func(files, (GDestroyNotify)descriptor_close);
    return files;
}
