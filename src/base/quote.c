#include "base/quote.h"

/* The length of the character at `at`, or 0 if it is not valid. */
static size_t read_character(const unsigned char *at, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t len = *at < 0x80 ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : *at < 0xf8 ? 4 : 0;
    *code = len == 1 ? *at : *at & 0x7fu >> len;
    for (size_t i = 1; i < len; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3fu);
    }
    return *code < least[len] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000) ? 0 : len;
}

static bool is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0x200e || code == 0x200f || code == 0x61c;
}

static const char *escape(struct arena *arena, const char *text, bool controls)
{
    struct buffer safe = {.arena = arena};
    while (*text) {
        uint32_t code;
        size_t len = read_character((const unsigned char *)text, &code);
        if (!len || (controls && is_control(code))) {
            buffer_format(&safe, "\\x%02x", (unsigned char)*text++);
        } else {
            buffer_add(&safe, (struct str){text, len});
            text += len;
        }
    }
    return buffer_text(&safe);
}

const char *quote_utf8(struct arena *arena, const char *text)
{
    return escape(arena, text, false);
}

const char *quote_terminal(struct arena *arena, const char *text)
{
    return escape(arena, text, true);
}

const char *quote_json(struct arena *arena, const char *json)
{
    struct buffer safe = {.arena = arena};
    while (*json) {
        uint32_t code;
        size_t len = read_character((const unsigned char *)json, &code);
        if (len && code >= 0x7f && is_control(code))
            buffer_format(&safe, "\\u%04x", (unsigned)code);
        else
            buffer_add(&safe, (struct str){json, len ? len : 1});
        json += len ? len : 1;
    }
    return buffer_text(&safe);
}

static bool is_plain(const char *word, const char *punctuation, bool any_script)
{
    for (const char *at = word; *at; at++)
        if ((!is_name_char(*at) || (*at & 0x80 && !any_script)) && !strchr(punctuation, *at))
            return false;
    return *word && *word != '=';
}

/* Letters of other scripts need no quotes. The blanks, dashes and quotes of Unicode do, in PowerShell. */
static bool is_plain_on_windows(const char *word)
{
    return is_plain(word,
                    "/\\.-+=:", !strpbrk(word, "\xc2\xe2") && !text_has(word, "\u3000") && !text_has(word, "\u1680"));
}

/* At its prompt, cmd.exe leaves a lone `%` as it is. */
static bool may_name_variable(const char *word)
{
    return strchr(word, '%') != strrchr(word, '%');
}

/* Inside double quotes cmd.exe expands %NAME%, and PowerShell `$` and the backtick. A last backslash escapes the quote.
 */
static bool suits_both_shells(const char *word)
{
    return is_plain_on_windows(word) ||
           (*word && !strpbrk(word, "\"$`\r\n") && !may_name_variable(word) && !text_ends(word, "\\") &&
            !text_has(word, "\u201c") && !text_has(word, "\u201d") && !text_has(word, "\u201e"));
}

/* As the C runtime reads it. A `%` is escaped only outside the quotes. */
static const char *quote_for_cmd(struct arena *arena, const char *word)
{
    struct buffer quoted = {.arena = arena};
    bool escapes = may_name_variable(word);
    buffer_put(&quoted, '"');
    for (const char *at = quote_terminal(arena, word); *at; at++) {
        char after_backslashes = at[strspn(at, "\\")];
        if (*at == '"' || (*at == '\\' && (!after_backslashes || strchr(escapes ? "\"%" : "\"", after_backslashes))))
            buffer_put(&quoted, *at);
        buffer_add(&quoted, *at == '%' && escapes ? str_of("\"^%\"") : (struct str){at, 1});
    }
    buffer_put(&quoted, '"');
    return buffer_text(&quoted);
}

static const char *quote_for_windows(struct arena *arena, enum shell shell, const char *word)
{
    if (suits_both_shells(word))
        return is_plain_on_windows(word) ? word : text_format(arena, "\"%s\"", word);
    if (shell == SHELL_CMD)
        return quote_for_cmd(arena, word);
    /* PowerShell takes typographic single quotes for the plain one. */
    names quotes = names_words(arena, "' \u2018 \u2019 \u201a \u201b");
    vec_each (quote, quotes)
        word = text_replace(arena, word, *quote, text_format(arena, "%s%s", *quote, *quote));
    return text_format(arena, "'%s'", word);
}

const char *quote_word(struct arena *arena, enum shell shell, const char *word)
{
    if (shell != SHELL_POSIX)
        return quote_for_windows(arena, shell, word);
    if (is_plain(word, "/.-+=:,@%", false))
        return word;
    if (text_eq(quote_terminal(arena, word), word))
        return text_format(arena, "'%s'", text_replace(arena, word, "'", "'\\''"));
    word = text_replace(arena, text_replace(arena, word, "\\", "\\\\"), "'", "\\'");
    return text_format(arena, "$'%s'", quote_terminal(arena, word));
}

const char *quote_label(struct arena *arena, enum shell shell, const char *line)
{
    return shell == SHELL_POSIX
               ? line
               : text_format(arena, shell == SHELL_CMD ? "%s & rem in cmd.exe" : "%s # in PowerShell", line);
}

bool quote_needs_label(enum shell shell, names words)
{
    bool suits_both = !words.len || is_plain_on_windows(words.items[0]);
    vec_each (word, words)
        suits_both &= suits_both_shells(*word);
    return shell != SHELL_POSIX && !suits_both;
}

/* PowerShell takes a quoted first word for a string, unless `&` comes before it. cmd.exe refuses that `&`. */
const char *quote_command(struct arena *arena, enum shell shell, names words)
{
    names quoted = {0};
    vec_each (word, words)
        vec_push(arena, &quoted, quote_word(arena, shell, *word));
    bool needs_call = shell == SHELL_POWERSHELL && words.len && !is_plain_on_windows(words.items[0]);
    return text_format(arena, "%s%s", needs_call ? "& " : "", names_join(arena, quoted, " "));
}
