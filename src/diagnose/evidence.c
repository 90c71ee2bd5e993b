/* The words and the lines of evidence that findings of every family share. */
#include "binary/soname.h"
#include "diagnose/family.h"
#include "launch/privacy.h"
#include "python/token.h"

enum { STATEMENT_LIMIT = 100 };

const char *owner_label(const struct plan *plan, const char *path)
{
    const struct package *package = packages_distribution(plan->packages, fs_real_directory(plan->machine->fs, path));
    return package ? text_format(plan->machine->arena, "%s %s", package->name, package->version) : path_name(path);
}

const char *build_label(struct arena *arena, const struct build *build)
{
    return text_format(arena, "%s%s%s", build->package ? build->package->name : build->framework->title,
                       build->version ? " " : "", build->version ? build->version : "");
}

static const char *route_of(struct diagnosis *d, const struct attempt *attempt)
{
    switch (attempt->via) {
    case VIA_LD_LIBRARY_PATH:
        return text_format(d->arena, "through the entry %s of LD_LIBRARY_PATH",
                           *attempt->entry ? attempt->entry : "that is empty");
    case VIA_RPATH:
    case VIA_RUNPATH: return text_format(d->arena, "through the RPATH of %s", path_name(attempt->owner->path));
    case VIA_CACHE: return "through the system's list of libraries (ld.so.cache)";
    case VIA_DEFAULT: return "in a system directory";
    case VIA_DLL_DIRECTORY: return "beside the DLL that was opened";
    case VIA_PROGRAM_DIRECTORY: return "beside the program";
    case VIA_ADDED_DIRECTORY: return "in a directory that was added to the DLL search";
    case VIA_WORKING_DIRECTORY: return "in the working directory";
    case VIA_PATH_VARIABLE:
        return text_format(d->arena, "through the entry %s of PATH", fs_spelt(d->fs, attempt->entry));
    case VIA_DYLD_VARIABLE: return text_format(d->arena, "through the entry %s of DYLD_LIBRARY_PATH", attempt->entry);
    case VIA_FALLBACK: return "in a fallback directory";
    case VIA_PRELOAD: return d->fs->macos ? "through DYLD_INSERT_LIBRARIES" : "through LD_PRELOAD";
    case VIA_PRELOAD_RULE: return "through a preload rule";
    default: return "by its full path";
    }
}

void show_line(struct diagnosis *d, struct finding *finding, enum evidence_kind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    finding_show(d->arena, finding, kind, text_vformat(d->arena, format, args), NULL);
    va_end(args);
}

void show_file(struct diagnosis *d, struct finding *finding, enum evidence_kind kind, const char *path)
{
    finding_show(d->arena, finding, kind, NULL, path);
}

void show_said(struct diagnosis *d, struct finding *finding, const char *program, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vec_push(d->arena, &finding->evidence,
             {.kind = EVIDENCE_PROGRAM_SAYS, .name = program, .text = text_vformat(d->arena, format, args)});
    va_end(args);
}

void show_program(struct diagnosis *d, struct finding *finding, const char *program, const char *path)
{
    vec_push(d->arena, &finding->evidence, {.kind = EVIDENCE_NAMED, .name = program, .path = path});
}

void show_file_briefly(struct diagnosis *d, struct finding *finding, enum evidence_kind kind, const char *path)
{
    finding_show(d->arena, finding, kind, fs_spelt(d->fs, path_in_site(path)), path);
}

void show_file_found(struct diagnosis *d, struct finding *finding, enum evidence_kind kind, const char *path,
                     const struct attempt *how)
{
    finding_show(d->arena, finding, kind,
                 text_format(d->arena, "%s, found %s", fs_spelt(d->fs, path), route_of(d, how)), path);
}

bool show_sharer(struct diagnosis *d, struct finding *finding, const char *path)
{
    const struct framework *sharer = framework_sharing(d->machine, path);
    if (sharer)
        show_line(d, finding, EVIDENCE_NOTE, "%s loads it by itself, if %s is imported first", sharer->title,
                  sharer->module);
    return sharer;
}

static bool literal_may_be_shown(const char *text, const char *subject)
{
    return text && (strlen(text) < 4 || text_has(subject, text) || variable_may_be_shown(text) ||
                    (!strpbrk(text, ":= ") && soname_is_library(path_name(text))));
}

/* Source may hold a credential, so a literal is shown only if it names what is loaded. A comment is no token. */
static const char *shown_statement(struct arena *arena, struct str source, const char *subject)
{
    struct buffer shown = {.arena = arena};
    const char *last = source.ptr;
    for (struct lexer lexer = lexer_start(source); lexer.token.kind != TOKEN_END && shown.len < STATEMENT_LIMIT;) {
        struct token token = lexer_take(&lexer);
        struct str gap = {last, (size_t)(token.text.ptr - last)};
        if (str_has(gap, "\n"))
            break;
        bool withheld = token.kind == TOKEN_STRING && !literal_may_be_shown(token_string(arena, token), subject);
        buffer_add(&shown, gap);
        buffer_add(&shown, withheld ? str_of("\"...\"") : token.text);
        last = token.text.ptr + token.text.len;
    }
    return text_copy(arena, str_trim(str_take(str_of(buffer_text(&shown)), STATEMENT_LIMIT)));
}

