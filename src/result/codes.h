/*
 * The finding codes. A row gives the enum, the name that people and programs see, and the type of its cause in cause.h.
 * The build fails without docs/codes/NAME.md, and without the function remedy_NAME in remedy/.
 */
#ifndef WHYLOAD_RESULT_CODES_H
#define WHYLOAD_RESULT_CODES_H

#include "base/str.h"

enum about { ABOUT_LIBRARY, ABOUT_SYMBOL, ABOUT_COMPILER, ABOUT_OTHER };

#define CODES(CODE)                                                                                               \
    CODE(LIBRARY_MISSING, library_missing, "library-missing", absent_library, ABOUT_LIBRARY)                      \
    CODE(LIBRARY_WRONG_VERSION, library_wrong_version, "library-wrong-version", absent_library, ABOUT_LIBRARY)    \
    CODE(LIBRARY_OFF_PATH, library_off_path, "library-off-path", stray_library, ABOUT_LIBRARY)                    \
    CODE(LIBRARY_UNUSABLE, library_unusable, "library-unusable", unusable_library, ABOUT_LIBRARY)                 \
    CODE(LIBRARY_SHADOWED, library_shadowed, "library-shadowed", shadowed_library, ABOUT_LIBRARY)                 \
    CODE(LIBRARY_MISLABELLED, library_mislabelled, "library-mislabelled", false_names, ABOUT_LIBRARY)             \
    CODE(SYMBOL_MISSING, symbol_missing, "symbol-missing", missing_symbol, ABOUT_SYMBOL)                          \
    CODE(SYMBOL_VERSION_MISSING, symbol_version_missing, "symbol-version-missing", missing_version, ABOUT_SYMBOL) \
    CODE(RUNTIME_DUPLICATED, runtime_duplicated, "runtime-duplicated", second_runtime, ABOUT_OTHER)               \
    CODE(EXEC_STACK, exec_stack, "exec-stack", refused_library, ABOUT_OTHER)                                      \
    CODE(STATIC_TLS, static_tls, "static-tls", refused_library, ABOUT_OTHER)                                      \
    CODE(PYTHON_ABI_MISMATCH, python_abi_mismatch, "python-abi-mismatch", broken_package, ABOUT_OTHER)            \
    CODE(MODULE_MISSING, module_missing, "module-missing", missing_module, ABOUT_OTHER)                           \
    CODE(MODULE_SHADOWED, module_shadowed, "module-shadowed", hidden_module, ABOUT_OTHER)                         \
    CODE(PACKAGES_COLLIDE, packages_collide, "packages-collide", collision, ABOUT_OTHER)                          \
    CODE(PACKAGE_DAMAGED, package_damaged, "package-damaged", broken_package, ABOUT_OTHER)                        \
    CODE(PACKAGE_MISMATCH, package_mismatch, "package-mismatch", mismatch, ABOUT_OTHER)                           \
    CODE(WHEEL_MISSING, wheel_missing, "wheel-missing", nothing, ABOUT_OTHER)                                     \
    CODE(BUILD_FAILED, build_failed, "build-failed", nothing, ABOUT_OTHER)                                        \
    CODE(DRIVER_MISSING, driver_missing, "driver-missing", absent_driver, ABOUT_OTHER)                            \
    CODE(DRIVER_TOO_OLD, driver_too_old, "driver-too-old", old_driver, ABOUT_OTHER)                               \
    CODE(DRIVER_MISMATCH, driver_mismatch, "driver-mismatch", wrong_driver, ABOUT_OTHER)                          \
    CODE(DRIVER_STUB, driver_stub, "driver-stub", wrong_driver, ABOUT_OTHER)                                      \
    CODE(DRIVER_UNUSABLE, driver_unusable, "driver-unusable", refusing_driver, ABOUT_OTHER)                       \
    CODE(GPU_ARCH_UNSUPPORTED, gpu_arch_unsupported, "gpu-arch-unsupported", incompatible_code, ABOUT_OTHER)      \
    CODE(CPU_ONLY_BUILD, cpu_only_build, "cpu-only-build", nothing, ABOUT_OTHER)                                  \
    CODE(GPU_HIDDEN, gpu_hidden, "gpu-hidden", hidden_gpu, ABOUT_OTHER)                                           \
    CODE(CUDNN_MISMATCH, cudnn_mismatch, "cudnn-mismatch", rival_copy, ABOUT_OTHER)                               \
    CODE(LIBDEVICE_MISSING, libdevice_missing, "libdevice-missing", compiler_part, ABOUT_OTHER)                   \
    CODE(PTXAS_UNFIT, ptxas_unfit, "ptxas-unfit", compiler_part, ABOUT_OTHER)                                     \
    CODE(COMPILER_MISSING, compiler_missing, "compiler-missing", unready_compiler, ABOUT_COMPILER)                \
    CODE(COMPILER_UNFIT, compiler_unfit, "compiler-unfit", unready_compiler, ABOUT_COMPILER)                      \
    CODE(HEADERS_MISSING, headers_missing, "headers-missing", unready_compiler, ABOUT_COMPILER)                   \
    CODE(ENV_TYPO, env_typo, "env-typo", broken_setting, ABOUT_OTHER)                                             \
    CODE(ENV_EMPTY_ENTRY, env_empty_entry, "env-empty-entry", broken_setting, ABOUT_OTHER)                        \
    CODE(ENV_NOT_EXPORTED, env_not_exported, "env-not-exported", broken_setting, ABOUT_OTHER)                     \
    CODE(ENV_IGNORED, env_ignored, "env-ignored", broken_setting, ABOUT_OTHER)                                    \
    CODE(ENV_SET_TOO_LATE, env_set_too_late, "env-set-too-late", late_setting, ABOUT_OTHER)                       \
    CODE(ENV_DIFFERS, env_differs, "env-differs", other_launcher, ABOUT_OTHER)                                    \
    CODE(PIN_INACTIVE, pin_inactive, "pin-inactive", stale_preload_rule, ABOUT_OTHER)                             \
    CODE(IMPORT_FAILED, import_failed, "import-failed", failed_task, ABOUT_OTHER)                                 \
    CODE(UNDECIDED, undecided, "undecided", open_question, ABOUT_OTHER)                                           \
    CODE(HARMLESS, harmless, "harmless", nothing, ABOUT_OTHER)

#define CODE_ENUMERATOR(upper, name, text, type, about) CODE_##upper,
enum code { CODES(CODE_ENUMERATOR) CODE_COUNT };

const char *code_name(enum code code);
const char *code_page(enum code code);
enum about code_about(enum code code);
/* CODE_COUNT if there is none of that name. */
enum code code_named(struct str name);

#endif
