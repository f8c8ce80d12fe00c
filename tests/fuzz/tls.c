/* Reads a TLS flight whole and in pieces: both must show the same. */
#include "protocols/tls/wire/tls.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        TlsView whole = {0}, pieced = {0};
        Cursor in = cursor_over(data, size);
        tls_view_add(&whole, direction, in, 0);
        for (gsize step = 1; in.size > 0; step++)
            tls_view_add(&pieced, direction, cursor_take(&in, step), 0);
        tls_view_clear(&whole);
        tls_view_clear(&pieced);
        g_assert_true(whole.version == pieced.version && whole.group == pieced.group &&
                      whole.resumed == pieced.resumed && whole.alert_description == pieced.alert_description &&
                      whole.certificates[direction] == pieced.certificates[direction] &&
                      whole.client_hello_bytes == pieced.client_hello_bytes &&
                      whole.data_records[direction] == pieced.data_records[direction]);
    }
    return 0;
}
