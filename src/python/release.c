#include "python/release.h"

#define NUMBER_LIMIT (INT64_MAX / 10 - 1)

static const char *const signs[] = {"===", "~=", "==", "!=", "<=", ">=", "<", ">"};

static int64_t take_number(const char **at)
{
    int64_t value = 0;
    for (; is_digit(**at); ++*at)
        value = value < NUMBER_LIMIT ? value * 10 + (**at - '0') : value;
    return value;
}

static const char *past_separator(const char *at)
{
    return at + (*at == '.' || *at == '-' || *at == '_');
}

/* One of `words` and its number, which may be left out. -1 if none of them stands at `*at`. */
static int64_t take_labelled(const char **at, const char *words)
{
    const char *start = past_separator(*at);
    for (struct str rest = str_of(words); rest.len;) {
        struct str word = str_cut(&rest, ' ');
        if (!strncmp(start, word.ptr, word.len)) {
            *at = past_separator(start + word.len);
            return take_number(at);
        }
    }
    return -1;
}

static void take_suffixes(const char **at, struct release *release)
{
    static const char *const spellings[] = {"alpha a", "beta b", "preview pre rc c"};
    for (enum phase phase = PHASE_ALPHA; phase < PHASE_FINAL && release->pre < 0; phase++)
        if ((release->pre = take_labelled(at, spellings[phase])) >= 0)
            release->phase = phase;
    if (**at == '-' && is_digit((*at)[1])) {
        ++*at;
        release->post = take_number(at);
    } else {
        release->post = take_labelled(at, "post rev r");
    }
    release->dev = take_labelled(at, "dev");
}

static bool take_local(struct arena *arena, const char *at, struct release *release)
{
    release->local = names_split(arena, at, ".-_");
    vec_each (part, release->local)
        if (!**part || (*part)[strspn(*part, "abcdefghijklmnopqrstuvwxyz0123456789")])
            return false;
    return release->local.len;
}

struct release release_parse(struct arena *arena, struct str text)
{
    struct release release = {
        .text = text_copy(arena, str_trim(text)), .phase = PHASE_FINAL, .pre = -1, .post = -1, .dev = -1};
    const char *at = text_lower(arena, release.text);
    at += *at == 'v';
    if (is_digit(*at) && at[strspn(at, "0123456789")] == '!') {
        release.epoch = take_number(&at);
        at++;
    }
    for (bool more = is_digit(*at); more; at += more) {
        vec_push(arena, &release.numbers, take_number(&at));
        more = *at == '.' && is_digit(at[1]);
    }
    take_suffixes(&at, &release);
    if (*at && (*at != '+' || !take_local(arena, at + 1, &release)))
        release.numbers.len = 0;
    return release;
}

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int64_t number_at(const struct release *release, size_t index)
{
    return index < release->numbers.len ? release->numbers.items[index] : 0;
}

static int compare_numbers(const struct release *a, const struct release *b, size_t count)
{
    int result = order(a->epoch, b->epoch);
    for (size_t i = 0; !result && i < count; i++)
        result = order(number_at(a, i), number_at(b, i));
    return result;
}

static int compare_base(const struct release *a, const struct release *b)
{
    return compare_numbers(a, b, a->numbers.len > b->numbers.len ? a->numbers.len : b->numbers.len);
}

/* 1.0.dev1 comes before 1.0a1. */
static int64_t phase_rank(const struct release *release)
{
    return release->pre < 0 && release->post < 0 && release->dev >= 0 ? -1 : (int64_t)release->phase;
}

static int compare_public(const struct release *a, const struct release *b)
{
    const int steps[] = {compare_base(a, b), order(phase_rank(a), phase_rank(b)), order(a->pre, b->pre),
                         order(a->post, b->post),
                         order(a->dev < 0 ? INT64_MAX : a->dev, b->dev < 0 ? INT64_MAX : b->dev)};
    for (size_t i = 0; i < countof(steps); i++)
        if (steps[i])
            return steps[i];
    return 0;
}

