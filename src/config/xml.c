#include "config/xml.h"

#include <libxml/parser.h>

#include "base/names.h"

/* libxml2 refuses more than 256 levels, which bounds the recursion here. */
static Setting *convert(Setting *parent, const xmlNode *node, Site start)
{
    const char *name = (const char *)node->name, *colon = strrchr(name, ':');
    Setting *element = tree_add_section(parent, colon ? colon + 1 : name, NULL,
                                        place_at(start, start.line + (guint)MAX(xmlGetLineNo(node), 0)));
    GString *text = g_string_new(NULL);
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            convert(element, child, start);
        else if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE)
            g_string_append(text, (const char *)child->content);
    }
    element->value = g_strstrip(g_string_free(text, FALSE));
    return element;
}

Setting *xml_parse(Site place, const char *text, GError **error)
{
    for (place.line = 0; g_ascii_isspace(*text); text++)
        place.line += *text == '\n';
    if (strstr(text, "<!ENTITY")) {
        (void)error_input(error, "%s declares XML entities, which no profile needs. Remove them.", place.file);
        return NULL;
    }
    /* The text is UTF-8 by now, whatever it declares. libxml2's messages may quote it, so only the line is passed on.
     */
    xmlParserCtxt *parser = xmlNewParserCtxt();
    xmlDoc *document = xmlCtxtReadMemory(parser, text, (int)strlen(text), NULL, "UTF-8",
                                         XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                             XML_PARSE_IGNORE_ENC | XML_PARSE_BIG_LINES);
    const xmlNode *root = document ? xmlDocGetRootElement(document) : NULL;
    const xmlError *cause = xmlCtxtGetLastError(parser);
    Setting *tree = root ? convert(NULL, root, place) : NULL;
    if (!tree)
        (void)error_input(error, "%s:%u: the XML is malformed or cut short", place.file,
                          place.line + (cause ? (guint)cause->line : 1));
    xmlFreeDoc(document);
    xmlFreeParserCtxt(parser);
    return tree;
}

static void collect(const Setting *element, const char *names, guint most, GPtrArray *found)
{
    for (guint i = 0; element && i < element->children->len && found->len < most; i++) {
        Setting *child = element->children->pdata[i];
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

gboolean xml_is(const Setting *element, const char *words)
{
    return element && names_list_has(words, element->value);
}

Site xml_place(Site place, const Setting *element)
{
    return element ? place_at(place, element->place.line) : place;
}
