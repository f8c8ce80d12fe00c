#include "record/cell.h"

#include <math.h>

#include "base/clock.h"
#include "base/names.h"
#include "base/units.h"

#define FIELD(name) offsetof(Cell, name)

const Axis cell_axes[] = {
    {"sig", AXIS_TEXT, FIELD(sig), AXIS_SUITE, "wifi tls load", "%"},
    {"kem", AXIS_TEXT, FIELD(kem), AXIS_SUITE, "wifi tls load", "%"},
    {"ca_sig", AXIS_TEXT, FIELD(ca_sig), AXIS_SUITE, "wifi tls load", "% CA"},
    {"client_sig", AXIS_TEXT, FIELD(client_sig), AXIS_SUITE, "wifi tls load", "% client"},
    {"pki", AXIS_TEXT, FIELD(pki), AXIS_SUITE, "wifi tls load", "%"},
    {"intermediates", AXIS_NUMBER, FIELD(intermediates), AXIS_CHAIN, "wifi tls load", "intermediates %"},
    {"send_root", AXIS_SWITCH, FIELD(send_root), AXIS_CHAIN, "wifi tls load", "root sent: %"},
    {"method", AXIS_TEXT, FIELD(method), AXIS_SOFTWARE, "wifi load", "method %"},
    {"session", AXIS_TEXT, FIELD(session), AXIS_SOFTWARE, "wifi tls load", "%"},
    {"server", AXIS_TEXT, FIELD(server), AXIS_SOFTWARE, "wifi load", "%"},
    {"supplicant", AXIS_TEXT, FIELD(supplicant), AXIS_SOFTWARE, "wifi", "%"},
    {"link", AXIS_TEXT, FIELD(link), AXIS_NETWORK, "wifi tls", "%"},
    {"signal", AXIS_TEXT, FIELD(signal), AXIS_NETWORK, "wifi tls", "% signal"},
    {"snr", AXIS_NUMBER, FIELD(snr), AXIS_NETWORK, "wifi tls", "SNR % dB"},
    {"phy_rate", AXIS_NUMBER, FIELD(phy_rate), AXIS_NETWORK, "wifi tls", "% Mb/s"},
    {"backhaul", AXIS_DURATION, FIELD(backhaul_ns), AXIS_NETWORK, "wifi", "backhaul %"},
    {"busy", AXIS_NUMBER, FIELD(busy), AXIS_NETWORK, "wifi", "busy %%"},
    {"access_points", AXIS_NUMBER, FIELD(access_points), AXIS_NETWORK, "wifi", "access points %"},
    {"ssid", AXIS_TEXT, FIELD(ssid), AXIS_NETWORK, "wifi", "network %"},
    {"fragment", AXIS_NUMBER, FIELD(fragment), AXIS_SOFTWARE, "wifi load", "fragment %"},
    {"limits", AXIS_TEXT, FIELD(limits), AXIS_SOFTWARE, "wifi", "limits: %"},
    {"mutual", AXIS_SWITCH, FIELD(mutual), AXIS_SOFTWARE, "tls", "mutual: %"},
    {"clients", AXIS_NUMBER, FIELD(clients), AXIS_SOFTWARE, "wifi tls load", "clients %"},
    {"arrivals", AXIS_NUMBER, FIELD(arrivals), AXIS_SOFTWARE, "tls load", "% arrivals/s"},
    {"workers", AXIS_NUMBER, FIELD(workers), AXIS_SOFTWARE, "wifi tls", "workers %"},
    {"payload", AXIS_NUMBER, FIELD(payload), AXIS_SOFTWARE, "tls", "payload %"},
    {"congestion", AXIS_TEXT, FIELD(congestion), AXIS_NETWORK, "tls", "%"},
    {"initcwnd", AXIS_NUMBER, FIELD(initcwnd), AXIS_NETWORK, "tls", "initcwnd %"},
    {"server_link", AXIS_TEXT, FIELD(server_link), AXIS_NETWORK, "tls", "server on %"},
    {"delay", AXIS_DURATION, FIELD(delay_ns), AXIS_NETWORK, "tls", "delay %"},
    {"jitter", AXIS_DURATION, FIELD(jitter_ns), AXIS_NETWORK, "tls", "jitter %"},
    {"loss", AXIS_NUMBER, FIELD(loss), AXIS_NETWORK, "tls", "loss %%"},
    {"rate", AXIS_NUMBER, FIELD(rate), AXIS_NETWORK, "tls", "rate % Mb/s"},
    {"mtu", AXIS_NUMBER, FIELD(mtu), AXIS_NETWORK, "tls", "MTU %"},
    {"upf", AXIS_TEXT, FIELD(upf), AXIS_NETWORK, "tls", "UPF %"},
    {"upf_client", AXIS_TEXT, FIELD(upf_client), AXIS_NETWORK, "tls", "client at %"},
    {"upf_gateway", AXIS_TEXT, FIELD(upf_gateway), AXIS_NETWORK, "tls", "server at %"},
    {"target", AXIS_TEXT, FIELD(target), AXIS_NETWORK, "tls load", "target %"},
    {"via", AXIS_TEXT, FIELD(via), AXIS_NETWORK, "wifi tls", "via %"},
    {"ca", AXIS_TEXT, FIELD(ca), AXIS_SOFTWARE, "tls", "roots %"},
    {"server_name", AXIS_TEXT, FIELD(server_name), AXIS_SOFTWARE, "tls", "name %"},
    {"insecure", AXIS_SWITCH, FIELD(insecure), AXIS_SOFTWARE, "tls", "unverified: %"},
    {"device", AXIS_TEXT, FIELD(device), AXIS_SOFTWARE, "wifi tls", "device %"},
    {"transport", AXIS_TEXT, FIELD(transport), AXIS_SOFTWARE, "wifi load", "%"},
    {"resume", AXIS_NUMBER, FIELD(resume), AXIS_SOFTWARE, "load", "resumed %%"},
    {"duration", AXIS_DURATION, FIELD(duration_ns), AXIS_SOFTWARE, "load", "duration %"},
    {"p99", AXIS_DURATION, FIELD(p99_ns), AXIS_SOFTWARE, "load", "p99 within %"},
    {"algorithm", AXIS_TEXT, FIELD(algorithm), AXIS_SUITE, "speed", "%"},
    {"operation", AXIS_TEXT, FIELD(operation), AXIS_SUITE, "speed", "%"},
    {"implementation", AXIS_TEXT, FIELD(implementation), AXIS_SUITE, "speed", "%"},
    {0},
};

