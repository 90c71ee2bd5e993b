/*
 * The nearest version of a package in which a problem is gone. The steps away from the present version grow, and the
 * last of them is bisected, so no release date is needed.
 */
#include "host/change.h"
#include "plan/bounds.h"
#include "plan/search.h"

/* What is wanted may be in a few versions only, so the steps grow slowly. */
enum { GROWTH_PERCENT = 40, FURTHER_TRIES = 3 };

enum sighting { SEEN_NOTHING, SEEN_STILL_THERE, SEEN_GONE, SEEN_BLOCKED };

struct walk {
    struct search *s;
    const struct candidate *parent;
    const struct problem *problem;
    const struct way *way;
    names versions;    /* the nearest first */
    VEC(size_t) heads; /* the places at which the first two numbers change */
    enum sighting *outcomes;
    bool lacks_wheel;  /* the version that was last resolved */
    bool must_resolve; /* its installer stages nothing else */
    bool blind;        /* its versions cannot be staged */
};

static void narrow_by(struct arena *arena, struct requirement *bounds, names requirements)
{
    struct requirement named;
    vec_each (text, requirements)
        if (requirement_parse(arena, *text, &named) && text_eq(named.key, bounds->key))
            bounds_narrow(arena, bounds, &named);
}

static void list_versions(struct walk *w, names all, const char *present)
{
    struct arena *arena = w->s->arena;
    struct release from = release_parse(arena, str_of(release_public(arena, present)));
    struct requirement bounds = {.key = w->way->package};
    narrow_by(arena, &bounds, w->way->bounds ? names_of(arena, w->way->bounds) : (names){0});
    narrow_by(arena, &bounds, w->s->wanted.requirements);
    narrow_by(arena, &bounds, w->s->wanted.constraints);
    for (size_t i = 0; i < all.len; i++) {
        const char *version = all.items[w->way->direction == DIRECTION_LATER ? i : all.len - 1 - i];
        struct release release = release_parse(arena, str_of(version));
        if (release_compare(&release, &from) * w->way->direction <= 0 || !requirement_allows(arena, &bounds, version))
            continue;
        bool is_head =
            !w->versions.len || version_compare_series(version, version_head(arena, vec_last(w->versions), 2));
        if (is_head && w->heads.len && w->heads.len == w->way->most_series)
            break;
        if (is_head)
            vec_push(arena, &w->heads, w->versions.len);
        vec_push(arena, &w->versions, version);
    }
    w->outcomes = arena_array(arena, enum sighting, w->versions.len);
}

static struct candidate *candidate_at(struct walk *w, size_t place, const char *summary)
{
    struct candidate *c = candidate_choosing(
        w->s, w->parent, (struct choice){w->way->package, w->versions.items[place], w->way->direction});
    bool resolved = candidate_resolve(w->s, c, summary);
    w->lacks_wheel = c->resolution.failure == INSTALL_NO_WHEEL && text_eq(c->resolution.subject, w->way->package);
    if (!resolved)
        return NULL;
    unsigned effort = search_effort_of(w->s, c->resolution.moves, false);
    if (w->s->effort + effort >= w->s->effort_limit) {
        search_obstruct(w->s, summary, "that is too large a download to try");
        return NULL;
    }
    if (!candidate_check(w->s, c))
        return NULL;
    if (c->judged && !w->problem->in_files)
        candidate_import(w->s, c, names_of(w->s->arena, w->problem->target));
    return c;
}

/* Several things may be wanted of one provider, and the version has to have them all. */
static bool persists(const struct walk *w, const struct outlook *outlook)
{
    const struct problem *problem = w->problem;
    if ((problem->code == CODE_GPU_ARCH_UNSUPPORTED || problem->code == CODE_DRIVER_TOO_OLD) &&
        names_has(&outlook->off_gpu, problem->target))
        return true;
    vec_each (other, w->parent->outlook->problems)
        if (other->stops_import && other->in_files && text_eq(other->target, problem->target) &&
            text_eq(other->provider, problem->provider) && text_eq(other->importer, problem->importer) &&
            outlook_has(outlook, other))
            return true;
    return outlook_has(outlook, problem);
}

