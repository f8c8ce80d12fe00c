#include "commands/advise/candidates.h"

#include <math.h>

#include "base/clock.h"
#include "device/device.h"
#include "protocols/eap/model/forecast.h"
#include "protocols/eap/scenarios.h"

/* Attempts of the model for each suite, and the share of any suite's that must complete. */
enum { RUNS = 21, LEAST_COMPLETED_PERCENT = 90 };

typedef struct {
    const AdviseSettings *settings;
    RunContext *context;
    Results *results;
    Policy *policy;
    Device *device;      /* or NULL */
    OwnChains *own;      /* or NULL */
    Cell wanted;         /* the conditions, with a suite that means nothing */
    GArray *supplicants; /* of Value */
} Question;

static void question_clear(Question *question)
{
    g_clear_pointer(&question->policy, policy_free);
    g_clear_pointer(&question->own, own_chains_free);
    g_clear_pointer(&question->device, device_free);
    g_clear_pointer(&question->supplicants, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

double candidate_median_ns(const Candidate *candidate)
{
    return candidate->summary ? candidate->summary->measures[MEASURE_TOTAL_NS].median : NAN;
}

double candidate_bytes(const Candidate *candidate)
{
    const Distribution *measures = candidate->summary->measures;
    return measures[MEASURE_BYTES_UP].median + measures[MEASURE_BYTES_DOWN].median;
}

static gboolean read_own_chains(Question *question, Cell *cell, GError **error)
{
    const ChainFiles *files = question->settings->files;
    if (!files[SIDE_SERVER].chain && !files[SIDE_CLIENT].chain && !files[SIDE_SERVER].trusts &&
        !files[SIDE_CLIENT].trusts)
        return TRUE;
    if (axis_choice_find(question->settings->conditions, "intermediates").typed)
        return error_input(error, "--intermediates is for generated chains. Your own files say how many there are.");
    question->own = own_chains_read(question->context, "advise", files, question->results->findings, error);
    if (question->own)
        own_chains_shape_cell(question->own, cell);
    return question->own != NULL;
}

static gboolean read_conditions(Question *question, GError **error)
{
    Cell cell = forecast_cell("ML-DSA-65", "X25519MLKEM768");
    for (guint i = 0; i < question->settings->conditions->len; i++) {
        const AxisChoice *choice = &g_array_index(question->settings->conditions, AxisChoice, i);
        cell_set(&cell, choice->axis,
                 choice->values->len ? g_array_index(choice->values, Value, 0) : (Value){NULL, NAN});
    }
    if (!read_own_chains(question, &cell, error))
        return FALSE;
    question->device = cell.device ? device_load(question->context->catalog, cell.device, error) : NULL;
    if (cell.device && !question->device)
        return FALSE;
    /* The model checks the names, and spells them as stored cells do. */
    for (guint i = 0; i < question->supplicants->len; i++) {
        Value *supplicant = &g_array_index(question->supplicants, Value, i);
        cell.own[AXIS_SUPPLICANT].text = supplicant->text;
        g_autoptr(Forecast) forecast = forecast_new(question->context, &cell, error);
        if (!forecast)
            return FALSE;
        supplicant->text = forecast->cell.own[AXIS_SUPPLICANT].text;
        question->wanted = forecast->cell;
        question->wanted.ca_sig = cell.ca_sig;
    }
    return TRUE;
}

static gboolean is_among(const GArray *values, const char *name)
{
    for (guint i = 0; i < values->len; i++)
        if (g_strcmp0(g_array_index(values, Value, i).text, name) == 0)
            return TRUE;
    return values->len == 0;
}

static Candidate new_candidate(const Question *question, const Cell *cell)
{
    Candidate candidate = {*cell, .level = G_MAXUINT, .more_cas = -1, .unknowns = json_array(),
                           .needs_aes_256 = policy_needs_aes_256(question->policy)};
    const char *names[] = {cell->kem, cell->sig, cell->ca_sig, cell->client_sig};
    for (gsize i = G_N_ELEMENTS(names); i-- > 0;) {
        if (!names[i])
            continue;
        const Algorithm *algorithm =
            catalog_find(question->context->catalog, i == 0 ? ALGORITHM_KEM : ALGORITHM_SIGNATURE, names[i]);
        candidate.level = MIN(candidate.level, algorithm ? algorithm->level : 0);
        if (algorithm && algorithm->tls_provider->own)
            candidate.unfit = names[i];
        Failure out = candidate.out.id ? (Failure){0} : policy_judge(question->policy, algorithm);
        if (out.id) {
            candidate.out = out;
            candidate.culprit = names[i];
        }
    }
    return candidate;
}

static void weigh(const Question *question, Candidate *candidate, const Summary *summary)
{
    double median_ns = summary->measures[MEASURE_TOTAL_NS].median;
    gboolean fails = summary->completed * 100 < summary->attempts * LEAST_COMPLETED_PERCENT;
    if (!candidate->summary || fails || median_ns > candidate_median_ns(candidate))
        candidate->summary = summary;
    if (candidate->out.id)
        return;
    if (fails)
        candidate->out = summary->failure;
    else if (summary_is_disturbed(summary))
        candidate->out = (Failure){"disturbed", "Other work on the machine spoiled its times. Measure it again."};
    else if (median_ns > question->settings->budget_ns)
        candidate->out =
            (Failure){"over-budget", intern_printf("The median is %.1f ms, and the budget %g ms.",
                                                   median_ns / NS_PER_MS, question->settings->budget_ns / NS_PER_MS)};
}

/* The algorithm whose decapsulation or verification the device has no figure for, or NULL. */
static const char *find_untimed(const Question *question, const Cell *cell)
{
    const char *names[] = {cell->kem, cell->sig, cell->ca_sig};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const Algorithm *algorithm =
            catalog_find(question->context->catalog, i == 0 ? ALGORITHM_KEM : ALGORITHM_SIGNATURE, names[i]);
        DeviceFigure figure;
        g_autoptr(GError) cause = NULL;
        if (!device_figure(question->device, algorithm, OPERATION_CHECK, &figure, &cause))
            return names[i];
    }
    return NULL;
}

/* A device may lack a figure for the suite, or need longer than the access point waits. */
static Failure judge_device(const Question *question, Cell *cell, const char **culprit)
{
    RunContext *context = question->context;
    g_autoptr(GError) cause = NULL;
    guint noted = context->findings->len;
    if (!wifi_complete_device(context, cell, &cause)) {
        *culprit = find_untimed(question, cell);
        return (Failure){"no-device-figure",
                         *culprit ? "The device has no figure for it; \"pqtoll speed --save-device\" measures one."
                                  : g_intern_string(cause->message)};
    }
    const Finding *last = context->findings->len > noted ? &g_array_index(context->findings, Finding, noted) : NULL;
    return last ? (Failure){last->id, "The device computes for longer than the access point waits."} : (Failure){0};
}

/* What would stop the suite with certificates as CAs issue them, or NULL. */
static const char *try_larger_certificates(const Forecast *forecast)
{
    g_autoptr(Forecast) larger = forecast_copy(forecast);
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (guint i = 0; i < larger->chains[side]->len; i++)
            g_array_index(larger->chains[side], CertificateFacts, i).bytes += CANDIDATE_SPARE_BYTES;
    Demand demand = forecast_demand(larger, NULL);
    Limit limit = limits_first_exceeded(&larger->network.parties, &demand);
    return limit == LIMIT_NONE
               ? NULL
               : limits_explain(&larger->network.parties, limit, demand.values[limit], "about ", NULL).message;
}

/* The user's own chains stand for themselves, unless a daemon may add to them. */
static void note_margins(const Question *question, const Forecast *forecast, Candidate *candidate)
{
    if (!question->own && !candidate->narrow_limit)
        candidate->narrow_limit = try_larger_certificates(forecast);
    Failure failure = {0};
    if (forecast_count_more_cas(forecast, TRUE, &failure) == 0)
        candidate->open_limit = failure.message;
    int more_cas = forecast_count_more_cas(forecast, FALSE, NULL);
    candidate->more_cas = candidate->more_cas < 0 ? more_cas : MIN(candidate->more_cas, more_cas);
    g_autoptr(json_t) unknowns = forecast_unknowns(forecast);
    json_array_extend(candidate->unknowns, unknowns);
    const char *staples_for = forecast_negotiation(forecast).staples_for;
    candidate->staples_for = staples_for ? staples_for : candidate->staples_for;
}

/* With `limits_only`, the candidate has figures already, and the model says only whether it meets a fixed limit. */
static gboolean forecast_each(const Question *question, Candidate *candidate, gboolean limits_only, GError **error)
{
    for (guint i = 0; i < question->supplicants->len && !candidate->out.id; i++) {
        Cell cell = candidate->cell;
        cell.own[AXIS_SUPPLICANT].text = g_array_index(question->supplicants, Value, i).text;
        cell.pki = NULL;
        g_autoptr(Forecast) forecast = forecast_new(question->context, &cell, error);
        if (!forecast)
            return FALSE;
        PkiShape shape = run_context_shape(question->context, &cell);
        if (question->own && shape.sig && shape.ca_sig)
            own_chains_apply(question->own, shape.sig, shape.ca_sig, forecast);
        /* A key that needs pqtoll's provider is ranked, and marked as such. */
        forecast->fault = (Failure){0};
        candidate->out = limits_only ? candidate->out : judge_device(question, &cell, &candidate->culprit);
        if (candidate->out.id)
            break;
        if (!limits_only && !device_delay_measure(question->context, &cell, &forecast->network.device_delay, error))
            return FALSE;
        note_margins(question, forecast, candidate);
        Summary *summary = forecast_run(forecast, limits_only ? 1 : RUNS);
        summary->planned = summary->attempts;
        g_ptr_array_add(question->results->summaries, summary);
        if (!limits_only || failure_is_limit(&summary->failure) || forecast_negotiation(forecast).refusal.id)
            weigh(question, candidate, summary);
    }
    return TRUE;
}

static gboolean gather_from_model(const Question *question, GArray *candidates, GError **error)
{
    const GPtrArray *algorithms = question->context->catalog->algorithms;
    for (guint i = 0; i < algorithms->len * algorithms->len; i++) {
        const Algorithm *sig = algorithms->pdata[i / algorithms->len], *kem = algorithms->pdata[i % algorithms->len];
        if (sig->kind != ALGORITHM_SIGNATURE || kem->kind != ALGORITHM_KEM ||
            !is_among(question->settings->names[sig->kind], sig->name) ||
            !is_among(question->settings->names[kem->kind], kem->name))
            continue;
        Cell cell = question->wanted;
        cell.sig = sig->name;
        cell.ca_sig = cell.ca_sig ? cell.ca_sig : sig->name;
        cell.kem = kem->name;
        Candidate candidate = new_candidate(question, &cell);
        g_array_append_val(candidates, candidate);
        if (!forecast_each(question, &g_array_index(candidates, Candidate, candidates->len - 1), FALSE, error))
            return FALSE;
    }
    return TRUE;
}

static const Cell *cell_at(const GPtrArray *summaries, guint i)
{
    return &((const Summary *)summaries->pdata[i])->cell;
}

/* Suites are compared under one set of conditions: the one asked for, else the default, else the only one stored. */
static gboolean narrow(const Question *question, const Axis *axis, GPtrArray *summaries, GError **error)
{
    AxisChoice choice = axis_choice_find(question->settings->conditions, axis->name);
    gboolean is_supplicant = g_str_equal(axis->name, "supplicant"), varies = FALSE;
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (guint i = 0; i < summaries->len; i++) {
        const Cell *cell = cell_at(summaries, i);
        varies |= !cell_agrees(cell, cell_at(summaries, 0), axis);
        if (is_supplicant ? is_among(question->supplicants, cell->own[AXIS_SUPPLICANT].text)
                          : cell_agrees(cell, &question->wanted, axis))
            g_ptr_array_add(kept, summaries->pdata[i]);
    }
    if (kept->len > 0) {
        g_ptr_array_set_size(summaries, 0);
        g_ptr_array_extend(summaries, kept, NULL, NULL);
        return TRUE;
    }
    if (choice.typed)
        return error_input(error,
                           "the results have no cell with --%s %s. Measure that, or leave the database out to "
                           "use the model.",
                           choice.option, choice.typed);
    if (varies && choice.option)
        return error_input(error, "the results differ in --%s. Choose one.", choice.option);
    return !varies || is_supplicant || error_input(error, "the results differ in %s. Give one run's.", axis->name);
}

static GPtrArray *choose_stored(const Question *question, GError **error)
{
    g_autoptr(GPtrArray) summaries = g_ptr_array_new();
    for (guint i = 0; i < question->results->summaries->len; i++) {
        Summary *summary = question->results->summaries->pdata[i];
        const Cell *cell = &summary->cell;
        if (cell->type == &wifi_cell_type && !wifi_is_resumed(cell) &&
            g_strcmp0(cell->own[AXIS_LIMITS].text, "none") != 0 && summary->attempts > 0 &&
            is_among(question->settings->names[ALGORITHM_SIGNATURE], cell->sig) &&
            is_among(question->settings->names[ALGORITHM_KEM], cell->kem))
            g_ptr_array_add(summaries, summary);
    }
    if (summaries->len == 0) {
        (void)error_input(error, "the results have no full handshake of pqtoll wifi for these algorithms");
        return NULL;
    }
    /* A cell of the real daemons has no supplicant and no limits, so this comes before those axes. */
    gboolean has_real = FALSE;
    for (guint i = 0; i < summaries->len; i++)
        has_real |= !g_str_equal(cell_at(summaries, i)->engine, model_engine.name);
    for (guint i = summaries->len; has_real && i-- > 0;)
        if (g_str_equal(cell_at(summaries, i)->engine, model_engine.name))
            g_ptr_array_remove_index(summaries, i);
    for (const Axis *axis = wifi_cell_type.axes; axis->name; axis++)
        if ((axis->role & AXIS_CONDITION) && !narrow(question, axis, summaries, error))
            return NULL;
    return g_steal_pointer(&summaries);
}

/* Of a suite that was run several times, the latest run counts. */
static gboolean gather_stored(const Question *question, GArray *candidates, GError **error)
{
    g_autoptr(GPtrArray) summaries = choose_stored(question, error);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = summaries ? summaries->len : 0; i-- > 0;) {
        const Summary *summary = summaries->pdata[i];
        g_autofree char *suite = cell_suite(&summary->cell);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, suite));
        if (place == 0) {
            Candidate candidate = new_candidate(question, &summary->cell);
            place = g_array_append_val(candidates, candidate)->len;
            g_hash_table_insert(places, g_steal_pointer(&suite), GUINT_TO_POINTER(place));
        }
        Candidate *candidate = &g_array_index(candidates, Candidate, place - 1);
        if (!candidate->summary || candidate->summary->run == summary->run)
            weigh(question, candidate, summary);
    }
    for (guint i = 0; (question->settings->are_supplicants_given || question->own) && i < candidates->len; i++)
        if (!forecast_each(question, &g_array_index(candidates, Candidate, i), TRUE, error))
            return FALSE;
    return summaries != NULL;
}

static void clear_candidate(gpointer candidate)
{
    json_decref(((Candidate *)candidate)->unknowns);
}

GArray *candidates_gather(const AdviseSettings *settings, RunContext *context, Results *results, GError **error)
{
    g_auto(Question)
        question = {settings, context, results, .policy = policy_new(settings->policies, settings->level, error),
                    .supplicants = g_array_copy((GArray *)settings->supplicants)};
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    gboolean gathered = question.policy && read_conditions(&question, error) &&
                        (*settings->paths ? gather_stored : gather_from_model)(&question, candidates, error);
    if (gathered)
        policy_add_findings(question.policy, results->findings);
    return gathered ? g_steal_pointer(&candidates) : NULL;
}
