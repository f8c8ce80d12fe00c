/* check's answer as a table for a terminal. */
#pragma once

#include "output/document.h"

/* Adds the tables of the document's "certificates" and of its cells. With `joins_supplicants`, the supplicants that
 * have the same verdict on a server share a row. */
void headroom_add(Document *document, gboolean joins_supplicants);
