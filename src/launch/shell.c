/* The shell's grammar. Each part is read with how surely it is reached, so that skipping and running are one walk. */
#include "launch/shell.h"

enum { TURN_LIMIT = 200 };

struct cursor {
    struct shell_reader *shell;
    const char *file, *at, *end;
    size_t line;
    const char *here_end;  /* the word that ends a here-document which starts on the next line */
    enum reach going;      /* lowered by `return` */
    enum reach turn, loop; /* by `continue` and `break`, and by `break` alone */
    bool abandoned, in_test;
};

static enum reach read_list(struct cursor *c, enum reach reach);

static enum reach both(enum reach a, enum reach b)
{
    return a < b ? a : b;
}

static enum reach opposite(enum reach reach)
{
    return RUNS_YES - reach;
}

static struct str rest_of(const struct cursor *c)
{
    return (struct str){c->at, (size_t)(c->end - c->at)};
}

static void move_to(struct cursor *c, const char *to)
{
    for (; c->at < to; c->at++)
        c->line += *c->at == '\n';
}

static void pass_newline(struct cursor *c)
{
    move_to(c, c->at + 1);
    for (struct str rest = rest_of(c), line; c->here_end && str_line(&rest, &line);) {
        c->here_end = str_is(str_trim(line), c->here_end) ? NULL : c->here_end;
        move_to(c, rest.len ? rest.ptr : c->end);
    }
}

static void skip_blanks(struct cursor *c, bool newlines)
{
    while (c->at < c->end) {
        struct str rest = rest_of(c);
        if (*c->at == '#')
            c->at += str_cut(&rest, '\n').len;
        else if (*c->at == '\n' && newlines)
            pass_newline(c);
        else if (str_starts(rest, "\\\n") || str_starts(rest, "\\\r\n"))
            move_to(c, c->at + (c->at[1] == '\r' ? 3 : 2));
        else if (*c->at == ' ' || *c->at == '\t' || *c->at == '\r' || !*c->at)
            c->at++;
        else
            break;
    }
}

/* What is left of the file is not read, so it may have set anything. */
static void abandon(struct cursor *c)
{
    c->shell->file = c->file;
    c->shell->line = c->line;
    c->shell->statement = "(too long, too deep or unclosed for whyload to read from here on)";
    shell_forget_paths(c->shell);
    c->at = c->end;
    c->abandoned = true;
}

static struct str peek_word(struct cursor *c)
{
    skip_blanks(c, false);
    const char *end = shell_word_end(c->at, c->end);
    if (!end)
        abandon(c);
    return (struct str){c->at, end ? (size_t)(end - c->at) : 0};
}

static struct str take_word(struct cursor *c)
{
    struct str word = peek_word(c);
    move_to(c, c->at + word.len);
    if (word.len && !shell_spend(c->shell, 1))
        abandon(c);
    return word;
}

/* A word, or else one character. */
static void skip_token(struct cursor *c)
{
    if (!take_word(c).len && c->at < c->end)
        move_to(c, c->at + 1);
}

static bool take_sign(struct cursor *c, const char *sign)
{
    skip_blanks(c, false);
    bool there = str_starts(rest_of(c), sign);
    c->at += there ? strlen(sign) : 0;
    return there;
}

static bool take_keyword(struct cursor *c, const char *keyword)
{
    skip_blanks(c, true);
    return str_is(peek_word(c), keyword) && take_word(c).len;
}

static bool take_redirection(struct cursor *c)
{
    struct str word = peek_word(c);
    const char *sign = c->at + (word.len == 1 && is_digit(*c->at)) + str_starts(rest_of(c), "&>");
    if (sign >= c->end || (*sign != '<' && *sign != '>') || str_starts(word, "<("))
        return false;
    c->at = sign;
    bool here = str_starts(rest_of(c), "<<") && !str_starts(rest_of(c), "<<<");
    while (c->at < c->end && *c->at && strchr("<>&-|", *c->at))
        c->at++;
    word = take_word(c);
    if (here)
        c->here_end = shell_expand(c->shell, word).text;
    return true;
}

static enum reach read_if(struct cursor *c, enum reach reach)
{
    do {
        c->in_test = true;
        enum reach holds = read_list(c, reach);
        c->in_test = false;
        take_keyword(c, "then");
        read_list(c, both(reach, holds));
        reach = both(reach, opposite(holds));
    } while (take_keyword(c, "elif"));
    if (take_keyword(c, "else"))
        read_list(c, reach);
    take_keyword(c, "fi");
    return RUNS_MAYBE;
}

static enum reach read_case(struct cursor *c, enum reach reach)
{
    struct expansion subject = shell_expand(c->shell, take_word(c));
    take_keyword(c, "in");
    while (!take_keyword(c, "esac") && c->at < c->end) {
        enum reach matches = RUNS_NO;
        take_sign(c, "(");
        do {
            struct expansion pattern = shell_expand(c->shell, take_word(c));
            enum reach one = text_eq(pattern.text, "*")           ? RUNS_YES
                             : subject.unknown || pattern.unknown ? RUNS_MAYBE
                                                                  : shell_matches(c->shell, subject.text, pattern.text);
            matches = one > matches ? one : matches;
        } while (take_sign(c, "|"));
        if (!take_sign(c, ")"))
            break;
        read_list(c, both(reach, matches));
        reach = both(reach, opposite(matches));
        take_sign(c, ";;");
        take_sign(c, "&");
    }
    return RUNS_MAYBE;
}

