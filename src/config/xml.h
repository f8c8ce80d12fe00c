/* XML as a tree of settings: each element is a section, whose value is its text. Namespaces do not count. */
#pragma once

#include "config/tree.h"

/* Gives the root element. A document that declares entities is refused, and nothing is fetched. */
Setting *xml_parse(Site place, const char *text, GError **error);

/* The first element with one of these names at any depth below; NULL where there is none, or for NULL. */
Setting *xml_search(const Setting *element, const char *names);

/* All of them, in the document's order. The array does not own them. */
GPtrArray *xml_search_all(const Setting *element, const char *names);

/* Whether the element exists and its text is one of these words. */
gboolean xml_is(const Setting *element, const char *words);

/* The element's line, or that of `place` for NULL. */
Site xml_place(Site place, const Setting *element);
