#include "commands/advise/policy.h"

#include "base/names.h"
#include "record/cell.h"

Policy *policy_new(const GArray *names, guint level, GError **error)
{
    g_autoptr(Policy) policy = heap_new(Policy, table_load("data/policies.csv"), 0, level);
    g_autofree const char **known = g_new0(const char *, policy->table->rows + 1);
    for (guint row = 0; row < policy->table->rows; row++)
        known[row] = table_text(policy->table, row, "name");
    for (guint i = 0; i < names->len; i++) {
        const char *typed = g_array_index(names, Value, i).text;
        const char *name = names_choose(names_equal(typed, "CNSA 2.0") ? "cnsa2" : typed, known, "policy", error);
        if (!name)
            return NULL;
        for (guint row = 0; row < policy->table->rows; row++)
            policy->chosen |= (guint)(known[row] == name) << row;
    }
    return g_steal_pointer(&policy);
}

void policy_free(Policy *policy)
{
    table_free(policy->table);
    g_free(policy);
}

static gboolean allows(const Table *table, guint row, const char *column, const char *value)
{
    g_auto(GStrv) starts = g_strsplit(table_text(table, row, column), "|", -1);
    for (char **start = starts; *start; start++)
        if (g_str_has_prefix(value, *start))
            return TRUE;
    return *starts == NULL;
}

Failure policy_judge(const Policy *policy, const Algorithm *algorithm)
{
    if (algorithm && g_str_equal(algorithm->family, "classical"))
        return (Failure){"classical", "Shor's algorithm breaks it."};
    if (!algorithm || algorithm->level == 0)
        return (Failure){"unknown-strength", "Its strength is not known."};
    const Table *table = policy->table;
    for (guint row = 0; row < table->rows; row++)
        if ((policy->chosen >> row & 1) &&
            !(allows(table, row, algorithm->kind == ALGORITHM_KEM ? "kem_family" : "sig_family", algorithm->family) &&
              allows(table, row, "specifications", algorithm->specification) &&
              allows(table, row, "names", algorithm->name)))
            return (Failure){"policy", table_text(table, row, "rule")};
    if (algorithm->warning)
        return (Failure){"superseded", algorithm->warning};
    if (algorithm->level < policy->level)
        return (Failure){"level", intern_printf("Its NIST level is below %u.", policy->level)};
    return (Failure){0};
}

gboolean policy_needs_aes_256(const Policy *policy)
{
    for (guint row = 0; row < policy->table->rows; row++)
        if ((policy->chosen >> row & 1) && *table_text(policy->table, row, "aes_256"))
            return TRUE;
    return FALSE;
}

void policy_add_findings(const Policy *policy, GArray *findings)
{
    for (guint row = 0; row < policy->table->rows; row++)
        if ((policy->chosen >> row & 1) && *table_text(policy->table, row, "also"))
            findings_note(findings, "policy-asks-more", SEVERITY_LOW, table_text(policy->table, row, "name"),
                          "The suite alone does not meet the policy.", table_text(policy->table, row, "also"));
}
