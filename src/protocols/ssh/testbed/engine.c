/* The ssh engine: checks a cell's algorithms, writes its keys and settings, and runs its blocks. */
#include <math.h>

#include "base/embedded.h"
#include "base/files.h"
#include "engine/ip_engine.h"
#include "protocols/ssh/scenario.h"
#include "protocols/ssh/testbed/block.h"

enum { MOST_KEY_BYTES = 1 << 16 };

static const IpProtocol protocol = {
    .port = 22,
    .server = &ssh_server,
    .client = &ssh_client,
    .own_result_size = sizeof(SshResult),
    .on_packet = ssh_on_packet,
    .after_packets = ssh_after_packets,
    .complete_sample = ssh_complete_sample,
    .crossings = 18,
};

static const char *list_supported(const OpenSsh *openssh, AlgorithmKind kind)
{
    GString *names = g_string_new(NULL);
    for (const SshAlgorithm *row = ssh_algorithms(); row->name; row++)
        if (row->kind == kind && *row->name && openssh_supports(openssh, row))
            list_append(names, ", ", row->name);
    return intern_take(g_string_free(names, FALSE));
}

/* Replaces `*name` with the one that cells use for that algorithm. */
static gboolean choose(const OpenSsh *openssh, AlgorithmKind kind, const char **name, GError **error)
{
    const SshAlgorithm *algorithm = ssh_algorithm_find(kind, *name);
    const char *what = kind == ALGORITHM_KEM ? "key exchange" : "key type";
    if (!algorithm)
        return error_input(error, "SSH has no %s %s. OpenSSH %s has %s.", what, *name, openssh->version,
                           list_supported(openssh, kind));
    if (!openssh_supports(openssh, algorithm))
        return error_input(error,
                           "OpenSSH %s lacks the %s %s. Name one that has it with --daemons DIR, or choose from %s.",
                           openssh->version, what, algorithm->ssh_name, list_supported(openssh, kind));
    *name = algorithm->name;
    return TRUE;
}

static gboolean complete(RunContext *context, Cell *cell, GError **error)
{
    if (isnan(cell->clients) && !isnan(cell->arrivals))
        cell->clients = SSH_MOST_CLIENTS;
    const OpenSsh *openssh = ip_engine_complete(context, cell, error) ? openssh_get(context, error) : NULL;
    if (!openssh || !choose(openssh, ALGORITHM_KEM, &cell->kem, error) ||
        !choose(openssh, ALGORITHM_SIGNATURE, &cell->sig, error) ||
        (cell->client_sig && !choose(openssh, ALGORITHM_SIGNATURE, &cell->client_sig, error)))
        return FALSE;
    cell->client_sig = cell->client_sig == cell->sig ? NULL : cell->client_sig;
    return TRUE;
}

static double estimate_s(RunContext *context, const Job *job)
{
    return ip_engine_estimate_s(context, job, &protocol, g_str_has_prefix(job->cell.kem, "sntrup") ? 0.08 : 0.05, 8000);
}

/* Makes a key in `folder`, and writes its public half, after `prefix`, into the file `list` there. */
static gboolean make_key(const OpenSsh *openssh, const char *sig, const char *folder, const char *name,
                         const char *list, const char *prefix, GError **error)
{
    const SshAlgorithm *key = ssh_algorithm_find(ALGORITHM_SIGNATURE, sig);
    const char *const arguments[] = {
        "-q", "-N", "", "-C", "", "-f", name, "-t", key->key_type, *key->key_bits ? "-b" : NULL, key->key_bits, NULL};
    if (!openssh_run(openssh, OPENSSH_KEYGEN, folder, arguments, error))
        return FALSE;
    g_autofree char *path = g_strdup_printf("%s/%s.pub", folder, name);
    g_autoptr(GBytes) public = files_read(path, MOST_KEY_BYTES, error);
    g_autofree char *line = public ? g_strconcat(prefix, g_bytes_get_data(public, NULL), NULL) : NULL;
    return line && files_write(folder, list, line, 0600, error);
}

