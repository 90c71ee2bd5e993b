#include "result/cause.h"

static const struct rival_copy *rival_of(const struct cause *cause)
{
    switch (cause->code) {
    case CODE_LIBRARY_SHADOWED: return &cause->library_shadowed.rival;
    case CODE_DRIVER_MISMATCH: return &cause->driver_mismatch.rival;
    case CODE_DRIVER_STUB: return &cause->driver_stub.rival;
    case CODE_CUDNN_MISMATCH: return &cause->cudnn_mismatch; /* a fixed name */
    default: return NULL;
    }
}

substitute_list cause_cure(const struct cause *cause)
{
    switch (cause->code) {
    case CODE_LIBRARY_OFF_PATH: return cause->library_off_path.cure;
    case CODE_LIBRARY_UNUSABLE: return cause->library_unusable.cure;
    default: return rival_of(cause) ? rival_of(cause)->cure : (substitute_list){0};
    }
}

const char *cause_entry(const struct cause *cause)
{
    return rival_of(cause)                      ? rival_of(cause)->entry
           : cause->code == CODE_COMPILER_UNFIT ? cause->compiler_unfit.entry
                                                : NULL;
}

const struct package *cause_package(const struct cause *cause)
{
    switch (cause->code) {
    case CODE_SYMBOL_MISSING: return cause->symbol_missing.package;
    case CODE_SYMBOL_VERSION_MISSING: return cause->symbol_version_missing.package;
    case CODE_EXEC_STACK: return cause->exec_stack.package;
    case CODE_STATIC_TLS: return cause->static_tls.package;
    case CODE_PYTHON_ABI_MISMATCH: return cause->python_abi_mismatch.package;
    case CODE_PACKAGES_COLLIDE: return cause->packages_collide.keep;
    case CODE_PACKAGE_DAMAGED: return cause->package_damaged.package;
    case CODE_PACKAGE_MISMATCH: return cause->package_mismatch.package;
    case CODE_DRIVER_TOO_OLD: return cause->driver_too_old.package;
    case CODE_GPU_ARCH_UNSUPPORTED: return cause->gpu_arch_unsupported.package;
    default: return NULL;
    }
}

static const char *subject_of(struct arena *arena, const struct finding *finding)
{
    const struct cause *cause = finding->cause;
    names libraries = {0};
    names_extend(arena, &libraries, finding->libraries);
    names_sort(&libraries);
    if (cause && cause->code == CODE_PACKAGE_MISMATCH && cause->package_mismatch.package &&
        cause->package_mismatch.companion)
        return text_format(arena, "%s+%s", cause->package_mismatch.package->key,
                           cause->package_mismatch.companion->key);
    if (cause && cause_package(cause))
        return cause_package(cause)->key;
    if (libraries.len)
        return names_join(arena, libraries, "+");
    switch (cause ? cause->code : CODE_COUNT) {
    case CODE_MODULE_MISSING: return cause->module_missing.name;
    case CODE_MODULE_SHADOWED: return module_top_name(arena, path_name(cause->module_shadowed.path));
    case CODE_ENV_SET_TOO_LATE: return cause->env_set_too_late.name;
    default: break;
    }
    return cause && cause->build ? cause->build->framework->module
                                 : text_format(arena, "%08x", (unsigned)str_checksum(str_of(finding->message)));
}

const char *finding_key(struct arena *arena, const struct finding *finding)
{
    return text_format(arena, "%s:%s", code_name(finding->code), subject_of(arena, finding));
}
