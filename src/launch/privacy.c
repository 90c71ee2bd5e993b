#include "launch/privacy.h"

#include "base/table.h"
#include "binary/soname.h"

/* A shorter value is no credential, and would be met by chance. Up to WORD_LIMIT it counts only as a whole word. */
enum { VALUE_LEAST = 4, WORD_LIMIT = 8, PLAIN_WORD_LIMIT = 24 };

/* A generated key is at least this long, and has no run of so many small letters. */
enum { KEY_LEAST = 16, SYLLABLES = 5 };

#define BLANKS " \t\r\n"
#define WITHHELD "..."
#define TOKEN_ENDS " \t\r\n\"'`<>()[]{},;"

struct secret {
    const char *name;
    struct str value;
};

struct censor {
    struct arena *arena;
    struct fs *fs;
    names public_names;
    VEC(struct secret) secrets;
};

bool variable_may_be_shown(const char *name)
{
    return list_has("loading", str_of(name)) || list_has("shown", str_of(name));
}

/* Lower-case letters, then perhaps a version: whl, cu128, v1.2.0. Some indexes keep a token in the path. */
static bool is_plain_word(struct str word)
{
    size_t at = 0;
    while (at < word.len && ((word.ptr[at] >= 'a' && word.ptr[at] <= 'z') || strchr("._-", word.ptr[at])))
        at++;
    size_t letters = at;
    while (at < word.len && (is_digit(word.ptr[at]) || word.ptr[at] == '.'))
        at++;
    return at == word.len && letters <= PLAIN_WORD_LIMIT && at - letters <= WORD_LIMIT;
}