void show_import(struct diagnosis *d, struct finding *finding, struct statement at, const char *subject)
{
    if (!at.line && at.path && at.number) {
        struct str rest = fs_text(d->fs, at.path), line = {0};
        for (size_t i = 0; i < at.number && str_line(&rest, &line);)
            i++;
        finding_show(d->arena, finding, EVIDENCE_REACHED_BY, shown_statement(d->arena, line, subject), at.path);
        vec_last(finding->evidence).line = at.number;
    }
    if (!at.file || !at.line)
        return;
    finding_show(d->arena, finding, EVIDENCE_REACHED_BY, shown_statement(d->arena, line_text(at.line), subject),
                 at.file->path);
    vec_last(finding->evidence).line = outline_line_number(d->fs, at.file, at.line->offset);
}

void show_step(struct diagnosis *d, struct finding *finding, const struct step *step)
{
    finding->cause->step = step;
    show_import(
        d, finding, step->at,
        text_format(d->arena, "%s %s", step->name ? step->name : "", step->module_name ? step->module_name : ""));
}

static const char *error_text(struct diagnosis *d, const struct load_problem *problem)
{
    const struct step *step = problem->step;
    const char *message = problem->failure->message;
    if (problem->failure->deferred)
        return text_format(d->arena, "symbol lookup error: %s", message);
    if (step->said && load_error(step->load) == problem->failure)
        return step->said;
    if (step->kind == STEP_SOUGHT)
        return message;
    if (step->mark.says && !failure_crashes(problem->failure))
        return text_replace(d->arena, text_replace(d->arena, step->mark.says, "{name}", path_name(step->name)),
                            "{error}", message);
    if (step == d->run->log.loads.items[0])
        return text_format(d->arena, "error while loading shared libraries: %s", message);
    if (!d->plan->python || step->mark.later || failure_crashes(problem->failure))
        return message;
    return text_format(d->arena, "%s: %s",
                       step->kind == STEP_EXTENSION                  ? "ImportError"
                       : step->symbol && problem->failure->looked_up ? "AttributeError"
                                                                     : "OSError",
                       message);
}

static const char *occasion_of(struct diagnosis *d, const struct load_problem *problem)
{
    const struct step *step = problem->step;
    if (problem->failure->deferred)
        return "only if the code that uses it is called, which then ends the program";
    if (step->blamed)
        return "the code catches this and goes on, and the program then fails";
    if (step->reachability == REACH_CAUGHT)
        return "the code catches this and goes on";
    if (step->vital && !problem->sure && problem->severity == SEVERITY_ERROR)
        return text_format(d->arena, "whenever %s needs its native code, none of which can load",
                           owner_label(d->plan, step->name));
    if (step->reachability == REACH_MAYBE && !problem->sure && problem->severity == SEVERITY_ERROR)
        return "on import, or else when this library is first used";
    return problem->sure                          ? NULL
           : step->reachability == REACH_DEFERRED ? "only if that part is used"
                                                  : "whyload cannot tell whether the import loads this library";
}

void show_problem(struct diagnosis *d, struct finding *finding, const struct load_problem *problem)
{
    const struct step *step = problem->step;
    const struct object *object = problem->failure->object;
    finding->behind = !problem->failure->deferred && load_error(step->load) != problem->failure;
    finding_show(d->arena, finding,
                 finding->behind                                                  ? EVIDENCE_NEXT_ERROR
                 : step->reachability != REACH_FATAL || step->kind == STEP_SOUGHT ? EVIDENCE_FAILS_WITH
                 : d->plan->python                                                ? EVIDENCE_PYTHON_SAYS
                                                                                  : EVIDENCE_LOADER_SAYS,
                 error_text(d, problem), NULL);
    if (object && !problem->failure->looked_up && (problem->failure->need != &step->load->need || step->mark.later) &&
        object != d->run->ctypes && (object != d->run->process->program || !step->mark.later))
        show_file_briefly(d, finding, EVIDENCE_NEEDED_BY, fs_real_directory(d->fs, object->path));
    if (step->module_name && !step->at.file && !step->at.path)
        show_line(d, finding, EVIDENCE_REACHED_BY, "import %s", step->module_name);
    show_step(d, finding, step);
    if (step->mark.later && problem->severity != SEVERITY_NOTE) {
        const struct framework *framework = step->mark.build ? step->mark.build->framework : NULL;
        const char *feature = step->mark.purpose ? step->mark.purpose->feature : NULL,
                   *when = text_format(d->arena, "at first use%s%s%s", step->mark.any_device ? "" : " of the GPU",
                                       feature ? ", for " : "", feature ? feature : "");
        if (framework && framework->outcome && step->mark.says && !step->mark.by_library)
            show_line(d, finding, EVIDENCE_WHEN, "%s; %s then %s", when, framework->title, framework->outcome);
        else
            show_line(d, finding, EVIDENCE_WHEN, "%s", when);
    } else if (occasion_of(d, problem)) {
        show_line(d, finding, EVIDENCE_WHEN, "%s", occasion_of(d, problem));
    }
}

void show_loser(struct diagnosis *d, struct finding *finding, const struct object *incompatible)
{
    const struct need *need = incompatible->first_need;
    const char *path = fs_real_directory(d->fs, incompatible->path);
    show_file_found(d, finding, EVIDENCE_IN_USE, path, &need->how);
    if (incompatible->load != finding->cause->problems.items[0]->failure->load)
        show_line(d, finding, EVIDENCE_LOADED_FOR, "%s, which came first; a process holds one library of each name",
                  fs_spelt(d->fs, path_in_site(need->from && need != &incompatible->load->need
                                                   ? need->from->path
                                                   : incompatible->load->request.name)));
}
