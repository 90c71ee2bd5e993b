/* What the parts of the scan share. */
#ifndef WHYLOAD_PYTHON_SCAN_FRAME_H
#define WHYLOAD_PYTHON_SCAN_FRAME_H

#include "python/scan/scan.h"
#include "python/token.h"

enum { SCAN_DEPTH_LIMIT = 900, LOOP_LIMIT = 64, ARGUMENT_LIMIT = 8, ALL_EXCEPTIONS = (1 << EXCEPTIONS) - 1 };
enum { DLOPEN_LAZY = 1, DLOPEN_NOW = 2, DLOPEN_NO_LOAD = 4, DLOPEN_GLOBAL = 0x100 };

struct function {
    struct str name;
    const struct line *header;
    struct module *module;
    struct scope *scope; /* that it was defined in */
    unsigned calls, idle_calls;
    bool suspends; /* a call makes a generator or a coroutine, and runs nothing */
    bool wrapped, is_static, is_class_method, is_property, running;
};

/* A module, a class body or a call that is being worked through. */
struct frame {
    struct module *module; /* whose source this is */
    struct frame *caller;  /* in the same module's import, or NULL */
    const struct outline *outline;
    struct scope *scope;
    bool in_function;
    bool doubt;        /* this statement may not run, even if the frame does */
    bool left_perhaps; /* a doubtful return, break or continue has been passed */
    bool returned_perhaps;
    unsigned tries;        /* around the statement in hand */
    unsigned risks;        /* counts operations that may raise something unforeseen */
    unsigned import_risks; /* those that may raise ImportError */
    struct value result;
};

enum flow { FLOW_NEXT, FLOW_RETURN, FLOW_BREAK, FLOW_CONTINUE, FLOW_RAISE };

struct arguments {
    struct value values[ARGUMENT_LIMIT];
    struct str keywords[ARGUMENT_LIMIT];
    size_t count;
    bool open; /* there are more, as from *args */
};

/* The state to go back to after a stretch that may not run. */
struct doubt {
    struct context context;
    bool in_frame;
};

/* scan.c. Pays for going through that much text. False once the limit is reached. */
bool may_search(struct scan *scan, size_t bytes);

/* event.c */
struct doubt doubt_begin(struct scan *scan);
/* An exception that was raised under doubt ends here. */
void doubt_end(struct scan *scan, struct doubt saved);
/* The classes of exception that would, for certain, end the program or the module being imported. */
unsigned escaping(const struct scan *scan);
unsigned escaping_nearby(const struct scan *scan);
struct event *event_record(struct scan *scan, struct event wanted);
struct event *event_note(struct scan *scan, enum step_kind kind, const char *name);
/* A variable, or where DLLs are looked for. */
void event_set(struct scan *scan, enum step_kind kind, const char *name, const char *value);
/* Tries the load, and raises if it fails where some handler would catch that. */
struct event *event_attempt(struct scan *scan, struct event wanted);
/* Makes firm what `module` did under doubt, for these classes of exception. */
void event_replay(struct scan *scan, struct module *module, unsigned escapes);
void event_raise(struct scan *scan, enum exception exception);
/* Python itself raises, because of a failure that the code has survived so far. */
void event_raise_for(struct scan *scan, enum exception exception, struct event *cause);
uint32_t origin_new(struct scan *scan, struct value_origin origin);
/* NULL for 0. */
const struct value_origin *origin_at(const struct scan *scan, uint32_t origin);

/* expression.c */
struct value evaluate(struct scan *scan, struct str text);

/* operators.c */
struct value operate(struct scan *scan, struct str operator_text, struct value a, struct value b);
struct value compare(struct scan *scan, struct str operator_text, struct value a, struct value b);
struct value subscript(struct scan *scan, struct value of, struct value index);
struct value slice(struct scan *scan, struct value of, struct value from, struct value to);

