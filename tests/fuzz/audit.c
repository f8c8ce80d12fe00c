/* Audits a file of any format, without opening what it names. It must be read, refused or declined, and give valid
 * JSON. */
#include "commands/audit/audit.h"

#include "fuzz.h"
#include "output/findings.h"
#include "record/cell.h"
#include "stock_catalog.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *ended = g_malloc0(size + 1);
    g_autoptr(GBytes) bytes = g_bytes_new_static(memcpy(ended, data, size), size);
    g_autoptr(Audit) audit = audit_new(stock_catalog(), FALSE, NULL);
    audit_bytes(audit, "input", bytes);
    g_autoptr(GArray) findings = findings_new();
    g_autoptr(json_t) result = audit_finish(audit, &(Horizon){0}, findings), cbom = audit_cbom(audit);
    const json_t *file = json_array_get(json_object_get(result, "files"), 0);
    guint outcomes = json_is_string(json_object_get(file, "format")) + json_is_string(json_object_get(file, "error")) +
                     json_is_string(json_object_get(file, "unassessed"));
    g_assert_cmpuint(outcomes, ==, 1);
    for (guint i = 0; i < findings->len; i++) {
        g_autoptr(json_t) finding = finding_to_json(&g_array_index(findings, Finding, i));
        g_assert_true(json_is_string(json_object_get(finding, "message")));
    }
    g_assert_nonnull(cbom);
    return 0;
}
