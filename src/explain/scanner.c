#include "explain/scanner.h"

#include "explain/build_log.h"

#include <stdlib.h>

enum {
    WINDOW = 1 << 19,
    HISTORY = 1 << 15, /* for the traceback */
    REACH = 2048,      /* of a match, to either side of its key */
    BUCKET_BITS = 16,
    BATCH = 16,
};

struct batch {
    struct arena arena;
    hit_list hits;
    uint64_t prints[BATCH];
};

/* A pattern with its first distinct matches, and its latest: the error that ends a program follows its warnings. */
struct watch {
    const struct pattern *pattern;
    const struct signature *signature;
    struct watch *next; /* in the bucket */
    struct batch first, earlier, latest;
    uint64_t left_out;
};

struct scanner {
    struct arena *arena;
    VEC(struct watch *) watches;
    uint64_t recent; /* the last KEY_LEN letters */
    uint64_t lines, dropped, count;
    size_t len, done;
    const char *first_error;
    char folded[256];
    bool occupied[1 << BUCKET_BITS]; /* small enough to stay in the processor's cache */
    struct watch *buckets[1 << BUCKET_BITS];
    char window[WINDOW];
};

static size_t bucket_of(uint64_t key)
{
    return (size_t)(key * 0x9e3779b97f4a7c15u >> (64 - BUCKET_BITS));
}

static void add_watch(struct scanner *s, const struct signature *signature, const struct pattern *pattern)
{
    struct watch *watch = arena_new(s->arena, struct watch);
    size_t bucket = bucket_of(pattern->key);
    watch->pattern = pattern;
    watch->signature = signature;
    watch->next = s->buckets[bucket];
    s->buckets[bucket] = watch;
    s->occupied[bucket] = true;
    vec_push(s->arena, &s->watches, watch);
}

struct scanner *scanner_start(struct arena *arena, signature_list signatures)
{
    struct scanner *s = arena_new(arena, struct scanner);
    s->arena = arena;
    for (size_t c = 0; c < countof(s->folded); c++)
        s->folded[c] = fold((char)c);
    vec_each (signature, signatures)
        vec_each (pattern, signature->patterns)
            if (pattern->key)
                add_watch(s, signature, pattern);
    return s;
}

static uint64_t fingerprint(const struct match *match, bool in_source)
{
    uint64_t hash = in_source;
    for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
        hash = hash * 31 + 1;
        for (size_t i = 0; i < match->slots[slot].len; i++)
            hash = hash * 0x100000001b3u + (uint8_t)match->slots[slot].ptr[i];
    }
    return hash;
}

static bool holds(const struct batch *batch, uint64_t print)
{
    for (size_t i = 0; i < batch->hits.len; i++)
        if (batch->prints[i] == print)
            return true;
    return false;
}

static struct batch *batch_with_room(struct watch *watch)
{
    if (watch->first.hits.len < BATCH)
        return &watch->first;
    if (watch->latest.hits.len == BATCH) {
        watch->left_out += watch->earlier.hits.len;
        arena_release(&watch->earlier.arena);
        watch->earlier = watch->latest;
        watch->latest = (struct batch){0};
    }
    return &watch->latest;
}

static void try_watch(struct scanner *s, struct watch *watch, size_t at)
{
    struct str window = {s->window, s->len};
    size_t from = at > REACH ? at - REACH : 0;
    struct match match;
    if (!pattern_match(watch->pattern, str_drop(str_take(window, at + REACH), from), at - from, &match))
        return;
    match.start += from;
    match.end += from;
    uint64_t print = fingerprint(&match, hit_is_in_source(window, &match));
    if (holds(&watch->first, print) || holds(&watch->earlier, print) || holds(&watch->latest, print))
        return;
    struct batch *batch = batch_with_room(watch);
    struct hit *hit = hit_new(&batch->arena, window, &match);
    batch->prints[batch->hits.len] = print;
    hit->signature = watch->signature;
    hit->line = s->lines + 1;
    hit->offset = s->dropped + at;
    hit->order = s->count++;
    vec_push(&batch->arena, &batch->hits, hit);
}

static void try_key(struct scanner *s, uint64_t key, size_t at)
{
    for (struct watch *watch = s->buckets[bucket_of(key)]; watch; watch = watch->next)
        if (watch->pattern->key == key)
            try_watch(s, watch, at);
}

/* The word is too common to be taken as loosely as others are. */
static bool ends_class(const struct scanner *s, size_t at)
{
    size_t len = strlen("Error");
    return at > len && fold(s->window[at - len - 1]) &&
           str_starts(str_drop((struct str){s->window, s->len}, at - len), "Error: ");
}

static void scan_to(struct scanner *s, size_t end)
{
    uint64_t recent = s->recent, lines = s->lines;
    struct str error =
        s->first_error ? (struct str){0} : build_log_error((struct str){s->window, s->len}, s->done, end);
    if (error.len)
        s->first_error = one_line(s->arena, error);
    for (size_t at = s->done; at < end; at++) {
        uint8_t letter = (uint8_t)s->folded[(uint8_t)s->window[at]];
        lines += s->window[at] == '\n';
        /* Without a branch, as blanks fall where no processor can predict them. */
        recent = recent << (8 * (letter != 0)) | letter;
        bool may_be_class = recent << 24 == CLASS_KEY << 24;
        if (!(s->occupied[bucket_of(recent)] | may_be_class) || !letter)
            continue;
        s->lines = lines;
        try_key(s, recent, at + 1);
        if (may_be_class && ends_class(s, at + 1))
            try_key(s, CLASS_KEY, at + 1);
    }
    s->recent = recent;
    s->lines = lines;
    s->done = end;
}

void scanner_add(struct scanner *s, struct str text)
{
    while (text.len) {
        struct str part = str_take(text, WINDOW - s->len);
        memcpy(s->window + s->len, part.ptr, part.len);
        s->len += part.len;
        text = str_drop(text, part.len);
        if (s->len < WINDOW)
            return;
        scan_to(s, WINDOW - REACH);
        s->done = HISTORY;
        s->len = HISTORY + REACH;
        s->dropped += WINDOW - s->len;
        memmove(s->window, s->window + WINDOW - s->len, s->len);
    }
}

const char *scanner_first_error(const struct scanner *s)
{
    return s->first_error;
}

static int by_order(const void *a, const void *b)
{
    return (*(struct hit *const *)a)->order < (*(struct hit *const *)b)->order ? -1 : 1;
}

hit_list scanner_finish(struct scanner *s)
{
    hit_list hits = {0};
    scan_to(s, s->len);
    vec_each (watch, s->watches) {
        struct batch *batches[] = {&(*watch)->first, &(*watch)->earlier, &(*watch)->latest};
        if ((*watch)->left_out)
            (*watch)->earlier.hits.items[0]->left_out = (*watch)->left_out;
        for (size_t i = 0; i < countof(batches); i++) {
            vec_each (hit, batches[i]->hits)
                vec_push(s->arena, &hits, *hit);
            arena_adopt(s->arena, &batches[i]->arena);
        }
    }
    if (hits.len)
        qsort(hits.items, hits.len, sizeof(struct hit *), by_order);
    return hits;
}
