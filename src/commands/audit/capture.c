/* What a capture shows was used, as against what a configuration allows. No identity or address is passed on. */
#include "commands/audit/rules.h"

#include <openssl/ssl.h>

#include "base/names.h"
#include "base/units.h"
#include "capture/capture.h"
#include "capture/file.h"

/* Authentications that have the same weakness for the same reason. Texts are interned. */
typedef struct {
    const char *id;
    const char *reason;
    const char *part;
    guint64 count;
    guint64 first_frame;
} Sighting;

typedef struct {
    Audit *audit;
    Location where;
    SSL *tls; /* only for its table of cipher suites */
    GArray *sightings;
    guint64 authentications;
    gboolean methods[G_MAXUINT8 + 1];
} Reading;

/* One that is damaged from its start is known by its name, so that its error is reported. */
gboolean capture_is_one(const char *path)
{
    gboolean is_other = TRUE;
    g_autoptr(CaptureFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? capture_file_open(path, &is_other, NULL) : NULL;
    const char *slash = strrchr(path, '/');
    return file || (!is_other && strstr(slash ? slash : path, ".pcap"));
}

static void sight(Reading *reading, const Authentication *authentication, const char *id, const char *reason)
{
    Sighting seen = {g_intern_string(id), g_intern_string(reason),
                     authentication->transport >= TRANSPORT_TCP ? g_intern_static_string("tls") : NULL, 1,
                     authentication->first_frame};
    for (guint i = 0; i < reading->sightings->len; i++) {
        Sighting *known = &g_array_index(reading->sightings, Sighting, i);
        if (known->id == seen.id && known->reason == seen.reason && known->part == seen.part) {
            known->count++;
            known->first_frame = MIN(known->first_frame, seen.first_frame);
            return;
        }
    }
    g_array_append_val(reading->sightings, seen);
}

/* Codes up to 0x01ff are elliptic curves and finite fields (RFC 8446 section 4.2.7). */
static Asset identify_code(const Reading *reading, guint16 code)
{
    const Algorithm *group = catalog_find_code(reading->audit->facts->catalog, ALGORITHM_KEM, code);
    Strength strength = code < 0x0200           ? STRENGTH_CLASSICAL
                        : group && group->level ? STRENGTH_QUANTUM_SAFE
                                                : STRENGTH_UNKNOWN;
    return (Asset){ASSET_GROUP, catalog_group_name(reading->audit->facts->catalog, code), strength,
                   group ? group->level : 0};
}

static void judge_old_tls(Reading *reading, const Authentication *authentication)
{
    const TlsView *tls = &authentication->trace.tls;
    const SSL_CIPHER *cipher = SSL_CIPHER_find(reading->tls, (const guint8[]){tls->cipher >> 8, tls->cipher & 0xff});
    int signer = cipher ? SSL_CIPHER_get_auth_nid(cipher) : NID_undef;
    sight(reading, authentication, "no-pq-key-exchange", intern_printf("TLS %s", tls_version_name(tls->version)));
    if (tls->resumed)
        sight(reading, authentication, "classical-resumption", "Resumption");
    if (cipher && SSL_CIPHER_get_kx_nid(cipher) == NID_kx_rsa)
        sight(reading, authentication, "rsa-key-transport", SSL_CIPHER_standard_name(cipher));
    if (signer == NID_auth_rsa || signer == NID_auth_ecdsa || signer == NID_auth_dss)
        sight(reading, authentication, "classical-server-key", "A cipher suite for an RSA, DSA or elliptic-curve key");
    else if (signer == NID_auth_null)
        sight(reading, authentication, "no-server-validation", "An anonymous cipher suite");
}

static void judge_tls13(Reading *reading, const Authentication *authentication, Strength strength)
{
    const TlsView *tls = &authentication->trace.tls;
    const char *name = catalog_group_name(reading->audit->facts->catalog, tls->group);
    gboolean offers_classical = FALSE;
    for (guint i = 0; i < tls->supported_groups.count; i++)
        offers_classical |= identify_code(reading, tls->supported_groups.codes[i]).strength == STRENGTH_CLASSICAL;
    if (!tls->group && tls->resumed)
        sight(reading, authentication, "classical-resumption", "Resumption without a key exchange");
    else if (strength == STRENGTH_UNKNOWN)
        sight(reading, authentication, "unknown-key-exchange", tls->group ? name : "A ServerHello that is cut short");
    else if (strength == STRENGTH_CLASSICAL)
        sight(reading, authentication, "classical-key-exchange", name);
    else if (offers_classical)
        sight(reading, authentication, "classical-fallback",
              intern_printf("%s, with classical groups on offer,", name));
}

static gboolean take(Authentication *authentication, gpointer data, GError **error G_GNUC_UNUSED)
{
    Reading *reading = data;
    const EapTrace *trace = &authentication->trace;
    const char *method = config_method_name(trace->method);
    reading->authentications++;
    reading->methods[trace->method] = TRUE;
    if (!trace->tls.version) {
        if (names_list_has(METHODS_WITH_TLS, method) || authentication->transport >= TRANSPORT_TCP)
            sight(reading, authentication, "unknown-key-exchange", "TLS without a ServerHello");
        return TRUE;
    }
    Asset group = trace->tls.group ? identify_code(reading, trace->tls.group) : (Asset){.strength = STRENGTH_UNKNOWN};
    audit_hold(reading->audit, reading->where, (Asset){ASSET_TLS, tls_version_name(trace->tls.version)});
    if (group.name)
        audit_hold(reading->audit, reading->where, group);
    if (trace->tls.version < TLS_1_3)
        judge_old_tls(reading, authentication);
    else
        judge_tls13(reading, authentication, group.strength);
    if (group.strength != STRENGTH_QUANTUM_SAFE && names_list_has(METHODS_WITH_TUNNEL, method))
        sight(reading, authentication, "password-in-classical-tunnel", "A tunnel, whose inner method is hidden,");
    sight(reading, authentication, "unknown-certificate", "TLS, whose chains are not read from a capture,");
    return TRUE;
}

static void report_totals(Audit *audit, Location where, const CaptureTotals *totals)
{
    guint64 unauthenticated = totals->unauthenticated[DIRECTION_UP] + totals->unauthenticated[DIRECTION_DOWN];
    if (unauthenticated > 0)
        audit_report(audit, where, "no-message-authenticator",
                     intern_printf("RADIUS packets that lack it: %s.", units_grouped((gint64)unauthenticated)));
    if (totals->access_requests > 0) {
        audit_hold(audit, where, (Asset){ASSET_PROTOCOL, "RADIUS"});
        audit_report(audit, where, "radius-key-transport", "The secret's strength is not judged from a capture.");
    }
    if (totals->unopened_frames > 0)
        audit_report(audit, where, "unassessed-file",
                     intern_printf("%s of its %s frames could not be opened (%s), and may hide authentications.",
                                   units_grouped((gint64)totals->unopened_frames),
                                   units_grouped((gint64)totals->frames), capture_list_unopened(totals)));
    if (totals->damage)
        audit_report(audit, where, "unknown-setting", "The capture is damaged or cut short; its start was read.");
}

gboolean capture_audit(Audit *audit, Location where, GError **error)
{
    SSL_CTX *context = SSL_CTX_new_ex(audit->facts->library->context, NULL, TLS_method());
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(Sighting));
    Reading reading = {audit, where, context ? SSL_new(context) : NULL, sightings};
    CaptureTotals totals = {0};
    gboolean read = reading.tls ? capture_read(where.file, take, &reading, &totals, error)
                                : error_openssl(error, "cannot set up TLS");
    SSL_free(reading.tls);
    SSL_CTX_free(context);
    if (!read)
        return FALSE;
    /* Types 1 to 3 are Identity, Notification and Nak. */
    for (guint type = 4; type <= G_MAXUINT8; type++)
        if (reading.methods[type])
            rules_judge_methods(audit, where, config_method_name(type));
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *seen = &g_array_index(sightings, Sighting, i);
        Location from = {where.format, where.file, 0, intern_printf("from frame %" G_GUINT64_FORMAT, seen->first_frame),
                         seen->part};
        audit_report(audit, from, seen->id,
                     intern_printf("%s was seen in %s of %s authentications.", seen->reason,
                                   units_grouped((gint64)seen->count), units_grouped((gint64)reading.authentications)));
    }
    report_totals(audit, where, &totals);
    if (reading.authentications == 0 && totals.access_requests == 0 && totals.unopened_frames == 0)
        audit_report(audit, where, "unknown-setting", "The capture holds no authentication.");
    return TRUE;
}
