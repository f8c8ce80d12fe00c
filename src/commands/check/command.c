#include "commands/check/check.h"
#include "commands/check/headroom.h"
#include "commands/output.h"

int command_check(Options *options, GError **error)
{
    g_autoptr(RunContext) context = options_open_context(options, error);
    g_autoptr(Results) results = results_new();
    g_autoptr(json_t) fields = json_pack("{s[]}", "certificates");
    if (!context || !check_run(context, options, results, json_object_get(fields, "certificates"), error))
        return ERROR_INPUT;
    results_finish(results);
    g_autoptr(GString) text = g_string_new(NULL);
    headroom_print(results, json_object_get(fields, "certificates"),
                   options_given(options, "supplicant").source == SOURCE_DEFAULT, text);
    return output_results(options, results, (Extra){fields, .text = text->str}, error);
}
