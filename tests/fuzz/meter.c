/* Reads a file as a meter's export and as a device. Each gives a result or an error, and a device's times are above 0.
 */
#include <math.h>

#include "base/clock.h"
#include "device/device.h"
#include "fuzz.h"
#include "meter/export.h"

static void read_export(const char *path)
{
    g_autoptr(Results) results = results_new();
    Summary *summary = g_new0(Summary, 1);
    summary->run = 1;
    summary->windows = g_array_new(FALSE, FALSE, sizeof(Window));
    g_array_append_vals(summary->windows, &(Window){1700000000 * NS_PER_S, 1700000002 * NS_PER_S, .attempts = 1}, 1);
    g_ptr_array_add(results->summaries, summary);
    json_array_append_new(results->runs, json_object());
    g_autoptr(GError) error = NULL;
    gboolean read = export_overlay(&(Export){path, "1700000000", NAN}, results, &error);
    g_assert_true(read == !error);
}

static void read_device(const char *path)
{
    g_autoptr(GPtrArray) algorithms = g_ptr_array_new();
    Algorithm algorithm = {"X25519", ALGORITHM_KEM};
    g_ptr_array_add(algorithms, &algorithm);
    g_autoptr(GError) error = NULL;
    g_autoptr(Device) device = device_load(&(Catalog){.algorithms = algorithms}, path, &error);
    g_assert_true(!device != !error);
    for (guint i = 0; device && i < device->figures->len; i++)
        g_assert_cmpfloat(g_array_index(device->figures, DeviceFigure, i).time_ns, >, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    read_export(path);
    read_device(path);
    return 0;
}
