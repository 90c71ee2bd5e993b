/* A verdict for a public place. Only the directories of a path can hold a private name, and not those of the system or
 * of a package. */
#include "binary/soname.h"
#include "diagnose/diagnose.h"
#include "launch/privacy.h"

struct anonymizer {
    struct arena *arena;
    const struct launch *launch;
    const char *home; /* as the examined machine spells it */
    names users, hosts;
};

#define PATH_ENDS " \t\n\"',;:()="

static void add_name(struct arena *arena, const struct plan *plan, names *list, const char *name)
{
    bool common = !name || !*name || list_has("common-names", str_of(name));
    if (!common && !(plan->packages && packages_named(plan->packages->python, package_key(arena, name))))
        names_add_once(arena, list, name);
}

static struct anonymizer anonymizer_for(struct arena *arena, const struct plan *plan)
{
    struct fs *fs = plan->machine->fs;
    struct anonymizer a = {.arena = arena, .launch = &plan->machine->launch, .home = fs_spelt(fs, plan->machine->home)};
    names variables = names_words(arena, "USER LOGNAME USERNAME SUDO_USER");
    vec_each (name, variables) {
        add_name(arena, plan, &a.users, environment_get(plan->environment, *name));
        add_name(arena, plan, &a.users, launch_variable(&plan->machine->launch.request, *name));
    }
    add_name(arena, plan, &a.users,
             a.home && !text_eq(path_name(plan->machine->home), "home") ? path_name(plan->machine->home) : NULL);
    add_name(arena, plan, &a.hosts, text_copy(arena, str_trim(fs_text(fs, "/proc/sys/kernel/hostname"))));
    add_name(arena, plan, &a.hosts, text_copy(arena, str_trim(fs_text(fs, "/etc/hostname"))));
    return a;
}

static bool is_letter(char c)
{
    return is_name_char(c) && !is_digit(c) && c != '_';
}

/* A short name is met by chance inside other words, so it counts only at their start, and a shorter one only alone. */
static bool holds_name(const char *word, const char *name)
{
    size_t len = strlen(name);
    return len > 3 ? text_has(word, name) : len == 3 ? text_starts(word, name) : text_eq(word, name);
}

/* The whole word goes, since what was left of it would give the name away. */
static const char *without(struct arena *arena, const char *directory, names hidden, const char *replacement)
{
    vec_each (each, hidden) {
        struct buffer shown = {.arena = arena};
        const char *name = text_lower(arena, *each), *lower = text_lower(arena, directory);
        for (size_t at = 0, end; directory[at]; at = end) {
            size_t start = at;
            while (is_letter(lower[start]) && !text_starts(lower + start, name))
                start++;
            bool found = text_starts(lower + start, name);
            for (end = found ? start + strlen(name) : start + (start == at); found && is_letter(lower[end]);)
                end++;
            found = found && holds_name(text_copy(arena, (struct str){lower + at, end - at}), name);
            buffer_add(&shown, found ? str_of(replacement) : (struct str){directory + at, end - at});
        }
        directory = buffer_text(&shown);
    }
    return directory;
}

/* A directory that is not there may be what a variable held, put into the path by a slip. */
static const char *shown_name(const struct anonymizer *a, const char *name, const char *parent, bool exists)
{
    if (text_among(parent, "home Users"))
        return "<user>";
    name = without(a->arena, without(a->arena, name, a->users, "<user>"), a->hosts, "<host>");
    return exists ? name : privacy_withhold(a->launch, (names){0}, name);
}

static bool is_separator(const struct anonymizer *a, char c)
{
    return c == '/' || (c == '\\' && a->launch->request.fs->windows);
}

/* `at` is at the start of a path: its drive, or its first separator. Gives its end. */
static const char *add_path(const struct anonymizer *a, struct buffer *shown, const char *at)
{
    const char *start = at, *ends = is_separator(a, '\\') ? "/\\" PATH_ENDS : "/" PATH_ENDS;
    /* PowerShell doubles a quote. */
    const char *home = !a->home || text_starts(at, a->home) ? a->home : text_replace(a->arena, a->home, "'", "''");
    size_t home_len = home && home[1] ? strlen(home) : 0;
    if (home_len && text_starts(at, home) && strchr(ends, at[home_len])) {
        buffer_put(shown, '~');
        at += home_len;
    } else if (!is_separator(a, *at)) {
        buffer_add(shown, (struct str){at, strlen("C:")});
        at += strlen("C:");
    }
    bool public =
        at == start && str_among((struct str){at, strcspn(at + 1, "/") + 1}, "/usr /lib /lib64 /proc /sys /dev");
    for (const char *parent = ""; is_separator(a, *at);) {
        const char *name = text_copy(a->arena, (struct str){at + 1, strcspn(at + 1, ends)});
        buffer_put(shown, *at);
        at += 1 + strlen(name);
        bool exists = fs_exists(a->launch->request.fs, text_copy(a->arena, (struct str){start, (size_t)(at - start)}));
        bool library = soname_is_library(name) || text_has(name, ".so.");
        buffer_add(shown, str_of(public || library ? name : shown_name(a, name, parent, exists)));
        public |= text_ends(name, "-packages");
        parent = name;
    }
    return at;
}

