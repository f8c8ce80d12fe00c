#include "meter/firmware.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "meter/sysfs.h"

#define MAILBOX_PROPERTY _IOWR(100, 0, char *)

enum { TAG_COMMAND = 0x00030080, TEXT_BYTES = 4096 };

/* A message to the mailbox's property channel, with one tag. The answer replaces the command. */
typedef struct {
    guint32 size;
    guint32 code;
    guint32 tag;
    guint32 buffer_bytes;
    guint32 request_bytes;
    guint32 failure;
    char text[TEXT_BYTES];
    guint32 end;
} Message;

int firmware_open(void)
{
    static const char *const names[] = {"/dev/vcio_gencmd", "/dev/vcio"};
    int fd = -1, cause = ENOENT;
    for (gsize i = 0; fd < 0 && i < G_N_ELEMENTS(names); i++) {
        g_auto(GStrv) paths = sysfs_find(names[i]);
        if (*paths) {
            fd = open(*paths, O_RDONLY | O_CLOEXEC);
            cause = errno;
        }
    }
    errno = cause;
    return fd;
}

char *firmware_ask(int fd, const char *command)
{
    Message message = {sizeof message, 0, TAG_COMMAND, TEXT_BYTES};
    g_strlcpy(message.text, command, sizeof message.text);
    if (ioctl(fd, MAILBOX_PROPERTY, &message) < 0 || message.failure != 0)
        return NULL;
    return g_strndup(message.text, sizeof message.text);
}
