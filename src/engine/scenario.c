#include "engine/scenario.h"

#include "base/names.h"

const Engine *scenario_choose_engine(const Scenario *scenario, const char *typed, GError **error)
{
    g_autoptr(GArray) names = g_array_new(TRUE, FALSE, sizeof(char *));
    for (const Engine *const *engine = scenario->engines; *engine; engine++) {
        if (!typed || names_equal(typed, (*engine)->name))
            return *engine;
        g_array_append_val(names, (*engine)->name);
    }
    names_choose(typed, (const char *const *)names->data, "engine", error);
    return NULL;
}
