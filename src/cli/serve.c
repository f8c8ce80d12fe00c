/* serve: the server for "pqtoll tls --target". */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "cli/output.h"
#include "net/child.h"
#include "net/tcp.h"
#include "protocols/tls/testbed/contexts.h"
#include "protocols/tls/testbed/server.h"
#include "study/own_pki.h"

typedef struct {
    Value sig, ca_sig, intermediates, listen, congestion, workers, timeout;
} Choices;

static gboolean read_choices(const Request *request, Lab *lab, Choices *choices, GError **error)
{
    return request_value(request, lab, "sig", &choices->sig, error) &&
           request_value(request, lab, "ca-sig", &choices->ca_sig, error) &&
           request_value(request, lab, "intermediates", &choices->intermediates, error) &&
           request_value(request, lab, "listen", &choices->listen, error) &&
           request_value(request, lab, "congestion", &choices->congestion, error) &&
           request_value(request, lab, "workers", &choices->workers, error) &&
           request_value(request, lab, "timeout", &choices->timeout, error);
}

static GPtrArray *read_groups(const Request *request, Lab *lab, GError **error)
{
    g_autoptr(GArray) names = request_values(request, lab, "kem", error);
    if (!names)
        return NULL;
    GPtrArray *groups = names->len ? g_ptr_array_new() : contexts_all_algorithms(lab, ALGORITHM_KEM);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(groups,
                        (gpointer)catalog_find(lab->catalog, ALGORITHM_KEM, g_array_index(names, Value, i).text));
    return groups;
}

static gboolean read_cell(const Request *request, Lab *lab, const Choices *choices, Cell *cell, GError **error)
{
    *cell = cell_new("tls");
    cell->sig = choices->sig.text;
    cell->ca_sig = choices->ca_sig.text ? choices->ca_sig.text : cell->sig;
    cell->intermediates = choices->intermediates.number;
    cell->send_root = request_switch(request, "send-root");
    cell->mutual = request_switch(request, "mutual");
    if (!own_pki_apply(request, lab, cell, error))
        return FALSE;
    if (cell->pki && request_given(request, "sig").source != SOURCE_DEFAULT)
        return error_input(error, "--sig and your own certificates exclude each other. Give one of them.");
    return cell->pki || cell->mutual == 0 ||
           error_input(error,
                       "--mutual needs certificates that the client has too: pqtoll pki --out DIR, then --pki DIR");
}

static int be_worker(gpointer plan)
{
    return !server_run(plan, NULL);
}

static gboolean serve(ServerPlan *plan, guint workers, GError **error)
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

int command_serve(Request *request, GError **error)
{
    g_autoptr(Lab) lab = request_open_lab(request, error);
    Choices choices;
    Cell cell;
    Address address;
    if (!lab || !read_choices(request, lab, &choices, error) || !read_cell(request, lab, &choices, &cell, error) ||
        !tcp_check_congestion(choices.congestion.text, error))
        return ERROR_INPUT;
    const char *where = choices.listen.text;
    if (!address_resolve(where[strspn(where, G_CSET_DIGITS)] ? where : intern_printf("127.0.0.1:%s", where), &address,
                         error))
        return ERROR_INPUT;
    g_autoptr(GPtrArray) groups = read_groups(request, lab, error);
    g_autoptr(Contexts) contexts = groups ? contexts_new_server(lab, &cell, groups, error) : NULL;
    int listener = contexts ? tcp_listen(&address, choices.congestion.text, error) : -1;
    if (listener < 0)
        return ERROR_FAULT;
    tcp_make_room();
    interrupt_catch();
    output_note(
        request, "Serving %s on %s until Ctrl-C.%s", cell.sig, address_text(&address),
        cell.pki ? "" : " The certificate is a throwaway, so clients need --insecure; --pki DIR gives one to verify.");
    ServerPlan plan = {contexts->sides[SIDE_SERVER], listener, (gint64)choices.timeout.number};
    return serve(&plan, (guint)choices.workers.number, error) ? 0 : ERROR_FAULT;
}
