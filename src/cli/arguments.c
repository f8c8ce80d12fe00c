#include "cli/arguments.h"

#include "base/names.h"
#include "report/text.h"

/* GOption and getopt both fall short here. In GOption a switch with an optional list swallows the next word, as in
 * "report --json old.db"; names match only letter for letter; and an unknown one gets no nearest name. getopt takes
 * abbreviations, which a later option would break. */
static gboolean read_flag(Request *request, char ***word, GError **error)
{
    const char *flag = **word, *equals = strchr(flag, '=');
    g_autofree char *typed = g_strndup(flag, strcspn(flag, "="));
    g_autofree const char **names = options_names(request->command);
    const char *name = names_nearest(typed, names);
    if (!g_str_has_prefix(flag, "--") || !names_equal(typed, name))
        return error_input(error, "%s has no option %s. Did you mean --%s? \"pqtoll %s --help\" shows them all.",
                           request->command, typed, name, request->command);
    const Option *option = options_find(request->command, name);
    const char *value = equals ? equals + 1 : option->type == OPTION_SWITCH ? "yes" : *++*word;
    if (!value || (!equals && g_str_has_prefix(value, "--")))
        return error_input(error, "--%s needs a value: --%s %s", name, name, option->placeholder);
    request_give(request, option, (Given){value, intern_printf("--%s", name), SOURCE_FLAG});
    return TRUE;
}

static gboolean check_count(const Command *command, GStrv arguments, GError **error)
{
    guint count = g_strv_length(arguments);
    if (count < command->least_arguments)
        return error_input(error, "something is missing. Usage: pqtoll %s [OPTION...] %s", command->name,
                           command->arguments);
    if (count > command->most_arguments)
        return error_input(error,
                           "unexpected \"%s\". A list has commas and no spaces, and a switch takes its list after =.",
                           arguments[command->most_arguments]);
    return TRUE;
}

Request *arguments_read(const Command *command, char **words, gboolean *wants_help, GError **error)
{
    g_autoptr(Request) request = request_new(command->name);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    gboolean flags_ended = FALSE;
    for (char **word = words; *word; word++) {
        if (flags_ended || **word != '-' || !(*word)[1]) {
            g_strv_builder_add(arguments, *word);
            flags_ended |= command->run == command_exec;
        } else if (g_str_equal(*word, "--")) {
            flags_ended = TRUE;
        } else if ((*wants_help = names_list_has("--help -h", *word)) || !read_flag(request, &word, error)) {
            return NULL;
        }
    }
    g_strfreev(request->arguments);
    request->arguments = g_strv_builder_end(arguments);
    return check_count(command, request->arguments, error) ? g_steal_pointer(&request) : NULL;
}

char *arguments_describe(const Option *option)
{
    GString *text = g_string_new(option->help);
    if (option->type == OPTION_CHOICE) {
        g_string_append_printf(text, ": %s", option->words);
        for (gsize at = text->len - 1; at > strlen(option->help) + 2; at--)
            if (text->str[at] == ' ')
                g_string_insert_c(text, (gssize)at, ',');
    }
    if (option->fallback && option->type != OPTION_SWITCH)
        g_string_append_printf(text, " [%s]", option->fallback);
    return g_string_free(text, FALSE);
}

char *arguments_help(const Command *command)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Usage: pqtoll %s [OPTION...]%s%s\n\n%s.\n\n", command->name, *command->arguments ? " " : "",
                    command->arguments, command->summary);
    g_autofree const char **names = options_names(command->name);
    g_autoptr(Grid) grid = grid_new("ll");
    gboolean has_lists = FALSE;
    for (const char **name = names; *name; name++) {
        const Option *option = options_find(command->name, *name);
        g_autofree char *description = arguments_describe(option);
        grid_add(grid, intern_printf("  --%s %s", *name, option->placeholder ? option->placeholder : ""), description,
                 NULL);
        has_lists |= (option->flags & OPTION_LIST) && option->type != OPTION_PATH;
    }
    grid_print(grid, out);
    if (has_lists)
        g_string_append(out,
                        "\nA plural takes a comma list, and every combination is a cell. Defaults are in brackets.\n");
    return g_string_free(out, FALSE);
}
