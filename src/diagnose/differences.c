/* What differs between two snapshots, and which of that accounts for a finding that only one of them has. */
#include "diagnose/snapshot.h"

/* One thing that either side has. Sides are alike if their `values` are. */
struct trait {
    struct difference shown;
    const char *values[2], *via[2], *package[2];
    bool wanted[2];
};

struct comparison {
    struct arena *arena;
    const struct snapshot *sides[2];
    VEC(struct trait *) traits;
    struct map by_name; /* as a finding's `involves` has them */
};

static const char *trait_name(struct arena *arena, enum aspect aspect, const char *name)
{
    return text_concat(arena, str_of(aspect_name(aspect)), ":", str_of(name));
}

static struct trait *note(struct comparison *c, size_t side, enum aspect aspect, const char *name, const char *value,
                          const char *shown)
{
    void **known = map_at(c->arena, &c->by_name, str_of(trait_name(c->arena, aspect, name)));
    struct trait *trait = *known;
    if (!trait) {
        *known = trait = arena_new(c->arena, struct trait);
        trait->shown = (struct difference){aspect, name};
        vec_push(c->arena, &c->traits, trait);
    }
    if (!trait->values[side]) {
        trait->values[side] = value;
        *(side ? &trait->shown.b : &trait->shown.a) = shown;
    }
    trait->wanted[side] = true;
    return trait;
}

/* An environment is the same one wherever it lies. */
static const char *anywhere(struct arena *arena, const struct snapshot *side, const char *text)
{
    if (side->prefix && strlen(side->prefix) > strlen("/usr"))
        text = text_replace(arena, text, side->prefix, "$PREFIX");
    return side->home && strlen(side->home) > 1 ? text_replace(arena, text, side->home, "~") : text;
}

/* Many packages have an extension of the same name. */
static void note_library(struct comparison *c, size_t side, const struct listed_object *object)
{
    const char *path = object->path, *name = path && !text_starts(object->name, "lib") && path_in_site(path) != path
                                                 ? path_in_site(path)
                                                 : object->name;
    if (!path && text_eq(object->when, "optional"))
        return;
    struct trait *trait = note(c, side, ASPECT_LIBRARY, name, object->identity ? object->identity : path, path);
    trait->via[side] = object->via;
    trait->package[side] = object->package;
}

/* Such as "8 x A100, T400". NULL if there are none. */
static const char *count_gpus(struct arena *arena, records gpus)
{
    names all = {0}, kinds = {0};
    vec_each (gpu, gpus)
        vec_push(arena, &all, gpu->items[0].text);
    names_sort(&all);
    for (size_t first = 0, end = 1; first < all.len; first = end++) {
        while (end < all.len && text_eq(all.items[first], all.items[end]))
            end++;
        vec_push(arena, &kinds,
                 end - first > 1 ? text_format(arena, "%zu x %s", end - first, all.items[first]) : all.items[first]);
    }
    return kinds.len ? names_join(arena, kinds, ", ") : NULL;
}

static void note_side(struct comparison *c, size_t side)
{
    const struct snapshot *snapshot = c->sides[side];
    vec_each (variable, snapshot->variables)
        if (variable->text)
            note(c, side, ASPECT_VARIABLE, variable->label, anywhere(c->arena, snapshot, variable->text),
                 variable->text);
    note(c, side, ASPECT_DRIVER, "driver", snapshot->driver, snapshot->driver);
    const char *cards = count_gpus(c->arena, snapshot->gpus);
    note(c, side, ASPECT_GPU, "gpu", cards, cards);
    note(c, side, ASPECT_PYTHON, "python", snapshot->python, snapshot->python);
    vec_each (package, snapshot->packages)
        note(c, side, ASPECT_PACKAGE, package->label, package->text, package->text);
    vec_each (verdict, snapshot->verdicts)
        vec_each (object, verdict->objects)
            note_library(c, side, object);
}

