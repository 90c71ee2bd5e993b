/* What a Python program does that bears on loading: the words that the scan and the log share. */
#ifndef WHYLOAD_PYTHON_STEP_KINDS_H
#define WHYLOAD_PYTHON_STEP_KINDS_H

enum step_kind {
    STEP_EXTENSION,
    STEP_LIBRARY,      /* opened through ctypes or the like */
    STEP_SOUGHT,       /* ctypes.util.find_library */
    STEP_ASKED,        /* the user's own code takes an installed module, or a name from one */
    STEP_NO_MODULE,    /* always a failure */
    STEP_NO_FILE,      /* a submodule has no file, which is a problem only if its package lists one */
    STEP_NO_SUBMODULE, /* these three: `symbol` is surely wanted of another package's module, which cannot have it */
    STEP_NO_NAME,
    STEP_NO_ATTRIBUTE,
    STEP_REFUSAL,     /* code tests the version of the distribution `name`, or of `module_name`, and raises */
    STEP_OPAQUE_LOAD, /* code opens a library whose name is not known */
    STEP_RAISE,       /* the code itself gives up; with a `name`, at adding that DLL directory, which is not there */
    STEP_UNREAD,      /* source that is damaged or past a limit */
    STEP_PASSED_OVER, /* guesses that were not made, to save time */
    STEP_VARIABLE,    /* is set through os.environ */
    STEP_ADD_DLL_DIRECTORY, /* AddDllDirectory */
    STEP_SET_DLL_DIRECTORY, /* SetDllDirectory */
};

/*
 * What becomes of the import if a step fails. The first gives an error, the second a warning, and the others a note.
 * Damage, or the loss of all a package's native code, raises the last three.
 */
enum reachability {
    REACH_FATAL,
    REACH_MAYBE,    /* it may not be reached, or may be caught */
    REACH_CAUGHT,   /* the code carries on without it */
    REACH_DEFERRED, /* only in a function that the import does not call */
};

#endif
