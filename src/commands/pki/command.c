#include "commands/pki/command.h"

#include <sys/stat.h>

#include "base/files.h"
#include "base/names.h"
#include "base/units.h"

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

static const char *ratio(double bytes, double reference_bytes)
{
    return intern_printf("%sx", text_figure(bytes / reference_bytes, 1));
}

static const Column columns[] = {
    {"bytes (measured)", ALIGN_LEFT, .path = "shown.name"},
    {"algorithm", ALIGN_LEFT, .path = "key"},
    {"key", .path = "key_bytes"},
    {"signature", .path = "signature_bytes"},
    {"certificate", .path = "bytes"},
    {REFERENCE, .path = "ecdsa_bytes"},
    {"over it", .path = "shown.ratio"},
    {0},
};

static void add_certificates(Document *document, const Pki *pki, const Pki *reference)
{
    g_autoptr(json_t) certificates = pki_to_json(pki), references = pki_to_json(reference);
    document->csv_key = "certificates";
    document_begin(document, &(Section){.key = "certificates", .columns = columns});
    for (gsize i = 0; i < json_array_size(certificates); i++) {
        json_t *row = json_array_get(certificates, i);
        json_object_set(row, "ecdsa_bytes", json_at(json_array_get(references, i), "bytes"));
        json_set_at(row, "shown.name",
                    json_sprintf("%s %s%s", json_text_at(row, "side"), json_text_at(row, "role"),
                                 json_is_true(json_at(row, "sent")) ? "" : " (not sent)"));
        json_set_at(row, "shown.ratio",
                    json_text(ratio(json_number_at(row, "bytes"), json_number_at(row, "ecdsa_bytes"))));
        document_add_row(document, json_incref(row));
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        document_add_texts(document, GRID_ROW(intern_printf("%s chain as sent", side_names[side]), "", "", "",
                                              units_grouped(pki_chain_bytes(pki, side)),
                                              units_grouped(pki_chain_bytes(reference, side)),
                                              ratio(pki_chain_bytes(pki, side), pki_chain_bytes(reference, side))));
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

    g_autoptr(Document) document = output_new(&settings->output);
    add_certificates(document, pki, reference);
    findings_add_all(document->results->findings, context->catalog->findings);
    return output_document(&settings->output, document, error);
}
