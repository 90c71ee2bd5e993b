/* Expansion and quoting in a batch file, as `call /?` and `set /?` describe them. */
#include "launch/batch.h"

#include <stdlib.h>

/* cmd's own limit on a line is 8,191. */
enum { TEXT_LIMIT = 1 << 16 };

const char *batch_plain(struct arena *arena, const char *word)
{
    return text_replace(arena, text_replace(arena, word, "\"", ""), BATCH_GUESS, "");
}

names batch_words(struct arena *arena, const char *text)
{
    names words = {0};
    while (*(text += strspn(text, " \t"))) {
        size_t len = 0;
        for (bool quoted = false; text[len] && (quoted || !strchr(" \t", text[len])); len++)
            quoted ^= text[len] == '"';
        vec_push(arena, &words, text_copy(arena, (struct str){text, len}));
        text += len;
    }
    return words;
}

/* Windows or cmd sets these, and the files of another machine do not show them. */
static bool is_given(const struct batch *b, const char *name)
{
    return text_among(name, "date time random cmdcmdline") ||
           (!b->shell.fs->source->here && list_has("windows-given", str_of(name)));
}

static const char *value_of(struct batch *b, struct str name)
{
    struct arena *arena = b->shell.arena;
    const char *lower = text_lower(arena, text_copy(arena, name));
    const struct environment *found = shell_find(&b->shell, lower);
    if (found && (found->value || found->unknown))
        return text_format(arena, "%s%s", found->unknown ? BATCH_GUESS : "", found->value ? found->value : "");
    if (text_eq(lower, "cd"))
        return text_format(arena, "%s%s", b->shell.launch->guessed ? BATCH_GUESS : "",
                           fs_spelt(b->shell.fs, b->shell.launch->cwd));
    if (text_eq(lower, "errorlevel"))
        return b->succeeded >= ODDS_LIKELY ? BATCH_GUESS "0" : BATCH_GUESS "1";
    return is_given(b, lower) ? BATCH_GUESS : "";
}

static size_t place_in(size_t len, long offset)
{
    size_t distance = offset < 0 ? 0 - (size_t)offset : (size_t)offset;
    distance = distance < len ? distance : len;
    return offset < 0 ? len - distance : distance;
}

/* NAME, NAME:~START,LENGTH or NAME:OLD=NEW. */
static const char *expand_variable(struct batch *b, struct str inside)
{
    struct arena *arena = b->shell.arena;
    const char *value = value_of(b, str_cut(&inside, ':'));
    if (!inside.len || !*value || *value == *BATCH_GUESS)
        return value;
    if (str_starts(inside, "~")) {
        char *end;
        struct str part = str_of(value);
        part = str_drop(part, place_in(part.len, strtol(text_copy(arena, str_drop(inside, 1)), &end, 10)));
        return text_copy(arena, *end == ',' ? str_take(part, place_in(part.len, strtol(end + 1, NULL, 10))) : part);
    }
    const char *old = text_copy(arena, str_cut(&inside, '='));
    bool plain = *old && *old != '*' && strlen(value) * inside.len < TEXT_LIMIT;
    return plain ? text_replace(arena, value, old, text_copy(arena, inside)) : BATCH_GUESS;
}

/* The parts of a path that letters such as `dp` choose. */
static const char *path_parts(struct batch *b, const char *word, const char *letters)
{
    struct arena *arena = b->shell.arena;
    const char *plain = batch_plain(arena, word), *guess = text_has(word, BATCH_GUESS) ? BATCH_GUESS : "";
    if (!*letters || !*plain || strpbrk(letters, "atz"))
        return text_format(arena, "%s%s", *plain && *letters ? BATCH_GUESS : guess, plain);
    const char *whole = fs_spelt(b->shell.fs, path_tidy(arena, launch_path(b->shell.launch, plain)));
    const char *path = whole + (whole[0] && whole[1] == ':' ? 2 : 0), *name = strrchr(whole, '\\');
    name = name ? name + 1 : path;
    const char *extension = strrchr(name, '.') ? strrchr(name, '.') : name + strlen(name);
    const char *cuts[] = {whole, path, name, extension, whole + strlen(whole)};
    struct buffer parts = {.arena = arena};
    buffer_add(&parts, str_of(guess));
    for (size_t i = 0; i < strlen("dpnx"); i++)
        if (!strpbrk(letters, "dpnx") || strchr(letters, "dpnx"[i]))
            buffer_add(&parts, (struct str){cuts[i], (size_t)(cuts[i + 1] - cuts[i])});
    return buffer_text(&parts);
}

static const char *argument(const struct batch *b, char digit)
{
    size_t place = (size_t)(digit - '0');
    return !place                             ? fs_spelt(b->shell.fs, b->frame->path)
           : place <= b->frame->arguments.len ? b->frame->arguments.items[place - 1]
                                              : "";
}

/* `*rest` is just past a percent sign. One that nothing closes is dropped. */
static const char *expand_percent(struct batch *b, struct str *rest)
{
    struct arena *arena = b->shell.arena;
    size_t len = str_starts(*rest, "~");
    while (len && len < rest->len && rest->ptr[len] && strchr("fdpnxsatzFDPNXSATZ", rest->ptr[len]))
        len++;
    struct str start = *rest;
    *rest = str_drop(start, len + 1);
    if (len < start.len && is_digit(start.ptr[len]))
        return len ? path_parts(b, argument(b, start.ptr[len]),
                                text_lower(arena, text_copy(arena, str_drop(str_take(start, len), 1))))
                   : argument(b, *start.ptr);
    if (str_starts(start, "%") || str_starts(start, "*"))
        return *start.ptr == '%' ? "%" : names_join(arena, b->frame->arguments, " ");
    *rest = start;
    return str_has(start, "%") ? expand_variable(b, str_cut(rest, '%')) : "";
}

static bool has_room(struct batch *b, const struct buffer *text)
{
    if (text->len > TEXT_LIMIT)
        shell_give_up(&b->shell);
    return shell_spend(&b->shell, 1);
}

void batch_expand(struct batch *b, struct str line, struct buffer *into)
{
    while (str_has(line, "%") && has_room(b, into)) {
        buffer_add(into, str_cut(&line, '%'));
        buffer_add(into, str_of(expand_percent(b, &line)));
    }
    buffer_add(into, line);
}

const char *batch_expand_delayed(struct batch *b, const char *text)
{
    struct buffer expanded = {.arena = b->shell.arena};
    struct str rest = str_of(text);
    while (b->delayed && str_has(str_after(rest, "!"), "!") && has_room(b, &expanded)) {
        buffer_add(&expanded, str_cut(&rest, '!'));
        buffer_add(&expanded, str_of(expand_variable(b, str_cut(&rest, '!'))));
    }
    buffer_add(&expanded, rest);
    return buffer_text(&expanded);
}