/* names.c */
struct value *name_find(const struct scan *scan, struct str name);
struct value name_value(struct scan *scan, struct str name);
void name_bind(struct scan *scan, struct str name, struct value value);
/* `del`, `global` and `nonlocal`. */
void run_declaration(struct scan *scan, struct str keyword, struct lexer list);
struct value attribute(struct scan *scan, struct value of, struct str name);
/* `target` is the left side of an assignment. */
void assign(struct scan *scan, struct str target, struct value value);

/* statement.c */
enum flow run_block(struct scan *scan, size_t from, size_t to);
enum flow run_perhaps(struct scan *scan, size_t from, size_t to);
/* Runs all of `frame->outline`. */
enum flow run_frame(struct scan *scan, struct frame *frame);
/* Whether line `index` carries on, with `keyword`, the compound statement that line `first` began. */
bool is_clause(const struct outline *outline, size_t first, size_t index, const char *keyword);

/* handlers.c. Each moves `*index` past the whole statement. */
enum flow run_try(struct scan *scan, size_t *index);
enum flow run_with(struct scan *scan, size_t *index);
enum exception exception_raised(const struct scan *scan, struct lexer after_raise, enum exception current);
/* The classes of exception that a class with these bases belongs to. */
unsigned exceptions_inherited(const struct scan *scan, struct lexer bases);

/* call.c */
void define_function(struct scan *scan, size_t index);
struct str function_source(struct scan *scan, const struct function *function);
void define_class(struct scan *scan, size_t index);
struct value call(struct scan *scan, struct value callee, struct str name, struct arguments *arguments);
/* Under doubt, those of a script that code which the scan does not follow may call. */
void run_escaped_functions(struct scan *scan, struct frame *frame);
/* By position or keyword; `fallback` if it was not given. */
struct value argument(const struct arguments *arguments, size_t position, const char *keyword, struct value fallback);

/* methods.c */
struct value method_call(struct scan *scan, struct value self, struct str name, const struct arguments *arguments);
struct value path_attribute(struct scan *scan, const char *path, struct str name);
/* `pattern` with each `%s`, or each `{}`, filled in. */
struct value format_percent(struct scan *scan, const char *pattern, struct value values);
struct value format_braces(struct scan *scan, const char *pattern, const struct arguments *arguments);

/* constants.c */
/* False if the scan has no model of `owner.name`. */
bool native_attribute(struct scan *scan, const char *owner, struct str name, struct value *value);
/* True if `module.name` is known not to exist in this Python. */
bool native_absent(const struct scan *scan, const char *module, struct str name);
struct value environ_get(const struct scan *scan, struct value name, struct value fallback);
void environ_set(struct scan *scan, struct value name, struct value value);

/* natives.c and loading.c */
typedef struct value native_function(struct scan *scan, const struct arguments *arguments);
struct native {
    const char *name;
    native_function *function;
};
const struct native *native_named(struct str name);
const struct native *loading_native_named(struct str name);
/* A call of something that the scan cannot see into, judged by its name. */
void call_unknown(struct scan *scan, struct str name, const struct arguments *arguments);

/* pkg_resources.resource_filename, for a package that has been imported. */
struct value package_resource(struct scan *scan, const struct arguments *arguments);

/* The running code ends this process. It may have started the program again, with another search path, if its
 * source holds `sign`. */
void note_relaunch(struct scan *scan, const char *sign);

/* dlls.c */
/* NULL unless it is a function that this Python, on Windows, has. */
const struct native *dll_native_named(struct str name);
/* True if `name` is a function of kernel32 that changes the search. */
bool call_kernel32(struct scan *scan, struct str name, const struct arguments *arguments);

