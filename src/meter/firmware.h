/* The Raspberry Pi's firmware, which answers the commands that vcgencmd takes. */
#pragma once

#include <glib.h>

/* A descriptor, or -1 with errno set. */
int firmware_open(void);

/* NULL where it fails. */
char *firmware_ask(int fd, const char *command);
