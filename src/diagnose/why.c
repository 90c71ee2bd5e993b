/* One library: who wants it, each place tried, and the other copies. */
#include "binary/soname.h"
#include "diagnose/copies.h"
#include "diagnose/diagnose.h"

static bool is_meant(const char *name, const char *asked)
{
    name = path_name(name);
    struct str stem = soname_stem(name);
    return soname_extends(name, asked) || str_is(stem, asked) ||
           (str_starts(stem, "lib") && str_is(str_drop(stem, 3), asked));
}

static const char *outcome_text(const struct run *run, const struct attempt *attempt)
{
    static const char *const texts[] = {
        [OUTCOME_TAKEN] = "taken",
        [OUTCOME_ABSENT] = "not there",
        [OUTCOME_NOT_CACHED] = "not listed",
        [OUTCOME_LOOP] = "a loop of links",
        [OUTCOME_DANGLING] = "a dangling link",
        [OUTCOME_DENIED] = "permission denied",
    };
    if (attempt->outcome == OUTCOME_OTHER_CLASS || attempt->outcome == OUTCOME_OTHER_PROCESSOR)
        return text_format(run->arena, "built for %s", image_processor(run->arena, attempt->image));
    if (attempt->outcome == OUTCOME_REFUSED)
        return text_format(run->arena, "refused: %s", *attempt->refusal ? attempt->refusal : "damaged");
    return texts[attempt->outcome];
}

static const char *copy_text(const struct run *run, const char *path)
{
    const struct image *image = image_open(&run->plan.machine->images, path);
    if (!image)
        return "not a usable library";
    if (!image_same_processor(image, run->process->loader->native))
        return text_format(run->arena, "built for %s", image_processor(run->arena, image));
    if (process_find_file(run->process, image))
        return "loaded";
    return image_soname(image) ? text_format(run->arena, "calls itself %s", image_soname(image)) : "has no soname";
}

static void add_wanted(const struct run *run, struct story *story, struct map *seen, const struct need *need)
{
    struct fs *fs = run->plan.machine->fs;
    if (!need->name || !is_meant(need->name, path_name(story->library)))
        return;
    struct wanted wanted = {
        .name = need->name,
        .needed_by_path = need->from ? need->from->path : NULL,
        .path = need->to ? need->to->path : NULL,
        .via = via_name(need->how.via),
        .real_needed_by_path = need->from ? fs_real_directory(fs, need->from->path) : NULL,
        .real_path = need->to ? fs_real_directory(fs, need->to->path) : NULL,
        .repeats = need->how.via == VIA_LOADED ||
                   !map_add(run->arena, seen, text_format(run->arena, "%d%s", !need->to, need->name)),
    };
    vec_each (attempt, need->attempts)
        vec_push(run->arena, &wanted.tried,
                 {attempt->path, via_name(attempt->via), outcome_text(run, attempt), attempt->outcome == OUTCOME_TAKEN,
                  attempt->outcome == OUTCOME_ABSENT && attempt->via != VIA_PATH});
    vec_push(run->arena, &story->wanted, wanted);
    story->found &= need->to != NULL;
}

static names copies_meant(const struct run *run, const struct story *story)
{
    const char *asked = path_name(story->library);
    if (story->wanted.len)
        return copies_of(run, story->wanted.items[0].name, story->wanted.items[0].needed_by_path);
    return copies_of(run,
                     soname_is_library(asked)
                         ? asked
                         : text_format(run->arena, "%s%s.so", text_starts(asked, "lib") ? "" : "lib", asked),
                     NULL);
}

struct story story_of(const struct run *run, const char *library)
{
    struct story story = {.library = library, .found = true};
    struct map seen = {0};
    bool by_code = false;
    vec_each (step, run->log.loads) {
        const struct load *load = (*step)->load;
        if ((*step)->superseded || ((*step)->source == STEP_LISTED && by_code))
            continue;
        add_wanted(run, &story, &seen, &load->need);
        vec_each (object, load->tree)
            if ((*object)->load == load)
                vec_each (need, (*object)->needs)
                    add_wanted(run, &story, &seen, *need);
        by_code |= story.wanted.len && (*step)->source != STEP_LISTED;
    }
    names copies = copies_meant(run, &story);
    vec_each (path, copies)
        vec_push(run->arena, &story.copies, {*path, copy_text(run, *path)});
    return story;
}
