/* The roots of public CAs, as this machine's ca-certificates package has them. CAs that were added locally are not
 * among them. */
#pragma once

#include "commands/audit/inventory.h"

/* By the certificate's SHA-256 digest, in small hexadecimal digits. */
gboolean public_roots_have(Audit *audit, const char *sha256);

/* Whether a path is that of one of the package's files, here or on another machine. */
gboolean public_roots_have_path(const char *path);
