#include "cli/output.h"
#include "store/store.h"

int command_report(Request *request, GError **error)
{
    if (!request_check(request, NULL, error))
        return ERROR_INPUT;
    const char *fallback[] = {options_find("wifi", "db")->fallback, NULL};
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func((GDestroyNotify)database_close);
    g_autoptr(Results) results = results_new();
    for (const char **path = *request->arguments ? (const char **)request->arguments : fallback; *path; path++) {
        Database *database = database_open(*path, FALSE, error);
        if (!database)
            return ERROR_INPUT;
        g_ptr_array_add(databases, database);
        if (!store_read_results(database, 0, results, error))
            return ERROR_INPUT;
    }
    results_finish(results);
    return output_results(request, results, (Extra){0}, error);
}
