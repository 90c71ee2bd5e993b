#include "base/xml.h"

#include <expat.h>

enum { ELEMENT_LIMIT = 200000 };

struct reader {
    struct arena *arena;
    XML_Parser parser;
    xml_elements elements;
    struct buffer text;
    size_t depth;
};

static void on_start(void *context, const char *name, const char **attributes)
{
    struct reader *r = context;
    struct xml_element element = {
        text_copy(r->arena, str_of(name)), "", {0}, XML_GetCurrentLineNumber(r->parser), r->depth++};
    for (; *attributes; attributes++)
        vec_push(r->arena, &element.attributes, text_copy(r->arena, str_of(*attributes)));
    vec_push(r->arena, &r->elements, element);
    r->text.len = 0;
    if (r->elements.len == ELEMENT_LIMIT)
        XML_StopParser(r->parser, XML_FALSE);
}

static void on_end(void *context, const char *name)
{
    struct reader *r = context;
    if (vec_last(r->elements).depth == --r->depth)
        vec_last(r->elements).text = text_copy(r->arena, str_trim((struct str){r->text.ptr, r->text.len}));
}

static void on_text(void *context, const char *text, int len)
{
    buffer_add(&((struct reader *)context)->text, (struct str){text, (size_t)len});
}

/* Entities and default attributes let a small file stand for a huge one, and no IDE writes them. */
static void on_doctype(void *context, const char *name, const char *system, const char *public, int has_declarations)
{
    if (has_declarations)
        XML_StopParser(((struct reader *)context)->parser, XML_FALSE);
}

xml_elements xml_read(struct arena *arena, struct str text, bool *past_limits)
{
    struct reader r = {.arena = arena, .parser = XML_ParserCreate(NULL), .text.arena = arena};
    XML_SetUserData(r.parser, &r);
    XML_SetElementHandler(r.parser, on_start, on_end);
    XML_SetCharacterDataHandler(r.parser, on_text);
    XML_SetStartDoctypeDeclHandler(r.parser, on_doctype);
    XML_Parse(r.parser, text.ptr, (int)text.len, XML_TRUE);
    *past_limits = XML_GetErrorCode(r.parser) == XML_ERROR_ABORTED;
    XML_ParserFree(r.parser);
    return r.elements;
}

const char *xml_attribute(const struct xml_element *element, const char *name)
{
    for (size_t i = 0; i + 1 < element->attributes.len; i += 2)
        if (text_eq(element->attributes.items[i], name))
            return element->attributes.items[i + 1];
    return NULL;
}
