#include "commands/doctor/doctor.h"
#include "output/text.h"

gboolean doctor_fetch_daemons(const OutputSettings *output, GError **error)
{
    g_autofree char *folder = daemons_unpacked_folder();
    output_note(output, "Unpacking the distribution's daemons into %s", folder);
    return daemons_fetch(folder, error);
}

int command_doctor(RunContext *context, const OutputSettings *output, GError **error)
{
    g_autoptr(GArray) checks = doctor_run(context);
    g_autoptr(Results) results = results_new();
    g_autoptr(json_t) fields = json_pack("{s[]}", "checks");
    g_autoptr(Grid) grid = grid_new("lll");
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        grid_add(grid, check->name, check->works ? "ok" : "FAILS", check->works ? check->result : "see below", NULL);
        json_array_append_new(json_object_get(fields, "checks"),
                              json_pack("{so sb so}", "name", json_text(check->name), "works", check->works, "result",
                                        json_text(check->result)));
        /* An error is its cause, a full stop, and its remedy. */
        g_auto(GStrv) halves = g_strsplit(check->result, ". ", 2);
        if (!check->works)
            findings_add(results->findings, (Finding){"set-up", check->severity, check->name, halves[0],
                                                      halves[1] ? halves[1] : "Mend that, and try again."});
    }
    g_autoptr(GString) text = g_string_new(NULL);
    grid_print(grid, text);
    return output_results(output, results, (Extra){fields, "checks", text->str}, error);
}
