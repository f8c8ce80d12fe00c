/* What changed beyond noise between two sets of results. docs/report.md has the method. */
#pragma once

#include "output/document.h"

typedef enum {
    VERDICT_WORSE,
    VERDICT_BETTER,
    VERDICT_TOO_FEW,   /* it moved, but there are too few attempts for significance */
    VERDICT_DISTURBED, /* a time that other work spoiled on either side */
    VERDICT_NOT_SHOWN,
    VERDICT_ONLY_NEW,
    VERDICT_ONLY_OLD,
    VERDICT_COUNT,
} Verdict;

typedef enum { QUANTITY_TIME, QUANTITY_ROUND_TRIPS, QUANTITY_FAILURES, QUANTITY_NONE } Quantity;

/* One quantity of one cell. What does not apply is NULL or NAN. */
typedef struct {
    const Summary *before;
    const Summary *after;
    Quantity quantity;
    double old_value; /* a median in ms or round trips, or the share of failed attempts */
    double new_value;
    double p;
    double p_adjusted;
    double p_least; /* the smallest p that these numbers of attempts allow */
    Verdict verdict;
} Change;

/* An array of Change that borrows from the results, whose databases must be open. The first `new_cells` summaries are
 * the new ones and the rest the old. `tolerance` is the share by which a time may move. */
GArray *changes_find(const Results *results, guint new_cells, double tolerance, GError **error);

/* The further share by which the programs' part of a time may move. */
double changes_drift(double tolerance);

/* Adds them to the document as "changes", with a table of those that matter, and a finding if any is worse. */
void changes_add(Document *document, const Results *results, const GArray *changes, double tolerance);
