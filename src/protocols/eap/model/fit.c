#include "protocols/eap/model/fit.h"

#include "record/cell.h"

/* Beyond an emulated processor on a busy host. */
#define MOST_SCALE 1e4

json_t *fit_to_json(const Fit *fit)
{
    return json_pack("{ss? so so so sb}", "source", fit->source, "handling_scale", json_figure(fit->handling_scale),
                     "work_scale", json_figure(fit->work_scale), "crypto_scale", json_figure(fit->crypto_scale),
                     "disturbed", fit->is_disturbed);
}

static gboolean is_scale(double number)
{
    return number > 0 && number < MOST_SCALE;
}

Fit fit_from_json(json_t *value)
{
    Fit fit = FIT_NONE;
    if (json_unpack(value, "{ss sF sF sF sb}", "source", &fit.source, "handling_scale", &fit.handling_scale,
                    "work_scale", &fit.work_scale, "crypto_scale", &fit.crypto_scale, "disturbed",
                    &fit.is_disturbed) != 0 ||
        !is_scale(fit.handling_scale) || !is_scale(fit.work_scale) || !is_scale(fit.crypto_scale))
        return FIT_NONE;
    fit.source = g_intern_string(fit.source);
    return fit;
}
