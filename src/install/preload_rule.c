/* Writing the preload rules. The order of writes leaves a working interpreter after each. */
#include "base/table.h"
#include "host/change.h"
#include "host/program.h"
#include "install/journal.h"

static const char *write_file(struct journal *journal, const char *name, const char *text)
{
    const char *path = path_join(journal->arena, journal->directory, name), *before = journal_read_file(journal, path),
               *ours = NULL;
    vec_each (change, journal->changes)
        ours = change->kind == CHANGE_FILE && text_eq(change->path, path) ? change->after : ours;
    if (text_eq(before, text))
        return NULL;
    if (before && !text_eq(before, ours))
        return text_format(journal->arena, "%s has been changed since whyload wrote it; move it away first", path);
    const char *problem =
        journal_record(journal, (struct change){.kind = CHANGE_FILE, .path = path, .before = before, .after = text});
    return problem ? problem : journal_cannot_write(journal, path, os_write(journal->arena, path, str_of(text)));
}

static const char *make_link(struct journal *journal, const char *path, const char *target)
{
    const char *before = os_link_target(journal->arena, path),
               *problem = journal_make_directory(journal, path_directory(journal->arena, path));
    problem =
        problem ? problem
                : journal_record(journal,
                                 (struct change){.kind = CHANGE_LINK, .path = path, .before = before, .after = target});
    problem = problem || !before ? problem : os_remove(path);
    return problem ? problem : journal_cannot_write(journal, path, os_make_link(path, target));
}

/* Python tells stale bytecode by the source's size and its time in seconds, which two quick fixes may share. */
void forget_bytecode(const struct journal *journal)
{
    const char *cache = path_join(journal->arena, journal->directory, "__pycache__");
    os_entries entries = {0};
    os_list(journal->arena, cache, FS_DIRECTORY_LIMIT, &entries);
    vec_each (entry, entries)
        if (text_starts(entry->name, PRELOAD_RULES_MODULE "."))
            os_remove(path_join(journal->arena, cache, entry->name));
    os_remove(path_join(journal->arena, journal->directory, PRELOAD_RULES_MODULE ".pyc"));
}

static const char *module_text(const struct journal *journal, const struct fix *fix)
{
    preload_rule_list rules = preload_rules_changed(journal->arena, journal->plan->rules, fix->rule, fix->drops);
    struct str program = str_of(embedded_text("python/pins")), rest = str_find(program, "\nSTORED = ");
    return text_format(journal->arena, "%.*s\nSTORED = %s%s", (int)(program.len - rest.len), program.ptr,
                       preload_rules_literal(journal->plan->python, journal->directory, rules),
                       strchr(rest.ptr + 1, '\n'));
}

/* Compiling the module takes milliseconds, at every start if PYTHONDONTWRITEBYTECODE is set, as in many images. */
static void write_bytecode(const struct journal *journal)
{
    struct program program = {.arguments = names_of(journal->arena, journal->plan->python->executable),
                              .environment = os_environment(journal->arena),
                              .directory = journal->directory,
                              .seconds = 60};
    names_extend(journal->arena, &program.arguments, names_words(journal->arena, "-B -E -S -c"));
    vec_push(journal->arena, &program.arguments,
             "import sys; del sys.path[0]; import py_compile; py_compile.compile('" PRELOAD_RULES_MODULE ".py')");
    os_run(journal->arena, &program);
}

static const char *make_links(struct journal *journal, const struct preload_rule *rule)
{
    const char *problem = NULL;
    vec_each (link, rule->links) {
        const char *path = path_join(journal->arena, rule->compiler_data, link->name);
        problem = problem ? problem
                          : make_link(journal, path,
                                      preload_rules_portable_path(journal->plan->python,
                                                                  path_directory(journal->arena, path), link->target));
    }
    return problem;
}

const char *apply_preload_rule(struct journal *journal, const struct fix *fix)
{
    const char *problem = journal_make_directory(journal, journal->directory);
    problem = problem || !fix->rule ? problem : make_links(journal, fix->rule);
    if (python_at_least(journal->plan->python, "3"))
        problem = problem
                      ? problem
                      : journal_make_directory(journal, path_join(journal->arena, journal->directory, "__pycache__"));
    problem = problem ? problem : write_file(journal, PRELOAD_RULES_MODULE ".py", module_text(journal, fix));
    forget_bytecode(journal);
    if (!problem)
        write_bytecode(journal);
    problem = problem ? problem : write_file(journal, PRELOAD_RULES_ENTRY_POINT, PRELOAD_RULES_MODULE ":start\n");
    return problem ? problem : write_file(journal, PRELOAD_RULES_STARTER, "import " PRELOAD_RULES_MODULE "\n");
}
