#include "commands/pki/command.h"

#include <sys/stat.h>

#include "base/files.h"
#include "base/names.h"
#include "base/units.h"
#include "output/text.h"

#define REFERENCE "ECDSA-P256"

/* RFC 5280's bound on a common name. */
enum { MOST_NAME_BYTES = 64 };

static gboolean check_server_name(const char *name, GError **error)
{
    if (names_are_plain(name) && strlen(name) <= MOST_NAME_BYTES)
        return TRUE;
    return error_input(error, "--server-name: \"%s\" is not a DNS name of at most %d letters, digits, dots and hyphens",
                       name, MOST_NAME_BYTES);
}

static gboolean check_folder(const PkiSettings *settings, const char *folder, GError **error)
{
    if (!folder)
        return error_input(error, "pki needs a folder to write to: --out DIR");
    for (Side side = 0; side < SIDE_COUNT && !settings->output.force; side++) {
        const char *names[] = {pki_file_names[side].chain, pki_file_names[side].key, pki_file_names[side].ca};
        for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
            g_autofree char *path = g_build_filename(folder, names[i], NULL);
            if (lstat(path, &(struct stat){0}) == 0)
                return error_input(error, "%s exists. Choose another folder, or add --force to overwrite it.", path);
        }
    }
    return TRUE;
}

static const char *size_of(const json_t *certificate, const char *field)
{
    return units_grouped(json_integer_value(json_object_get(certificate, field)));
}

static const char *text_of(const json_t *certificate, const char *field)
{
    return json_string_value(json_object_get(certificate, field));
}

static const char *ratio(double bytes, double reference_bytes)
{
    return intern_printf("%sx", text_figure(bytes / reference_bytes, 1));
}

/* Adds each certificate's ratio to its JSON too. */
static char *tabulate(const Pki *pki, const Pki *reference, json_t *certificates)
{
    g_autoptr(json_t) references = pki_to_json(reference);
    g_autoptr(Grid) grid = grid_new("llrrrrr");
    grid_add(grid, "bytes (measured)", "algorithm", "key", "signature", "certificate", REFERENCE, "over it", NULL);
    for (gsize i = 0; i < json_array_size(certificates); i++) {
        json_t *row = json_array_get(certificates, i), *other = json_array_get(references, i);
        json_object_set(row, "ecdsa_bytes", json_object_get(other, "bytes"));
        grid_add(
            grid,
            intern_printf("%s %s%s", text_of(row, "side"), text_of(row, "role"),
                          json_is_true(json_object_get(row, "sent")) ? "" : " (not sent)"),
            text_of(row, "key"), size_of(row, "key_bytes"), size_of(row, "signature_bytes"), size_of(row, "bytes"),
            size_of(other, "bytes"),
            ratio(json_number_value(json_object_get(row, "bytes")), json_number_value(json_object_get(other, "bytes"))),
            NULL);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        grid_add(grid, intern_printf("%s chain as sent", side_names[side]), "", "", "",
                 units_grouped(pki_chain_bytes(pki, side)), units_grouped(pki_chain_bytes(reference, side)),
                 ratio(pki_chain_bytes(pki, side), pki_chain_bytes(reference, side)), NULL);
    GString *text = g_string_new(NULL);
    grid_print(grid, text);
    return g_string_free(text, FALSE);
}

int command_pki(RunContext *context, const PkiSettings *settings, GError **error)
{
    const char *folder = settings->folder;
    PkiShape shape = settings->shape;
    if (!check_server_name(shape.server_name, error) || !check_folder(settings, folder, error))
        return ERROR_INPUT;
    shape.sig = catalog_find(context->catalog, ALGORITHM_SIGNATURE, settings->sig);
    shape.ca_sig = settings->ca_sig ? catalog_find(context->catalog, ALGORITHM_SIGNATURE, settings->ca_sig) : shape.sig;
    g_autoptr(Pki) pki = pki_generate(context->catalog, &shape, error);
    shape.sig = shape.ca_sig = catalog_find(context->catalog, ALGORITHM_SIGNATURE, REFERENCE);
    g_autoptr(Pki) reference = pki ? pki_generate(context->catalog, &shape, error) : NULL;
    if (!reference || !files_make_folder(folder, 0777, error) || !pki_write(pki, folder, error))
        return ERROR_FAULT;
    output_note(&settings->output, "Wrote the certificates and keys to %s", folder);

    g_autoptr(json_t) fields = json_pack("{so}", "certificates", pki_to_json(pki));
    g_autofree char *text = tabulate(pki, reference, json_object_get(fields, "certificates"));
    g_autoptr(Results) results = results_new();
    findings_add_all(results->findings, context->catalog->findings);
    return output_results(&settings->output, results, (Extra){fields, "certificates", text}, error);
}
