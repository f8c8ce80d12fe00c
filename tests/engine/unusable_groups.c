/* A provider whose groups TLS 1.3 cannot use, each for a reason of its own. tests/engine/test_groups.py builds it. */
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/prov_ssl.h>
#include <string.h>

static int announce(const char *name, unsigned id, int least, int most, OSSL_CALLBACK *callback, void *data)
{
    unsigned bits = 128, is_kem = 1;
    int never = -1;
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_utf8_string(OSSL_CAPABILITY_TLS_GROUP_NAME, (char *)name, strlen(name)),
        OSSL_PARAM_utf8_string(OSSL_CAPABILITY_TLS_GROUP_NAME_INTERNAL, (char *)name, strlen(name)),
        OSSL_PARAM_utf8_string(OSSL_CAPABILITY_TLS_GROUP_ALG, (char *)name, strlen(name)),
        OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_ID, &id),
        OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_SECURITY_BITS, &bits),
        OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_IS_KEM, &is_kem),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_TLS, &least),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_TLS, &most),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_DTLS, &never),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_DTLS, &never),
        OSSL_PARAM_END,
    };
    return callback(parameters, data);
}

static int get_capabilities(void *context, const char *capability, OSSL_CALLBACK *callback, void *data)
{
    (void)context;
    return strcmp(capability, "TLS-GROUP") != 0 ||
           (announce("onlytls12", 0xfef0, TLS1_2_VERSION, TLS1_2_VERSION, callback, data) &&
            announce("notfortls", 0xfef1, -1, -1, callback, data) &&
            announce("keyless", 0xfef2, TLS1_3_VERSION, 0, callback, data));
}

static const OSSL_ALGORITHM *query_operation(void *context, int operation, int *no_store)
{
    (void)context;
    (void)operation;
    *no_store = 0;
    return NULL;
}

int OSSL_provider_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in, const OSSL_DISPATCH **out,
                       void **context)
{
    static const OSSL_DISPATCH functions[] = {{OSSL_FUNC_PROVIDER_GET_CAPABILITIES, (void (*)(void))get_capabilities},
                                              {OSSL_FUNC_PROVIDER_QUERY_OPERATION, (void (*)(void))query_operation},
                                              {0, NULL}};
    (void)in;
    *out = functions;
    *context = (void *)handle;
    return 1;
}
