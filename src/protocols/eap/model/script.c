#include "protocols/eap/model/script.h"

static void clear_turn(gpointer turn)
{
    g_clear_pointer(&((Turn *)turn)->data, g_byte_array_unref);
}

Script *script_new(gboolean resumed)
{
    Script *script = g_new(Script, 1);
    *script = (Script){resumed, g_array_new(FALSE, FALSE, sizeof(Turn))};
    g_array_set_clear_func(script->turns, clear_turn);
    return script;
}

void script_free(Script *script)
{
    g_array_unref(script->turns);
    g_free(script);
}

void script_add(Script *script, Turn turn)
{
    g_array_append_val(script->turns, turn);
}