static enum install_failure add_staged(struct walk *w, staged_list *list, move_list moves)
{
    struct resolution made_up = {.order = w->parent->resolution.order, .moves = moves};
    if (!moves.len)
        return INSTALL_OK;
    struct staged staged = installer_stage(w->s->planner->session, &made_up);
    search_note_failure(w->s, staged.failure, staged.obstacle);
    w->must_resolve |= staged.failure == INSTALL_UNSUPPORTED;
    vec_push(w->s->arena, list, staged);
    return staged.failure;
}

static enum install_failure stage_wheel(struct walk *w, size_t place, staged_list *staged)
{
    struct search *s = w->s;
    const struct judge *judge = &s->planner->judge;
    const struct package *installed = packages_named(s->plan->packages->python, w->way->package);
    move_list one = {0};
    vec_push(s->arena, &one, {w->way->package, installed ? installed->version : NULL, w->versions.items[place]});
    judge->progress(judge->context, text_format(s->arena, "reading %s %s", w->way->package, w->versions.items[place]));
    search_effort_of(s, one, true);
    s->effort += EFFORT_CHECK;
    return add_staged(w, staged, one);
}

/* What the files show needs only the one wheel, and no resolution. */
static enum sighting look_at_wheel(struct walk *w, size_t place)
{
    const struct judge *judge = &w->s->planner->judge;
    move_list others = {0};
    staged_list staged = {0};
    struct outlook outlook = {0};
    vec_each (move, w->parent->resolution.moves)
        if (!text_eq(move->key, w->way->package))
            vec_push(w->s->arena, &others, *move);
    enum install_failure failure = add_staged(w, &staged, others);
    if (failure || (failure = stage_wheel(w, place, &staged)))
        return failure == INSTALL_NO_WHEEL ? SEEN_STILL_THERE : SEEN_BLOCKED;
    judge->check(judge->context, staged, w->problem->target, &outlook);
    return persists(w, &outlook) ? SEEN_STILL_THERE : SEEN_GONE;
}

static bool has_word(struct str text, const char *word)
{
    size_t len = strlen(word);
    for (struct str at = text; (at = str_find(at, word)).ptr; at = str_drop(at, len))
        if ((at.ptr == text.ptr || !is_name_char(at.ptr[-1])) && (at.len == len || !is_name_char(at.ptr[len])))
            return true;
    return false;
}

/* Native code may hold a name packed. */
static bool may_define(const char *top, const char *name)
{
    struct arena scratch = {0};
    struct buffer room = {.arena = &scratch};
    os_entries tree = os_list_tree(&scratch, top);
    bool may = false;
    vec_each (entry, tree) {
        may = may || has_word(str_of(path_name(entry->name)), name) || is_native_file(str_of(entry->name));
        if (may || !(text_ends(entry->name, ".py") || text_ends(entry->name, ".pyi")))
            continue;
        may = os_read(path_join(&scratch, top, entry->name), FS_TEXT_LIMIT, &room) ||
              has_word((struct str){room.ptr, room.len}, name);
    }
    arena_release(&scratch);
    return may;
}

/* A lazy package hides its names from a check. One that nowhere spells the name needs no import to be passed over. */
static enum sighting look_for_name(struct walk *w, size_t place)
{
    staged_list staged = {0};
    enum install_failure failure = stage_wheel(w, place, &staged);
    return !failure && !may_define(staged.items[0].top, w->problem->wanted) ? SEEN_STILL_THERE : SEEN_NOTHING;
}

static enum sighting look_at_candidate(struct walk *w, size_t place)
{
    const struct candidate *c = candidate_at(w, place, NULL);
    w->blind |= c && !c->judged;
    if (w->lacks_wheel)
        return SEEN_STILL_THERE;
    return !c || !c->judged ? SEEN_BLOCKED : persists(w, c->outlook) ? SEEN_STILL_THERE : SEEN_GONE;
}

/* A version that other requirements rule out ends the walk as a good one does: so are most beyond it. */
static bool goes_on(struct walk *w, size_t place)
{
    if (!w->outcomes[place] && !search_is_over(w->s) && !w->blind) {
        if (w->problem->in_files && w->problem->provider && !w->must_resolve)
            w->outcomes[place] = look_at_wheel(w, place);
        else if (w->problem->wanted && text_eq(w->problem->provider, w->way->package) && !w->must_resolve)
            w->outcomes[place] = look_for_name(w, place);
        if (!w->outcomes[place] || w->must_resolve)
            w->outcomes[place] = look_at_candidate(w, place);
    }
    return w->outcomes[place] == SEEN_STILL_THERE;
}

