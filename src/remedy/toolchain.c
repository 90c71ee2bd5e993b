/* Remedies for compiler-missing, compiler-unfit and headers-missing. */
#include "machine/system.h"
#include "remedy/offers.h"

static void offer_setting(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause,
                          const char *value)
{
    const char *command = text_eq(cause->variable, "PATH")
                              ? text_format(r->arena, "export PATH=%s/bin:\"$PATH\"", shell_word(r->plan, value))
                              : shell_set(r->plan, cause->variable, value);
    offer(r, finding,
          !value                        ? "unset the environment variable"
          : cause->need == NEED_SETTING ? "set this before building"
                                        : "use the compatible one that is already installed",
          cause->also ? text_format(r->arena, "%s %s=%s", command, cause->also, shell_word(r->plan, value)) : command);
}

static void offer_from_conda(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause,
                             const char *package)
{
    names specs =
        names_of(r->arena, cause->newest_gcc ? text_format(r->arena, "%s=%ld", package, cause->newest_gcc) : package);
    struct installation *installation = r->plan->python->conda ? installation_of_conda(r->plan, specs)
                                                               : installation_beside(r->plan, "compiler", specs);
    const char *directory =
        path_join(r->arena, installation->new_directory ? installation->new_directory : r->plan->python->prefix, "bin");
    installation->by_hand = true;
    struct fix *fix =
        offer_installation(r, finding, "add a compiler for this environment only, without root", installation);
    const char *setting = shell_set(r->plan, "CC", path_join(r->arena, directory, "gcc"));
    vec_push(r->arena, &fix->commands,
             cause->need == NEED_C ? setting
                                   : text_format(r->arena, "%s CXX=%s", setting,
                                                 shell_word(r->plan, path_join(r->arena, directory, "g++"))));
    if (cause->variable && !cause->also && cause->newest_gcc)
        vec_push(r->arena, &fix->commands, shell_set(r->plan, cause->variable, path_join(r->arena, directory, "g++")));
}

static void offer_host_part(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause)
{
    static const char *const needs[] = {
        [NEED_C] = "c", [NEED_CXX] = "c++", [NEED_C_HEADERS] = "c-headers", [NEED_PYTHON_HEADERS] = "python-headers"};
    static const char *const columns[] = {
        [MANAGER_APT] = "apt", [MANAGER_DNF] = "dnf",       [MANAGER_ZYPPER] = "zypper",
        [MANAGER_APK] = "apk", [MANAGER_PACMAN] = "pacman", [MANAGER_BREW] = NULL};
    const struct row *row = table_match(machine_table(r->machine, "compilers"), "need", needs[cause->need]);
    enum manager manager = system_manager(r->machine);
    bool incompatible = finding->code == CODE_COMPILER_UNFIT,
         own = cause->need != NEED_PYTHON_HEADERS || text_eq(r->plan->python->base_prefix, "/usr");
    const char *packages = columns[manager] && !incompatible && own ? row_get(row, columns[manager]) : NULL;
    if (row_get(row, "conda") && (!packages || (has_conda(r->plan) && *system_as_root(r->machine))))
        offer_from_conda(r, finding, cause, row_get(row, "conda"));
    if (packages)
        offer(r, finding, "install the system package",
              system_install(
                  r->machine, manager,
                  names_words(r->arena, text_replace(r->arena, packages, "{series}", r->plan->python->series))))
            ->needs_root = true;
    if (cause->need == NEED_PYTHON_HEADERS)
        offer(r, finding, "make a new environment with a Python that has its headers; this needs no root",
              text_format(r->arena, "uv python install %s", r->plan->python->series));
    else if (!finding->fixes.len)
        offer(r, finding, "install the C library's development package", NULL)->needs_root = true;
}

/* Any full Python of the same series has the two directories, and they work wherever they are copied. */
static void offer_python_files(const struct remedy *r, struct finding *finding)
{
    const struct python *python = r->plan->python;
    offer(r, finding,
          text_format(r->arena,
                      "copy the directories `include` and `libs` of a full Python %s (from python.org, or `uv python "
                      "install %s`) into %s",
                      python->series, python->series, fs_spelt(r->fs, python->base_prefix)),
          NULL);
    advise_against(r, finding, "mixing up `libs` and `Lib`: they are two directories, and both are needed");
}

static void offer_for(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause)
{
    if (cause->variable && (cause->value || !cause->newest_gcc))
        offer_setting(r, finding, cause, cause->value);
    if (cause->value)
        return;
    if (cause->need == NEED_NINJA)
        offer_installation(r, finding, "install it into this environment, which must be active",
                           installation_like(r->plan, NULL, names_of(r->arena, "ninja"), NULL));
    else if (cause->need == NEED_PYTHON_HEADERS && run_on_windows(r->run))
        offer_python_files(r, finding);
    else if (cause->need < NEED_NINJA)
        offer_host_part(r, finding, cause);
    else
        remedies_of(finding->cause->vendor)->toolkit(r, finding, cause);
}

void remedy_compiler_missing(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause)
{
    offer_for(r, finding, cause);
}

void remedy_compiler_unfit(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause)
{
    offer_for(r, finding, cause);
    if (cause->newest_gcc)
        advise_against(r, finding, "-allow-unsupported-compiler: the build may pass, and compute wrongly");
}

void remedy_headers_missing(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause)
{
    offer_for(r, finding, cause);
}
