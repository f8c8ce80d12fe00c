/* The groups and signature schemes that the provider announces to libssl, including OpenSSL's own SLH-DSA. */
#pragma once

#include "provider.h"

enum { SLH_DSA_COUNT = 12 };

/* Fills SLH_DSA_COUNT entries of the list of key managers. */
void tls_list_stand_ins(OSSL_ALGORITHM *list);

/* Reads the tls_signatures setting, which may be NULL, into the provider. */
MUST_USE bool tls_choose_signatures(Provider *provider, const char *setting);

OSSL_FUNC_provider_get_capabilities_fn tls_get_capabilities;
