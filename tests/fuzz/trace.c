/* Gives a trace EAPOL and RADIUS packets: each is a byte for its place and direction, then its length and itself. */
#include "fuzz.h"
#include "protocols/eap/dissector/diagnosis.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Cursor in = cursor_over(data, size);
    g_auto(EapTrace) trace = eap_trace_new(cursor_u8(&in) % PLACE_COUNT);
    for (gint64 time_ns = 0; in.size > 0; time_ns++) {
        guint8 kind = cursor_u8(&in);
        Cursor bytes = cursor_vector(&in, 2);
        g_autofree guint8 *alone = g_memdup2(bytes.data, bytes.size);
        eap_trace_add(&trace, &(Event){time_ns, kind % PLACE_COUNT, kind >> 2 & 1, cursor_over(alone, bytes.size),
                                       kind >> 3 & 1});
    }
    g_assert_cmpint(eap_trace_sample(&trace).measures[MEASURE_ROUND_TRIPS], <=, (gint64)size);
    g_assert_nonnull(diagnosis_explain(&trace, &(Parties){0}, NULL, (Failure){FAILURE_TIMEOUT}).id);
    return 0;
}