static gboolean write_settings(const Cell *cell, const char *folder, GError **error)
{
    g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(variables, "suite", (gpointer)cell_suite(cell));
    g_hash_table_insert(variables, "kex", (gpointer)ssh_algorithm_find(ALGORITHM_KEM, cell->kem)->ssh_name);
    g_autofree char *client = embedded_expand("data/templates/ssh/ssh_config", variables);
    g_autofree char *server = embedded_expand("data/templates/ssh/sshd_config", variables);
    return files_write(folder, "ssh_config", client, 0600, error) &&
           files_write(folder, "sshd_config", server, 0600, error);
}

/* Returns the folder with the keys and settings of the cell's algorithms. The first call for those makes it. */
static const char *get_folder(RunContext *context, const OpenSsh *openssh, const Cell *cell, GError **error)
{
    const char *key = intern_printf("ssh folder %s", cell_suite(cell));
    const char *known = g_datalist_get_data(&context->cache, key);
    if (known)
        return known;
    const char *parent = context->keep_folder ? context->keep_folder : openssh->scratch->path;
    g_autofree char *folder = g_strdup_printf("%s/ssh_%s_%s_XXXXXX", parent, cell->sig, cell->kem);
    if (!g_mkdtemp(folder))
        return error_fault_null(error, "cannot make a folder in %s: %s", parent, g_strerror(errno));
    const char *users_sig = cell->client_sig ? cell->client_sig : cell->sig;
    if (!openssh_prepare_folder(openssh, folder, error) || !write_settings(cell, folder, error) ||
        !make_key(openssh, cell->sig, folder, "host_key", "known_hosts", "server ", error) ||
        !make_key(openssh, users_sig, folder, "user_key", "authorized_keys", "", error) ||
        !openssh_run(openssh, OPENSSH_SERVER, folder, (const char *const[]){"-t", "-f", "/etc/sshd_config", NULL},
                     error))
        return NULL;
    g_datalist_set_data(&context->cache, key, (gpointer)g_intern_string(folder));
    return g_intern_string(folder);
}

static json_t *describe(const OpenSsh *openssh, AlgorithmKind kind, const char *name)
{
    const SshAlgorithm *algorithm = ssh_algorithm_find(kind, name);
    return json_pack("{ss so so ss}", "family", algorithm->family, "nist_level",
                     algorithm->level ? json_integer(algorithm->level) : json_null(), "implementation",
                     json_text(intern_printf("OpenSSH %s", openssh->version)), "ssh_name", algorithm->ssh_name);
}

static gboolean run(gpointer state, Batch *batch, GError **error)
{
    RunContext *context = state;
    Job *job = batch->job;
    const Cell *cell = &job->cell;
    const OpenSsh *openssh = openssh_get(context, error);
    const char *folder = openssh ? get_folder(context, openssh, cell, error) : NULL;
    if (!folder)
        return FALSE;
    if (!job->details)
        job->details =
            json_pack("{s{so so so}}", "algorithms", "sig", describe(openssh, ALGORITHM_SIGNATURE, cell->sig), "kem",
                      describe(openssh, ALGORITHM_KEM, cell->kem), "client_sig",
                      describe(openssh, ALGORITHM_SIGNATURE, cell->client_sig ? cell->client_sig : cell->sig));
    /* Each attempt starts new programs, so there is nothing to warm up. */
    IpBlock block = {.protocol = &protocol, .timeout_ns = job->timeout_ns};
    block.state =
        &(SshBlock){.openssh = openssh, .folder = folder, .keeps_logs = context->keep_folder != NULL, .block = &block};
    return ip_engine_run(context, batch, &block, error);
}

const Engine ssh_engine = {
    .name = "openssh",
    .block_runs = 1,
    .is_quick = TRUE,
    .complete = complete,
    .estimate_s = estimate_s,
    .run = run,
};
