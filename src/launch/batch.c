/*
 * The grammar of a batch file. cmd expands a whole statement, with all the lines in its brackets, before it runs any of
 * it. So each is walked twice: once to find its end, and once to follow it.
 */
#include "launch/batch.h"

#include "base/quote.h"

#include <stdlib.h>

/* Where the likeliest way starts no Python, as behind a menu, each of so many unknown tests is tried the other way. */
enum { PASS_LIMIT = 32, JUMP_LIMIT = 64 };

struct statement_reader {
    struct batch *b;
    struct buffer text;
    size_t at, line;
    bool growing; /* further lines of the file may be added */
    unsigned brackets, loops;
};

static enum odds read_sequence(struct statement_reader *r, enum odds reach);

static enum odds both(enum odds a, enum odds b)
{
    return a < b ? a : b;
}

static enum odds opposite(enum odds odds)
{
    return ODDS_SURE - odds;
}

static enum odds odds_of(bool holds, bool guessed)
{
    return guessed ? holds ? ODDS_LIKELY : ODDS_UNLIKELY : holds ? ODDS_SURE : ODDS_NEVER;
}

static enum odds decide(struct statement_reader *r, enum odds holds, enum odds reach)
{
    bool unknown = holds == ODDS_LIKELY || holds == ODDS_UNLIKELY;
    return unknown && reach >= ODDS_LIKELY && ++r->b->guesses == r->b->inverted ? opposite(holds) : holds;
}

/* A file in the console's code page may hold letters that cannot be told. */
static bool add_line(struct statement_reader *r)
{
    struct batch *b = r->b;
    struct str line;
    if (!r->growing || !str_line(&b->frame->rest, &line) || !shell_spend_on_text(&b->shell, line.len))
        return false;
    const char *text = text_copy(b->shell.arena, line), *valid = quote_utf8(b->shell.arena, text);
    b->frame->line++;
    batch_expand(b, str_of(text_eq(valid, text) ? text : text_replace(b->shell.arena, valid, "\\x", BATCH_GUESS)),
                 &r->text);
    buffer_put(&r->text, '\n');
    return true;
}

static char peek(struct statement_reader *r)
{
    return r->at < r->text.len || add_line(r) ? r->text.ptr[r->at] : '\0';
}

static void advance(struct statement_reader *r)
{
    r->line += peek(r) == '\n';
    r->at += r->at < r->text.len;
}

static void skip_any(struct statement_reader *r, const char *characters)
{
    while (peek(r) && strchr(characters, peek(r)))
        advance(r);
}

static void skip_line(struct statement_reader *r)
{
    while (peek(r) && peek(r) != '\n')
        advance(r);
}

/* `sign` is in lower case. A word must be followed by something that is no letter. */
static bool take(struct statement_reader *r, const char *sign)
{
    size_t len = strlen(sign);
    skip_any(r, " \t");
    if (r->text.len - r->at <= len)
        return false;
    const char *at = r->text.ptr + r->at;
    for (size_t i = 0; i < len; i++)
        if ((at[i] >= 'A' && at[i] <= 'Z' ? at[i] | 0x20 : at[i]) != sign[i])
            return false;
    bool taken = !is_name_char(sign[len - 1]) || strchr(" \t\n(/\"", at[len]);
    r->at += taken ? len : 0;
    return taken;
}

/* Up to one of `ends` outside quotes. A caret makes the next character plain. */
static void take_text(struct statement_reader *r, const char *ends, struct buffer *into)
{
    bool quoted = false;
    for (char c; (c = peek(r)) && c != '\n' && (quoted || (!strchr(ends, c) && (c != ')' || !r->brackets)));
         advance(r)) {
        if (c == '^' && !quoted) {
            advance(r);
            if (peek(r) == '\n')
                advance(r);
            if (!(c = peek(r)) || c == '\n')
                return;
        } else {
            quoted ^= c == '"';
        }
        buffer_put(into, c == '%' && r->loops ? *BATCH_GUESS : c);
    }
}

