/* The risk model of data/risks.csv: what a weakness costs an attacker, what is lost, and how urgent that makes it. */
#pragma once

#include "record/finding.h"

/* The most urgent first. */
typedef enum {
    EFFORT_NONE,
    EFFORT_ONCE,
    EFFORT_PER_USER,
    EFFORT_PER_SESSION,
    EFFORT_UNKNOWN,
    EFFORT_INFEASIBLE,
} Effort;

typedef enum { EXPOSURE_RECORDED, EXPOSURE_ACTIVE, EXPOSURE_NONE } Exposure;

/* Texts are interned. */
typedef struct {
    const char *id;
    const char *part;
    Effort effort;
    Exposure exposure;
    const char *loses; /* separated by spaces */
    const char *message;
    const char *fix;
} Risk;

/* The terms of Mosca's inequality. It is not applied where quantum_year is 0. */
typedef struct {
    double this_year;
    double secrecy_years;
    double migration_years;
    double quantum_year;
} Horizon;

/* An array of Risk. */
GArray *risks_load(void);

/* Returns the risk PART-ID, as "radius-key-transport", where there is one; else `id`. `part` may be NULL. An unknown
 * id is a bug, and aborts. */
const Risk *risks_find(const GArray *risks, const char *part, const char *id);

/* Negative where the first is the more urgent. */
int risk_compare(const Risk *a, const Risk *b, const Horizon *horizon);

/* Returns the risk's finding. The caller sets its subject and location. */
Finding risk_to_finding(const Risk *risk, const Horizon *horizon);