static bool differs(const struct trait *trait)
{
    return trait && trait->values[0] != trait->values[1] && !text_eq(trait->values[0], trait->values[1]);
}

static struct trait *trait_of(const struct comparison *c, enum aspect aspect, const char *name)
{
    return name ? map_get(&c->by_name, str_of(trait_name(c->arena, aspect, name))) : NULL;
}

static bool decides(struct trait *trait)
{
    return differs(trait) && (trait->shown.decisive = true);
}

/* A library differs because of the variable that leads to it, or of the package that brings it. */
static bool blame(struct comparison *c, struct trait *trait)
{
    if (!decides(trait))
        return false;
    for (size_t side = 0; side < 2 && trait->shown.aspect == ASPECT_LIBRARY; side++) {
        decides(trait_of(c, ASPECT_VARIABLE, trait->via[side]));
        decides(trait_of(c, ASPECT_PACKAGE, trait->package[side]));
    }
    return trait->shown.aspect != ASPECT_LIBRARY || (trait->wanted[0] && trait->wanted[1]);
}

/* Where nothing that is recorded tells them apart, the finding itself does. */
static void account_for(struct comparison *c, size_t side, const struct finding *finding)
{
    bool explained = false, any = false;
    vec_each (name, finding->involves) {
        struct trait *trait = map_get(&c->by_name, str_of(*name));
        explained |= blame(c, trait);
        any |= differs(trait);
    }
    if (explained || decides(trait_of(c, ASPECT_PACKAGE, finding->package)) || any)
        return;
    const char *name = finding->libraries.len ? finding->libraries.items[0]
                       : finding->package     ? finding->package
                                              : finding->key;
    struct trait *trait = arena_new(c->arena, struct trait);
    *trait = (struct trait){{finding->libraries.len ? ASPECT_LIBRARY : ASPECT_PACKAGE, name,
                             side ? "works" : finding->message, side ? finding->message : "works", true},
                            {"", "differs"}};
    vec_push(c->arena, &c->traits, trait);
}

/* True if this side has a finding of that severity which the other has not. */
static bool account_for_side(struct comparison *c, size_t side, enum severity severity)
{
    struct map theirs = {0};
    bool any = false;
    vec_each (verdict, c->sides[!side]->verdicts)
        vec_each (finding, verdict->findings)
            if ((*finding)->severity <= severity)
                map_add(c->arena, &theirs, (*finding)->key);
    vec_each (verdict, c->sides[side]->verdicts) {
        vec_each (finding, verdict->findings) {
            if ((*finding)->severity != severity || !map_add(c->arena, &theirs, (*finding)->key))
                continue;
            account_for(c, side, *finding);
            any = true;
        }
    }
    return any;
}

static bool is_implied(const struct comparison *c, const struct trait *trait)
{
    return trait->shown.aspect == ASPECT_LIBRARY &&
           (!trait->values[0] || !trait->values[1] || differs(trait_of(c, ASPECT_PACKAGE, trait->package[0])));
}

difference_list differences_between(struct arena *arena, const struct snapshot *a, const struct snapshot *b)
{
    struct comparison c = {arena, {a, b}};
    difference_list differences = {0};
    note_side(&c, 0);
    note_side(&c, 1);
    bool by_errors = account_for_side(&c, 0, SEVERITY_ERROR);
    by_errors |= account_for_side(&c, 1, SEVERITY_ERROR);
    for (size_t side = 0; side < 2 && !by_errors; side++)
        account_for_side(&c, side, SEVERITY_WARNING);
    for (size_t turn = 0; turn < 2 * ASPECT_COUNT; turn++) {
        vec_each (each, c.traits) {
            struct trait *trait = *each;
            if (!differs(trait) || trait->shown.aspect + !trait->shown.decisive * ASPECT_COUNT != turn)
                continue;
            trait->shown.implied = !trait->shown.decisive && is_implied(&c, trait);
            vec_push(arena, &differences, trait->shown);
        }
    }
    return differences;
}
