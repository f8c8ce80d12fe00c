#include "commands/serve/command.h"

#include <unistd.h>

#include "base/child.h"
#include "base/interrupt.h"
#include "net/tcp.h"
#include "protocols/tls/scenario.h"
#include "protocols/tls/testbed/contexts.h"
#include "protocols/tls/testbed/server.h"

static GPtrArray *find_groups(RunContext *context, const GArray *names)
{
    GPtrArray *groups = names->len ? g_ptr_array_new() : contexts_all_algorithms(context, ALGORITHM_KEM);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(groups,
                        (gpointer)catalog_find(context->catalog, ALGORITHM_KEM, g_array_index(names, Value, i).text));
    return groups;
}

static gboolean make_cell(const ServeSettings *settings, RunContext *context, Cell *cell, GError **error)
{
    *cell = settings->cell;
    cell->ca_sig = cell->ca_sig ? cell->ca_sig : cell->sig;
    if (!own_pki_apply(&settings->own, context, cell, error))
        return FALSE;
    if (cell->pki && settings->is_sig_given)
        return error_input(error, "--sig and your own certificates exclude each other. Give one of them.");
    return cell->pki || cell->own[AXIS_MUTUAL].number == 0 ||
           error_input(error,
                       "--mutual needs certificates that the client has too: pqtoll pki --out DIR, then --pki DIR");
}

static int run_worker(gpointer server)
{
    return !server_run(server, NULL);
}

static gboolean serve(ServerSettings *server, guint workers, GError **error)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)child_free);
    for (Child *child;
         others->len + 1 < workers && (child = child_fork(&(ChildSettings){0}, run_worker, server, error));)
        g_ptr_array_add(others, child);
    gboolean served = others->len + 1 >= workers && server_run(server, error);
    close(server->listener);
    return served;
}

int command_serve(RunContext *context, const ServeSettings *settings, GError **error)
{
    Cell cell;
    Address address;
    if (!make_cell(settings, context, &cell, error) || !tcp_check_congestion(settings->congestion, error))
        return ERROR_INPUT;
    const char *where = settings->listen;
    if (!address_resolve(where[strspn(where, G_CSET_DIGITS)] ? where : intern_printf("127.0.0.1:%s", where), &address,
                         error))
        return ERROR_INPUT;
    g_autoptr(GPtrArray) groups = find_groups(context, settings->kems);
    g_autoptr(Contexts) contexts = contexts_new_server(context, &cell, groups, error);
    int listener = contexts ? tcp_listen(&address, settings->congestion, error) : -1;
    if (listener < 0)
        return ERROR_FAULT;
    tcp_make_room();
    interrupt_catch();
    output_note(
        &settings->output, "Serving %s on %s until Ctrl-C.%s", cell.sig, address_text(&address),
        cell.pki ? "" : " The certificate is a throwaway, so clients need --insecure; --pki DIR gives one to verify.");
    ServerSettings server = {contexts->sides[SIDE_SERVER], listener, settings->timeout_ns};
    return serve(&server, settings->workers, error) ? 0 : ERROR_FAULT;
}
