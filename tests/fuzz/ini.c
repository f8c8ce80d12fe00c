/* Reads a study file in any encoding. Entries must come in the order of their lines. */
#include "options/ini.h"

#include "base/text.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *ended = g_malloc0(size + 1);
    g_autoptr(GBytes) bytes = g_bytes_new_static(memcpy(ended, data, size), size);
    g_autofree char *text = text_decode(bytes);
    g_autoptr(GArray) entries = text ? ini_parse(text, "study", NULL) : NULL;
    for (guint i = 1; entries && i < entries->len; i++)
        g_assert_cmpuint(g_array_index(entries, IniEntry, i).line, >, g_array_index(entries, IniEntry, i - 1).line);
    return 0;
}
