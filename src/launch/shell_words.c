/* Quoting and expansion in a shell word. */
#include "launch/shell.h"

enum { NESTING_LIMIT = 16, VALUE_LIMIT = 1 << 17 };

/* `at` is just past what opened it. Gives the closing character, or `end`. */
static const char *closing(const char *at, const char *end, char close, unsigned nesting)
{
    for (; at < end && *at != close; at++) {
        char inner = '\0';
        if (close == '\'')
            continue;
        if (*at == '\\')
            at += at + 1 < end;
        else if (*at == '$' && at + 1 < end && (at[1] == '(' || at[1] == '{'))
            inner = *++at == '(' ? ')' : '}';
        else if (*at == '`' || (close != '"' && (*at == '"' || *at == '\'')))
            inner = *at;
        else if (*at == '(' && close == ')')
            inner = ')';
        if (inner && (at = nesting < NESTING_LIMIT ? closing(at + 1, end, inner, nesting + 1) : end) == end)
            break;
    }
    return at;
}

const char *shell_word_end(const char *at, const char *end)
{
    for (const char *start = at; at < end; at++) {
        bool list = *at == '(' && at > start && strchr("=@!+?*", at[-1]);
        if (*at == '\\')
            at += at + 2 < end && at[1] == '\r' ? 2 : at + 1 < end;
        else if (*at == '"' || *at == '\'' || *at == '`')
            at = closing(at + 1, end, *at, 0);
        else if (at + 1 < end && (*at == '$' ? at[1] == '(' || at[1] == '{' : *at == '<' && at[1] == '('))
            at = closing(at + 2, end, at[1] == '(' ? ')' : '}', 0);
        else if (list)
            at = closing(at + 1, end, ')', 0);
        else if (*at && strchr(" \t\r\n;&|()<>", *at))
            break;
        if (at == end)
            return NULL;
    }
    return at;
}

struct expander {
    struct shell_reader *shell;
    struct buffer text;
    bool unknown;
    unsigned nesting;
};

static void expand_into(struct expander *e, struct str word);

/* The shell, the terminal or the login sets these, and no file shows it. */
static bool is_given(struct str name)
{
    return !name.len || !is_name_char(*name.ptr) || str_starts(name, "SSH_") || str_starts(name, "XDG_") ||
           str_starts(name, "BASH_VERSINFO") || str_starts(name, "TERM") || str_starts(name, "WSL") ||
           str_starts(name, "SLURM_") || str_starts(name, "VSCODE_") ||
           str_among(name, "0 HOSTNAME HOST HOSTTYPE MACHTYPE OSTYPE DISPLAY UID EUID PWD OLDPWD PPID RANDOM SHELL "
                           "SHLVL TMUX USER LOGNAME");
}

static const char *variable(struct expander *e, struct str name)
{
    struct shell_reader *shell = e->shell;
    if (str_is(name, "-"))
        return shell->interactive ? "himBHs" : "hB";
    if (str_is(name, "BASH_SOURCE"))
        return shell->file;
    if (name.len == 1 && *name.ptr >= '1' && *name.ptr <= '9') {
        names words = shell->positional.words;
        e->unknown |= shell->positional.unknown;
        return (size_t)(*name.ptr - '1') < words.len ? words.items[*name.ptr - '1'] : NULL;
    }
    const struct environment *found = shell_find(shell, text_copy(shell->arena, name));
    e->unknown |= found ? found->unknown : is_given(name);
    return found ? found->value : NULL;
}

static size_t name_length(struct str text)
{
    size_t len = 0;
    while (len < text.len && is_name_char(text.ptr[len]))
        len++;
    return len ? len : text.len > 0;
}

static void expand_braced(struct expander *e, struct str inside)
{
    const char *value = variable(e, str_take(inside, name_length(inside)));
    struct str rest = str_drop(inside, name_length(inside));
    bool colon = str_starts(rest, ":"), is_set = value && (*value || !colon);
    rest = str_drop(rest, colon);
    bool plus = str_starts(rest, "+"), fallback = str_starts(rest, "-") || str_starts(rest, "=");
    size_t start = e->text.len;
    if (plus ? is_set : fallback && !is_set)
        expand_into(e, str_drop(rest, 1));
    else if (value && !plus)
        buffer_add(&e->text, str_of(value));
    if (str_starts(rest, "=") && !is_set && e->shell->reach)
        shell_assign(e->shell, text_copy(e->shell->arena, str_take(inside, name_length(inside))),
                     (struct expansion){text_copy(e->shell->arena, str_of(buffer_text(&e->text) + start)), e->unknown},
                     false, e->shell->reach);
    e->unknown |= rest.len && !plus && !fallback && !str_is(rest, "[0]");
}

