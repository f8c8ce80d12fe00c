#include "record/axes.h"
#include "speed/speed.h"

static const Axis axes[] = {
    {"algorithm", OWN_TEXT(AXIS_ALGORITHM), AXIS_SUITE, "%"},
    {"operation", OWN_TEXT(AXIS_OPERATION), AXIS_SUITE, "%"},
    {"implementation", OWN_TEXT(AXIS_IMPLEMENTATION), AXIS_SUITE, "%"},
    {0},
};

/* clang-format off */
static const Option speed_options[] = {
    {.name = "sig", .type = OPTION_SIGNATURE, .flags = OPTION_LIST, .placeholder = "NAMES", .help = "Signature algorithms (ML-DSA-65, if no algorithm is named)"},
    {.name = "kem", .type = OPTION_KEM, .flags = OPTION_LIST, .placeholder = "NAMES", .help = "Key exchanges (X25519MLKEM768, if no algorithm is named)"},
    {.from = shared_options, .names = OPTIONS_RUN},
    {.name = "save-device", .type = OPTION_PATH, .flags = OPTION_WHOLE_RUN, .placeholder = "FILE", .topic = TOPIC_RUN, .help = "Write the times as a file for --device"},
    {0},
};
/* clang-format on */

const CellType speed_cell_type = {.name = "speed", .axes = axes, .workload = "one core repeats the operation"};

/* Adds a copy of `blank` for each of the algorithm's operations in each provider that has it. */
static gboolean add_operations(const RunContext *context, const Algorithm *algorithm, Cell blank, GArray *cells,
                               GError **error)
{
    g_autoptr(GPtrArray) offering = g_ptr_array_new();
    for (guint i = 0; i < context->catalog->providers->len; i++) {
        const Provider *provider = context->catalog->providers->pdata[i];
        g_autoptr(Library) library = library_new_for_provider(provider, error);
        if (!library)
            return FALSE;
        if (operations_are_offered(library, algorithm, provider))
            g_ptr_array_add(offering, (gpointer)provider);
    }
    blank.own[AXIS_ALGORITHM].text = algorithm->name;
    for (Operation operation = 0; operation < OPERATION_COUNT; operation++) {
        for (guint i = 0; i < offering->len; i++) {
            blank.own[AXIS_OPERATION].text = operation_names[algorithm->kind][operation];
            blank.own[AXIS_IMPLEMENTATION].text = ((const Provider *)offering->pdata[i])->name;
            g_array_append_val(cells, blank);
        }
    }
    return offering->len > 0 ||
           error_fault(error, "no provider has %s. Name one with --provider FILE.", algorithm->name);
}

static gboolean add_cells(const Options *options, RunContext *context, Cell blank, GArray *cells, GError **error)
{
    static const char *const defaults[] = {[ALGORITHM_SIGNATURE] = "ML-DSA-65", [ALGORITHM_KEM] = "X25519MLKEM768"};
    const GArray *named[] = {
        [ALGORITHM_SIGNATURE] = options_values(options, "sig"), [ALGORITHM_KEM] = options_values(options, "kem")};
    gboolean names_any = named[ALGORITHM_SIGNATURE]->len + named[ALGORITHM_KEM]->len > 0;
    for (AlgorithmKind kind = ALGORITHM_SIGNATURE; kind <= ALGORITHM_KEM; kind++) {
        for (guint i = 0; i < (names_any ? named[kind]->len : 1); i++) {
            const char *name = names_any ? g_array_index(named[kind], Value, i).text : defaults[kind];
            const Algorithm *algorithm = catalog_choose(context->catalog, kind, name, error);
            if (!algorithm || !add_operations(context, algorithm, blank, cells, error))
                return FALSE;
        }
    }
    return TRUE;
}

const Scenario speed_scenario = {
    .type = &speed_cell_type,
    .summary = "Measure single cryptographic operations",
    .options = speed_options,
    .position = 3,
    .engines = (const Engine *const[]){&speed_engine, NULL},
    .section = &speed_section,
    .add_cells = add_cells,
};
