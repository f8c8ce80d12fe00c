#include "protocols/ssh/algorithms.h"

#include "base/table.h"

const SshAlgorithm *ssh_algorithms(void)
{
    static SshAlgorithm *algorithms;
    if (algorithms)
        return algorithms;
    g_autoptr(Table) table = table_load("data/ssh_algorithms.csv");
    algorithms = g_new0(SshAlgorithm, table->rows + 1);
    for (guint row = 0; row < table->rows; row++)
        algorithms[row] = (SshAlgorithm){
            .name = table_text(table, row, "name"),
            .kind = g_str_equal(table_text(table, row, "kind"), "kem") ? ALGORITHM_KEM : ALGORITHM_SIGNATURE,
            .ssh_name = table_text(table, row, "ssh_name"),
            .family = table_text(table, row, "family"),
            .level = (guint)table_number(table, row, "level"),
            .key_type = table_text(table, row, "key_type"),
            .key_bits = table_text(table, row, "key_bits"),
        };
    return algorithms;
}

const SshAlgorithm *ssh_algorithm_find(AlgorithmKind kind, const char *name)
{
    for (const SshAlgorithm *row = ssh_algorithms(); *name && row->name; row++)
        if (row->kind == kind && (g_str_equal(row->name, name) || g_str_equal(row->ssh_name, name)))
            return row;
    return NULL;
}

gboolean ssh_algorithm_is_classical(const SshAlgorithm *algorithm)
{
    return g_str_equal(algorithm->family, "classical");
}
