/* A report for a person at a terminal. It fits one screen; the first line says whether it works, and the last what to
 * type. */
#include "report/text.h"

enum { SCREEN_LINES = 24, SCREEN_COLUMNS = 80, UNTRIED_LINES = 2, MOST_LISTED = 8 };

struct page {
    verdict_list verdicts;
    const struct verdict *fullest; /* whose context is given; NULL where nothing on this machine was checked */
    const char *hint;
    finding_list findings; /* that are to be shown */
};

struct layout {
    enum detail first, others;
    size_t listed; /* findings; the rest are counted */
};

static finding_list shown_of(const struct printer *p, verdict_list verdicts, bool notes_too)
{
    finding_list shown = {0}, all = verdicts_findings(p->arena, verdicts);
    vec_each (finding, all)
        if ((*finding)->severity != SEVERITY_NOTE || (*finding)->ignored || p->verbose || notes_too)
            vec_push(p->arena, &shown, *finding);
    return shown;
}

static void print_step(const struct printer *p, const char *words, const char *command)
{
    print_text(p, PLAIN, "%s", words);
    print_command(p, 0, command);
}

/* NULL where the first fix takes more than one line, or is words, or an option to add somewhere. */
static const char *only_command(const struct finding *finding)
{
    const struct fix *fix = finding->fixes.items;
    bool alone = finding->fixes.len && fix->commands.len == 1 && (finding->fixes.len == 1 || !fix[1].follows);
    return alone && *fix->commands.items[0] != '-' ? fix->commands.items[0] : NULL;
}

static void print_next_step(const struct printer *p, const struct finding *first)
{
    if (p->fix_command)
        print_step(p, "To fix this, run: ", p->fix_command);
    else if (only_command(first))
        print_step(p, "Start with: ", only_command(first));
    else
        print_step(p, "To learn more, run: ", text_format(p->arena, "whyload explain %s", code_name(first->code)));
}

/* True if -v would show more. */
static bool print_findings(const struct printer *p, const struct page *page, struct layout layout)
{
    struct printed last = {0};
    bool left_out = page->findings.len > layout.listed;
    for (size_t i = 0; i < page->findings.len && i < layout.listed; i++) {
        if (i < 2 || layout.others != DETAIL_HEADLINE)
            print_line(p);
        last = text_finding_in(p, page->findings.items[i], i ? layout.others : layout.first);
        left_out |= last.left_out;
    }
    if (page->findings.len > layout.listed)
        print_wrapped(p, DIM, 0, 0, text_format(p->arena, "and %zu more", page->findings.len - layout.listed));
    if (findings_count(page->findings, SEVERITY_ERROR) && (page->findings.len > 1 || !last.ends_in_command)) {
        print_line(p);
        print_next_step(p, page->findings.items[0]);
    }
    return left_out;
}

static void print_head(const struct printer *p, const struct page *page, bool left_out)
{
    const char *hint = !left_out    ? page->hint
                       : page->hint ? text_format(p->arena, "%s \u00b7 -v shows more", page->hint)
                                    : "-v shows more";
    text_outcomes(p, page->verdicts);
    text_context(p, page->fullest, hint);
}

/* The same screen is assumed for a pipe, since what it holds is mostly pasted somewhere to be read. */
static bool fits(const struct printer *p, const struct page *page, struct layout layout, bool *left_out)
{
    size_t lines = findings_count(page->findings, SEVERITY_ERROR) ? 0 : UNTRIED_LINES;
    struct printer counter = *p;
    counter.lines = &lines;
    counter.width = p->width ? p->width : SCREEN_COLUMNS;
    *left_out = print_findings(&counter, page, layout);
    print_head(&counter, page, *left_out);
    /* One line is the prompt's, and the last may be broken in two by the words before its command. */
    return lines + 2 <= SCREEN_LINES;
}

/* The first finding is the gravest, so the others give way first. */
static struct layout layout_for(const struct printer *p, const struct page *page, bool *left_out)
{
    static const enum detail choices[][2] = {{DETAIL_USUAL, DETAIL_USUAL},     {DETAIL_SHORT, DETAIL_SHORT},
                                             {DETAIL_SHORT, DETAIL_LEAST},     {DETAIL_ONE_FIX, DETAIL_LEAST},
                                             {DETAIL_LEAST, DETAIL_LEAST},     {DETAIL_SHORT, DETAIL_HEADLINE},
                                             {DETAIL_ONE_FIX, DETAIL_HEADLINE}};
    struct layout layout = {.listed = MOST_LISTED};
    for (size_t i = 0; i < countof(choices); i++) {
        layout.first = choices[i][0];
        layout.others = choices[i][1];
        if (fits(p, page, layout, left_out))
            return layout;
    }
    layout.first = DETAIL_LEAST;
    while (!fits(p, page, layout, left_out) && layout.listed > 1)
        layout.listed--;
    return layout;
}

static void print_page(const struct printer *p, const struct page *page)
{
    bool left_out = false;
    struct layout layout =
        p->verbose ? (struct layout){DETAIL_PROOF, DETAIL_PROOF, SIZE_MAX} : layout_for(p, page, &left_out);
    print_head(p, page, left_out);
    print_findings(p, page, layout);
    vec_each (finding, page->findings)
        if (p->workspace && (*finding)->severity != SEVERITY_NOTE)
            annotate(p, *finding);
}

static void text_verdicts(const struct printer *p, verdict_list verdicts)
{
    struct page page = {.verdicts = verdicts};
    vec_each (verdict, verdicts) {
        page.fullest = verdict->words && (!page.fullest || verdict->uses_gpu) ? verdict : page.fullest;
        page.hint = page.hint ? page.hint : verdict->hint;
    }
    page.findings = shown_of(p, verdicts, !page.fullest);
    if (page.fullest) {
        print_page(p, &page);
        return;
    }
    vec_each (finding, page.findings) {
        if (finding != page.findings.items)
            print_line(p);
        text_finding(p, *finding);
    }
}

void text_untried(const struct printer *p, verdict_list verdicts, const char *command)
{
    if (shown_of(p, verdicts, false).len)
        print_line(p);
    print_step(p, command ? "The import was not run; to run it: " : "The import was not run", command ? command : "");
}

void report_verdicts(const struct printer *p, verdict_list verdicts)
{
    if (p->format == FORMAT_JSON)
        json_print(p, json_document(p, verdicts));
    else if (p->format == FORMAT_MARKDOWN)
        markdown_verdicts(p, verdicts);
    else
        text_verdicts(p, verdicts);
}
