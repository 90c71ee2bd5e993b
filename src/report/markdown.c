/* A report for a bug tracker. All that comes from the machine stands in code blocks, with private words taken out. */
#include "base/quote.h"
#include "report/report.h"

struct redactor {
    const struct printer *p;
    names secrets, users;
    const char *home, *host;
};

static bool is_secret_name(struct arena *arena, const char *name)
{
    names words = names_words(arena, "token secret password passwd key credential auth");
    vec_each (word, words)
        if (text_has(text_lower(arena, name), *word))
            return true;
    return false;
}

static struct redactor redactor_for(const struct printer *p, const struct plan *plan)
{
    struct redactor r = {.p = p, .home = plan->machine->home};
    for (const struct environment *variable = plan->environment; variable; variable = variable->earlier) {
        if (variable->value && strlen(variable->value) >= 6 && is_secret_name(p->arena, variable->name))
            vec_push(p->arena, &r.secrets, variable->value);
        if (variable->value && *variable->value && text_among(variable->name, "USER LOGNAME USERNAME SUDO_USER"))
            names_add_once(p->arena, &r.users, variable->value);
    }
    if (r.home && *path_name(r.home))
        names_add_once(p->arena, &r.users, path_name(r.home));
    r.host = text_copy(p->arena, str_trim(fs_text(p->fs, "/proc/sys/kernel/hostname")));
    r.host = *r.host ? r.host : text_copy(p->arena, str_trim(fs_text(p->fs, "/etc/hostname")));
    return r;
}

static const char *replace_word(struct arena *arena, const char *text, const char *word, const char *replacement)
{
    struct buffer result = {.arena = arena};
    size_t len = strlen(word);
    for (const char *at = text; *at;) {
        bool whole = len && !strncmp(at, word, len) && (at == text || !is_name_char(at[-1])) && !is_name_char(at[len]);
        buffer_add(&result, whole ? str_of(replacement) : (struct str){at, 1});
        at += whole ? len : 1;
    }
    return buffer_text(&result);
}

/* What stands between `start` and the next of `ends`: another user's folder, or the name and password in an address. */
static const char *hide_after(struct arena *arena, const char *text, const char *start, char end,
                              const char *replacement)
{
    struct buffer result = {.arena = arena};
    for (const char *found; (found = strstr(text, start));) {
        buffer_add(&result, (struct str){text, (size_t)(found - text) + strlen(start)});
        text = found + strlen(start);
        size_t len = strcspn(text, end == '@' ? "@/ " : "/ ");
        if (len && (text[len] == end || end == '/')) {
            buffer_add(&result, str_of(replacement));
            text += len;
        }
    }
    buffer_add(&result, str_of(text));
    return buffer_text(&result);
}

static const char *redact(const struct redactor *r, const char *text)
{
    struct arena *arena = r->p->arena;
    vec_each (secret, r->secrets)
        text = text_replace(arena, text, *secret, "<secret>");
    if (r->home && r->home[1])
        text = replace_word(arena, text, r->home, "~");
    text =
        hide_after(arena, hide_after(arena, hide_after(arena, text, "://", '@', "<secret>"), "/home/", '/', "<user>"),
                   "/Users/", '/', "<user>");
    vec_each (user, r->users)
        text = text_among(*user, "root user") ? text : replace_word(arena, text, *user, "<user>");
    return quote_terminal(arena, fs_shown(r->p->fs, replace_word(arena, text, r->host, "<host>")));
}

/* An indented block has no fence that its text could close. */
PRINTF_LIKE(2) static void code_line(const struct redactor *r, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(r->p->stream, "    %s\n", redact(r, text_vformat(r->p->arena, format, args)));
    va_end(args);
}

static void write_finding(const struct redactor *r, const struct finding *finding)
{
    fprintf(r->p->stream, "\n### %s `%s`\n\n", severity_name(finding->severity), finding->code);
    code_line(r, "%s", finding->message);
    vec_each (evidence, finding->evidence)
        code_line(r, "  %-13s %s%s", evidence->label,
                  evidence->line && evidence->path
                      ? text_format(r->p->arena, "%s:%zu: ", evidence->path, evidence->line)
                      : "",
                  evidence->text);
    vec_each (fix, finding->fixes) {
        code_line(r, "  %-13s %s", fix == finding->fixes.items ? "fix" : "or", fix->summary);
        vec_each (command, fix->commands)
            code_line(r, "  %-13s   %s", "", *command);
    }
}

static void write_setting(const struct redactor *r, const struct verdict *verdict)
{
    const struct diagnosis *d = verdict->diagnosis;
    names variables = names_words(r->p->arena, LOADING_VARIABLES);
    fputs("\n### Setting\n\n", r->p->stream);
    code_line(r, "whyload %s", WHYLOAD_VERSION);
    code_line(r, "%s", names_join(r->p->arena, verdict_context(verdict), ", "));
    if (d->run->process->loader->kind == LOADER_GLIBC && d->run->process->loader->version)
        code_line(r, "glibc %s", d->run->process->loader->version);
    vec_each (name, variables)
        if (environment_get(d->plan->environment, *name))
            code_line(r, "%s=%s", *name, environment_get(d->plan->environment, *name));
    if (d->plan->packages)
        vec_each (package, d->plan->packages->python)
            if (text_matches((*package)->key, "nvidia-*") || text_has((*package)->key, "cud") ||
                text_has((*package)->key, "torch") || text_starts((*package)->key, "jax") ||
                text_starts((*package)->key, "tensorflow") || text_eq((*package)->key, "numpy"))
                code_line(r, "%s %s", (*package)->name, (*package)->version);
}

void markdown_verdicts(const struct printer *p, verdict_list verdicts)
{
    struct redactor r = redactor_for(p, verdicts.items[0].diagnosis->plan);
    fputs("## whyload report\n\n", p->stream);
    vec_each (verdict, verdicts)
        code_line(&r, "%s %s", verdict->subject, verdict_words(verdict));
    finding_list findings = verdicts_findings(p->arena, verdicts);
    vec_each (finding, findings)
        if ((*finding)->severity != SEVERITY_NOTE || p->verbose)
            write_finding(&r, *finding);
    write_setting(&r, verdicts.items);
}
