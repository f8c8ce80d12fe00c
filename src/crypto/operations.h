/* An algorithm's operations, each as TLS performs it, on a key that is kept between them. */
#pragma once

#include "crypto/keys.h"

/* A KEM's second and third are encapsulation and decapsulation. */
typedef enum { OPERATION_KEYGEN, OPERATION_MAKE, OPERATION_CHECK, OPERATION_COUNT } Operation;

/* By AlgorithmKind and Operation. */
extern const char *const operation_names[][OPERATION_COUNT];

typedef struct Operations Operations;

/* Whether the provider itself has the algorithm. The library must have the provider loaded. */
gboolean operations_are_offered(const Library *library, const Algorithm *algorithm, const Provider *provider);

/* Makes a key, and a first signature or ciphertext. It borrows the library. */
Operations *operations_new(const Library *library, const Algorithm *algorithm, const Provider *provider,
                           GError **error);
void operations_free(Operations *operations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Operations, operations_free)

/* The check takes what was made last, and fails unless that verifies or gives the same secret. */
MUST_USE gboolean operations_perform(Operations *operations, Operation operation);
