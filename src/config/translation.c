#include "config/translation.h"

void translation_set(Setting *target, const char *name, const char *value, const Setting *source, const char *origin)
{
    if (value)
        tree_add(target, name, value, location_at(target->where, tree_location(source, origin).line), LAST_COUNTS);
}

void translation_copy(Setting *target, const Setting *source, const Rename *renames)
{
    for (; renames->from; renames++)
        if (tree_any(source, renames->from))
            translation_set(target, renames->to, tree_text(source, renames->from), source, renames->from);
}
