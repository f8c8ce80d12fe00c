/* A cell is one combination of a run's axes. It is a plain value: texts are interned, and NULL or NAN is "not set". */
#pragma once

#include <jansson.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
    const char *kind;
    const char *engine;
    const char *basis;

    const char *sig;
    const char *kem;
    const char *ca_sig;
    const char *client_sig; /* only where the user's client certificate differs from the server's */
    const char *pki;        /* where the user's own certificates came from */
    double intermediates;
    double send_root;
    const char *method;
    const char *session;
    const char *server;
    const char *supplicant;
    const char *link;
    const char *signal;
    double snr;
    double phy_rate;
    double backhaul_ns;
    double busy; /* percent */
    double access_points;
    const char *ssid;
    double fragment;
    const char *limits;
    const char *device; /* a built-in one's name, or a file's path */

    double mutual;
    double clients;
    double arrivals; /* a second */
    double workers;
    double payload; /* bytes */
    const char *congestion;
    double initcwnd;
    const char *server_link;
    double delay_ns;
    double jitter_ns;
    double loss; /* percent */
    double rate; /* Mb/s */
    double mtu;
    const char *upf;
    const char *upf_client;
    const char *upf_gateway;
    const char *target;
    const char *via;
    const char *ca;
    const char *server_name;
    double insecure;

    const char *transport;
    double resume; /* percent */
    double duration_ns;
    double p99_ns; /* set where the cell looks for the capacity that keeps it */

    const char *algorithm;
    const char *operation;
    const char *implementation;

    gboolean baseline;
} Cell;

typedef enum { AXIS_TEXT, AXIS_NUMBER, AXIS_SWITCH, AXIS_DURATION } AxisType;

typedef enum {
    AXIS_SUITE = 1 << 0,    /* what is compared: the baseline has other values */
    AXIS_CHAIN = 1 << 1,    /* the shape of the certificate chains */
    AXIS_SOFTWARE = 1 << 2, /* what runs, and how it is configured */
    AXIS_NETWORK = 1 << 3,  /* what lies between the programs */
    AXIS_CONDITION = AXIS_CHAIN | AXIS_SOFTWARE | AXIS_NETWORK,
    AXIS_ANY = AXIS_SUITE | AXIS_CONDITION,
} AxisRole;

typedef struct {
    const char *name; /* the JSON field; the option has - for _ */
    AxisType type;
    gsize offset;
    AxisRole role;
    const char *kinds; /* the kinds of cell that have it, separated by spaces */
    const char *label; /* for people: % stands for the value */
} Axis;

typedef struct {
    const char *text;
    double number;
} Value;

/* Ends with an empty row. */
extern const Axis cell_axes[];

Cell cell_new(const char *kind);
gboolean cell_has(const Cell *cell, const Axis *axis);
Value cell_get(const Cell *cell, const Axis *axis);
void cell_set(Cell *cell, const Axis *axis, Value value);
gboolean cell_agrees(const Cell *a, const Cell *b, const Axis *axis);

/* Equal for cells of one kind and engine that agree on the axes with these roles. */
char *cell_key(const Cell *cell, AxisRole roles);

/* For people, as "wifi-5, backhaul 20ms": the axes that are set, have these roles and have their bit in `chosen`. */
char *cell_labels(const Cell *cell, AxisRole roles, guint64 chosen);

/* For people, as "ML-DSA-65/X25519MLKEM768". */
char *cell_suite(const Cell *cell);

json_t *cell_to_json(const Cell *cell);
MUST_USE gboolean cell_from_json(const json_t *object, Cell *cell);

/* A JSON string of any bytes, or null; a JSON number, whole where it can be, or null for NAN. */
json_t *json_text(const char *text);
json_t *json_figure(double number);