/* Gives how surely the loop goes on. */
static enum reach read_body(struct cursor *c, enum reach reach)
{
    enum reach turn = c->turn, outer = c->loop;
    c->loop = RUNS_YES;
    take_keyword(c, "do");
    read_list(c, reach);
    take_keyword(c, "done");
    enum reach goes_on = c->loop;
    c->turn = turn;
    c->loop = outer;
    return goes_on;
}

/* A loop over plain words and patterns is followed, since /etc/profile.d is read by one. */
static enum reach read_for(struct cursor *c, enum reach reach)
{
    struct shell_reader *shell = c->shell;
    const char *name = text_copy(shell->arena, take_word(c));
    names items = {0};
    bool unknown = !take_keyword(c, "in");
    for (struct str word; (word = take_word(c)).len && reach;) {
        struct expansion item = shell_expand(shell, word);
        unknown |= item.unknown;
        const char *pattern =
            strchr(item.text, '*') && shell->seeks_python ? launch_path(shell->launch, item.text) : item.text;
        names_extend(shell->arena, &items,
                     *pattern == '/' && strchr(pattern, '*') ? fs_glob(shell->fs, "/", pattern + 1)
                                                             : shell_fields(shell, word, item));
    }
    while (!str_is(peek_word(c), "do") && c->at < c->end && *c->at != '\n')
        skip_token(c);
    unknown |= items.len > TURN_LIMIT;
    for (size_t i = 0; i < items.len && !unknown && reach && shell_spend(shell, 1); i++) {
        struct cursor turn = *c;
        shell_assign(shell, name, (struct expansion){items.items[i], false}, false, i ? reach : RUNS_YES);
        reach = both(reach, read_body(&turn, reach));
        c->going = turn.going;
        shell_spend_on_text(shell, (size_t)(turn.at - c->at));
    }
    if (unknown && reach)
        shell_assign(shell, name, (struct expansion){"$(...)", true}, false, RUNS_YES);
    read_body(c, unknown ? both(reach, RUNS_MAYBE) : RUNS_NO);
    return RUNS_MAYBE;
}

static enum reach read_command(struct cursor *c, enum reach reach);

static enum reach define_function(struct cursor *c, struct str name, enum reach reach)
{
    struct cursor *body = arena_new(c->shell->arena, struct cursor);
    skip_blanks(c, true);
    *body = *c;
    read_command(c, RUNS_NO);
    if (reach)
        *map_at(c->shell->arena, &c->shell->functions, name) = body;
    return RUNS_YES;
}

static enum reach read_simple(struct cursor *c, enum reach reach)
{
    struct shell_reader *shell = c->shell;
    size_t line = c->line;
    names words = {0};
    for (bool bracketed = str_is(peek_word(c), "[[");;) {
        if (bracketed && (take_sign(c, "&&") || take_sign(c, "||")))
            vec_push(shell->arena, &words, c->at[-1] == '&' ? "-a" : "-o");
        if (take_redirection(c) || (bracketed && (take_sign(c, "(") || take_sign(c, ")") || take_sign(c, "|"))))
            continue;
        struct str word = take_word(c);
        if (!word.len)
            break;
        bracketed &= !str_is(word, "]]");
        /* To the shell, the first half of a Windows line end is part of the value. */
        word.len += str_starts(rest_of(c), "\r\n") && str_has(word, "=");
        vec_push(shell->arena, &words, text_copy(shell->arena, word));
    }
    if (words.len == 1 && take_sign(c, "(") && take_sign(c, ")"))
        return define_function(c, str_of(words.items[0]), reach);
    /* Each part of a pipeline runs in a shell of its own. */
    bool piped = str_starts(rest_of(c), "|") && !str_starts(rest_of(c), "||");
    if (!reach || !words.len || (piped && !shell->launch->job) || c->abandoned)
        return RUNS_MAYBE;
    struct launch before = *shell->launch;
    shell->tested = piped || str_starts(rest_of(c), "||") || str_starts(rest_of(c), "&&") || c->in_test;
    if (text_among(words.items[0], "return exit logout"))
        c->going = both(c->going, opposite(reach));
    if (text_among(words.items[0], "continue break"))
        c->turn = both(c->turn, opposite(reach));
    if (text_eq(words.items[0], "break"))
        c->loop = both(c->loop, opposite(reach));
    shell->file = c->file;
    shell->line = line;
    shell->statement = shell_shown_command(shell, words);
    enum reach succeeds = shell_command(shell, words, reach);
    before.written = shell->launch->written;
    *shell->launch = piped ? before : *shell->launch;
    return succeeds;
}

