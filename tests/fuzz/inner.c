/* Reads the messages inside TTLS and PEAP. What is found must lie within them. */
#include "protocols/eap/methods/inner.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_assert_cmpuint(avp_find(cursor_over(data, size), AVP_MS_CHAP2_SUCCESS).size, <=, size);
    for (guint version = 0; version < 2; version++) {
        Eap eap;
        if (peap_read(cursor_over(data, size), version, EAP_REQUEST, &eap))
            g_assert_cmpuint(eap.data.size, <=, size);
    }
    return 0;
}
