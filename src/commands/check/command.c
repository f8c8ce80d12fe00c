#include "commands/check/check.h"
#include "commands/check/headroom.h"

int command_check(RunContext *context, const CheckSettings *settings, GError **error)
{
    g_autoptr(Results) results = results_new();
    g_autoptr(json_t) fields = json_pack("{s[]}", "certificates");
    if (!check_run(context, settings, results, json_object_get(fields, "certificates"), error))
        return ERROR_INPUT;
    results_finish(results);
    g_autoptr(GString) text = g_string_new(NULL);
    headroom_print(results, json_object_get(fields, "certificates"),
                   !axis_choice_find(settings->choices, "supplicant").typed, text);
    return output_results(&settings->output, results, (Extra){fields, .text = text->str}, error);
}
