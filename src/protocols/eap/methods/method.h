/* What both ends of EAP-TLS (RFC 9190), TTLS (RFC 5281) and PEAP share. The state machines do no I/O and no
 * fragmenting: each step takes the other side's whole flight, and returns its own. An empty flight is an
 * acknowledgement.
 */
#pragma once

#include "crypto/tls.h"
#include "protocols/eap/wire/eap.h"

typedef enum { METHOD_TLS, METHOD_TTLS_PAP, METHOD_TTLS_MSCHAPV2, METHOD_PEAP, METHOD_COUNT } Method;

typedef struct {
    const char *name; /* as in --method */
    EapType type;
    const char *outer;      /* hostap's name for it; FreeRADIUS takes that in lower case */
    const char *inner;      /* wpa_supplicant's phase2; NULL where there is no tunnel */
    const char *inner_user; /* in hostapd's file of users */
} MethodKind;

extern const MethodKind method_kinds[METHOD_COUNT];

/* The name must be one of them. */
Method method_find(const char *name);

/* Returns how many sides send a chain, the server being first. Only EAP-TLS has a client certificate. */
static inline Side method_sides(Method method)
{
    return method == METHOD_TLS ? SIDE_COUNT : SIDE_CLIENT;
}

/* What the client gives as its identity in the clear. */
const char *method_identity(Method method);

/* The texts are borrowed. */
typedef struct {
    Method method;
    const char *user;
    const char *password; /* UTF-8 */
} Account;

typedef enum { STEP_GOES_ON, STEP_SUCCEEDED, STEP_FAILED } Step;
