#include "commands/doctor/doctor.h"

gboolean doctor_fetch_daemons(const OutputSettings *output, GError **error)
{
    g_autofree char *folder = daemons_unpacked_folder();
    output_note(output, "Unpacking the distribution's daemons into %s", folder);
    return daemons_fetch(folder, error);
}

static void add_checks(Document *document, const GArray *checks)
{
    static const Column columns[] = {{"", ALIGN_LEFT, .path = "name"},
                                     {"", ALIGN_LEFT, .path = "shown.state"},
                                     {"", ALIGN_LEFT, .path = "shown.result"},
                                     {0}};
    document->csv_key = "checks";
    document_begin(document, &(Section){.key = "checks", .columns = columns});
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        document_add_row(document,
                         json_pack("{so sb so s{ss so}}", "name", json_text(check->name), "works", check->works,
                                   "result", json_text(check->result), "shown", "state", check->works ? "ok" : "FAILS",
                                   "result", json_text(check->works ? check->result : "see below")));
        /* An error is its cause, a full stop, and its remedy. */
        g_auto(GStrv) halves = g_strsplit(check->result, ". ", 2);
        if (!check->works)
            findings_add(document->results->findings, (Finding){"set-up", check->severity, check->name, halves[0],
                                                                halves[1] ? halves[1] : "Mend that, and try again."});
    }
}

int command_doctor(RunContext *context, const OutputSettings *output, GError **error)
{
    g_autoptr(GArray) checks = doctor_run(context);
    g_autoptr(Document) document = output_new(output);
    add_checks(document, checks);
    return output_document(output, document, error);
}
