/* The Raspberry Pi's firmware, which answers the commands that vcgencmd takes. */
#pragma once

#include <glib.h>

/* Returns a descriptor, or -1 with errno set. */
int firmware_open(void);

/* Returns the answer to `command`, or NULL. */
char *firmware_ask(int fd, const char *command);
