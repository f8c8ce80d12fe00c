#include "protocols/eap/radio/options.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/names.h"
#include "protocols/eap/load/target_options.h"
#include "protocols/eap/radio/wireless_interface.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/timers.h"

/* Longer than wpa_supplicant's own 70 s, so that it ends only what the supplicant does not report. */
#define RADIO_TIMEOUT_NS (75 * NS_PER_S)

static const char own_options[] = "via ssid ca server-name user password-file identity";
static const char laboratory_options[] =
    "sig suites ca-sig intermediates send-root server supplicant link signal snr phy-rate backhaul limits device "
    "transport clients busy access-points workers server-key client-ca";

gboolean radio_options_are_given(const Options *options)
{
    return g_str_equal(options->command, "wifi") &&
           (options_given(options, "via").text || options_given(options, "ssid").text);
}

gboolean radio_options_include(const char *name)
{
    return !names_list_has(laboratory_options, name);
}

gboolean radio_options_check(const Options *options, const Engine *engine, GError **error)
{
    gboolean is_radio = engine == &radio_engine;
    g_auto(GStrv) names = g_strsplit(is_radio ? laboratory_options : own_options, " ", -1);
    for (char **name = names; *name && g_str_equal(options->command, "wifi"); name++)
        if (options_given(options, *name).source > SOURCE_GLOBAL)
            return error_input(error, "%s: %s is for %s", options_given(options, *name).origin, *name,
                               is_radio ? "the testbed and the model, not for a real radio"
                                        : "a real radio: give --via and --ssid, and no --engine");
    Given baseline = options_given(options, "baseline");
    return !is_radio || baseline.source <= SOURCE_GLOBAL || names_equal(baseline.text, "none") ||
           error_input(error, "%s: a real server has the certificate that it has. Compare with --kem X25519,...",
                       baseline.origin);
}

gboolean radio_options_complete_job(const Options *options, RunContext *context, Job *job, GError **error)
{
    TargetSettings settings;
    WirelessInterface claim;
    if (!target_options_read(options, context, &settings, error))
        return FALSE;
    g_autoptr(Target) target = target_new(context, &settings, context->catalog->algorithms, NULL, NULL, error);
    SSL_CTX *tls_context =
        target ? target_new_context(target, method_find(job->cell.own[AXIS_METHOD].text), TRUE, error) : NULL;
    if (!tls_context)
        return FALSE;
    SSL_CTX_free(tls_context);
    if (!wireless_interface_acquire(job->cell.via, &claim, error))
        return FALSE;
    if (geteuid() != 0 && !options_switch(options, "dry-run"))
        return error_fault(error, "--via needs root, to steer the radio. Run it with sudo.");
    if (job->timeout_ns == TIMERS_NEVER_NS)
        job->timeout_ns = RADIO_TIMEOUT_NS;
    job->settings = g_memdup2(&settings, sizeof settings);
    return TRUE;
}
