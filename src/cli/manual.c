#include "cli/manual.h"

#include "base/embedded.h"
#include "base/names.h"
#include "cli/arguments.h"
#include "study/study.h"

/* One line of text. \& keeps a leading dot or apostrophe from being a request, and \- is the hyphen that is typed. */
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
    g_autofree char *description = arguments_describe(option);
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
    /* What `run` has from the kinds of experiment stands under those. */
    for (const Option *option = option_table_expand(command->options); option->name; option++)
        append_option(out, option);
}

char *manual_render(void)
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
