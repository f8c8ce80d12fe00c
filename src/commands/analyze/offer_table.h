/* For the text of a capture's analysis: how many clients offered which versions and post-quantum algorithms. */
#pragma once

#include "capture/flows.h"
#include "output/document.h"

enum { OFFER_MOST_ROWS = 32 };

typedef struct {
    const char *versions, *group, *signature;
    guint64 hellos, completed, first_frame;
} OfferRow;

/* Starts as zeros. */
typedef struct {
    OfferRow rows[OFFER_MOST_ROWS];
    guint count;
    guint64 others; /* hellos for which there was no row left */
} OfferTable;

void offer_table_add(OfferTable *table, const Observation *observation);

/* Prints nothing where no hello was seen whole. */
void offer_table_print(OfferTable *table, Document *document);
