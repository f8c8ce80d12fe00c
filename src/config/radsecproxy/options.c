/* data/implementations.csv has a fact BLOCK.OPTION for each option, whose value is "once", "repeated" or "switch". An
 * unknown name is never repeated: it may be a misplaced secret. */
#include "config/radsecproxy/options.h"

#include "base/names.h"

/* A file that old releases refuse cannot be running on one, so an unknown release is taken to be new enough. */
void radsecproxy_need_release(ConfigFacts *facts, Location where, const char *name)
{
    Feature feature = {"radsecproxy", name};
    const char *since = releases_since(facts, feature);
    if (!*since)
        return;
    Support answer = releases_have(facts, where, feature);
    gboolean is_unknown = releases_have(facts, where, (Feature){"radsecproxy", "psk"}) == SUPPORT_SOME;
    if (answer == SUPPORT_NONE && is_unknown)
        facts_add(facts, FACT_UNKNOWN_SETTING, where, "No radsecproxy up to 1.11.3 starts with this option here.");
    else if (answer == SUPPORT_NONE)
        facts_add(facts, FACT_FAULT, where, intern_printf("radsecproxy takes this setting only from %s on.", since));
    else if (answer == SUPPORT_SOME)
        facts_assume(facts, intern_printf("%s is read by radsecproxy %s or later. An older one does not start with it.",
                                          where.file, since));
}

static void check_option(ConfigFacts *facts, const char *block, const Setting *option)
{
    g_autofree char *name = g_strjoin(".", block, option->name, NULL);
    const char *kind = releases_value(facts, "radsecproxy", name);
    const char *fault = !*kind ? "radsecproxy has no such option here."
                        : g_str_equal(kind, "switch") && !names_list_has("on off", option->value)
                            ? "radsecproxy takes only on or off here."
                        : g_str_equal(kind, "once") && tree_find(option->parent, option->name) != option
                            ? "This option is set again below, which radsecproxy refuses."
                            : NULL;
    if (fault)
        facts_add(facts, FACT_FAULT, option->where, fault);
    else
        radsecproxy_need_release(facts, option->where, name);
}

void radsecproxy_check_options(ConfigFacts *facts, const Setting *root)
{
    for (const Setting *item = tree_first(root); item; item = item->next) {
        if (!item->children)
            check_option(facts, "top", item);
        else if (!names_list_has("client server realm tls rewrite", item->name))
            facts_add(facts, FACT_FAULT, item->where, "radsecproxy has no such type of block.");
        else
            for (const Setting *option = tree_first(item); option; option = option->next)
                check_option(facts, item->name, option);
    }
}
