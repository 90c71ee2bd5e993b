#include "explain/signatures.h"

static void borrow_rows(struct arena *arena, signature_list all, struct signature *signature, const char *assumed_from)
{
    vec_each (other, all)
        if (other != signature && text_eq(other->name, assumed_from))
            vec_each (row, other->rows)
                vec_push(arena, &signature->rows, *row);
}

/* One pattern for each way of choosing among the words in <this|that>. */
static void add_patterns(struct arena *arena, struct signature *signature, const char *text)
{
    if (!text_has(text, "<")) {
        vec_push(arena, &signature->patterns, pattern_compile(arena, text));
        return;
    }
    struct str tail = str_of(text), head = str_cut(&tail, '<'), choices = str_cut(&tail, '>');
    for (bool more = true; more;) {
        more = str_has(choices, "|");
        add_patterns(arena, signature, text_concat(arena, head, text_copy(arena, str_cut(&choices, '|')), tail));
    }
}

static void compile(struct arena *arena, struct signature *signature)
{
    vec_each (row, signature->rows) {
        if (text_eq(row->field, "match"))
            add_patterns(arena, signature, row->text);
        else if (text_eq(row->field, "when"))
            vec_push(arena, &signature->conditions, row->text);
        else if (text_eq(row->field, "gives"))
            vec_push(arena, &signature->gifts, row->text);
    }
}

signature_list signatures_load(struct machine *machine)
{
    signature_list all = {0};
    vec_each (row, *machine_table(machine, "signatures")) {
        const char *field = row_get(row, "field"), *text = row_get(row, "text");
        if (text_eq(field, "signature"))
            vec_push(machine->arena, &all, {.name = text});
        else if (all.len && text_eq(field, "like"))
            borrow_rows(machine->arena, all, &vec_last(all), text);
        else if (all.len && text)
            vec_push(machine->arena, &vec_last(all).rows, {field, text});
    }
    vec_each (signature, all)
        compile(machine->arena, signature);
    return all;
}

const char *signature_field(const struct signature *signature, const char *field)
{
    vec_each (row, signature->rows)
        if (text_eq(row->field, field))
            return row->text;
    return NULL;
}
