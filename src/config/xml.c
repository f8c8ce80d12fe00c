#include "config/xml.h"

#include <libxml/parser.h>

#include "base/names.h"

/* libxml2 refuses more than 256 levels, which bounds the recursion here. */
static void convert(Setting *parent, const xmlNode *node, Location start)
{
    const char *name = (const char *)node->name, *colon = strrchr(name, ':');
    Setting *element = tree_add_section(parent, colon ? colon + 1 : name, NULL,
                                        location_at(start, start.line + (guint)MAX(xmlGetLineNo(node), 0)));
    GString *text = g_string_new(NULL);
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            convert(element, child, start);
        else if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE)
            g_string_append(text, (const char *)child->content);
    }
    element->value = g_strstrip(g_string_free(text, FALSE));
}

gboolean xml_parse(ConfigFiles *files G_GNUC_UNUSED, Setting *root, char *text, GError **error)
{
    Location where = root->where;
    for (; g_ascii_isspace(*text); text++)
        where.line += *text == '\n';
    if (strstr(text, "<!ENTITY"))
        return error_input(error, "%s declares XML entities, which no profile needs. Remove them.", where.file);
    /* The text is UTF-8 by now, whatever it declares. libxml2's messages may quote it, so only the line is passed on.
     */
    xmlParserCtxt *parser = xmlNewParserCtxt();
    xmlDoc *document = xmlCtxtReadMemory(parser, text, (int)strlen(text), NULL, "UTF-8",
                                         XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                             XML_PARSE_IGNORE_ENC | XML_PARSE_BIG_LINES);
    const xmlNode *top = document ? xmlDocGetRootElement(document) : NULL;
    const xmlError *cause = xmlCtxtGetLastError(parser);
    if (top)
        convert(root, top, where);
    else
        (void)error_input(error, "%s:%u: the XML is malformed or cut short", where.file,
                          where.line + (cause ? (guint)cause->line : 1));
    xmlFreeDoc(document);
    xmlFreeParserCtxt(parser);
    return tree_first(root) != NULL;
}

static void collect(const Setting *element, const char *names, guint most, GPtrArray *found)
{
    for (Setting *child = tree_first(element); child && found->len < most; child = child->next) {
        if (names_list_has(names, child->name))
            g_ptr_array_add(found, child);
        else
            collect(child, names, most, found);
    }
}

Setting *xml_search(const Setting *element, const char *names)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    collect(element, names, 1, found);
    return found->len ? found->pdata[0] : NULL;
}

GPtrArray *xml_search_all(const Setting *element, const char *names)
{
    GPtrArray *found = g_ptr_array_new();
    collect(element, names, G_MAXUINT, found);
    return found;
}

const char *xml_join(const GPtrArray *elements)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; elements && i < elements->len; i++)
        g_string_append_printf(list, "%s;", ((const Setting *)elements->pdata[i])->value);
    return g_intern_string(list->str);
}

gboolean xml_is(const Setting *element, const char *words)
{
    return element && names_list_has(words, element->value);
}

Location xml_location(Location where, const Setting *element)
{
    return element ? location_at(where, element->where.line) : where;
}
