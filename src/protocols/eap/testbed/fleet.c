#include "protocols/eap/testbed/fleet.h"

#include <sys/sysinfo.h>

#include "net/tcp.h"
#include "protocols/eap/testbed/settings.h"
#include "protocols/eap/wifi/contention.h"

/* hostapd's server holds at most 1,000 sessions, each for 5 s after its end; a fresh rig never gets there. */
enum { MOST_AUTHENTICATIONS = 900 };
enum { RIG_MEMORY_BYTES = 40 << 20, MOST_RIGS = 160 };

static void free_berth(gpointer data)
{
    Berth *berth = data;
    g_clear_pointer(&berth->rig, rig_free);
    g_free(berth->folder);
    g_free(berth);
}

static guint count_affordable_rigs(void)
{
    struct sysinfo machine = {0};
    sysinfo(&machine);
    guint64 by_memory = (guint64)machine.totalram * machine.mem_unit / 4 / RIG_MEMORY_BYTES;
    return (guint)CLAMP(MIN(by_memory, tcp_make_room() / RIG_FILES), 1, MOST_RIGS);
}

Fleet *fleet_new(RunContext *context, GError **error)
{
    Scratch *scratch = context->keep_folder ? NULL : scratch_new(error);
    if (!scratch && !context->keep_folder)
        return NULL;
    Fleet *fleet = g_new(Fleet, 1);
    *fleet = (Fleet){context,
                     scratch,
                     processors_divide(),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_berth),
                     G_QUEUE_INIT,
                     count_affordable_rigs()};
    return fleet;
}

void fleet_free(Fleet *fleet)
{
    g_queue_clear(&fleet->running);
    g_hash_table_unref(fleet->berths);
    g_clear_pointer(&fleet->scratch, scratch_free);
    g_free(fleet);
}

/* A folder that an earlier run left is never written to. */
static char *name_folder(const Fleet *fleet, const Cell *cell)
{
    g_autofree char *name = g_strjoin("_", cell->sig, cell->kem, cell->method, cell->session, cell->server, NULL);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '-');
    const char *parent = fleet->scratch ? fleet->scratch->path : fleet->context->keep_folder;
    char *folder = g_build_filename(parent, name, NULL);
    for (guint number = 2; g_file_test(folder, G_FILE_TEST_EXISTS); number++) {
        g_free(folder);
        folder = g_strdup_printf("%s/%s_%u", parent, name, number);
    }
    return folder;
}

Berth *fleet_find(Fleet *fleet, const Cell *cell, GError **error)
{
    g_autofree char *key = cell_key(cell, AXIS_ANY & ~AXIS_NETWORK);
    Berth *berth = g_hash_table_lookup(fleet->berths, key);
    if (berth)
        return berth;
    berth = g_new0(Berth, 1);
    g_hash_table_insert(fleet->berths, g_steal_pointer(&key), berth);
    berth->folder = name_folder(fleet, cell);
    berth->pki = run_context_pki(fleet->context, cell, error);
    gboolean made = berth->pki && rig_find_parties(fleet->context, cell, &berth->parties, error) &&
                    settings_write(fleet->context, cell, berth->pki, &berth->parties, berth->folder, error);
    return made ? berth : NULL;
}

void fleet_stop(Fleet *fleet, Berth *berth)
{
    g_queue_remove(&fleet->running, berth);
    g_clear_pointer(&berth->rig, rig_free);
}

/* In rigs with one supplicant. */
static guint weigh(guint supplicants, gboolean has_proxies)
{
    return 1 + (supplicants + 2) / 4 + (guint)has_proxies;
}

static guint weigh_running(const Fleet *fleet)
{
    guint weight = 0;
    for (const GList *link = fleet->running.head; link; link = link->next) {
        const Rig *rig = ((const Berth *)link->data)->rig;
        weight += rig ? weigh(rig->size, rig->has_proxies) : 0;
    }
    return weight;
}

gboolean fleet_keep_running(Fleet *fleet, Berth *berth, const Cell *cell, GError **error)
{
    guint size = contention_clients(cell);
    if (berth->rig && berth->rig->authentications + 2 * (size - 1) >= MOST_AUTHENTICATIONS)
        fleet_stop(fleet, berth);
    g_queue_remove(&fleet->running, berth);
    while (fleet->running.length > 0 &&
           weigh_running(fleet) + weigh(size, wifi_uses_radsec(cell)) > fleet->most_running)
        fleet_stop(fleet, g_queue_peek_tail(&fleet->running));
    g_queue_push_head(&fleet->running, berth);
    if (!berth->rig)
        berth->rig = rig_start(fleet->context, cell, berth->folder, &fleet->processors, error);
    return berth->rig != NULL;
}
