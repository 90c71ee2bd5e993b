/* The methods of text, lists and paths that code uses to build the name of a library. */
#include "python/scan/tables.h"

struct value format_percent(struct scan *scan, const char *pattern, struct value values)
{
    struct buffer text = {.arena = scan->arena};
    for (int64_t place = 0; *pattern && text.len < TEXT_LIMIT; pattern++) {
        if (*pattern != '%' || *++pattern == '%') {
            buffer_put(&text, *pattern);
            continue;
        }
        struct value item = values.kind == VALUE_LIST ? subscript(scan, values, value_int(place++)) : values;
        const char *piece = *pattern == 's' || *pattern == 'd' ? value_str(scan->arena, item) : NULL;
        if (!piece)
            return UNKNOWN;
        buffer_add(&text, str_of(piece));
    }
    return value_text(buffer_text(&text));
}

static struct value field_value(struct scan *scan, struct str field, size_t *place, const struct arguments *arguments)
{
    if (!arguments)
        return str_has(field, "(") ? UNKNOWN : evaluate(scan, str_of(text_copy(scan->arena, field)));
    if (!field.len)
        return argument(arguments, (*place)++, "", UNKNOWN);
    size_t position = field.len == 1 && is_digit(*field.ptr) ? (size_t)(*field.ptr - '0') : ARGUMENT_LIMIT;
    return argument(arguments, position, text_copy(scan->arena, field), UNKNOWN);
}

/* With no `arguments` it is an f-string, whose fields are expressions. */
struct value format_braces(struct scan *scan, const char *pattern, const struct arguments *arguments)
{
    struct buffer text = {.arena = scan->arena};
    size_t place = 0;
    if (text_has(pattern, "{{") || scan->depth >= SCAN_DEPTH_LIMIT)
        return UNKNOWN;
    for (struct str rest = str_of(pattern); rest.len && text.len < TEXT_LIMIT;) {
        bool field_follows = str_has(rest, "{");
        buffer_add(&text, str_cut(&rest, '{'));
        if (!field_follows)
            break;
        const char *piece = value_str(scan->arena, field_value(scan, str_cut(&rest, '}'), &place, arguments));
        if (!piece)
            return UNKNOWN;
        buffer_add(&text, str_of(piece));
    }
    return value_text(buffer_text(&text));
}

static struct value has_affix(struct scan *scan, const char *text, struct value affixes, bool at_start)
{
    bool complete = true;
    names all =
        affixes.kind == VALUE_TEXT ? names_of(scan->arena, affixes.text) : value_texts(scan->arena, affixes, &complete);
    vec_each (affix, all)
        if (at_start ? text_starts(text, *affix) : text_ends(text, *affix))
            return value_bool(true);
    return complete ? value_bool(false) : UNKNOWN;
}

static struct value partition(struct scan *scan, const char *text, char separator, bool last)
{
    const char *found = last ? strrchr(text, separator) : strchr(text, separator);
    names parts = {0};
    struct arena *arena = scan->arena;
    vec_push(arena, &parts, found ? text_copy(arena, (struct str){text, (size_t)(found - text)}) : last ? "" : text);
    vec_push(arena, &parts, found ? text_copy(arena, (struct str){found, 1}) : "");
    vec_push(arena, &parts, found ? found + 1 : last ? text : "");
    return value_names(arena, parts);
}

static struct value text_method(struct scan *scan, const char *text, struct str name, const struct arguments *arguments)
{
    struct arena *arena = scan->arena;
    struct value first = argument(arguments, 0, "", NONE);
    const char *word = value_string(first), *second = value_string(argument(arguments, 1, "", NONE));
    bool one_letter = word && strlen(word) == 1 && arguments->count == 1, complete = true;
    if (str_is(name, "format"))
        return format_braces(scan, text, arguments);
    if (str_among(name, "startswith endswith") && arguments->count == 1)
        return has_affix(scan, text, first, *name.ptr == 's');
    if (str_is(name, "isdigit") && !(text[strspn(text, "0123456789")] & 0x80))
        return value_bool(*text && !text[strspn(text, "0123456789")]);
    if (str_is(name, "lower"))
        return value_text(text_lower(arena, text));
    if (str_among(name, "encode decode"))
        return value_text(text);
    if (str_is(name, "strip") && !arguments->count)
        return value_text(text_copy(arena, str_trim(str_of(text))));
    if (str_is(name, "replace") && word && *word && second && arguments->count == 2 && strlen(second) < 256)
        return value_text(text_replace(arena, text, word, second));
    if (str_is(name, "split") && (one_letter || !arguments->count))
        return value_names(arena, word ? names_split(arena, text, word) : names_words(arena, text));
    if (str_among(name, "partition rpartition") && one_letter)
        return partition(scan, text, *word, *name.ptr == 'r');
    names parts = str_is(name, "join") ? value_texts(arena, first, &complete) : (names){0};
    return parts.len && parts.len <= LOOP_LIMIT && complete ? value_text(names_join(arena, parts, text)) : UNKNOWN;
}

