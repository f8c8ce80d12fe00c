/* Reads a number and a duration. A duration that an option could take must read back from its own text. */
#include "base/units.h"

#include <math.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    double value = 0, again = 0;
    if (text && units_read_number(text, "dB", &value, NULL))
        g_assert_true(isfinite(value));
    if (text && units_read_duration(text, 1, &value, NULL) && fabs(value) < 1e13) {
        g_autofree char *printed = units_format_duration(value);
        g_assert_true(units_read_duration(printed, 0, &again, NULL) && again == value);
    }
    return 0;
}
