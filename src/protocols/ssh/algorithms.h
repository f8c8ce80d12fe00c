/* The rows of data/ssh_algorithms.csv. They last as long as the process. */
#pragma once

#include "crypto/catalog.h"

typedef struct {
    const char *name; /* in a cell; empty for one that is only read in captures */
    AlgorithmKind kind;
    const char *ssh_name;
    const char *family;
    guint level;
    const char *key_type; /* for ssh-keygen, like key_bits, which may be empty */
    const char *key_bits;
} SshAlgorithm;

/* Ends with an empty row. */
const SshAlgorithm *ssh_algorithms(void);

/* Finds the first row that has `name` as either of its names, or returns NULL. */
const SshAlgorithm *ssh_algorithm_find(AlgorithmKind kind, const char *name);

gboolean ssh_algorithm_is_classical(const SshAlgorithm *algorithm);