/* A generated key changes between letters, capitals and digits far more often than a name does. */
static bool looks_generated(struct str word)
{
    size_t digits = 0, capitals = 0, hexadecimal = 0, run = 0, longest = 0;
    for (size_t i = 0; i < word.len; i++) {
        char c = word.ptr[i];
        digits += is_digit(c);
        capitals += c >= 'A' && c <= 'Z';
        hexadecimal += is_digit(c) || (c >= 'a' && c <= 'f');
        run = c >= 'a' && c <= 'z' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    bool mixed = word.len >= KEY_LEAST && digits > 1 && capitals > 1 && longest && longest < SYLLABLES;
    return mixed || (word.len >= 2 * (size_t)KEY_LEAST && hexadecimal == word.len);
}

static bool holds_key(struct str name)
{
    bool is_symbol = str_starts(name, "_");
    while (name.len && !is_symbol) {
        struct str part = str_cut(&name, '_');
        while (part.len)
            if (looks_generated(str_cut(&part, '-')))
                return true;
    }
    return false;
}

/* In an address of whyload's own, such as a vendor's download page, a part of the path need not be a plain word. */
static const char *shown_url(struct arena *arena, struct str url, bool is_own)
{
    struct buffer shown = {.arena = arena};
    struct str rest = str_after(url, "://");
    bool is_file = str_ends(str_take(url, url.len - rest.len), "file://");
    buffer_add(&shown, str_take(url, url.len - rest.len));
    /* A password may itself hold a slash or an at sign. */
    for (; !is_file && str_has(rest, "@") && !str_starts(rest, "git@");
         buffer_add(&shown, str_of(str_has(rest, "@") ? "" : WITHHELD "@")))
        rest = str_after(rest, "@");
    struct str query = rest, path = str_cut(&query, '?');
    bool asks = path.len < rest.len;
    buffer_add(&shown, is_file ? path : str_take(path, 0));
    for (bool host = true; !is_file && path.len; host = false) {
        size_t before = path.len;
        struct str word = str_cut(&path, '/');
        bool last = word.len == before;
        bool archive = last && (str_ends(word, ".whl") || str_ends(word, ".tar.gz") || str_ends(word, ".git"));
        buffer_add(&shown,
                   host || archive || (is_own ? !holds_key(word) : is_plain_word(word)) ? word : str_of(WITHHELD));
        buffer_add(&shown, str_of(last ? "" : "/"));
    }
    buffer_add(&shown, str_of(asks ? "?" WITHHELD : ""));
    return buffer_text(&shown);
}

static bool starts_address(const char *at)
{
    while (is_name_char(*at) || *at == '-')
        at++;
    return text_starts(at, "://");
}

/* A password may hold any punctuation, so the address ends only after the word's last at sign. */
static struct str address_at(const char *at)
{
    size_t len = strcspn(at, BLANKS), host = len;
    while (host && at[host - 1] != '@')
        host--;
    return (struct str){at, host + strcspn(at + host, BLANKS "\"';<>)]")};
}

bool url_may_be_shown(const char *url)
{
    struct arena scratch = {0};
    bool same = text_has(url, "://") && text_eq(url, shown_url(&scratch, str_of(url), false));
    arena_release(&scratch);
    return same;
}

static bool is_place(const struct censor *c, const char *text)
{
    const char *path = fs_path(c->fs, text);
    return *path == '/' && fs_exists(c->fs, path);
}

static void add_secret(struct censor *c, const char *name, struct str value)
{
    value = str_trim(value);
    if (value.len >= VALUE_LEAST && !is_place(c, text_copy(c->arena, value)))
        vec_push(c->arena, &c->secrets, {name, value});
}

/* A program may quote only a part: one line of a key, or the password of an address. */
static void add_secrets(struct censor *c, const struct environment *setting)
{
    for (; setting; setting = setting->earlier) {
        if (!setting->value || variable_may_be_shown(setting->name))
            continue;
        for (struct str rest = str_of(setting->value), line; str_line(&rest, &line);)
            add_secret(c, setting->name, line);
        const char *start = strstr(setting->value, "://"), *end = start ? strrchr(start, '@') : NULL;
        struct str password = end ? (struct str){start + 3, (size_t)(end - start - 3)} : str_of("");
        add_secret(c, setting->name, str_has(password, ":") ? str_after(password, ":") : password);
    }
}

static bool is_public(const struct censor *c, struct str token)
{
    while (str_ends(token, ":") || str_ends(token, "."))
        token.len--;
    const char *text = text_copy(c->arena, token), *name = path_name(text);
    bool library = soname_is_library(name) || text_has(name, ".so.");
    return !text_has(text, "://") && !strchr(text, '=') &&
           (library || is_place(c, text) || names_has(&c->public_names, text_copy(c->arena, str_cut(&token, '.'))));
}

static const struct secret *secret_at(const struct censor *c, const char *text, const char *at)
{
    const struct secret *longest = NULL;
    vec_each (secret, c->secrets) {
        size_t len = secret->value.len;
        if (*at != *secret->value.ptr || strncmp(at, secret->value.ptr, len) || (longest && longest->value.len >= len))
            continue;
        if (len >= WORD_LIMIT || !(is_name_char(at[len]) || (at > text && is_name_char(at[-1]))))
            longest = secret;
    }
    return longest;
}

static const char *without_secrets(const struct censor *c, const char *text)
{
    struct buffer shown = {.arena = c->arena};
    for (const char *at = text; *at;) {
        struct str token = {at, at == text || strchr(TOKEN_ENDS, at[-1]) ? strcspn(at, TOKEN_ENDS) : 0};
        const struct secret *secret = secret_at(c, text, at);
        if (token.len && (!secret || secret->value.len <= token.len) && is_public(c, token)) {
            buffer_add(&shown, token);
            at += token.len;
        } else if (secret) {
            buffer_format(&shown, "<%s>", secret->name);
            at += secret->value.len;
        } else {
            buffer_put(&shown, *at++);
        }
    }
    return buffer_text(&shown);
}

/* Whether the name says that its value is a credential: HF_TOKEN, apiKey, --password. KeyError and tokenizer do not. */
static bool names_a_secret(struct arena *arena, struct str name)
{
    const char *lower = text_lower(arena, text_copy(arena, name));
    names words = list_of(arena, "secret-words");
    vec_each (word, words)
        for (const char *at = lower; (at = strstr(at, *word)); at++) {
            const char *after = at + strlen(*word) + (at[strlen(*word)] == 's');
            if (!*after || *after == '_' || *after == '-')
                return true;
        }
    return false;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

/* A quoted value may hold blanks. Any other may hold punctuation, so it goes to the end of its word. */
static struct str value_at(const char *at)
{
    bool escaped = *at == '\\' && is_quote(at[1]);
    const char *end = at + escaped;
    if (is_quote(*end)) {
        char quote = *end++;
        for (; *end && *end != '\n' && *end != quote; end++)
            end += !escaped && *end == '\\' && end[1];
        return (struct str){at, (size_t)(end - at) + (*end == quote)};
    }
    struct str value = {at, strcspn(at, BLANKS)};
    while (value.len && strchr("\"')]},", value.ptr[value.len - 1]))
        value.len--;
    return value;
}

/* A comparison, as in torch==2.5.1, and a small number, as in code=35, set nothing private. */
static bool is_plain_value(const struct censor *c, struct str name, struct str value)
{
    size_t digits = strspn(value.ptr, "0123456789");
    bool small = digits && digits < VALUE_LEAST && (digits == value.len || strchr(",;()", value.ptr[digits]));
    return !value.len || *value.ptr == '=' || *value.ptr == '<' || variable_may_be_shown(text_copy(c->arena, name)) ||
           small || is_public(c, (struct str){value.ptr, strcspn(value.ptr, TOKEN_ENDS)});
}

/* `end` is just past the name. Gives the value that is to be withheld, or an empty one. */
static struct str private_value(const struct censor *c, struct str name, const char *end)
{
    const char *sign = end + (*end == '\\' && is_quote(end[1]));
    sign += is_quote(*sign);
    sign += strspn(sign, " ");
    bool paired = *sign == ':' || *sign == '=', assigned = *end == '=';
    bool leads = str_starts(name, "--") || str_among(name, "Bearer bearer");
    if (!assigned && ((!paired && (!leads || *end != ' ')) || (paired && sign[1] == *sign)))
        return (struct str){0};
    struct str value = value_at(assigned ? end + 1 : sign + paired + strspn(sign + paired, " "));
    if (str_among(name, "Bearer bearer") || names_a_secret(c->arena, name)) {
        bool header = *sign == ':' && !is_quote(*value.ptr) && !is_quote(*end) &&
                      text_among(text_lower(c->arena, text_copy(c->arena, name)),
                                 "authorization proxy-authorization cookie set-cookie");
        value.len = header ? strcspn(value.ptr, "\r\n") : value.len;
        return *value.ptr == '=' || *value.ptr == '<' || (!paired && *value.ptr == '-') ? (struct str){0} : value;
    }
    return assigned && c->fs && !is_plain_value(c, name, value) && !starts_address(value.ptr) ? value : (struct str){0};
}

/* Without `fs`, the text is whyload's own, and only what is plainly a credential goes. */
static const char *without_shapes(const struct censor *c, const char *text)
{
    struct buffer shown = {.arena = c->arena};
    for (const char *at = text; *at;) {
        struct str name = {at, 0};
        while (is_name_char(at[name.len]) || at[name.len] == '-')
            name.len++;
        if (!name.len) {
            buffer_put(&shown, *at++);
        } else if (starts_address(at)) {
            struct str address = address_at(at);
            buffer_add(&shown, str_of(shown_url(c->arena, address, !c->fs)));
            at += address.len;
        } else {
            struct str value = private_value(c, name, at + name.len);
            bool in_path =
                (at > text && strchr("/\\?@", at[-1])) || text_starts(at + name.len, ".so") || at[name.len] == '@';
            buffer_add(&shown, c->fs && !in_path && holds_key(name) ? str_of(WITHHELD) : name);
            at += name.len;
            if (value.len) {
                buffer_format(&shown, "%.*s" WITHHELD, (int)(value.ptr - at), at);
                at = value.ptr + value.len;
            }
        }
    }
    return buffer_text(&shown);
}

const char *privacy_mask(struct arena *arena, const char *text)
{
    return text ? without_shapes(&(struct censor){.arena = arena}, text) : NULL;
}

const char *privacy_withhold(const struct launch *launch, names public_names, const char *text)
{
    struct censor c = {.arena = launch->request.fs->arena, .fs = launch->request.fs, .public_names = public_names};
    add_secrets(&c, launch->environment);
    add_secrets(&c, launch->request.current);
    return without_shapes(&c, without_secrets(&c, text));
}