static bool is_users_script(const char *word)
{
    return text_ends(word, ".py") || text_ends(word, ".ipynb") || text_ends(word, ".sh") || text_ends(word, ".sbatch");
}

static const char *anonymize(const struct anonymizer *a, const char *text)
{
    struct buffer shown = {.arena = a->arena};
    for (const char *at = privacy_mask(a->arena, text); at && *at;) {
        size_t len = strcspn(at, "/" PATH_ENDS);
        /* What does not start at the root, a variable, a home or a dot is named from site-packages on. */
        if (is_separator(a, '\\') && (*at == '\\' || (len == 1 && at[1] == ':' && is_separator(a, at[2])))) {
            at = add_path(a, &shown, at);
        } else if (at[len] == '/' && (!len || strchr("$~.", *at))) {
            buffer_add(&shown, (struct str){at, len});
            at = add_path(a, &shown, at + len);
        } else {
            len = strcspn(at, PATH_ENDS);
            const char *word = text_copy(a->arena, (struct str){at, len ? len : 1});
            buffer_add(&shown, str_of(is_users_script(word) ? without(a->arena, word, a->users, "<user>") : word));
            at += len ? len : 1;
        }
    }
    return text ? buffer_text(&shown) : NULL;
}

static names anonymize_each(const struct anonymizer *a, names texts)
{
    names shown = {0};
    vec_each (text, texts)
        vec_push(a->arena, &shown, anonymize(a, *text));
    return shown;
}

static struct finding *public_finding(const struct anonymizer *a, const struct finding *finding)
{
    struct finding *shown = arena_new(a->arena, struct finding);
    *shown = (struct finding){.code = finding->code,
                              .severity = finding->severity,
                              .message = anonymize(a, finding->message),
                              .stops_import = finding->stops_import,
                              .doubtful = finding->doubtful,
                              .unseen = finding->unseen,
                              .behind = finding->behind};
    vec_each (evidence, finding->evidence)
        vec_push(a->arena, &shown->evidence,
                 {.kind = evidence->kind,
                  .name = evidence->name,
                  .text = anonymize(a, evidence->for_public ? evidence->for_public : evidence->text),
                  .path = anonymize(a, fs_spelt(a->launch->request.fs, evidence->path)),
                  .line = evidence->line});
    vec_each (fix, finding->fixes)
        vec_push(a->arena, &shown->fixes,
                 {.summary = anonymize(a, fix->summary), .commands = anonymize_each(a, fix->commands)});
    return shown;
}

static names setting_of(const struct diagnosis *d, names context)
{
    const struct loader *loader = d->run->process->loader;
    names lines = names_of(d->arena, "whyload " WHYLOAD_VERSION), variables = list_of(d->arena, "loading");
    vec_push(d->arena, &lines, names_join(d->arena, context, ", "));
    if (loader->kind == LOADER_GLIBC && loader->version)
        vec_push(d->arena, &lines, text_format(d->arena, "glibc %s", loader->version));
    vec_each (name, variables)
        if (environment_get(d->plan->environment, *name))
            vec_push(d->arena, &lines,
                     text_format(d->arena, "%s=%s", *name, environment_get(d->plan->environment, *name)));
    if (d->plan->packages)
        vec_each (package, d->plan->packages->python)
            if (list_matches(d->arena, "reported", (*package)->key))
                vec_push(d->arena, &lines, text_format(d->arena, "%s %s", (*package)->name, (*package)->version));
    return lines;
}

struct verdict verdict_for_public(struct verdict verdict)
{
    const struct diagnosis *d = verdict.diagnosis;
    struct anonymizer a = anonymizer_for(d->arena, d->plan);
    struct verdict shown = {.subject = anonymize(&a, verdict.subject),
                            .words = verdict.words,
                            .setting = anonymize_each(&a, setting_of(d, verdict.context))};
    vec_each (finding, verdict.findings)
        vec_push(d->arena, &shown.findings, public_finding(&a, *finding));
    return shown;
}
