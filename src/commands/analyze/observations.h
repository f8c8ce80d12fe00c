/* A capture's cells, printed one at a time, so that memory does not grow with them. */
#pragma once

#include "capture/flows.h"
#include "output/document.h"

typedef struct CellPrinter CellPrinter;

CellPrinter *cell_printer_new(Document *document, gboolean shows_identities);
void cell_printer_free(CellPrinter *printer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CellPrinter, cell_printer_free)

MUST_USE gboolean cell_printer_add(CellPrinter *printer, const Observation *observation, GError **error);

/* For text, after the last cell: what the clients offered, and the headline. */
void cell_printer_finish(CellPrinter *printer, const CaptureTotals *totals, guint64 completed);
