/* For the text of a capture's analysis: how many clients offered which versions and post-quantum algorithms. */
#pragma once

#include "capture/flows.h"
#include "output/document.h"

typedef struct OfferTable OfferTable;

OfferTable *offer_table_new(void);
void offer_table_free(OfferTable *table);
void offer_table_add(OfferTable *table, const Observation *observation);

/* Nothing where no hello was seen whole. */
void offer_table_print(OfferTable *table, Document *document);
