#include "commands/list/command.h"

#include "base/units.h"
#include "output/text.h"
#include "protocols/eap/limits.h"
#include "study/study.h"

static json_t *known(guint number)
{
    return number ? json_integer(number) : json_null();
}

static const char *shown(guint number)
{
    return number ? units_grouped(number) : "-";
}

static json_t *words(const char *list)
{
    json_t *array = json_array();
    g_auto(GStrv) split = g_strsplit(list, " ", -1);
    for (char **word = split; *word; word++)
        json_array_append_new(array, json_string(*word));
    return array;
}

static void list_algorithms(const Catalog *catalog, AlgorithmKind kind, json_t *rows, Results *results, GString *text)
{
    gboolean is_kem = kind == ALGORITHM_KEM;
    g_autoptr(Grid) grid = grid_new("llrrrll");
    grid_add(grid, is_kem ? "--kem" : "--sig", "family", "level", is_kem ? "client's" : "key",
             is_kem ? "server's" : "signature", "provider", "specification", NULL);
    for (guint i = 0; i < catalog->algorithms->len; i++) {
        const Algorithm *algorithm = catalog->algorithms->pdata[i];
        if (algorithm->kind != kind)
            continue;
        grid_add(grid, algorithm->name, algorithm->family, shown(algorithm->level), shown(algorithm->key_bytes),
                 shown(algorithm->output_bytes), algorithm->provider->name, algorithm->specification, NULL);
        json_array_append_new(rows, json_pack("{ss ss ss so so so so ss si ss ss?}", "name", algorithm->name, "kind",
                                              is_kem ? "kem" : "sig", "family", algorithm->family, "nist_level",
                                              known(algorithm->level), "key_bytes", known(algorithm->key_bytes),
                                              "output_bytes", known(algorithm->output_bytes), "provider",
                                              json_text(algorithm->provider->name), "tls_name", algorithm->tls_name,
                                              "code_point", algorithm->code_point, "specification",
                                              algorithm->specification, "warning", algorithm->warning));
        catalog_note_warning(algorithm, results->findings);
    }
    grid_print(grid, text);
    g_string_append_c(text, '\n');
}

static json_t *list_links(const Links *links, GString *text)
{
    json_t *fields = json_pack("{s[] s[]}", "links", "signals");
    g_autoptr(Grid) grid = grid_new("ll");
    grid_add(grid, "--link", NULL);
    for (guint i = 0; i < links->types->len; i++) {
        const LinkType *type = &g_array_index(links->types, LinkType, i);
        grid_add(grid, type->name, type->description, NULL);
        json_array_append_new(json_object_get(fields, "links"),
                              json_pack("{ss so ss}", "name", type->name, "rate_mbps", json_figure(type->rate_mbps),
                                        "description", type->description));
    }
    grid_add(grid, "", NULL);
    grid_add(grid, "--signal", NULL);
    for (guint i = 0; i < links->signals->len; i++) {
        const SignalLevel *level = &g_array_index(links->signals, SignalLevel, i);
        grid_add(grid, level->name,
                 intern_printf("mean SNR %g dB with Rayleigh fading: %s", level->snr_db, level->description), NULL);
        json_array_append_new(json_object_get(fields, "signals"),
                              json_pack("{ss so ss}", "name", level->name, "snr_db", json_figure(level->snr_db),
                                        "description", level->description));
    }
    grid_print(grid, text);
    return fields;
}

static json_t *list_implementations(const Software *software, Role role, GString *text)
{
    json_t *rows = json_array();
    g_autoptr(GArray) list = software_list(software, role_keys[role]);
    g_autoptr(Grid) grid = grid_new("lrrrrrrl");
    grid_add(grid, role == ROLE_SERVER ? "--server" : "--supplicant", "round trips", "flight in", "flight out",
             "message", "fragment", "whole s", "TLS 1.3", NULL);
    for (guint i = 0; i < list->len; i++) {
        const Implementation *row = &g_array_index(list, Implementation, i);
        const char *methods = software_text(row, "tls13_methods"), *unknown = software_text(row, "tls13_unknown");
        const char *tls13 =
            *unknown   ? intern_printf("%s%s%s unknown", methods, *methods ? "; " : "", *methods ? "others" : "all")
            : *methods ? methods
                       : "none";
        grid_add(grid, row->label,
                 software_flag(row, "rounds_unknown") ? "unknown" : shown(software_count(row, "most_round_trips")),
                 shown(software_count(row, "takes_bytes")), shown(software_count(row, "sends_bytes")),
                 shown(software_count(row, "message_bytes")), shown(software_count(row, "fragment_bytes")),
                 shown(software_count(row, "whole_s")), tls13, NULL);
        json_array_append_new(rows, json_pack("{ss so so so so so so so so so}", "name", row->label, "round_trips",
                                              known(software_count(row, "most_round_trips")), "takes_bytes",
                                              known(software_count(row, "takes_bytes")), "sends_bytes",
                                              known(software_count(row, "sends_bytes")), "message_bytes",
                                              known(software_count(row, "message_bytes")), "frame_bytes",
                                              known(software_count(row, "frame_bytes")), "fragment",
                                              known(software_count(row, "fragment_bytes")), "whole_s",
                                              known(software_count(row, "whole_s")), "tls13", words(methods),
                                              "tls13_unknown", words(unknown)));
    }
    g_string_append_c(text, '\n');
    grid_print(grid, text);
    return rows;
}

int command_list(RunContext *context, const OutputSettings *output, GError **error)
{
    g_autoptr(Results) results = results_new();
    g_autoptr(GString) text =
        g_string_new("Levels are NIST's. Sizes are bytes: a key and the longest signature, or the two key shares.\n\n");
    g_autoptr(json_t) fields = json_pack("{s[] s[]}", "algorithms", "studies");
    list_algorithms(context->catalog, ALGORITHM_SIGNATURE, json_object_get(fields, "algorithms"), results, text);
    list_algorithms(context->catalog, ALGORITHM_KEM, json_object_get(fields, "algorithms"), results, text);
    json_object_update_new(fields, list_links(context->links, text));
    json_object_set_new(fields, "servers", list_implementations(context->software, ROLE_SERVER, text));
    json_object_set_new(fields, "supplicants", list_implementations(context->software, ROLE_SUPPLICANT, text));
    g_auto(GStrv) studies = study_list_shipped();
    g_string_append(text, "\nStudies:");
    for (char **study = studies; *study; study++) {
        g_string_append_printf(text, " %s", *study);
        json_array_append_new(json_object_get(fields, "studies"), json_string(*study));
    }
    return output_results(output, results, (Extra){fields, "algorithms", g_string_append_c(text, '\n')->str}, error);
}