/* What runs in a shell of its own sets nothing for the rest, but in a job it may start Python and write files. */
static void read_apart(struct cursor *c, enum reach (*read)(struct cursor *c, enum reach reach), enum reach reach)
{
    struct shell_reader *shell = c->shell;
    struct launch before = *shell->launch;
    struct cursor outer = *c;
    const char *front = shell->front;
    bool stops_at_error = shell->stops_at_error;
    read(c, before.job && shell->seeks_python ? reach : RUNS_NO);
    before.written = shell->launch->written;
    *shell->launch = c->abandoned ? *shell->launch : before;
    shell->front = front;
    shell->stops_at_error = stops_at_error;
    c->going = outer.going;
    c->turn = outer.turn;
    c->loop = outer.loop;
}

static enum reach read_compound(struct cursor *c, enum reach reach)
{
    if (take_keyword(c, "!"))
        return opposite(read_command(c, reach));
    if (take_keyword(c, "if"))
        return read_if(c, reach);
    if (take_keyword(c, "case"))
        return read_case(c, reach);
    if (take_keyword(c, "for") || take_keyword(c, "select"))
        return read_for(c, reach);
    if (take_keyword(c, "while") || take_keyword(c, "until")) {
        read_list(c, both(reach, RUNS_MAYBE));
        read_body(c, both(reach, RUNS_MAYBE));
        return RUNS_MAYBE;
    }
    if (take_keyword(c, "function")) {
        struct str name = take_word(c);
        take_sign(c, "(");
        take_sign(c, ")");
        return define_function(c, name, reach);
    }
    if (take_sign(c, "(")) {
        read_apart(c, read_list, reach);
        take_sign(c, ")");
        return RUNS_MAYBE;
    }
    if (!take_keyword(c, "{"))
        return read_simple(c, reach);
    enum reach result = read_list(c, reach);
    return take_keyword(c, "}") ? result : RUNS_MAYBE;
}

static enum reach read_command(struct cursor *c, enum reach reach)
{
    struct shell_reader *shell = c->shell;
    if (shell->depth >= SHELL_DEPTH_LIMIT)
        shell_give_up(shell);
    if (!shell_spend(shell, 1)) {
        abandon(c);
        return RUNS_MAYBE;
    }
    shell->depth++;
    shell->reach = shell->started ? RUNS_NO : both(reach, both(c->going, c->turn));
    enum reach result = read_compound(c, shell->reach);
    shell->depth--;
    while (take_redirection(c))
        continue;
    return result;
}

static enum reach read_chain(struct cursor *c, enum reach reach)
{
    enum reach result = read_command(c, reach);
    for (;;) {
        if (take_sign(c, "&&")) {
            result = both(result, read_command(c, both(reach, result)));
        } else if (take_sign(c, "||")) {
            result = opposite(both(opposite(result), opposite(read_command(c, both(reach, opposite(result))))));
        } else if (take_sign(c, "|")) {
            take_sign(c, "&");
            read_apart(c, read_command, reach);
            result = RUNS_MAYBE;
        } else {
            return result;
        }
    }
}

static enum reach read_list(struct cursor *c, enum reach reach)
{
    enum reach result = RUNS_MAYBE;
    for (;;) {
        skip_blanks(c, true);
        bool closes = str_among(peek_word(c), "then elif else fi do done esac }");
        if (closes || c->at == c->end || *c->at == ')' || str_starts(rest_of(c), ";;"))
            return result;
        if (*c->at == ';' || *c->at == '&')
            c->at++;
        else
            result = read_chain(c, reach);
    }
}

bool shell_call(struct shell_reader *shell, const char *name, struct arguments arguments, enum reach reach)
{
    const struct cursor *body = map_get(&shell->functions, str_of(name));
    if (!body)
        return false;
    struct cursor call = *body;
    struct arguments outer = shell->positional;
    call.going = call.turn = RUNS_YES;
    shell->positional = arguments;
    read_command(&call, reach);
    shell_spend_on_text(shell, (size_t)(call.at - body->at));
    shell->positional = outer;
    return true;
}

void shell_source(struct shell_reader *shell, const char *path, enum reach reach)
{
    struct buffer room = {.arena = shell->arena};
    struct str text = {0};
    if (shell_spend(shell, shell->files_read.len / 16) && fs_read(shell->fs, path, &room, &text) == FILE_TOO_LARGE)
        shell_give_up(shell);
    shell_read(shell, path, text, reach);
}

void shell_read(struct shell_reader *shell, const char *path, struct str text, enum reach reach)
{
    struct cursor c = {.shell = shell, .file = path, .at = text.ptr, .end = text.ptr, .line = 1};
    c.going = c.turn = c.loop = RUNS_YES;
    c.end = text.len ? text.ptr + text.len : c.end;
    names_add_once(shell->arena, &shell->files_read, path);
    shell_spend_on_text(shell, text.len);
    while (c.at < c.end && shell_spend(shell, 1)) {
        read_list(&c, reach);
        /* A stray closing word means that something was not understood, so what follows is less sure. */
        skip_token(&c);
        reach = both(reach, RUNS_MAYBE);
    }
    if (!shell_spend(shell, 0))
        abandon(&c);
}
