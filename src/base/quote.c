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

static bool is_plain(const char *word, const char *punctuation)
{
    for (const char *at = word; *at; at++)
        if ((!is_name_char(*at) || *at & 0x80) && !strchr(punctuation, *at))
            return false;
    return *word && *word != '=';
}

const char *quote_word(struct arena *arena, enum shell shell, const char *word)
{
    if (is_plain(word, shell == SHELL_POSIX ? "/.-+=:,@%" : "/\\.-+=:"))
        return word;
    if (shell == SHELL_POWERSHELL) {
        /* PowerShell takes typographic single quotes for the plain one. */
        names quotes = names_words(arena, "' \u2018 \u2019 \u201a \u201b");
        vec_each (quote, quotes)
            word = text_replace(arena, word, *quote, text_format(arena, "%s%s", *quote, *quote));
        return text_format(arena, "'%s'", word);
    }
    if (text_eq(quote_terminal(arena, word), word))
        return text_format(arena, "'%s'", text_replace(arena, word, "'", "'\\''"));
    word = text_replace(arena, text_replace(arena, word, "\\", "\\\\"), "'", "\\'");
    return text_format(arena, "$'%s'", quote_terminal(arena, word));
}

const char *quote_command(struct arena *arena, enum shell shell, names words)
{
    names quoted = {0};
    vec_each (word, words)
        vec_push(arena, &quoted, quote_word(arena, shell, *word));
    bool needs_call = shell == SHELL_POWERSHELL && words.len && *quoted.items[0] == '\'';
    return text_format(arena, "%s%s", needs_call ? "& " : "", names_join(arena, quoted, " "));
}