/* importer.c */
struct module *module_new(struct scan *scan, const char *name, struct module_file file);
void module_run(struct scan *scan, struct module *module);
/* Where `name` would be found, without importing it. Its parent must have been imported. */
struct module_file module_locate(struct scan *scan, const char *name, bool *sure);
/* The module itself, with its parents. With `named_by_user`, a missing submodule is a failure too. */
struct value import_module(struct scan *scan, const char *name, bool named_by_user);
/* `name` may start with dots. NULL if they lead above `package`. */
const char *absolute_name(struct scan *scan, const char *name, const char *package);
void module_note_absent(struct scan *scan, const char *name, names searched);
/* Whether a module that has no file should have one: it is built for another Python, gone, or yet to be built. */
bool module_is_wanting(struct scan *scan, const char *name, names searched);
/* For a trial, which imports what a script surely does. `name` may be empty. */
void note_asked(struct scan *scan, const char *module, struct str name, bool as_attribute);
/* The running code may supply modules that have no file. */
void module_may_hook(struct scan *scan);
/* The running code adds `entries`, a path or a list of them, to sys.path. */
void note_path_entries(struct scan *scan, struct value entries, bool in_front);
/* A new list with the items of `list`. */
struct value copy_list(struct scan *scan, struct value list);
/* True if `value` is an earlier copy of sys.path, which is then put back. */
bool restore_path(struct scan *scan, struct value value);
bool hook_may_supply(struct scan *scan, const char *name);
/* Whether another package's import hook names the module. */
bool hook_spells(struct scan *scan, const struct module *module);
void module_register(struct scan *scan, const char *name, struct value value);
/* It may get names that no statement spells. */
void module_open(struct module *module);
/* The module of an earlier scan, where this one has only its digest. */
struct module *module_as_read(const struct scan *scan, struct module *module);
struct module *module_parent(struct scan *scan, const struct module *module);

/* alternatives.c */
/* Whether that clause, of the `if` that begins at `first`, runs just when no other has imported something. */
bool is_last_resort(const struct scan *scan, size_t first, size_t clause);
/* For an extension that such a clause loads. */
void weigh_last_resort(struct scan *scan, struct event *event);

/* wants.c */
/* Whether it belongs to another package than the running code, and neither is the standard library. */
bool is_foreign(const struct scan *scan, const struct module *module);
void want_name(struct scan *scan, enum want_kind kind, struct module *provider, struct str name);
/* The attributes that making the function or class at that line looks up. */
void want_in_definition(struct scan *scan, size_t index);
void want_in_annotation(struct scan *scan, struct str annotation);
/* A dotted name's value, with no code run. Where a module on the way lacks a part, `owner` (if not NULL) is set. */
struct value resolve_quietly(const struct scope *scope, struct str dotted, struct module **owner, struct str *lacking);

/* lacks.c. Records the wants that surely fail. */
void prove_lacks(struct scan *scan);

/* versions.c */
const struct native *version_native_named(struct str name);
/* False unless `module.name` parses or looks up versions. */
bool version_function(const struct module *module, struct str name, struct value *value);
/* `value`, which is that of `module.name`, with its origin if it is another package's version. */
struct value version_of_module(struct scan *scan, struct module *module, struct str name, struct value value);
struct value version_attribute(struct scan *scan, struct value version, struct str name);
struct value rough_text_method(struct scan *scan, const char *text, struct str name, const struct arguments *arguments);
bool version_order(struct scan *scan, struct value a, struct value b, int *order);
/* Around a call whose first argument is `given`. False unless that is a requirement which is not met. */
bool version_test_begin(struct scan *scan, struct version_test *test, struct value given);
void version_test_end(struct scan *scan, const struct version_test *test);

/* import_statement.c */
void run_import(struct scan *scan, struct lexer *lexer);
void run_from_import(struct scan *scan, struct lexer *lexer);
/* The imports that begin the lines of `code`, which is handed to `exec` or the like. They are optional. */
void run_imports_in(struct scan *scan, struct str code);

/* extension_imports.c */
void guess_extension_imports(struct scan *scan, const struct module *extension, const struct image *image);

/* guesses.c */
void guess_unknown_import(struct scan *scan);
/* `path` is given to code that may load it. */
void guess_library(struct scan *scan, const char *path);
void guess_unknown_library(struct scan *scan);

#endif
