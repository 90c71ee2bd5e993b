/* From single messages to causes: narrows each to its most exact signature, then merges. */
#include "explain/topic.h"

enum { NARROWINGS = 4, NEIGHBOURS = 8, SAME_MESSAGE = 2000 };

static bool fits(const struct topic *topic, const char *value, const char *wildcard)
{
    struct arena *arena = topic->machine->arena;
    wildcard = text_has(wildcard, "{") ? topic_fill(topic, wildcard, false) : wildcard;
    if (!value || !wildcard)
        return false;
    return wildcard[0] == '@' ? list_has(wildcard + 1, str_of(value))
                              : text_matches(text_lower(arena, value), text_lower(arena, wildcard));
}

/* The name of a value, then the wildcards of which one must match it. `found` names the signatures in the log. */
static bool holds(const struct topic *topic, const struct map *found, names test)
{
    if (test.len < 2)
        return false;
    if (text_eq(test.items[0], "not"))
        return !holds(topic, found, names_after(test, 1));
    bool seen = text_eq(test.items[0], "seen");
    const char *value = seen ? NULL : topic_value(topic, str_of(test.items[0]));
    for (size_t i = 1; i < test.len; i++)
        if (seen ? map_get(found, str_of(test.items[i])) != NULL : fits(topic, value, test.items[i]))
            return true;
    return false;
}

static bool names_entry(struct str entries, const char *name)
{
    while (entries.len)
        if (str_is(str_cut(&entries, ' '), name))
            return true;
    return false;
}

static bool applies(const struct topic *topic, const struct map *found, const char *condition)
{
    struct arena *arena = topic->machine->arena;
    struct str tests = str_of(condition);
    if (!names_entry(str_cut(&tests, ':'), topic->signature->name))
        return false;
    while (tests.len)
        if (!holds(topic, found, names_words(arena, text_copy(arena, str_cut(&tests, '&')))))
            return false;
    return true;
}

static const struct signature *narrower(const struct topic *topic, signature_list signatures, const struct map *found)
{
    vec_each (signature, signatures)
        vec_each (condition, signature->conditions)
            if (applies(topic, found, *condition))
                return signature;
    return NULL;
}

static const struct signature *narrowest(struct topic alone, signature_list signatures, const struct map *found,
                                         struct hit *hit)
{
    alone.signature = hit->signature;
    alone.hits = (hit_list){&hit, 1, 1};
    const struct signature *next;
    for (size_t i = 0; i < NARROWINGS && (next = narrower(&alone, signatures, found)); i++)
        alone.signature = next;
    return alone.signature;
}

static void add_hit(struct topic blank, topic_list *topics, const struct signature *signature, struct hit *hit)
{
    struct machine *machine = blank.machine;
    size_t i = 0;
    while (i < topics->len && topics->items[i].signature != signature)
        i++;
    if (i == topics->len)
        vec_push(machine->arena, topics, {.machine = machine, .setting = blank.setting, .signature = signature});
    vec_push(machine->arena, &topics->items[i].hits, hit);
}

static bool shares_line(const struct hit *hit, hit_list others)
{
    vec_each (other, others)
        if ((*other)->line == hit->line && (*other)->offset < hit->offset + SAME_MESSAGE &&
            hit->offset < (*other)->offset + SAME_MESSAGE)
            return true;
    return false;
}

static bool only_warns(const struct topic *topic)
{
    vec_each (hit, topic->hits)
        if (!(*hit)->warns)
            return false;
    return true;
}

/* An exception about a name that one package wants of another, which no warning about something else explains. */
static bool stands_alone(const struct topic *topic)
{
    return !only_warns(topic) && signature_field(topic->hits.items[0]->signature, "provider") &&
           !text_eq(topic_value(topic, str_of("asker")), "itself");
}

/* A failure, though its entry is too unsure of the cause to be an error. */
static bool is_vague_failure(const struct topic *topic)
{
    return text_eq(signature_field(topic->signature, "severity"), "warning") &&
           signature_field(topic->signature, "after") && !only_warns(topic);
}

static bool is_effect_of(const struct topic *topic, const struct topic *cause)
{
    const char *after = signature_field(topic->signature, "after");
    struct str codes = str_of(signature_field(cause->signature, "codes"));
    bool earlier = cause->signature < topic->signature, error = !signature_field(cause->signature, "severity");
    if (error && topic->hits.len && only_warns(cause) && stands_alone(topic))
        error = false;
    if (after && text_among(cause->signature->name, after))
        return true;
    if (after && earlier &&
        (str_among(str_cut(&codes, ' '), after) || (error && text_among("*", after)) ||
         ((error || is_vague_failure(cause)) && text_among("**", after))))
        return true;
    vec_each (hit, topic->hits)
        if (!shares_line(*hit, cause->hits))
            return false;
    return earlier;
}

static struct topic *cause_of(const struct topic *topic, topic_list topics)
{
    vec_each (other, topics)
        if (other != topic && other->hits.len && is_effect_of(topic, other))
            return other;
    return NULL;
}

static topic_list without_effects(struct arena *arena, topic_list topics)
{
    vec_each (topic, topics) {
        struct topic *cause = cause_of(topic, topics);
        if (!cause)
            continue;
        vec_each (hit, topic->hits)
            vec_push(arena, &cause->effects, *hit);
        vec_each (hit, topic->effects)
            vec_push(arena, &cause->effects, *hit);
        topic->hits.len = 0;
    }
    bool stopped = false;
    vec_each (topic, topics)
        stopped |= topic->hits.len && stands_alone(topic) && !signature_field(topic->signature, "severity");
    topic_list causes = {0};
    vec_each (topic, topics) {
        topic->survived = stopped && only_warns(topic);
        if (topic->hits.len)
            vec_push(arena, &causes, *topic);
    }
    return causes;
}

static const char *speaker_of(const struct topic *topic, hit_list hits)
{
    vec_each (hit, hits) {
        const struct signature *signature = (*hit)->signature;
        if (!signature_field(signature, "codes") && signature_field(signature, "module") &&
            shares_line(*hit, topic->hits))
            return signature_field(signature, "module");
    }
    return NULL;
}

/* Of "import {name}" and "import module {name}", only the longer wording has read the message rightly. */
static bool is_cut_short(hit_list hits, size_t index)
{
    const struct hit *hit = hits.items[index];
    for (size_t i = index > NEIGHBOURS ? index - NEIGHBOURS : 0; i < hits.len && i <= index + NEIGHBOURS; i++) {
        const struct hit *other = hits.items[i];
        if (other->signature == hit->signature && other->line == hit->line &&
            text_starts(other->matched, hit->matched) && other->matched[strlen(hit->matched)] == ' ')
            return true;
    }
    return false;
}

topic_list topics_of(struct machine *machine, signature_list signatures, const struct setting *setting)
{
    struct topic blank = {.machine = machine, .setting = setting};
    hit_list hits = setting->hits;
    topic_list said = {0}, listed = {0};
    struct map found = {0};
    vec_each (hit, hits)
        map_add(machine->arena, &found, (*hit)->signature->name);
    vec_each (hit, hits) {
        if (is_cut_short(hits, (size_t)(hit - hits.items)))
            continue;
        const struct signature *signature = narrowest(blank, signatures, &found, *hit);
        if (signature_field(signature, "codes"))
            add_hit(blank, (*hit)->in_source ? &listed : &said, signature, *hit);
    }
    topic_list topics = without_effects(machine->arena, said.len ? said : listed);
    vec_each (topic, topics)
        topic->speaker = speaker_of(topic, hits);
    return topics;
}
