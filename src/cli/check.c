#include "commands/check/check.h"
#include "cli/output.h"
#include "commands/check/headroom.h"

int command_check(Request *request, GError **error)
{
    g_autoptr(Lab) lab = request_open_lab(request, error);
    g_autoptr(Results) results = results_new();
    g_autoptr(json_t) fields = json_pack("{s[]}", "certificates");
    if (!lab || !check_run(lab, request, results, json_object_get(fields, "certificates"), error))
        return ERROR_INPUT;
    results_finish(results);
    g_autoptr(GString) text = g_string_new(NULL);
    headroom_print(results, json_object_get(fields, "certificates"),
                   request_given(request, "supplicant").source == SOURCE_DEFAULT, text);
    return output_results(request, results, (Extra){fields, .text = text->str}, error);
}
