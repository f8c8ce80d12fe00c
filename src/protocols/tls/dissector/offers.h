/* Names for the code points of hellos. */
#pragma once

#include "protocols/tls/wire/tls.h"
#include "trace/dissector.h"

typedef struct OfferNames OfferNames;

OfferNames *offer_names_new(const Catalog *catalog);
void offer_names_free(OfferNames *names);

/* Its lists last until the next call. A code point without a known name is given as "0x1a2b". */
Offered offer_names_describe(OfferNames *names, const TlsView *tls);

/* Interned. */
const char *offer_names_group(OfferNames *names, guint16 group);
