/* Every option, declared once. Flags, study keys and help all come from this table. */
#pragma once

#include "base/error.h"

typedef enum {
    OPTION_SWITCH,
    OPTION_TEXT,
    OPTION_PATH,
    OPTION_CHOICE,
    OPTION_SIGNATURE,
    OPTION_KEM,
    OPTION_SUITE, /* SIG/KEM */
    OPTION_LINK,
    OPTION_SIGNAL,
    OPTION_DEVICE, /* a built-in one, a path, or none */
    OPTION_INTEGER,
    OPTION_NUMBER,
    OPTION_DURATION,
} OptionType;

typedef enum {
    OPTION_LIST = 1 << 0,      /* takes a comma list; one named like an axis of the cell is that axis */
    OPTION_WHOLE_RUN = 1 << 1, /* in a study, only under [global] */
    OPTION_FLAG_ONLY = 1 << 2, /* not in a study */
} OptionFlags;

typedef struct {
    const char *name;
    const char *commands; /* separated by spaces; `run` also takes what any kind of experiment takes */
    OptionType type;
    OptionFlags flags;
    const char *placeholder;
    const char *fallback;
    const char *help;
    const char *words; /* a choice's values, separated by spaces; a number's unit */
    double least;
    double most;
} Option;

/* Ends with an empty row. */
extern const Option option_table[];

/* The commands that measure, which are a study's kinds. Ends with NULL. */
extern const char *const option_kinds[];

/* By its exact name; NULL where the command has none. */
const Option *option_find(const char *command, const char *name);

/* The command's options' names, each once, in the table's order. The array is the caller's, and ends with NULL. */
const char **option_names(const char *command);
