#include "base/quote.h"
#include "report/report.h"

enum { LABEL_WIDTH = 13 };

static void put(const struct printer *p, enum colour colour, struct str text)
{
    static const char *const codes[] = {
        [BOLD] = "1", [DIM] = "2", [RED] = "1;31", [YELLOW] = "1;33", [GREEN] = "1;32", [CYAN] = "36"};
    if (p->lines)
        return;
    if (p->colour && colour != PLAIN)
        fprintf(p->stream, "\033[%sm%.*s\033[0m", codes[colour], STR_ARG(text));
    else
        fwrite(text.ptr, 1, text.len, p->stream);
}

/* The runner of GitHub Actions obeys a line that begins with two colons, or holds its older mark anywhere. */
static const char *inert(const struct printer *p, const char *text)
{
    text = quote_terminal(p->arena, text);
    if (p->workspace && str_starts(str_trim(str_of(text)), "::"))
        text = text_format(p->arena, "\\x3a%s", strchr(text, ':') + 1);
    return p->workspace ? text_replace(p->arena, text, "##[", "##\\x5b") : text;
}

const char *command_as_typed(const struct printer *p, const char *command)
{
    if (!p->program || !text_starts(command, "whyload "))
        return command;
    command = text_format(p->arena, "%s%s", p->program, command + strlen("whyload"));
    /* To PowerShell, a first word in quotes is no program. */
    return *command == '"' ? quote_label(p->arena, SHELL_CMD, command) : command;
}

static const char *for_people(const struct printer *p, const char *text)
{
    if (p->program) {
        text = text_replace(p->arena, text, "`whyload ", text_format(p->arena, "`%s ", p->program));
        text = text_replace(p->arena, text, ": whyload ", text_format(p->arena, ": %s ", p->program));
    }
    if (p->home && p->home[1]) {
        const char *home = text_format(p->arena, " %s/", p->home);
        text = text_replace(p->arena, text_format(p->arena, " %s", text), home, " ~/") + 1;
    }
    return inert(p, text);
}

void print_text(const struct printer *p, enum colour colour, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    put(p, colour, str_of(for_people(p, text_vformat(p->arena, format, args))));
    va_end(args);
}

void print_line(const struct printer *p)
{
    if (p->lines)
        ++*p->lines;
    else
        fputc('\n', p->stream);
}

static void put_blanks(const struct printer *p, size_t count)
{
    if (!p->lines)
        fprintf(p->stream, "%*s", (int)count, "");
}

/* What cannot be broken at a blank, the terminal breaks. */
static void count_overflow(const struct printer *p, size_t columns)
{
    if (p->lines && columns)
        *p->lines += (columns - 1) / p->width;
}

void print_wrapped(const struct printer *p, enum colour colour, size_t column, size_t indent, const char *text)
{
    struct str rest = str_of(for_people(p, text));
    while (p->width > indent + 20 && column + rest.len > p->width) {
        size_t cut = p->width > column ? p->width - column : 0;
        while (cut && rest.ptr[cut] != ' ')
            cut--;
        cut = cut ? cut : strcspn(rest.ptr + 1, " ") + 1;
        if (cut >= rest.len)
            break;
        put(p, colour, str_take(rest, cut));
        count_overflow(p, column + cut);
        print_line(p);
        put_blanks(p, indent);
        rest = str_drop(rest, cut + 1);
        column = indent;
    }
    put(p, colour, rest);
    count_overflow(p, column + rest.len);
    print_line(p);
}

void print_row(const struct printer *p, const char *label, const char *text)
{
    size_t len = strlen(label) < LABEL_WIDTH ? LABEL_WIDTH : strlen(label);
    print_text(p, DIM, "  %-*s ", LABEL_WIDTH, label);
    print_wrapped(p, PLAIN, len + 3, LABEL_WIDTH + 3, text);
}

void print_command(const struct printer *p, size_t indent, const char *command)
{
    command = command_as_typed(p, command);
    put_blanks(p, indent);
    put(p, CYAN, str_of(inert(p, command)));
    count_overflow(p, indent + strlen(command));
    print_line(p);
}

const char *spelt(const struct printer *p, const char *path)
{
    return p->windows ? path_for_windows(p->arena, path) : path;
}

void print_raw(const struct printer *p, const char *text)
{
    fputs(text, p->stream);
    fflush(p->stream);
}

void print_problem(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fflush(stdout);
    fprintf(stderr, "whyload: %s\n", quote_terminal(arena, text_vformat(arena, format, args)));
    va_end(args);
}

void print_progress(unsigned percent)
{
    if (percent < 100)
        fprintf(stderr, "\rreading the image: %2u%%", percent);
    else
        fprintf(stderr, "\r%24s\r", "");
}
