#include "record/event.h"

static void clear_event(gpointer event)
{
    g_free((gpointer)((Event *)event)->packet.data);
}

GArray *event_log_new(void)
{
    GArray *log = g_array_new(FALSE, FALSE, sizeof(Event));
    g_array_set_clear_func(log, clear_event);
    return log;
}

void event_log_add(GArray *log, const Event *event)
{
    Event copy = *event;
    copy.packet.data = g_memdup2(event->packet.data, event->packet.size);
    g_array_append_val(log, copy);
}
