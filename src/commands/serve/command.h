/* pqtoll serve: the server for "pqtoll tls --target". */
#pragma once

#include "commands/output.h"
#include "protocols/tls/own_pki.h"

typedef struct {
    OutputSettings output;
    const char *sig;
    gboolean is_sig_given;
    const char *ca_sig; /* NULL for `sig` */
    double intermediates;
    gboolean send_root;
    gboolean mutual;
    OwnPkiFiles own;
    const GArray *kems; /* of Value; empty for all */
    const char *listen; /* as [HOST:]PORT */
    const char *congestion;
    guint workers;
    gint64 timeout_ns;
} ServeSettings;

int command_serve(RunContext *context, const ServeSettings *settings, GError **error);