static const char *take_word(struct statement_reader *r)
{
    struct buffer word = {.arena = r->text.arena};
    skip_any(r, " \t");
    take_text(r, " \t=&|<>", &word);
    return batch_expand_delayed(r->b, buffer_text(&word));
}

static enum odds read_simple(struct statement_reader *r, enum odds reach)
{
    struct buffer text = {.arena = r->text.arena};
    size_t line = r->line;
    for (take_text(r, "&|<>", &text); peek(r) == '<' || peek(r) == '>'; take_text(r, "&|<>", &text)) {
        text.len -= text.len && is_digit(text.ptr[text.len - 1]) && (text.len == 1 || text.ptr[text.len - 2] == ' ');
        skip_any(r, "<>");
        skip_any(r, "&");
        take_word(r);
    }
    if (!reach || r->b->frame->jumped || r->b->ended)
        return ODDS_LIKELY;
    r->b->shell.file = r->b->frame->path;
    r->b->shell.line = line;
    return batch_command(r->b, batch_expand_delayed(r->b, text_copy(text.arena, (struct str){text.ptr, text.len})),
                         reach);
}

static bool compares(struct arena *arena, const char *left, const char *sign, const char *right, bool any_case)
{
    char *left_end, *right_end;
    left = text_replace(arena, any_case ? text_lower(arena, left) : left, BATCH_GUESS, "");
    right = text_replace(arena, any_case ? text_lower(arena, right) : right, BATCH_GUESS, "");
    long a = strtol(left, &left_end, 0), b = strtol(right, &right_end, 0);
    bool numbers = *sign != '=' && *left && *right && !*left_end && !*right_end;
    int order = numbers ? (a > b) - (a < b) : strcmp(left, right);
    return text_among(sign, order < 0 ? "neq lss leq" : order ? "neq gtr geq" : "== equ leq geq");
}

static enum odds read_test(struct statement_reader *r, bool any_case)
{
    struct batch *b = r->b;
    struct arena *arena = r->text.arena;
    const char *left = take_word(r), *keyword = text_lower(arena, left);
    const char *sign = text_among(keyword, "exist defined errorlevel") ? keyword
                       : take(r, "==")                                 ? "=="
                                                                       : text_lower(arena, take_word(r));
    const char *right = take_word(r), *plain = batch_plain(arena, right);
    bool guessed = text_has(left, BATCH_GUESS) || text_has(right, BATCH_GUESS);
    if (text_eq(sign, "exist"))
        return odds_of(*plain && fs_exists(b->shell.fs, launch_path(b->shell.launch, plain)),
                       guessed || strpbrk(plain, "*?") || b->shell.launch->guessed);
    if (text_eq(sign, "defined"))
        return odds_of(shell_value(&b->shell, plain).text, guessed || shell_value(&b->shell, plain).unknown);
    if (text_eq(sign, "errorlevel"))
        return odds_of(text_eq(plain, "0") || (b->succeeded < ODDS_LIKELY && text_eq(plain, "1")), true);
    return odds_of(compares(arena, left, sign, right, any_case), guessed);
}

static enum odds read_command(struct statement_reader *r, enum odds reach);

/* Without brackets, the rest of the line depends on the test. */
static enum odds read_if(struct statement_reader *r, enum odds reach)
{
    bool any_case = take(r, "/i"), negated = take(r, "not");
    enum odds holds = decide(r, read_test(r, any_case), reach);
    holds = negated ? opposite(holds) : holds;
    read_sequence(r, both(reach, holds));
    if (take(r, "else"))
        read_sequence(r, both(reach, opposite(holds)));
    return ODDS_LIKELY;
}

/* What a loop goes over is mostly a program's output, so its variable is unknown. */
static enum odds read_for(struct statement_reader *r, enum odds reach)
{
    struct buffer ignored = {.arena = r->text.arena};
    take_text(r, "(", &ignored);
    r->brackets++;
    for (take_text(r, "", &ignored); peek(r) == '\n'; take_text(r, "", &ignored))
        advance(r);
    r->brackets--;
    if (!take(r, ")") || !take(r, "do"))
        return ODDS_LIKELY;
    r->loops++;
    read_sequence(r, both(reach, ODDS_UNLIKELY));
    r->loops--;
    return ODDS_LIKELY;
}

