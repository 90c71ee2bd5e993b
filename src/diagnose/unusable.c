/* library-unusable: the file is there, and the loader cannot use it. */
#include "diagnose/family.h"

static const char *flaw_outside_elf(struct diagnosis *d, const struct attempt *attempt)
{
    static const char *const systems[] = {[IMAGE_ELF] = "Linux", [IMAGE_PE] = "Windows", [IMAGE_MACHO] = "macOS"};
    const struct image *image = attempt->image;
    if (image->format == IMAGE_OTHER)
        return "is not a library";
    if (image->format != d->run->process->loader->native->format)
        return text_format(d->arena, "is built for %s", systems[image->format]);
    if (image->pe ? image->pe->damage == PE_CUT_SHORT : image->macho->damage == MACHO_CUT_SHORT)
        return "is truncated";
    if (image->pe ? image->pe->damage == PE_PAST_LIMITS : image->macho->damage == MACHO_PAST_LIMITS)
        return "has more or longer entries than whyload reads";
    return image_is_sound(image) ? text_format(d->arena, "is refused: %s", attempt->refusal) : "is damaged";
}

static const char *content_flaw(struct diagnosis *d, const struct attempt *attempt)
{
    const struct image *image = attempt->image;
    struct str start = str_take(image->file->mapping, 512);
    if (image->error)
        return text_format(d->arena, "cannot be read: %s", file_error_text(image->error));
    if (!start.len)
        return "is an empty file";
    if (str_starts(start, "version https://git-lfs"))
        return "is a Git LFS pointer, not the library itself";
    if (d->run->process->loader->native->format != IMAGE_ELF)
        return flaw_outside_elf(d, attempt);
    if (str_starts(start, "MZ") || str_starts(start, "\xcf\xfa\xed\xfe") || str_starts(start, "\xca\xfe\xba\xbe"))
        return text_format(d->arena, "is built for %s", *start.ptr == 'M' ? "Windows" : "macOS");
    if (str_has(start, "GROUP") || str_has(start, "INPUT"))
        return "is a text file for the linker, not a library";
    if (!str_starts(start, "\177ELF"))
        return "is not a library";
    if (image->elf.damage == ELF_CUT_SHORT)
        return text_format(d->arena, "is truncated: it has %llu of at least %llu bytes",
                           (unsigned long long)image->elf.file.len, (unsigned long long)image->elf.full_size);
    if (image->elf.damage)
        return image->elf.damage == ELF_PAST_LIMITS ? "has more or longer entries than whyload reads" : "is damaged";
    if (text_starts(attempt->refusal, "failed to map"))
        return "lies on a disk that is mounted noexec, where no code may run";
    return text_starts(attempt->refusal, "CPU") ? "needs a newer processor"
                                                : text_format(d->arena, "is refused: %s", attempt->refusal);
}

static const char *flaw(struct diagnosis *d, const struct attempt *attempt)
{
    switch (attempt->outcome) {
    case OUTCOME_DANGLING:
        return text_format(d->arena, "is a link to %s, which does not exist", fs_link_target(d->fs, attempt->path));
    case OUTCOME_LOOP: return "is a link that leads back to itself";
    case OUTCOME_DENIED:
        return fs_exists(d->fs, attempt->path) || attempt->via == VIA_PATH ? "may not be read by this user" : NULL;
    case OUTCOME_OTHER_CLASS:
    case OUTCOME_OTHER_PROCESSOR:
        return text_format(d->arena, "is built for %s, and this program for %s",
                           image_processor(d->arena, attempt->image),
                           image_processor(d->arena, d->run->process->loader->native));
    case OUTCOME_REFUSED: return content_flaw(d, attempt);
    default: return NULL;
    }
}

static const struct attempt *flawed_attempt(struct diagnosis *d, const struct need *need)
{
    if (need->attempts.len && vec_last(need->attempts).outcome == OUTCOME_REFUSED)
        return &vec_last(need->attempts);
    vec_each (attempt, need->attempts)
        if (flaw(d, attempt))
            return attempt;
    return NULL;
}

static void report_other_libc(struct diagnosis *d, struct load_problem *problem)
{
    const char *path = problem->failure->object->path;
    bool musl = text_has(load_problem_subject(problem), "musl");
    struct finding *finding = diagnosis_add(
        d, CAUSE(library_unusable, .path = path), problem->severity, "%s is built for %s, and this system uses %s",
        path_name(path), musl ? "the musl C library (Alpine Linux)" : "glibc", musl ? "glibc" : "musl");
    finding_claim_one(d, finding, problem);
}

static void report_flaw(struct diagnosis *d, struct load_problem *problem, const struct attempt *attempt)
{
    const char *path = fs_real_directory(d->fs, attempt->path);
    struct package *owner = packages_owner(d->plan->packages, path);
    load_problem_list problems = {0};
    substitute_list cure = {0};
    vec_push(d->arena, &problems, problem);
    names fit = attempt->via == VIA_PATH
                    ? (names){0}
                    : copies_fit(d->run, load_problem_subject(problem), path, toolkit_wanted(d->run, problem));
    bool skipped = attempt->outcome == OUTCOME_OTHER_CLASS || attempt->outcome == OUTCOME_OTHER_PROCESSOR;
    if (fit.len && skipped && !owner)
        return;
    if (fit.len && problem->severity != SEVERITY_NOTE) {
        vec_push(d->arena, &cure, {problem->failure->need->name, fit.items[0]});
        cure.len = what_if_substituted(&d->prover, &cure, problems) ? cure.len : 0;
    }
    struct plan hidden = *d->plan;
    vec_push(d->arena, &hidden.substitutes, {NULL, attempt->path});
    bool shadows =
        cure.len && !owner && attempt->outcome == OUTCOME_REFUSED && what_if_cures(&d->prover, hidden, problems);
    struct cause cause = shadows ? CAUSE(library_shadowed, .rival.cure = cure)
                                 : CAUSE(library_unusable, .path = path, .cure = cure,
                                         .flaw = text_starts(attempt->refusal, "failed to map") ? FLAW_NO_EXECUTION
                                                 : attempt->outcome == OUTCOME_DENIED           ? FLAW_NO_ACCESS
                                                                                                : FLAW_IN_FILE);
    struct finding *finding =
        diagnosis_add(d, cause, problem->severity, shadows ? "%s %s, and it hides a good copy" : "%s %s",
                      load_problem_subject(problem), flaw(d, attempt));
    finding_claim(d, finding, problems);
    if (attempt->via == VIA_PATH)
        show_file(d, finding, EVIDENCE_FILE, path);
    else
        show_file_found(d, finding, EVIDENCE_FILE, path, attempt);
    if (cure.len)
        show_file(d, finding, EVIDENCE_GOOD_COPY, cure.items[0].path);
}

void diagnose_unusable(struct diagnosis *d)
{
    vec_each (problem, d->problems) {
        if ((*problem)->claimed || !load_problem_is_absence(*problem) || (*problem)->step->kind == STEP_SOUGHT)
            continue;
        const struct attempt *attempt = flawed_attempt(d, (*problem)->failure->need);
        bool on_musl = d->run->process->loader->kind == LOADER_MUSL;
        if ((*problem)->failure->object &&
            text_matches(load_problem_subject(*problem), on_musl ? "ld-linux*" : "libc.musl-*"))
            report_other_libc(d, *problem);
        else if (attempt)
            report_flaw(d, *problem, attempt);
    }
}
