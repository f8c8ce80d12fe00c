#include "cli/arguments.h"

#include "base/names.h"

static gboolean refuse_option(const char *command, const char *typed, const char *nearest, GError **error)
{
    g_autoptr(GString) owners = g_string_new(NULL);
    for (const Command *other = commands_list(); other->name && g_str_has_prefix(typed, "--"); other++)
        if (option_find(command_options(other), typed + 2))
            list_append(owners, ", ", other->name);
    const char *hint = names_are_near(typed, nearest) ? intern_printf(" Did you mean --%s?", nearest) : "";
    return error_input(error, "%s has no option %s%s.%s \"pqtoll %s --help\" shows its own.", command, typed,
                       owners->len ? intern_printf(", which is for %s", owners->str) : "", hint, command);
}

/* A later value replaces an earlier one, which would silently drop the leaf of a chain that is given in pieces. */
static gboolean check_chain_is_whole(const Options *options, const char *name, const char *path, GError **error)
{
    const char *earlier = g_str_has_suffix(name, "-chain") ? options_given(options, name).text : NULL;
    return !earlier || g_str_equal(earlier, path) ||
           error_input(error, "--%s is given twice, as %s and %s. Put the whole chain into one file.", name, earlier,
                       path);
}

/* Reads the flag at `*word`, and moves `*word` on to its value if that is the next word.
 * GOption and getopt_long accept other forms. In GOption a switch with an optional list swallows the next word, as in
 * "report --json old.db". getopt_long takes abbreviations, which a new option would break. Neither ignores letter case
 * or takes _ for -. */
static gboolean read_flag(Options *options, char ***word, GError **error)
{
    const char *flag = **word, *equals = strchr(flag, '=');
    g_autofree char *typed = g_strndup(flag, strcspn(flag, "="));
    g_autofree const char **names = options_names(options);
    const char *name = names_nearest(typed, names);
    if (!g_str_has_prefix(flag, "--") || !names_equal(typed, name))
        return refuse_option(options->command, typed, name, error);
    const Option *option = option_find(options->table, name);
    const char *value = equals ? equals + 1 : option->type == OPTION_SWITCH ? "yes" : *++*word;
    if (!value || (!equals && g_str_has_prefix(value, "--")))
        return error_input(error, "--%s needs a value: --%s %s", name, name, option->placeholder);
    if (!check_chain_is_whole(options, name, value, error))
        return FALSE;
    options_give(options, option, (Given){value, intern_printf("--%s", name), SOURCE_FLAG});
    return TRUE;
}

/* Returns a hint for an argument that the command has no use for. */
static const char *explain_surplus(const Command *command, const Options *options, const char *word)
{
    if (command->arguments && g_file_test(word, G_FILE_TEST_EXISTS))
        return intern_printf("%s takes one %s at a time.", command->name, command->arguments);
    if (command->main_option && !options_given(options, command->main_option).text)
        return intern_printf("Did you mean --%s %s?", command->main_option, word);
    if (g_file_test(word, G_FILE_TEST_EXISTS))
        return intern_printf("Each file needs its option; \"pqtoll %s --help\" shows them.", command->name);
    return "A list has commas and no spaces, and a switch takes its list after =.";
}

static gboolean check_count(const Command *command, const Options *options, GError **error)
{
    guint count = g_strv_length(options->arguments);
    if (count == 0 && command->arguments && !command->may_lack_arguments)
        return error_input(error, "%.*s is missing. Usage: %s", (int)strcspn(command->arguments, "."),
                           command->arguments, command_usage(command));
    if (count <= command_most_arguments(command))
        return TRUE;
    const char *word = options->arguments[command_most_arguments(command)];
    return error_input(error, "unexpected \"%s\". %s", word, explain_surplus(command, options, word));
}

Options *arguments_read(const Command *command, char **words, gboolean *wants_help, GError **error)
{
    g_autoptr(Options) options = options_new(command->name, command_options(command));
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    gboolean flags_ended = FALSE;
    for (char **word = words; *word; word++) {
        if (flags_ended || **word != '-' || !(*word)[1]) {
            g_strv_builder_add(arguments, *word);
            flags_ended |= command->takes_program;
        } else if (g_str_equal(*word, "--")) {
            flags_ended = TRUE;
        } else if ((*wants_help = names_list_has("--help -h", *word)) || !read_flag(options, &word, error)) {
            return NULL;
        }
    }
    g_strfreev(options->arguments);
    options->arguments = g_strv_builder_end(arguments);
    return check_count(command, options, error) ? g_steal_pointer(&options) : NULL;
}
