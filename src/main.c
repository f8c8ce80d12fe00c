/* Reads the command line, calls its command, and prints any error. */
#include <errno.h>
#include <signal.h>

#include "base/names.h"
#include "cli/arguments.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "commands/output.h"
#include "crypto/password.h"
#include "output/text.h"

static int print_text(char *text, GError **error)
{
    gboolean written = output_write(text, error);
    g_free(text);
    return !written;
}

/* Fails where the command comes after an option, as in "pqtoll --json check". */
static gboolean check_command_is_first(char **words, GError **error)
{
    for (char **word = words; *word; word++)
        for (const Command *command = commands_list(); command->name; command++)
            if (names_equal(*word, command->name))
                return word == words ||
                       error_input(error, "the command comes first: pqtoll %s %s ...", command->name, words[0]);
    return TRUE;
}

static int dispatch(char **words, const char *key_password, GError **error)
{
    if (!words[0]) {
        g_autofree char *text = help_overview();
        fputs(text, stderr);
        return ERROR_INPUT;
    }
    gboolean wants_help = names_list_has("help --help -h", words[0]);
    if (wants_help && !words[1])
        return print_text(help_overview(), error);
    if (names_list_has("version --version", words[0]))
        return print_text(
            g_strdup_printf("pqtoll %s, on OpenSSL %s\n", PQTOLL_VERSION, OpenSSL_version(OPENSSL_VERSION_STRING)),
            error);
    if (g_str_equal(words[0], "--manual"))
        return print_text(help_manual(), error);
    if (g_str_equal(words[0], "--complete") && words[1])
        return print_text(completion_offer(words[1]), error);
    if (!check_command_is_first(words + wants_help, error))
        return ERROR_INPUT;
    const Command *commands = commands_list();
    gsize count = 0;
    while (commands[count].name)
        count++;
    const Command *command = names_choose_row(words[wants_help], commands, count, sizeof *commands, "command", error);
    if (!command)
        return ERROR_INPUT;
    g_autoptr(Options) options = wants_help ? NULL : arguments_read(command, words + 1, &wants_help, error);
    if (wants_help)
        return print_text(help_for_command(command), error);
    if (!options)
        return ERROR_INPUT;
    options->command_line = g_strdupv(words);
    options->key_password = key_password;
    g_autoptr(RunContext) context = command->checks_options ? NULL : run_context_open(options, error);
    return context || command->checks_options ? command->run(options, context, error) : ERROR_INPUT;
}

/* Returns advice to append to a "permission denied" message, unless that already gives some. A server's configuration,
 * keys and captures mostly belong to root. */
static const char *advise_on_access(const char *message)
{
    const char *cause = strstr(message, g_strerror(EACCES));
    gboolean ends_there = cause && !strchr(cause, '.');
    return ends_there && strstr(message, "cannot read ") ? ". Run this through sudo, or on a copy that you own." : "";
}

int main(int count, char **words)
{
    /* A file that outgrows its limit is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    library_prepare();
    g_autofree char *key_password = password_take_from_environment();
    g_autoptr(GError) error = NULL;
    int status = dispatch(words + (count > 0), key_password, &error);
    if (!error)
        return status;
    g_autofree char *message = text_harmless(error->message);
    fprintf(stderr, "pqtoll: %s%s\n", message, advise_on_access(message));
    return error->code;
}