Cell cell_new(const char *kind)
{
    Cell cell = {.kind = g_intern_string(kind)};
    for (const Axis *axis = cell_axes; axis->name; axis++)
        cell_set(&cell, axis, (Value){NULL, NAN});
    return cell;
}

gboolean cell_has(const Cell *cell, const Axis *axis)
{
    return names_list_has(axis->kinds, cell->kind);
}

Value cell_get(const Cell *cell, const Axis *axis)
{
    if (axis->type == AXIS_TEXT)
        return (Value){G_STRUCT_MEMBER(const char *, cell, axis->offset), NAN};
    return (Value){NULL, G_STRUCT_MEMBER(double, cell, axis->offset)};
}

void cell_set(Cell *cell, const Axis *axis, Value value)
{
    if (axis->type == AXIS_TEXT)
        G_STRUCT_MEMBER(const char *, cell, axis->offset) = g_intern_string(value.text);
    else
        G_STRUCT_MEMBER(double, cell, axis->offset) = value.number;
}

gboolean cell_agrees(const Cell *a, const Cell *b, const Axis *axis)
{
    Value x = cell_get(a, axis), y = cell_get(b, axis);
    return g_strcmp0(x.text, y.text) == 0 && (x.number == y.number || (isnan(x.number) && isnan(y.number)));
}

static char *format_value(const Cell *cell, const Axis *axis)
{
    Value value = cell_get(cell, axis);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (isnan(value.number))
        return g_strdup(value.text);
    if (axis->type == AXIS_DURATION)
        return units_format_duration(value.number);
    if (axis->type == AXIS_SWITCH)
        return g_strdup(value.number != 0 ? "yes" : "no");
    return g_strdup(g_ascii_formatd(number, sizeof number, "%.13g", value.number));
}

