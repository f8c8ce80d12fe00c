/* Which releases of a program may read a file: those that the user named, the one installed where the file is this
 * machine's own, or else all that pqtoll knows. A good verdict must hold on each of them. */
#pragma once

#include "commands/audit/inventory.h"

typedef enum {
    PROGRAM_FREERADIUS,
    PROGRAM_HOSTAPD,
    PROGRAM_WPA_SUPPLICANT,
    PROGRAM_RADSECPROXY,
    PROGRAM_OPENSSL,
    PROGRAM_COUNT,
} Program;

typedef enum { ANSWER_NO = 1, ANSWER_YES = 2, ANSWER_DEPENDS = ANSWER_NO | ANSWER_YES } Answer;

Releases *releases_new(void);
void releases_free(Releases *releases);

/* Whether the releases that may read this file have something. `since` gives the first with it on each branch, oldest
 * first, as "3.0.27 3.2.5" or "2.11". */
Answer releases_have(Audit *audit, Site place, Program program, const char *since);

/* A sentence for a finding that holds only on releases before `since`. Where the release is not known, it says which
 * option settles that. */
const char *releases_say_before(Audit *audit, Site place, Program program, const char *since);
