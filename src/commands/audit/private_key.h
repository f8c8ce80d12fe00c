/* A daemon refuses a private key that is not its certificate's. */
#pragma once

#include "commands/audit/inventory.h"

/* Paths are as the configuration gives them. Nothing is reported where either file is not at hand, or the key is
 * encrypted: folders are often copied without their keys. */
void private_key_check(Audit *audit, Site place, const char *key_path, const char *certificate_path);
