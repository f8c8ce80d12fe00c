#include "meter/sysfs.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <unistd.h>

#include "base/units.h"

GStrv sysfs_find(const char *pattern)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (const char *at = g_getenv("PQTOLL_SENSOR_ROOT"); at && *at; at++)
        g_string_append_printf(whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    glob_t found;
    if (glob(g_string_append(whole, pattern)->str, 0, NULL, &found) != 0)
        return g_new0(char *, 1);
    GStrv paths = g_strdupv(found.gl_pathv);
    globfree(&found);
    return paths;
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
    int fd = sysfs_open(folder, name);
    if (fd < 0)
        return "";
    sysfs_read(fd, text, sizeof text);
    close(fd);
    return g_intern_string(text);
}

double sysfs_number(int fd)
{
    char text[64];
    double number = NAN;
    return sysfs_read(fd, text, sizeof text) && units_read_number(text, NULL, &number, NULL) ? number : NAN;
}

static void close_file(gpointer fd)
{
    if (*(int *)fd >= 0)
        close(*(int *)fd);
}

GArray *sysfs_files_new(void)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_set_clear_func(files, close_file);
    return files;
}
