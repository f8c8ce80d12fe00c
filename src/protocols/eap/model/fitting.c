#include "protocols/eap/model/fitting.h"

#include <openssl/crypto.h>

#include "base/files.h"
#include "protocols/eap/model/probes.h"

/* How long a fit is used. One from a busy machine serves only until a better one can be had. */
enum { CLEAN_LIFE_S = 24 * 3600, DISTURBED_LIFE_S = 600 };

/* Larger than even an emulated processor on a busy host needs, so a fit with this scale counts as damaged. */
enum { FIT_MOST_SCALE = 10000 };

static json_t *fit_to_json(const Fit *fit)
{
    return json_pack("{ss? so so so sb}", "source", fit->source, "handling_scale", json_figure(fit->handling_scale),
                     "work_scale", json_figure(fit->work_scale), "crypto_scale", json_figure(fit->crypto_scale),
                     "disturbed", fit->is_disturbed);
}

gboolean fitting_is_scale(double number)
{
    return number > 0 && number < FIT_MOST_SCALE;
}

/* Returns FIT_NONE where `value` is NULL, or not a fit. */
static Fit fit_from_json(json_t *value)
{
    Fit fit = FIT_NONE;
    if (json_unpack(value, "{ss sF sF sF sb}", "source", &fit.source, "handling_scale", &fit.handling_scale,
                    "work_scale", &fit.work_scale, "crypto_scale", &fit.crypto_scale, "disturbed",
                    &fit.is_disturbed) != 0 ||
        !fitting_is_scale(fit.handling_scale) || !fitting_is_scale(fit.work_scale) ||
        !fitting_is_scale(fit.crypto_scale))
        return FIT_NONE;
    fit.source = g_intern_string(fit.source);
    return fit;
}

/* Hosts may share a home folder, and a virtual machine may boot on another processor. */
static char *describe_machine(void)
{
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    return g_strdup_printf("%s, %u processors, OpenSSL %s, pqtoll %s", boot ? g_strstrip(boot) : "",
                           g_get_num_processors(), OpenSSL_version(OPENSSL_VERSION_STRING), PQTOLL_VERSION);
}

static Fit read_cached(const char *path, const char *machine, gint64 *age_s)
{
    g_autoptr(json_t) cached = json_load_file(path, 0, NULL);
    *age_s = g_get_real_time() / G_USEC_PER_SEC - (gint64)json_number_value(json_object_get(cached, "unix_s"));
    gboolean is_ours = g_strcmp0(json_string_value(json_object_get(cached, "machine")), machine) == 0;
    return fit_from_json(is_ours && *age_s >= 0 ? json_object_get(cached, "fit") : NULL);
}

/* Without a cache that can be written, each command makes its own fit. */
static void write_cached(const char *folder, const char *name, const char *machine, const Fit *fit)
{
    g_autoptr(json_t) cached = json_pack("{ss sI so}", "machine", machine, "unix_s",
                                         (json_int_t)(g_get_real_time() / G_USEC_PER_SEC), "fit", fit_to_json(fit));
    g_autofree char *text = json_dumps(cached, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    if (!text || !files_make_folder(folder, 0700, NULL) || !files_write(folder, name, text, 0644, NULL))
        g_debug("the model's fit cannot be kept in %s", folder);
}

static Fit find_fit(const Catalog *catalog)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "pqtoll", NULL);
    g_autofree char *name = g_strdelimit(g_strdup_printf("fit-%s.json", g_get_host_name()), "/", '_');
    g_autofree char *path = g_build_filename(folder, name, NULL), *machine = describe_machine();
    gint64 age_s = 0;
    Fit cached = read_cached(path, machine, &age_s);
    if (cached.source && age_s < (cached.is_disturbed ? DISTURBED_LIFE_S : CLEAN_LIFE_S))
        return cached;
    Fit fresh = probes_run(catalog);
    if (fresh.is_disturbed && cached.source && !cached.is_disturbed)
        return cached;
    write_cached(folder, name, machine, &fresh);
    return fresh;
}

void fitting_set(RunContext *context, Fit fit)
{
    json_object_set_new(context->provenance, "fit", fit_to_json(&fit));
}

void fitting_ensure(RunContext *context)
{
    if (!json_object_get(context->provenance, "fit"))
        fitting_set(context, find_fit(context->catalog));
}

Fit fitting_get(const RunContext *context)
{
    return fit_from_json(json_object_get(context->provenance, "fit"));
}

/* A run from before there were probes has no fit but that of its --calibration. */
void fitting_resume(RunContext *context, const json_t *stored)
{
    if (!json_object_get(stored, "handling_scale"))
        fitting_set(context, fit_from_json(json_object_get(stored, "fit")));
}
