/* Reads a table as meters and spreadsheets save it. Lines must count up, and a number must be finite. */
#include "base/sheet.h"

#include <math.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Sheet) sheet = sheet_open(fuzz_file(data, size), NULL);
    for (guint64 line = 0; sheet && sheet_next(sheet, NULL); line = sheet->line) {
        g_assert_cmpuint(sheet->line, >, line);
        double number = 0;
        if (line == 0)
            sheet_take_header(sheet);
        for (gint column = 0; column <= sheet_find(sheet, "time") + 3; column++)
            g_assert_true(!sheet_number(sheet, column, column == 2, &number, NULL) || isfinite(number));
    }
    return 0;
}