/* A part that is a number comes after any that is a word. */
static int compare_local_part(const char *a, const char *b)
{
    bool a_number = !a[strspn(a, "0123456789")], b_number = !b[strspn(b, "0123456789")];
    if (a_number != b_number)
        return a_number ? 1 : -1;
    return a_number ? order(take_number(&a), take_number(&b)) : strcmp(a, b);
}

int release_compare(const struct release *a, const struct release *b)
{
    if (!a->numbers.len || !b->numbers.len)
        return a->numbers.len ? 1 : b->numbers.len ? -1 : strcmp(a->text, b->text);
    int result = compare_public(a, b);
    for (size_t i = 0; !result && i < a->local.len && i < b->local.len; i++)
        result = compare_local_part(a->local.items[i], b->local.items[i]);
    return result ? result : order((int64_t)a->local.len, (int64_t)b->local.len);
}

const char *release_public(struct arena *arena, const char *version)
{
    return text_copy(arena, (struct str){version, strcspn(version, "+")});
}

bool release_is_pre(const struct release *release)
{
    return release->pre >= 0 || release->dev >= 0;
}

bool clause_parse(struct arena *arena, struct str text, struct clause *clause)
{
    size_t sign = 0;
    for (text = str_trim(text); sign < countof(signs) && !str_starts(text, signs[sign]);)
        sign++;
    if (sign == countof(signs))
        return false;
    text = str_drop(text, strlen(signs[sign]));
    bool matches = sign == COMPARE_EQUAL || sign == COMPARE_UNEQUAL, wildcard = matches && str_ends(text, ".*");
    *clause = (struct clause){(enum comparator)sign,
                              release_parse(arena, str_take(text, text.len - (wildcard ? 2 : 0))), wildcard};
    const struct release *release = &clause->release;
    if (sign == COMPARE_SAME_TEXT)
        return *release->text && !strpbrk(release->text, " \t");
    if (wildcard && (release_is_pre(release) || release->post >= 0 || release->local.len))
        return false;
    return release->numbers.len >= (sign == COMPARE_COMPATIBLE ? 2 : 1) && (matches || !release->local.len);
}

static bool is_equal(const struct clause *clause, const struct release *release)
{
    const struct release *named = &clause->release;
    if (clause->wildcard)
        return !compare_numbers(release, named, named->numbers.len);
    return !(named->local.len ? release_compare(release, named) : compare_public(release, named));
}

/* `<2.0` does not take in 2.0rc1. */
static bool is_below(const struct release *release, const struct release *bound)
{
    struct release earliest = *bound;
    earliest.dev = release_is_pre(bound) ? bound->dev : 0;
    return compare_public(release, &earliest) < 0;
}

/* `>2.0` takes in neither 2.0.post1 nor 2.0+local. */
static bool is_above(const struct release *release, const struct release *bound)
{
    struct release origin = *release;
    origin.post = origin.dev = -1;
    return compare_public(release, bound) > 0 && (release->post < 0 || compare_public(&origin, bound));
}

static bool is_same_text(const char *a, const char *b)
{
    for (; *a && *b && (*a | 0x20) == (*b | 0x20); a++)
        b++;
    return !*a && !*b;
}

bool clause_allows(const struct clause *clause, const struct release *release)
{
    const struct release *named = &clause->release;
    if (clause->comparator != COMPARE_SAME_TEXT && !release->numbers.len)
        return false;
    switch (clause->comparator) {
    case COMPARE_SAME_TEXT: return is_same_text(release->text, named->text);
    case COMPARE_COMPATIBLE:
        return compare_public(release, named) >= 0 && !compare_numbers(release, named, named->numbers.len - 1);
    case COMPARE_EQUAL: return is_equal(clause, release);
    case COMPARE_UNEQUAL: return !is_equal(clause, release);
    case COMPARE_AT_MOST: return compare_public(release, named) <= 0;
    case COMPARE_AT_LEAST: return compare_public(release, named) >= 0;
    case COMPARE_BELOW: return is_below(release, named);
    case COMPARE_ABOVE: return is_above(release, named);
    }
    return false;
}

const char *clause_text(struct arena *arena, const struct clause *clause)
{
    return text_format(arena, "%s%s%s", signs[clause->comparator], clause->release.text, clause->wildcard ? ".*" : "");
}
