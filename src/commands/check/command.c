#include "commands/check/check.h"
#include "commands/check/headroom.h"

int command_check(RunContext *context, const CheckSettings *settings, GError **error)
{
    g_autoptr(Document) document = output_new(&settings->output);
    json_set_at(document->fields, "certificates", json_array());
    if (!check_run(context, settings, document->results, json_at(document->fields, "certificates"), error))
        return ERROR_INPUT;
    results_finish(document->results);
    headroom_add(document, !axis_choice_find(settings->choices, "supplicant").typed);
    return output_document(&settings->output, document, error);
}
