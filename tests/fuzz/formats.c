/* Hands a text to the reader that its first byte picks, whether or not it would be recognised as that format. */
#include "config/formats.h"

#include "fuzz.h"
#include "record/cell.h"
#include "stock_catalog.h"

static const Format readers[] = {
    {"radsecproxy", .read = radsecproxy_read},
    {"iwd", .read = iwd_read},
    {"netplan", .read = netplan_read},
    {"ifcfg", .read = ifcfg_read},
    {"uci", .read = uci_read},
    {"onc", .read = onc_read},
    {"nps", .read = nps_read},
    {"cisco", .read = cisco_read},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const Format *format = &readers[data[0] % G_N_ELEMENTS(readers)];
    g_autofree char *text = g_utf8_make_valid((const char *)data + 1, (gssize)size - 1);
    g_autoptr(Audit) audit = audit_new(stock_catalog(), FALSE, NULL);
    g_autoptr(GError) error = NULL;
    formats_recognise(audit, text);
    gboolean read = format->read(audit, (Site){format->name, "input"}, text, &error);
    g_assert_true(read == (error == NULL));
    g_autoptr(GArray) findings = findings_new();
    g_autoptr(json_t) result = audit_finish(audit, &(Horizon){0}, findings);
    g_assert_nonnull(result);
    return 0;
}
