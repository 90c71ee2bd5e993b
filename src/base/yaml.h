/* YAML as a tree of texts that know their lines. Anchors, tags and repeated keys are refused. */
#ifndef WHYLOAD_BASE_YAML_H
#define WHYLOAD_BASE_YAML_H

#include "base/text.h"

enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAPPING };

struct node;
typedef VEC(struct node) node_list;

struct node {
    enum node_kind kind;
    size_t line;     /* of its key, where it has one */
    const char *key; /* in a mapping */
    const char *text;
    node_list items;
};

struct yaml_problem {
    size_t line;
    const char *text;
};

/* On NULL, `*problem` says why. */
const struct node *yaml_read(struct arena *arena, struct str text, struct yaml_problem *problem);

/* These take NULL, which is empty. */
const struct node *node_get(const struct node *mapping, const char *key);
/* NULL unless the key holds a text. */
const char *node_text(const struct node *mapping, const char *key);
/* The items of a list. Anything else is a list of itself. */
node_list node_items(const struct node *node);
names node_texts(struct arena *arena, const struct node *node);

#endif
