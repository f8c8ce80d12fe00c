#include "engine/scenario.h"

gboolean scenario_refuse_options(const Options *options, const char *names, const char *purpose, GError **error)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++)
        if (options_given(options, *name).source > SOURCE_GLOBAL)
            return error_input(error, "%s: %s is for %s", options_given(options, *name).origin, *name, purpose);
    return TRUE;
}
