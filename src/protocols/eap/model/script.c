#include "protocols/eap/model/script.h"

static void clear_turn(gpointer turn)
{
    g_clear_pointer(&((Turn *)turn)->data, g_byte_array_unref);
}

Script *script_new(gboolean resumed)
{
    Script *script = heap_new(Script, resumed, array_new(Turn));
    g_array_set_clear_func(script->turns, clear_turn);
    return script;
}

void script_free(Script *script)
{
    g_array_unref(script->turns);
    g_free(script);
}