/* The place of the first version at which the walk ends, or the number of versions. */
static size_t find_end(struct walk *w)
{
    size_t passed = 0, head = 0;
    while (head < w->heads.len && goes_on(w, w->heads.items[head])) {
        passed = head + 1;
        head += 1 + head * GROWTH_PERCENT / 100;
        head = head >= w->heads.len && passed < w->heads.len ? w->heads.len - 1 : head;
    }
    for (head = head < w->heads.len ? head : w->heads.len; passed < head;) {
        size_t middle = (passed + head) / 2;
        if (goes_on(w, w->heads.items[middle]))
            passed = middle + 1;
        else
            head = middle;
    }
    /* A patch release seldom makes the difference, so the last of the series before is tried first. */
    size_t end = head < w->heads.len ? w->heads.items[head] : w->versions.len,
           start = head ? w->heads.items[head - 1] + 1 : 0;
    for (size_t middle = end - 1; start < end; middle = (start + end) / 2) {
        if (goes_on(w, middle))
            start = middle + 1;
        else
            end = middle;
    }
    return end;
}

static const char *summary_at(const struct walk *w, size_t place)
{
    return text_format(w->s->arena, "move %s %s to %s, the nearest version without this problem", w->way->package,
                       w->way->direction == DIRECTION_LATER ? "forward" : "back", w->versions.items[place]);
}

static struct candidate *with_reason(const struct walk *w, struct candidate *c, const char *summary)
{
    if (c)
        vec_push(w->s->arena, &c->reasons, {summary, *w->problem, names_of(w->s->arena, w->way->package)});
    return c;
}

/* Only applying it can tell. Going back, the next round takes the next step. */
static struct candidate *guess(struct walk *w, const char *present)
{
    size_t place = w->versions.len - 1;
    for (size_t i = w->heads.len; w->way->direction == DIRECTION_EARLIER && i--;)
        if (version_compare_series(w->versions.items[w->heads.items[i]], version_head(w->s->arena, present, 2)))
            place = w->heads.items[i];
    return with_reason(w, candidate_at(w, place, w->way->summary), w->way->summary);
}

static struct candidate *settle_from(struct walk *w, size_t place)
{
    for (unsigned tries = 0; tries < FURTHER_TRIES && place < w->versions.len && !search_is_over(w->s); tries++) {
        const char *attempt = text_format(w->s->arena, "move to %s %s", w->way->package, w->versions.items[place]);
        struct candidate *c = candidate_at(w, place, tries ? NULL : attempt);
        if (c && (!c->judged || !persists(w, c->outlook)))
            return with_reason(w, c, summary_at(w, place));
        size_t next = w->versions.len;
        for (size_t i = w->heads.len; i-- && w->heads.items[i] > place;)
            next = w->heads.items[i];
        place = next;
    }
    return NULL;
}

/* Why the package has to stay, or NULL. */
static const char *what_holds(const struct search *s, const char *key)
{
    const struct package *installed = packages_named(s->plan->packages->python, key);
    return names_has(&s->wanted.keep, key)                   ? "that package is to be kept"
           : installed && !is_from_index(s->plan, installed) ? "that package did not come from a package index"
                                                             : NULL;
}

struct candidate *follow_versions(struct search *s, const struct candidate *parent, const struct problem *problem,
                                  const struct way *way)
{
    struct walk w = {s, parent, problem, way};
    const struct choice *earlier = candidate_choice(parent, way->package);
    const char *present = candidate_version(s, parent, way->package), *held = what_holds(s, way->package);
    if (held && way->direction == DIRECTION_EARLIER)
        search_obstruct(s, text_format(s->arena, "move to another version of %s", way->package), held);
    if (held || !present || (earlier && earlier->direction != way->direction))
        return NULL;
    struct available available = installer_versions(s->planner->session, way->package);
    search_note_failure(s, available.failure, available.obstacle);
    if (available.failure)
        search_obstruct(s, text_format(s->arena, "move to another version of %s", way->package), available.obstacle);
    list_versions(&w, available.versions, present);
    if (!w.versions.len || (way->only_if_last_helps && goes_on(&w, w.versions.len - 1)))
        return NULL;
    size_t end = find_end(&w);
    if (end == w.versions.len && !way->only_if_last_helps)
        search_obstruct(s, way->summary, "the versions that were tried have the same problem");
    return w.blind ? guess(&w, present) : settle_from(&w, end);
}
