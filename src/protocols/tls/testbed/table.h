/* The table of tls cells. */
#pragma once

#include "output/text.h"
#include "record/summary.h"

extern const char *const tls_table_legend;

/* Takes summaries of one basis, so that all have a device or none. */
void tls_table_note_devices(const GPtrArray *summaries, GString *out);

void tls_table_add_heading(Grid *grid, const Cell *cell);

/* For a cell with completed attempts. The texts are those that every table of handshakes has. */
void tls_table_add_row(Grid *grid, const Summary *summary, const char *suite, const char *done, const char *over);
