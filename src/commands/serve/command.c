/* serve: the server for "pqtoll tls --target". */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "commands/output.h"
#include "net/child.h"
#include "net/tcp.h"
#include "protocols/tls/scenario.h"
#include "protocols/tls/testbed/contexts.h"
#include "protocols/tls/testbed/server.h"
#include "study/own_pki.h"

typedef struct {
    Value sig, ca_sig, intermediates, listen, congestion, workers, timeout;
} Choices;

static gboolean read_choices(const Options *options, RunContext *context, Choices *choices, GError **error)
{
    return options_value(options, context, "sig", &choices->sig, error) &&
           options_value(options, context, "ca-sig", &choices->ca_sig, error) &&
           options_value(options, context, "intermediates", &choices->intermediates, error) &&
           options_value(options, context, "listen", &choices->listen, error) &&
           options_value(options, context, "congestion", &choices->congestion, error) &&
           options_value(options, context, "workers", &choices->workers, error) &&
           options_value(options, context, "timeout", &choices->timeout, error);
}

static GPtrArray *read_groups(const Options *options, RunContext *context, GError **error)
{
    g_autoptr(GArray) names = options_values(options, context, "kem", error);
    if (!names)
        return NULL;
    GPtrArray *groups = names->len ? g_ptr_array_new() : contexts_all_algorithms(context, ALGORITHM_KEM);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(groups,
                        (gpointer)catalog_find(context->catalog, ALGORITHM_KEM, g_array_index(names, Value, i).text));
    return groups;
}

static gboolean read_cell(const Options *options, RunContext *context, const Choices *choices, Cell *cell,
                          GError **error)
{
    *cell = cell_new(&tls_cell_type);
    cell->sig = choices->sig.text;
    cell->ca_sig = choices->ca_sig.text ? choices->ca_sig.text : cell->sig;
    cell->intermediates = choices->intermediates.number;
    cell->send_root = options_switch(options, "send-root");
    cell->own[AXIS_MUTUAL].number = options_switch(options, "mutual");
    if (!own_pki_apply(options, context, cell, error))
        return FALSE;
    if (cell->pki && options_given(options, "sig").source != SOURCE_DEFAULT)
        return error_input(error, "--sig and your own certificates exclude each other. Give one of them.");
    return cell->pki || cell->own[AXIS_MUTUAL].number == 0 ||
           error_input(error,
                       "--mutual needs certificates that the client has too: pqtoll pki --out DIR, then --pki DIR");
}

static int be_worker(gpointer plan)
{
    return !server_run(plan, NULL);
}

static gboolean serve(ServerSettings *plan, guint workers, GError **error)
{
    g_autofree GPid *others = g_new0(GPid, workers);
    gboolean served = TRUE;
    for (guint i = 1; i < workers && served; i++)
        served = (others[i] = child_fork(be_worker, plan, error)) != 0;
    served = served && server_run(plan, error);
    for (guint i = 1; i < workers && others[i]; i++) {
        kill(others[i], SIGKILL);
        waitpid(others[i], NULL, 0);
    }
    close(plan->listener);
    return served;
}

int command_serve(Options *options, GError **error)
{
    g_autoptr(RunContext) context = options_open_context(options, error);
    Choices choices;
    Cell cell;
    Address address;
    if (!context || !read_choices(options, context, &choices, error) ||
        !read_cell(options, context, &choices, &cell, error) || !tcp_check_congestion(choices.congestion.text, error))
        return ERROR_INPUT;
    const char *where = choices.listen.text;
    if (!address_resolve(where[strspn(where, G_CSET_DIGITS)] ? where : intern_printf("127.0.0.1:%s", where), &address,
                         error))
        return ERROR_INPUT;
    g_autoptr(GPtrArray) groups = read_groups(options, context, error);
    g_autoptr(Contexts) contexts = groups ? contexts_new_server(context, &cell, groups, error) : NULL;
    int listener = contexts ? tcp_listen(&address, choices.congestion.text, error) : -1;
    if (listener < 0)
        return ERROR_FAULT;
    tcp_make_room();
    interrupt_catch();
    output_note(
        options, "Serving %s on %s until Ctrl-C.%s", cell.sig, address_text(&address),
        cell.pki ? "" : " The certificate is a throwaway, so clients need --insecure; --pki DIR gives one to verify.");
    ServerSettings plan = {contexts->sides[SIDE_SERVER], listener, (gint64)choices.timeout.number};
    return serve(&plan, (guint)choices.workers.number, error) ? 0 : ERROR_FAULT;
}
