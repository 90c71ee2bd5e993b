#include "cli/cli.h"

static void print_page(struct cli *c, const char *page)
{
    if (!c->options.json) {
        print_raw(&c->printer, page);
        return;
    }
    struct json_object *document = json_document(&c->printer, (verdict_list){0});
    json_add_text(&c->printer, document, "page", page);
    json_print(&c->printer, document);
}

enum status command_explain(struct cli *c)
{
    names words = c->options.words;
    enum code code = words.len == 1 ? code_named(str_of(text_lower(c->arena, words.items[0]))) : CODE_COUNT;
    struct verdict verdict = {0};
    if (code < CODE_COUNT) {
        print_page(c, code_page(code));
        return STATUS_OK;
    }
    if (!engine_explain(&c->engine, c->options.request, words, !c->options.text_only, &verdict))
        return cli_refuse(c, c->engine.problem);
    if (!verdict.findings.len && c->printer.format == FORMAT_TEXT)
        print_wrapped(&c->printer, PLAIN, 0, 0,
                      "whyload knows no message in this text, and will not guess. A traceback's error is in its last "
                      "line, so give all of it. If an import fails, check it on that machine with: whyload MODULE");
    report_verdicts(&c->printer, (verdict_list){&verdict, 1, 1});
    return cli_status(c, (verdict_list){&verdict, 1, 1});
}