/* `at` is just past the `$`. */
static const char *expand_dollar(struct expander *e, const char *at, const char *end)
{
    if (*at == '(' || *at == '{') {
        const char *close = closing(at + 1, end, *at == '(' ? ')' : '}', 0);
        if (*at == '{')
            expand_braced(e, (struct str){at + 1, (size_t)(close - at - 1)});
        else
            buffer_add(&e->text, str_of("$(...)"));
        e->unknown |= *at == '(';
        return close + (close < end);
    }
    struct str name = {at, is_digit(*at) ? 1 : name_length((struct str){at, (size_t)(end - at)})};
    const char *value = variable(e, name);
    buffer_add(&e->text, str_of(value ? value : ""));
    return at + name.len;
}

static void expand_into(struct expander *e, struct str word)
{
    bool quoted = false;
    e->nesting++;
    for (const char *at = word.ptr, *end = at + word.len; at < end;) {
        if (e->nesting > NESTING_LIMIT || e->text.len >= VALUE_LIMIT || !shell_spend(e->shell, *at == '$')) {
            e->unknown = true;
            break;
        }
        char c = *at++;
        if (c == '"') {
            quoted = !quoted;
        } else if ((c == '\'' && !quoted) || c == '`') {
            const char *close = closing(at, end, c, 0);
            buffer_add(&e->text, c == '`' ? str_of("$(...)") : (struct str){at, (size_t)(close - at)});
            e->unknown |= c == '`';
            at = close + (close < end);
        } else if (c == '\\' && at < end && (*at == '\n' || *at == '\r')) {
            at += 1 + (*at == '\r' && at + 1 < end);
        } else if (c == '\\' && at < end && (!quoted || strchr("$`\"\\", *at))) {
            buffer_put(&e->text, *at++);
        } else if (at < end && (c == '$' ? *at != '"' && *at != '/' : c == '<' && *at == '(' && !quoted)) {
            at = expand_dollar(e, at, end);
        } else if (c == '~' && !quoted && (at - 1 == word.ptr || at[-2] == ':') &&
                   (at == end || *at == '/' || *at == ':')) {
            expand_braced(e, str_of("HOME"));
        } else {
            buffer_put(&e->text, c);
        }
    }
    e->nesting--;
}

struct expansion shell_expand(struct shell_reader *shell, struct str word)
{
    struct expander e = {.shell = shell, .text.arena = shell->arena};
    expand_into(&e, word);
    return (struct expansion){buffer_text(&e.text), e.unknown};
}

names shell_fields(struct shell_reader *shell, struct str word, struct expansion value)
{
    bool splits = shell->seeks_python && !value.unknown && str_starts(word, "$") && !str_has(word, "\"") &&
                  !str_has(word, "'") && shell_spend_on_text(shell, strlen(value.text));
    return splits ? names_words(shell->arena, value.text) : names_of(shell->arena, value.text);
}

struct arguments shell_arguments(struct shell_reader *shell, names words, size_t first)
{
    struct arguments arguments = {0};
    for (size_t i = first; i < words.len; i++) {
        bool all = text_among(words.items[i], "\"$@\" $@ $* \"${@}\"");
        struct expansion one = shell_expand(shell, str_of(words.items[i]));
        if (shell_spend(shell, all ? shell->positional.words.len : 0))
            names_extend(shell->arena, &arguments.words,
                         all ? shell->positional.words : shell_fields(shell, str_of(words.items[i]), one));
        arguments.unknown |= all ? shell->positional.unknown : one.unknown;
    }
    return arguments;
}

const char *shell_shown_word(struct shell_reader *shell, const char *word)
{
    struct buffer shown = {.arena = shell->arena};
    for (const char *end = word + strlen(word); word < end; word++) {
        bool runs = *word == '`' || text_starts(word, "$(") || text_starts(word, "<(");
        buffer_add(&shown, runs ? str_of("$(...)") : (struct str){word, 1});
        if (runs)
            word = *word == '`' ? closing(word + 1, end, '`', 0) : closing(word + 2, end, ')', 0);
    }
    return buffer_text(&shown);
}
