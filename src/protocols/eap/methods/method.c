#include "protocols/eap/methods/method.h"

const MethodKind method_kinds[METHOD_COUNT] = {
    [METHOD_TLS] = {"tls", EAP_TLS, "TLS"},
    [METHOD_TTLS_PAP] = {"ttls-pap", EAP_TTLS, "TTLS", "PAP", "TTLS-PAP"},
    [METHOD_TTLS_MSCHAPV2] = {"ttls-mschapv2", EAP_TTLS, "TTLS", "MSCHAPV2", "TTLS-MSCHAPV2"},
    [METHOD_PEAP] = {"peap", EAP_PEAP, "PEAP", "MSCHAPV2", "MSCHAPV2"},
};

Method method_find(const char *name)
{
    for (Method method = 0; method < METHOD_COUNT; method++)
        if (g_str_equal(method_kinds[method].name, name))
            return method;
    g_error("no method %s", name);
}

const char *method_identity(Method method)
{
    return method == METHOD_TLS ? PKI_USER_NAME : "anonymous";
}