static enum odds read_block(struct statement_reader *r, enum odds reach)
{
    enum odds result = ODDS_LIKELY;
    r->brackets++;
    for (skip_any(r, " \t\n"); peek(r) && peek(r) != ')' && shell_spend(&r->b->shell, 1); skip_any(r, " \t\n"))
        result = read_sequence(r, reach);
    r->brackets--;
    advance(r);
    skip_any(r, " \t");
    if (peek(r) == '>' || peek(r) == '<' || is_digit(peek(r)))
        read_simple(r, ODDS_NEVER);
    return result;
}

static enum odds read_command(struct statement_reader *r, enum odds reach)
{
    struct shell_reader *shell = &r->b->shell;
    enum odds result = ODDS_LIKELY;
    if (shell->depth >= SHELL_DEPTH_LIMIT)
        shell_give_up(shell);
    if (!shell_spend(shell, 1))
        return result;
    shell->depth++;
    skip_any(r, " \t@,;");
    if (peek(r) == ':' || take(r, "rem"))
        skip_line(r);
    else
        result = take(r, "(")     ? read_block(r, reach)
                 : take(r, "if")  ? read_if(r, reach)
                 : take(r, "for") ? read_for(r, reach)
                                  : read_simple(r, reach);
    shell->depth--;
    return result;
}

static enum odds read_sequence(struct statement_reader *r, enum odds reach)
{
    enum odds result = read_command(r, reach);
    while (shell_spend(&r->b->shell, 1)) {
        if (take(r, "&&")) {
            result = decide(r, result, reach);
            result = both(result, read_command(r, both(reach, result)));
        } else if (take(r, "||")) {
            result = decide(r, result, reach);
            result = opposite(both(opposite(result), opposite(read_command(r, both(reach, opposite(result))))));
        } else if (take(r, "&") || take(r, "|")) {
            result = read_command(r, reach);
        } else {
            break;
        }
    }
    return result;
}

/* In lower case, or NULL if the line is no label. */
static const char *label_of(struct arena *arena, struct str line)
{
    line = str_trim(line);
    const char *text = str_starts(line, ":") ? text_lower(arena, text_copy(arena, str_drop(line, 1))) : NULL;
    return text ? text_copy(arena, (struct str){text, strcspn(text, " \t+:&|<>")}) : NULL;
}

static void pass_label(struct batch *b, const char *label)
{
    vec_each (jump, b->frame->open_jumps) {
        if (!text_eq(jump->label, label))
            continue;
        jump->label = NULL;
        for (const struct environment *each = b->shell.launch->environment;
             each && each != jump->before && shell_spend(&b->shell, 1); each = each->earlier) {
            struct environment doubted = *shell_find(&b->shell, each->name);
            doubted.unknown = true;
            b->shell.launch->environment = environment_add(b->shell.arena, b->shell.launch->environment, doubted);
        }
    }
}

/* cmd looks from the line that it is on, and then from the top. A label that is not there ends the file. */
static void seek_label(struct batch *b, const char *label)
{
    struct batch_frame *frame = b->frame;
    for (int round = 0; round < 2 && !text_eq(label, "eof") && shell_spend_on_text(&b->shell, frame->text.len);
         round++) {
        struct str rest = round ? frame->text : frame->rest, line;
        for (size_t number = round ? 0 : frame->line; (frame->rest = rest, str_line(&rest, &line)); number++)
            if (text_eq(label_of(b->shell.arena, line), label)) {
                frame->line = number;
                return;
            }
    }
    frame->rest.len = 0;
}

