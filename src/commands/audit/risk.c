#include "commands/audit/risk.h"

#include <math.h>

#include "base/table.h"

static const char *const effort_names[] = {"none", "once", "per-user", "per-session", "unknown", "infeasible", NULL};
static const char *const exposure_names[] = {"recorded", "active", "", NULL};

static const Severity severities[][3] = {
    [EFFORT_NONE] = {SEVERITY_CRITICAL, SEVERITY_CRITICAL}, [EFFORT_ONCE] = {SEVERITY_HIGH, SEVERITY_MEDIUM},
    [EFFORT_PER_USER] = {SEVERITY_HIGH, SEVERITY_LOW},      [EFFORT_PER_SESSION] = {SEVERITY_MEDIUM, SEVERITY_LOW},
    [EFFORT_UNKNOWN] = {SEVERITY_MEDIUM, SEVERITY_MEDIUM},  [EFFORT_INFEASIBLE] = {SEVERITY_INFO, SEVERITY_INFO},
};

static guint position(const char *const *names, const char *name)
{
    for (guint i = 0; names[i]; i++)
        if (g_str_equal(names[i], name))
            return i;
    g_error("data/risks.csv: unknown word %s", name);
}

GArray *risks_load(void)
{
    GArray *risks = array_new(Risk);
    g_autoptr(Table) table = table_load("data/risks.csv");
    for (guint row = 0; row < table->rows; row++) {
        Risk risk = {
            .id = table_text(table, row, "id"),
            .part = table_text(table, row, "part"),
            .effort = position(effort_names, table_text(table, row, "effort")),
            .exposure = position(exposure_names, table_text(table, row, "exposure")),
            .loses = table_text(table, row, "loses"),
            .message = table_text(table, row, "message"),
            .fix = table_text(table, row, "fix"),
        };
        g_array_append_val(risks, risk);
    }
    return risks;
}

const Risk *risks_find(const GArray *risks, const char *part, const char *id)
{
    g_autofree char *own = part ? g_strjoin("-", part, id, NULL) : g_strdup(id);
    for (guint i = 0; i < risks->len; i++)
        if (g_str_equal(g_array_index(risks, Risk, i).id, own))
            return &g_array_index(risks, Risk, i);
    if (!part)
        g_error("no risk %s", id);
    return risks_find(risks, NULL, id);
}

/* By how much Mosca's inequality holds; NAN where it is not applied. An identity need not stay secret: it is safe if it
 * is replaced before a quantum computer exists. */
static double years_late(const Risk *risk, const Horizon *horizon)
{
    if (horizon->quantum_year == 0 || risk->effort == EFFORT_NONE || risk->effort > EFFORT_PER_SESSION)
        return NAN;
    double secrecy_years = risk->exposure == EXPOSURE_RECORDED ? horizon->secrecy_years : 0;
    return horizon->this_year + horizon->migration_years + secrecy_years - horizon->quantum_year;
}

static Severity risk_severity(const Risk *risk, const Horizon *horizon)
{
    Severity severity = severities[risk->effort][risk->exposure];
    double late = years_late(risk, horizon);
    if (isnan(late))
        return severity;
    return late > 0 ? severity + 1 : MAX(severity - 1, SEVERITY_LOW);
}

int risk_compare(const Risk *a, const Risk *b, const Horizon *horizon)
{
    int order = (int)risk_severity(b, horizon) - (int)risk_severity(a, horizon);
    order = order ? order : (int)a->effort - (int)b->effort;
    return order ? order : (int)(a - b);
}

Finding risk_to_finding(const Risk *risk, const Horizon *horizon)
{
    return (Finding){risk->id, risk_severity(risk, horizon), .message = risk->message, .fix = risk->fix,
                     .risk = {effort_names[risk->effort], risk->loses, risk->part, risk->exposure == EXPOSURE_RECORDED,
                              years_late(risk, horizon)}};
}