/* Under doubt an entry goes last, where it can hide nothing that is surely there. */
static struct value list_method(struct scan *scan, struct list *list, struct str name,
                                const struct arguments *arguments)
{
    struct value first = argument(arguments, 0, "", UNKNOWN);
    bool doubt = scan->frame->doubt || (list == scan->sys_path.list && scan->context.doubt);
    if (str_is(name, "copy") && list == scan->sys_path.list)
        return copy_list(scan, scan->sys_path);
    if (str_among(name, "index count copy"))
        return UNKNOWN;
    scan->effects += list == scan->sys_path.list;
    list->open |= doubt;
    if (list == scan->sys_path.list && str_among(name, "append extend insert"))
        note_path_entries(scan, argument(arguments, str_is(name, "insert"), "", UNKNOWN), str_is(name, "insert"));
    if (str_is(name, "append") && !scan->context.doubt_nearby) {
        list->filled = true;
        list->origin = scan->origin;
    }
    if (str_among(name, "append add")) {
        list_add(scan->arena, list, first);
    } else if (str_among(name, "extend update")) {
        list_extend(scan->arena, list, first);
    } else if (str_is(name, "insert")) {
        struct value item = argument(arguments, 1, "", UNKNOWN);
        list_add(scan->arena, list, item);
        size_t last = list->items.len - 1;
        if (!doubt && first.kind == VALUE_INT && first.number >= 0 && (size_t)first.number < last) {
            struct value *place = &list->items.items[first.number];
            memmove(place + 1, place, (last - (size_t)first.number) * sizeof *place);
            *place = item;
        }
    } else {
        list->open = true;
        list->filled = false;
        return UNKNOWN;
    }
    return NONE;
}

struct value path_attribute(struct scan *scan, const char *path, struct str name)
{
    if (str_is(name, "parent"))
        return value_path(path_directory(scan->arena, path));
    if (str_is(name, "name"))
        return value_text(path_name(path));
    if (!str_is(name, "parents") || *path != '/')
        return UNKNOWN;
    struct value parents = value_list(scan->arena);
    while (path[1] && parents.list->items.len < LOOP_LIMIT)
        list_add(scan->arena, parents.list, value_path(path = path_directory(scan->arena, path)));
    return parents;
}

static struct value path_method(struct scan *scan, const char *path, struct str name, const struct arguments *arguments)
{
    struct fs *fs = scan->fs;
    const char *word = value_string(argument(arguments, 0, "", NONE));
    if (str_among(name, "exists is_file is_dir"))
        return value_bool((str_is(name, "exists")   ? fs_exists
                           : str_is(name, "is_dir") ? fs_is_directory
                                                    : fs_is_file)(fs, path));
    if (str_is(name, "resolve"))
        return value_path(fs_real(fs, fs_absolute(fs, path)));
    if (str_is(name, "absolute"))
        return value_path(fs_absolute(fs, path));
    if (str_among(name, "as_posix __str__"))
        return value_text(path);
    if (str_is(name, "with_name") && word)
        return value_path(path_join(scan->arena, path_directory(scan->arena, path), word));
    if (str_is(name, "with_suffix") && word) {
        const char *dot = *path_name(path) ? strrchr(path_name(path) + 1, '.') : NULL;
        return value_path(
            text_concat(scan->arena, (struct str){path, dot ? (size_t)(dot - path) : strlen(path)}, word, str_of("")));
    }
    if (str_is(name, "joinpath") && !arguments->open) {
        struct value joined = value_path(path);
        for (size_t i = 0; i < arguments->count; i++)
            joined = operate(scan, str_of("/"), joined, arguments->values[i]);
        return joined;
    }
    if (!str_is(name, "iterdir") && (!str_is(name, "glob") || !word || text_has(word, "**")))
        return UNKNOWN;
    struct value found = value_names(scan->arena, fs_glob(fs, path, word ? word : "*"));
    vec_each (item, found.list->items)
        *item = value_path(value_string(*item));
    return found;
}

static struct value finder_method(struct scan *scan, const char *directory, struct str name,
                                  const struct arguments *arguments)
{
    const char *wanted = str_is(name, "find_spec") ? value_string(argument(arguments, 0, "fullname", UNKNOWN)) : NULL;
    if (!wanted || !*wanted || strchr(wanted, '.'))
        return UNKNOWN;
    struct module_file file = finder_find(scan->python, names_of(scan->arena, directory), str_of(wanted));
    return file.kind ? (struct value){VALUE_SPEC, .module = module_new(scan, wanted, file)} : UNKNOWN;
}

struct value method_call(struct scan *scan, struct value self, struct str name, const struct arguments *arguments)
{
    if (self.kind == VALUE_TABLE)
        return table_method(scan, self.list, name, arguments);
    if (self.kind == VALUE_ROUGH_TEXT)
        return rough_text_method(scan, self.text, name, arguments);
    if (self.kind == VALUE_FINDER)
        return finder_method(scan, self.text, name, arguments);
    struct value result = self.kind == VALUE_LIST   ? list_method(scan, self.list, name, arguments)
                          : self.kind == VALUE_PATH ? path_method(scan, self.text, name, arguments)
                                                    : text_method(scan, self.text, name, arguments);
    scan->frame->risks += !result.kind;
    return result;
}