/* A script that starts its program again and again has shown all that it does. */
void batch_goto(struct batch *b, const char *label, enum odds reach)
{
    struct batch_frame *frame = b->frame;
    label = text_lower(b->shell.arena, label + (*label == ':'));
    if (reach < ODDS_LIKELY) {
        if (frame->open_jumps.len < JUMP_LIMIT)
            vec_push(b->shell.arena, &frame->open_jumps, {label, b->shell.launch->environment});
        return;
    }
    size_t from = frame->line;
    seek_label(b, label);
    frame->jumped = true;
    if (frame->line < from && (b->shell.launch->job->steps.len || ++frame->returns > JUMP_LIMIT))
        frame->rest.len = 0;
}

void batch_end_scope(struct batch *b)
{
    if (!b->frame->scopes.len)
        return;
    struct batch_scope scope = b->frame->scopes.items[--b->frame->scopes.len];
    b->shell.launch->environment = scope.environment;
    b->shell.launch->cwd = scope.cwd;
    b->delayed = scope.delayed;
}

void batch_call(struct batch *b, const char *path, struct str text, const char *label, names arguments)
{
    struct batch_frame frame = {.path = path, .text = text, .rest = text, .arguments = arguments}, *outer = b->frame;
    b->frame = &frame;
    if (label)
        seek_label(b, text_lower(b->shell.arena, label));
    while (frame.rest.len && !b->ended && shell_spend(&b->shell, 1)) {
        struct str rest = frame.rest;
        pass_label(b, label_of(b->shell.arena, str_cut(&rest, '\n')));
        struct statement_reader r = {.b = b, .text.arena = b->shell.arena, .growing = true};
        size_t line = frame.line + 1;
        read_sequence(&r, ODDS_NEVER);
        frame.jumped = false;
        read_sequence(&(struct statement_reader){.b = b, .text = r.text, .line = line}, ODDS_SURE);
    }
    while (frame.scopes.len)
        batch_end_scope(b);
    b->frame = outer;
}

bool launch_is_batch(struct arena *arena, const char *path)
{
    path = text_lower(arena, path);
    return text_ends(path, ".bat") || text_ends(path, ".cmd");
}

/* With `python -c`, a start script only asks whether something is installed. */
static bool drop_probes(struct job *job)
{
    size_t kept = 0;
    vec_each (step, job->steps)
        if (!launch_work(step->arguments).is_text)
            job->steps.items[kept++] = *step;
    job->steps.len = kept ? kept : job->steps.len;
    return kept;
}

const char *launch_batch(struct launch *launch, const char *path)
{
    struct fs *fs = launch->request.fs;
    struct str text = fs_text(fs, path);
    if (!fs->windows)
        return "a batch file is for Windows; check it there, or give that machine's drive with --root";
    if (!text.len)
        return "the file is empty, too large, or cannot be read";
    if (memchr(text.ptr, 0, text.len))
        return "the file holds NUL bytes; if it was saved as UTF-16, save it as UTF-8";
    struct launch start = *launch, likeliest = *launch;
    struct batch b = {.shell = {.launch = launch, .fs = fs, .arena = fs->arena, .seeks_python = true}};
    start.cwd = path_directory(fs->arena, path);
    start.environment = environment_assign(fs->arena, environment_fold(fs->arena, launch->request.current),
                                           launch->request.assignments);
    for (size_t pass = 0, guesses = 0; pass <= guesses && pass < PASS_LIMIT; pass++) {
        *launch = start;
        launch->job = arena_new(fs->arena, struct job);
        launch->job->for_desktop = true;
        b = (struct batch){.shell = b.shell, .succeeded = ODDS_LIKELY, .inverted = pass};
        b.shell.front = NULL;
        batch_call(&b, path, text, NULL, (names){0});
        if (!shell_spend(&b.shell, 0))
            return "the script is too long or too deeply nested for whyload to read";
        bool works = drop_probes(launch->job);
        likeliest = works || !pass ? *launch : likeliest;
        guesses = works ? 0 : pass ? guesses : b.guesses;
    }
    *launch = likeliest.job->steps.len ? likeliest.job->steps.items[0] : likeliest;
    return NULL;
}
