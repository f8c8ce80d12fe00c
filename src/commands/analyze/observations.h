/* A capture's cells, printed one at a time, so that memory does not grow with them. */
#pragma once

#include "commands/analyze/observation.h"
#include "record/summary.h"

typedef enum { FORM_TEXT, FORM_JSON, FORM_CSV } Form;

typedef struct CellPrinter CellPrinter;

CellPrinter *cell_printer_new(Form form, gboolean shows_identities);
void cell_printer_free(CellPrinter *printer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CellPrinter, cell_printer_free)

/* The first cell brings the heading with it. In JSON, cells are members of an array that the caller opens and closes.
 */
void cell_printer_add(CellPrinter *printer, const Observation *observation, GString *out);
void cell_printer_add_summary(CellPrinter *printer, const Summary *summary, GString *out);

/* For text, after the last cell: what the clients offered, and the headline. */
void cell_printer_finish(CellPrinter *printer, const CaptureTotals *totals, guint64 completed, GString *out);
