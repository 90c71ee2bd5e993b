#include "base/yaml.h"

#include "base/map.h"

#define YAML_DECLARE_STATIC
#include <yaml.h>

enum { DEPTH_LIMIT = 16 };

struct reader {
    struct arena *arena;
    yaml_parser_t parser;
    yaml_event_t event;
    struct yaml_problem *problem;
};

static bool refuse(struct reader *r, size_t line, const char *text)
{
    *r->problem = (struct yaml_problem){line, text_copy(r->arena, str_of(text))};
    return false;
}

static bool advance(struct reader *r)
{
    yaml_event_delete(&r->event);
    return yaml_parser_parse(&r->parser, &r->event) ||
           refuse(r, r->parser.problem_mark.line + 1, r->parser.problem ? r->parser.problem : "too large to read");
}

static bool is_plain(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT: return !event->data.scalar.anchor && !event->data.scalar.tag;
    case YAML_SEQUENCE_START_EVENT: return !event->data.sequence_start.anchor && !event->data.sequence_start.tag;
    case YAML_MAPPING_START_EVENT: return !event->data.mapping_start.anchor && !event->data.mapping_start.tag;
    default: return false;
    }
}

static bool read_node(struct reader *r, struct node *node, unsigned depth);

static bool read_member(struct reader *r, struct node *member, struct map *keys, unsigned depth)
{
    struct node key = {0};
    if (!read_node(r, &key, depth))
        return false;
    if (!key.text)
        return refuse(r, key.line, "a key must be a text; quote a text that begins with {");
    if (!map_add(r->arena, keys, key.text))
        return refuse(r, key.line, text_format(r->arena, "the key \"%s\" is given twice", key.text));
    bool read = read_node(r, member, depth);
    member->key = key.text;
    member->line = key.line;
    return read;
}

/* From the current event to the one after the node. */
static bool read_node(struct reader *r, struct node *node, unsigned depth)
{
    node->line = r->event.start_mark.line + 1;
    if (!is_plain(&r->event))
        return refuse(r, node->line, "anchors, aliases and tags are not allowed; quote a text that begins with *");
    if (r->event.type == YAML_SCALAR_EVENT) {
        struct str text = {(const char *)r->event.data.scalar.value, r->event.data.scalar.length};
        node->text = text_copy(r->arena, text);
        return strlen(node->text) == text.len ? advance(r) : refuse(r, node->line, "a text holds a NUL");
    }
    if (depth == DEPTH_LIMIT)
        return refuse(r, node->line, "nested too deeply");
    node->kind = r->event.type == YAML_MAPPING_START_EVENT ? NODE_MAPPING : NODE_LIST;
    struct map keys = {0};
    bool read = advance(r);
    while (read && r->event.type != YAML_MAPPING_END_EVENT && r->event.type != YAML_SEQUENCE_END_EVENT) {
        struct node item = {0};
        read = node->kind == NODE_MAPPING ? read_member(r, &item, &keys, depth + 1) : read_node(r, &item, depth + 1);
        vec_push(r->arena, &node->items, item);
    }
    return read && advance(r);
}

static bool read_document(struct reader *r, struct node *root)
{
    for (unsigned starts = 0; starts < 2; starts++)
        if (!advance(r))
            return false;
    if (r->event.type != YAML_DOCUMENT_START_EVENT)
        return refuse(r, 1, "the file is empty");
    return advance(r) && read_node(r, root, 0) && advance(r) &&
           (r->event.type == YAML_STREAM_END_EVENT ||
            refuse(r, r->event.start_mark.line + 1, "a second document is not allowed"));
}

const struct node *yaml_read(struct arena *arena, struct str text, struct yaml_problem *problem)
{
    struct reader r = {.arena = arena, .problem = problem};
    struct node *root = arena_new(arena, struct node);
    if (!yaml_parser_initialize(&r.parser)) {
        refuse(&r, 1, "too large to read");
        return NULL;
    }
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)(text.len ? text.ptr : ""), text.len);
    bool read = read_document(&r, root);
    /* For a wrong byte the library gives an offset in place of a line. */
    for (size_t i = 0; r.parser.error == YAML_READER_ERROR && i < r.parser.problem_offset && i < text.len; i++)
        problem->line += text.ptr[i] == '\n';
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return read ? root : NULL;
}

const struct node *node_get(const struct node *mapping, const char *key)
{
    for (size_t i = 0; mapping && mapping->kind == NODE_MAPPING && i < mapping->items.len; i++)
        if (text_eq(mapping->items.items[i].key, key))
            return &mapping->items.items[i];
    return NULL;
}

const char *node_text(const struct node *mapping, const char *key)
{
    const struct node *node = node_get(mapping, key);
    return node ? node->text : NULL;
}

node_list node_items(const struct node *node)
{
    return !node ? (node_list){0} : node->kind == NODE_LIST ? node->items : (node_list){(struct node *)node, 1, 1};
}

names node_texts(struct arena *arena, const struct node *node)
{
    names texts = {0};
    node_list items = node_items(node);
    vec_each (item, items)
        if (item->text)
            vec_push(arena, &texts, item->text);
    return texts;
}
