#include "cli/help.h"

#include "base/embedded.h"
#include "output/text.h"
#include "study/study.h"

char *help_overview(void)
{
    GString *out = g_string_new("pqtoll: what post-quantum cryptography does to network authentication\n\n"
                                "Usage: pqtoll COMMAND [OPTION...]\n\n");
    g_autoptr(Grid) grid = grid_new("ll");
    for (const Command *command = commands_list(); command->name; command++)
        grid_add(grid, GRID_ROW(intern_printf("  %s %s", command->name, command->arguments ? command->arguments : ""),
                                command->summary));
    grid_print(grid, out);
    g_string_append(out, "\nTry: pqtoll wifi --sig ML-DSA-44,ML-DSA-65 --link wifi-5,wifi-2.4\n"
                         "\"pqtoll COMMAND --help\" shows a command's options.\n");
    return g_string_free(out, FALSE);
}

/* Returns an option's help, with its choices and its default. */
static char *describe_option(const Option *option)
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

char *help_for_command(const Command *command)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Usage: %s\n\n%s.\n\n", command_usage(command), command->summary);
    g_autoptr(Grid) grid = grid_new("ll");
    gboolean has_lists = FALSE;
    for (const Option *option = command_options(command); option->name; option++) {
        g_autofree char *description = describe_option(option);
        grid_add(grid,
                 GRID_ROW(intern_printf("  --%s %s", option->name, option->placeholder ? option->placeholder : ""),
                          description));
        has_lists |= (option->flags & OPTION_LIST) && option->type != OPTION_PATH;
    }
    grid_print(grid, out);
    if (has_lists)
        text_wrap(g_string_append_c(out, '\n'), "", 0,
                  "A plural takes a comma list, and every combination is a cell. Defaults are in brackets.");
    return g_string_free(out, FALSE);
}

/* Appends one line of roff. \& keeps a leading dot or apostrophe from being a request, and \- is the hyphen that is
 * typed. */
static void append_line(GString *out, const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\\", "\\e", 0);
    g_string_replace(plain, "-", "\\-", 0);
    g_string_replace(plain, "\"", "\\(dq", 0);
    g_string_append_printf(out, "\\&%s\n", plain->str);
}

static void append_option(GString *out, const Option *option)
{
    g_autofree char *description = describe_option(option);
    g_autoptr(GString) flag = g_string_new(option->name);
    g_string_replace(flag, "-", "\\-", 0);
    g_string_append_printf(out, ".TP\n\\fB\\-\\-%s\\fR", flag->str);
    if (option->placeholder)
        g_string_append_printf(out, " \\fI%s\\fR", option->placeholder);
    else if (option->flags & OPTION_LIST)
        g_string_append(out, "[=\\fBno\\fR,\\fByes\\fR]");
    append_line(g_string_append_c(out, '\n'), description);
}

static void append_command(GString *out, const Command *command)
{
    g_string_append_printf(out, ".SS %s\n", command_usage(command));
    append_line(out, intern_printf("%s.", command->summary));
    /* The options that `run` takes from the scenarios are listed under those. */
    for (const Option *option = option_table_expand(command->options); option->name; option++)
        append_option(out, option);
}

char *help_manual(void)
{
    g_autoptr(GString) overview = g_string_new(NULL), details = g_string_new(NULL), studies = g_string_new(NULL);
    for (const Command *command = commands_list(); command->name; command++) {
        g_string_append_printf(overview, ".TP 10\n.B %s\n", command->name);
        append_line(overview, command->summary);
        append_command(details, command);
    }
    g_auto(GStrv) shipped = study_list_shipped();
    g_autofree char *names = g_strjoinv(", ", shipped);
    append_line(studies, intern_printf("%s.", names));
    g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(variables, "version", PQTOLL_VERSION);
    g_hash_table_insert(variables, "commands", g_strchomp(overview->str));
    g_hash_table_insert(variables, "options", g_strchomp(details->str));
    g_hash_table_insert(variables, "studies", g_strchomp(studies->str));
    return embedded_expand("data/manual.1", variables);
}
