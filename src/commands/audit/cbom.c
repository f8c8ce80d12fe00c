/* The audit's holdings as a CycloneDX 1.6 bill of materials. */
#include "commands/audit/inventory.h"

#include "record/cell.h"

static json_t *reference(const char *kind, const char *name)
{
    return json_text(intern_printf("crypto/%s/%s", kind, name));
}

/* CycloneDX has no null: what is not known is left out. */
static json_t *text_or_nothing(const char *text)
{
    return text ? json_text(text) : NULL;
}

static json_t *describe_algorithm(const Asset *asset)
{
    const char *primitive = asset->kind == ASSET_SIGNATURE          ? "signature"
                            : asset->kind == ASSET_CIPHER           ? (asset->level ? "ae" : "stream-cipher")
                            : asset->strength == STRENGTH_CLASSICAL ? "key-agree"
                                                                    : "kem";
    gboolean known = asset->strength != STRENGTH_UNKNOWN;
    return json_pack("{ss s{ss so*}}", "assetType", "algorithm", "algorithmProperties", "primitive",
                     known ? primitive : "unknown", "nistQuantumSecurityLevel",
                     known ? json_integer(asset->level) : NULL);
}

static json_t *describe_certificate(const Asset *asset)
{
    return json_pack("{ss s{so so so* so* so so ss}}", "assetType", "certificate", "certificateProperties",
                     "subjectName", json_text(asset->name), "issuerName", json_text(asset->certificate.issuer),
                     "notValidBefore", text_or_nothing(asset->certificate.not_before), "notValidAfter",
                     text_or_nothing(asset->certificate.not_after), "signatureAlgorithmRef",
                     reference("algorithm", asset->certificate.signature), "subjectPublicKeyRef",
                     reference("algorithm", asset->certificate.key), "certificateFormat", "X.509");
}

static json_t *describe_protocol(const Asset *asset)
{
    gboolean is_tls = asset->kind == ASSET_TLS;
    return json_pack("{ss s{ss ss*}}", "assetType", "protocol", "protocolProperties", "type", is_tls ? "tls" : "other",
                     "version", is_tls ? asset->name : NULL);
}

static json_t *describe(const Holding *holding)
{
    const Asset *asset = &holding->asset;
    gboolean is_certificate = asset->kind == ASSET_CERTIFICATE, is_protocol = asset->kind >= ASSET_TLS;
    const char *name = asset->kind == ASSET_TLS ? intern_printf("TLS %s", asset->name) : asset->name;
    json_t *occurrences = json_array();
    for (guint i = 0; i < holding->locations->len; i++) {
        const Location *where = &g_array_index(holding->locations, Location, i);
        json_array_append_new(occurrences, json_pack("{so so*}", "location", json_text(where->file), "line",
                                                     where->line ? json_integer(where->line) : NULL));
    }
    json_t *identity = is_certificate ? reference("certificate", asset->certificate.sha256)
                                      : reference(is_protocol ? "protocol" : "algorithm", name);
    json_t *hashes =
        is_certificate ? json_pack("[{ss ss}]", "alg", "SHA-256", "content", asset->certificate.sha256) : NULL;
    json_t *properties = (is_certificate ? describe_certificate
                          : is_protocol  ? describe_protocol
                                         : describe_algorithm)(asset);
    return json_pack("{ss so so so* so s{so}}", "type", "cryptographic-asset", "bom-ref", identity, "name",
                     json_text(name), "hashes", hashes, "cryptoProperties", properties, "evidence", "occurrences",
                     occurrences);
}

json_t *audit_cbom(const Audit *audit)
{
    json_t *components = json_array();
    for (guint i = 0; i < audit->holdings->len; i++)
        json_array_append_new(components, describe(audit->holdings->pdata[i]));
    g_autofree char *uuid = g_uuid_string_random();
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%FT%TZ");
    return unpacked_rename(audit->unpacked,
                           json_pack("{ss ss ss+ si s{ss s{s[{ss ss ss}]}} so}", "bomFormat", "CycloneDX",
                                     "specVersion", "1.6", "serialNumber", "urn:uuid:", uuid, "version", 1, "metadata",
                                     "timestamp", timestamp, "tools", "components", "type", "application", "name",
                                     "pqtoll", "version", PQTOLL_VERSION, "components", components));
}
