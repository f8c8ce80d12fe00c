/* A file that the user named for output. It is claimed before the work begins, so that nothing is measured in vain, and
 * stays locked against other writers until it is freed. A symbolic link is followed, and stays. */
#pragma once

#include "base/error.h"

/* Which existing files may be written to. An absent or empty one always may, and a database never. */
typedef struct {
    const char *option; /* as "--html", for errors */
    const char *mark;   /* a file with this text near its start is pqtoll's own derived output; or NULL */
    gboolean force;     /* any other file too */
} DestinationRule;

typedef struct Destination Destination;

Destination *destination_claim(const char *path, DestinationRule rule, GError **error);

/* Removes the file if the claim created it and nothing was written. */
void destination_free(Destination *destination);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Destination, destination_free)

/* Replaces the content in one step, so that a failure leaves the old one. The mode and the owner stay. */
MUST_USE gboolean destination_write(Destination *destination, const char *text, GError **error);