char *cell_key(const Cell *cell, AxisRole roles)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%s\n%s", cell->kind, cell->engine);
    for (const Axis *axis = cell_axes; axis->name; axis++) {
        g_autofree char *value = (axis->role & roles) ? format_value(cell, axis) : NULL;
        if (value)
            g_string_append_printf(key, "\n%s=%s", axis->name, value);
    }
    return g_string_free(key, FALSE);
}

char *cell_labels(const Cell *cell, AxisRole roles, guint64 chosen)
{
    GString *text = g_string_new(NULL);
    for (const Axis *axis = cell_axes; axis->name; axis++) {
        gboolean is_implied = axis->offset == FIELD(snr) && cell->signal;
        gboolean is_wanted = (axis->role & roles) && (chosen >> (axis - cell_axes) & 1) && !is_implied;
        g_autofree char *value = is_wanted ? format_value(cell, axis) : NULL;
        const char *mark = strchr(axis->label, '%');
        if (value)
            g_string_append_printf(text, "%s%.*s%s%s", text->len ? ", " : "", (int)(mark - axis->label), axis->label,
                                   value, mark + 1);
    }
    return g_string_free(text, FALSE);
}

char *cell_suite(const Cell *cell)
{
    if (cell->algorithm)
        return cell_labels(cell, AXIS_SUITE, G_MAXUINT64);
    GString *suite = g_string_new(cell->sig ? cell->sig : "?");
    g_string_append_printf(suite, "/%s", cell->kem ? cell->kem : "?");
    if (cell->ca_sig && g_strcmp0(cell->ca_sig, cell->sig) != 0)
        g_string_append_printf(suite, ", %s CA", cell->ca_sig);
    if (cell->client_sig)
        g_string_append_printf(suite, ", %s client", cell->client_sig);
    if (cell->pki)
        g_string_append(suite, ", own certificates");
    return g_string_free(suite, FALSE);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_figure(double number)
{
    if (!isfinite(number))
        return json_null();
    return number == rint(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number) : json_real(number);
}

static void add_axis(json_t *object, const Cell *cell, const Axis *axis)
{
    Value value = cell_get(cell, axis);
    if (axis->type == AXIS_DURATION) {
        g_autofree char *text = format_value(cell, axis);
        g_autofree char *name_in_ms = g_strconcat(axis->name, "_ms", NULL);
        json_object_set_new(object, axis->name, json_text(text));
        json_object_set_new(object, name_in_ms, json_figure(value.number / NS_PER_MS));
    } else if (axis->type == AXIS_SWITCH && !isnan(value.number)) {
        json_object_set_new(object, axis->name, json_boolean(value.number != 0));
    } else {
        json_object_set_new(object, axis->name, value.text ? json_text(value.text) : json_figure(value.number));
    }
}

json_t *cell_to_json(const Cell *cell)
{
    json_t *object = json_pack("{ss ss ss}", "kind", cell->kind, "engine", cell->engine, "basis", cell->basis);
    for (const Axis *axis = cell_axes; axis->name; axis++)
        if (cell_has(cell, axis))
            add_axis(object, cell, axis);
    json_object_set_new(object, "baseline", json_boolean(cell->baseline));
    return object;
}

static gboolean read_axis(const json_t *field, const Axis *axis, Value *value)
{
    *value = (Value){json_string_value(field), NAN};
    if (!field || json_is_null(field))
        return TRUE;
    switch (axis->type) {
    case AXIS_TEXT:
        return value->text != NULL;
    case AXIS_DURATION:
        return value->text && units_read_duration(value->text, 0, &value->number, NULL);
    case AXIS_SWITCH:
        value->number = json_is_true(field);
        return json_is_boolean(field);
    default:
        value->number = json_number_value(field);
        return json_is_number(field);
    }
}

gboolean cell_from_json(const json_t *object, Cell *cell)
{
    *cell = cell_new(json_string_value(json_object_get(object, "kind")));
    cell->engine = g_intern_string(json_string_value(json_object_get(object, "engine")));
    cell->basis = g_intern_string(json_string_value(json_object_get(object, "basis")));
    cell->baseline = json_is_true(json_object_get(object, "baseline"));
    for (const Axis *axis = cell_axes; axis->name; axis++) {
        Value value;
        if (!read_axis(json_object_get(object, axis->name), axis, &value))
            return FALSE;
        cell_set(cell, axis, value);
    }
    return cell->kind && cell->engine && cell->basis;
}
