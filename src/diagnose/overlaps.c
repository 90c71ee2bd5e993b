#include "diagnose/overlaps.h"

enum { SHARER_LIMIT = 64, SHORTEST_WORD = 3 };

struct search {
    struct diagnosis *d;
    struct map projects;       /* of each distribution, by its record */
    struct map by_top, listed; /* the suspects, by each directory or file that they put into site-packages */
    struct map pairs, seen;
    overlap_list found;
};

const char *project_of_key(struct arena *arena, const char *key, names variant_words)
{
    names kept = {0}, words = names_split(arena, key, "-");
    vec_each (word, words) {
        bool of_variant = false;
        vec_each (pattern, variant_words)
            of_variant |= text_matches(*word, *pattern);
        names in_full = strlen(*word) == 2 ? list_of(arena, text_format(arena, "short:%s", *word)) : (names){0};
        if (!of_variant)
            vec_push(arena, &kept, in_full.len ? in_full.items[0] : *word);
    }
    return names_join(arena, kept, "-");
}

static void add_suspect(struct search *s, struct package *package)
{
    struct arena *arena = s->d->arena;
    if (package->build || !map_add(arena, &s->listed, package->record))
        return;
    package_natives(s->d->fs, package);
    vec_each (top, package->index->tops) {
        void **known = map_at(arena, &s->by_top, str_of(*top));
        package_list *sharers = *known = *known ? *known : arena_new(arena, package_list);
        if (sharers->len < SHARER_LIMIT && (!sharers->len || vec_last(*sharers) != package))
            vec_push(arena, sharers, package);
    }
}

static bool is_amiss(const struct diagnosis *d)
{
    vec_each (step, d->run->log.steps)
        if ((*step)->kind == STEP_RAISE || ((*step)->kind == STEP_NO_MODULE && (*step)->reachability == REACH_FATAL))
            return true;
    return d->run->log.stack.flawed.len || (d->problems.len && d->problems.items[0]->severity != SEVERITY_NOTE);
}

/* Reading every list of files would take longer than the rest of a check. So while nothing is amiss, the suspects are
 * the stack, a project's variants, and what is named like a target, as PyJWT is like jwt. */
static void find_suspects(struct search *s)
{
    struct diagnosis *d = s->d;
    struct map firsts = {0};
    names variant_words = list_of(d->arena, "variant-words"), likenesses = {0};
    bool amiss = is_amiss(d);
    vec_each (layer, d->run->log.stack.layers) {
        const char *key = (*layer)->package->key;
        add_suspect(s, (*layer)->package);
        if ((*layer)->named)
            vec_push(d->arena, &likenesses, text_copy(d->arena, (struct str){key, strcspn(key, "-")}));
    }
    vec_each (target, d->plan->targets)
        if (target->kind == TARGET_MODULE)
            vec_push(d->arena, &likenesses, package_key(d->arena, module_top_name(d->arena, target->name)));
    vec_each (package, d->plan->packages->python) {
        const char *project = project_of_key(d->arena, (*package)->key, variant_words);
        *map_at(d->arena, &s->projects, str_of((*package)->record)) = (void *)project;
        void **first = map_at(d->arena, &firsts, str_of(project));
        bool suspect = amiss || *first;
        if (*first)
            add_suspect(s, *first);
        *first = *first ? *first : *package;
        vec_each (word, likenesses)
            suspect |= strlen(*word) >= SHORTEST_WORD && text_has((*package)->key, *word);
        if (suspect)
            add_suspect(s, *package);
    }
}

static struct overlap *overlap_of(struct search *s, struct package *a, struct package *b)
{
    struct arena *arena = s->d->arena;
    void **known = map_at(arena, &s->pairs, str_of(text_format(arena, "%s %s", a->record, b->record)));
    if (!*known) {
        struct overlap *overlap = *known = arena_new(arena, struct overlap);
        *overlap = (struct overlap){
            .sides = {a, b},
            .variants = text_eq(map_get(&s->projects, str_of(a->record)), map_get(&s->projects, str_of(b->record)))};
        vec_push(arena, &s->found, overlap);
    }
    return *known;
}

static void look_at(struct search *s, const char *used)
{
    struct diagnosis *d = s->d;
    const char *below = used ? path_in_site(used) : NULL;
    const package_list *sharers = below != used ? map_get(&s->by_top, (struct str){below, strcspn(below, "/")}) : NULL;
    /* One package's library may be reached through another's directory, and `..`. */
    if (below != used && text_has(below, "../"))
        look_at(s, text_has(fs_real_directory(d->fs, used), "../") ? NULL : fs_real_directory(d->fs, used));
    if (!sharers || sharers->len < 2 || text_has(below, "../"))
        return;
    const char *path = fs_real_directory(d->fs, used);
    struct package *first = NULL;
    for (size_t i = map_add(d->arena, &s->seen, path) ? 0 : sharers->len; i < sharers->len; i++) {
        struct package *package = sharers->items[i];
        if (!package_lists(d->fs, package, path))
            continue;
        first = first ? first : package;
        if (text_eq(first->key, package->key))
            continue;
        struct overlap *overlap = overlap_of(s, first, package);
        vec_push(d->arena, is_native_file(str_of(path)) ? &overlap->natives : &overlap->modules, path);
    }
}

overlap_list overlaps_of(struct diagnosis *d)
{
    struct search s = {.d = d};
    if (!d->plan->packages)
        return s.found;
    find_suspects(&s);
    vec_each (object, d->run->process->objects)
        look_at(&s, (*object)->path);
    vec_each (problem, d->problems)
        if ((*problem)->failure->provider)
            look_at(&s, (*problem)->failure->provider->path);
    vec_each (module, d->run->log.imports)
        if (!(*module)->in_stdlib)
            look_at(&s, (*module)->file.path);
    return s.found;
}
