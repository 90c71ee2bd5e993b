# What the probe puts round Python's ways of loading, to tell whyload of each step: see src/trial/sightings.c.
# It imports nothing that Python has not loaded already, so the process stays as it would have been.
import os
import sys

MYPY = False
if MYPY:
    from typing import Any, Callable  # noqa: F401


KINDS = ImportError, AttributeError, TypeError, LookupError, ValueError, RuntimeError, AssertionError, EnvironmentError


def share_bytecode(directory):
    # type: (str) -> None
    """Trials write no bytecode into the environment. This spares the next one compiling the same source again."""
    loaders, native, marshal = (sys.modules.get(name) for name in ("_frozen_importlib_external", "_imp", "marshal"))  # type: (Any, Any, Any)
    if not hasattr(native, "source_hash") or not marshal:
        return
    compile_source = loaders.SourceFileLoader.source_to_code

    def source_to_code(loader, source, path, *more, **options):
        # type: (Any, Any, Any, *Any, **Any) -> Any
        if not isinstance(source, bytes) or not isinstance(path, str) or options:
            return compile_source(loader, source, path, *more, **options)
        kept = os.path.join(directory, native.source_hash(sys.flags.optimize, source).hex())
        try:
            with open(kept, "rb") as file:
                code = marshal.loads(file.read())
            native._fix_co_filename(code, path)
            return code
        except (OSError, EOFError, ValueError):
            pass
        code = compile_source(loader, source, path, *more)
        try:
            with open(kept + str(os.getpid()), "wb") as output:
                output.write(marshal.dumps(code))
            os.rename(output.name, kept)
        except OSError:
            pass
        return code

    loaders.SourceFileLoader.source_to_code = source_to_code


def put_first(sites):
    # type: (Any) -> None
    """Staged packages go ahead of the installed ones, and stay behind Python's own modules."""
    at = min([place for place, entry in enumerate(sys.path) if entry.endswith("-packages")] or [len(sys.path)])
    sys.path[at:at] = sites
    for site in sites if "site" in sys.modules else ():
        sys.modules["site"].addsitedir(site)


def file_of(module):
    # type: (str) -> str
    """Of the nearest module that is loaded and has one."""
    while module:
        path = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
        if isinstance(path, str):
            return path
        module = module.rpartition(".")[0]
    return ""


def home_of(value):
    # type: (Any) -> str
    """A module's name, or that of the module which defined a function, a class or an object's class."""
    if isinstance(value, type(sys)):
        return str(vars(value).get("__name__"))
    return str((value if isinstance(value, (type, type(home_of), type(len))) else type(value)).__module__)


def definer_of(name, scope):
    # type: (str, Any) -> str
    """A function that refuses its arguments has no frame. It is sought in the packages that its caller refers to."""
    if name in scope:
        return home_of(scope[name])
    own = str(scope.get("__name__")).partition(".")[0]
    tops = {home_of(value).partition(".")[0] for value in list(scope.values())} - {own, "builtins"}
    for title, module in list(sys.modules.items()):
        if title.partition(".")[0] in tops and name in getattr(module, "__dict__", ()):
            return home_of(vars(module)[name])
    return ""


def holder_of(error, scope):
    # type: (Any, Any) -> str
    """The module that lacks what the error is about."""
    text = str(error)
    if isinstance(error, ImportError):
        return str(getattr(error, "name", None) or "")
    if isinstance(error, AttributeError) and text.startswith("module '"):
        return text.split("'")[1]
    if isinstance(error, AttributeError):
        return home_of(getattr(error, "obj", None))
    return definer_of(text.partition("(")[0].partition(".")[0], scope) if isinstance(error, TypeError) else ""


def homes_of_arguments(frame):
    # type: (Any) -> Any
    code = frame.f_code
    try:
        return sorted({home_of(frame.f_locals.get(name)) for name in code.co_varnames[: code.co_argcount]})
    except Exception:  # as in `describe`
        return []


class Observer(object):
    def __init__(self, write, variables):
        # type: (Callable[..., None], Any) -> None
        self.write, self.variables, self.on = write, variables, False
        self.errors = []  # type: list[BaseException]
        self.patches = {"ctypes": self.watch_ctypes, "ctypes.util": self.watch_search, "_cffi_backend": self.watch_cffi}

    def tell(self, *fields):
        # type: (*Any) -> None
        if self.on:
            self.write(*fields)

    def number(self, error):
        # type: (BaseException) -> int
        """One error passes through every import that it ends."""
        if not self.errors or self.errors[-1] is not error:
            self.errors.append(error)
        return len(self.errors)

    def site(self):
        # type: () -> Any
        """The innermost module that is being imported, or else the function that asked ctypes."""
        found = ("", "", 0)
        frame = sys._getframe(1)  # type: Any
        while frame and self.on:
            code, scope = frame.f_code, frame.f_globals
            if not code.co_filename.startswith("<") and scope.get("__name__") not in ("ctypes", "ctypes.util"):
                here = (scope.get("__name__"), code.co_filename, frame.f_lineno)
                if code.co_name == "<module>":
                    return here
                found = found if found[1] else here
            frame = frame.f_back
        return found

    def opening(self, function, kind, describe):
        # type: (Any, str, Any) -> Any
        def call(*arguments, **options):
            # type: (*Any, **Any) -> Any
            name, module, flags = describe(*arguments, **options)
            if not name:
                return function(*arguments, **options)
            self.tell(kind, name, module, flags, *self.site())
            try:
                result = function(*arguments, **options)
            except Exception as error:
                self.tell("refused", self.number(error), type(error).__name__ + ": " + str(error)[:2000])
                raise
            self.tell("opened")
            return result

        return call

    def watch_imports(self):
        # type: () -> None
        machinery, native = sys.modules.get("_frozen_importlib"), sys.modules.get("_imp")  # type: (Any, Any)
        if not hasattr(native, "create_dynamic"):
            return
        flags, find_and_load = getattr(sys, "getdlopenflags", int), machinery._find_and_load_unlocked
        native.create_dynamic = self.opening(
            native.create_dynamic, "extension", lambda spec, *_: (spec.origin, spec.name, flags())
        )

        def watched(name, *arguments, **options):
            # type: (str, *Any, **Any) -> Any
            self.tell("import", name)
            try:
                module = find_and_load(name, *arguments, **options)
            except BaseException as error:
                absent = getattr(error, "name", None) == name and str(error).startswith("No module named")
                self.tell("absent" if absent else "unimported", self.number(error), *self.site())
                raise
            self.tell("imported")
            self.patch(name)
            return module

        machinery._find_and_load_unlocked = watched
        sys.setrecursionlimit(sys.getrecursionlimit() * 6 // 5)  # each import is one call deeper

    def patch(self, name):
        # type: (str) -> None
        if name in self.patches and name in sys.modules:
            self.patches.pop(name)(sys.modules[name])

    def watch_ctypes(self, ctypes):
        # type: (Any) -> None
        now = getattr(os, "RTLD_NOW", 0)
        ctypes._dlopen = self.opening(ctypes._dlopen, "library", lambda name, mode=0: (name, "", mode | now))
        look_up = ctypes.CDLL.__getitem__

        def watched(library, name):
            # type: (Any, Any) -> Any
            try:
                return look_up(library, name)
            except AttributeError as error:
                if library._name:
                    self.tell("symbol", library._name, name, self.number(error), *self.site())
                raise

        ctypes.CDLL.__getitem__ = watched

    def watch_search(self, util):
        # type: (Any) -> None
        find_library = util.find_library

        def watched(name):
            # type: (str) -> Any
            found = find_library(name)
            if not found:
                self.tell("sought", name, *self.site())
            return found

        util.find_library = watched

    def watch_cffi(self, backend):
        # type: (Any) -> None
        def describe(name=None, flags=0):
            # type: (Any, int) -> Any
            return name if isinstance(name, str) else None, "", flags

        backend.load_library = self.opening(backend.load_library, "cffi", describe)

    def watch_variables(self):
        # type: () -> None
        kind = os.environ.__class__  # type: Any
        assign = kind.__setitem__

        def watched(variables, name, value):
            # type: (Any, Any, Any) -> None
            assign(variables, name, value)
            if name in self.variables:
                self.tell("variable", name, value, *self.site())

        kind.__setitem__ = watched

    def watch_folders(self, add):
        # type: (Any) -> None
        def watched(path):
            # type: (Any) -> Any
            added = add(path)
            self.tell("folder", path)
            return added

        vars(os)["add_dll_directory"] = watched

    def start(self):
        # type: () -> None
        if "WHYLOAD_BYTECODE" in os.environ:
            share_bytecode(os.environ.pop("WHYLOAD_BYTECODE"))
        if "WHYLOAD_STAGED" in os.environ:
            put_first(os.environ.pop("WHYLOAD_STAGED").split(os.pathsep))
        self.watch_imports()
        self.watch_variables()
        if "add_dll_directory" in vars(os):
            self.watch_folders(vars(os)["add_dll_directory"])
        for name in list(self.patches):
            self.patch(name)

    def describe(self, error, scope):
        # type: (Any, Any) -> None
        was_on, self.on = self.on, False
        try:
            holder = holder_of(error, scope)
        except Exception:  # a lazy object may raise anything when it is looked at
            holder = ""
        self.on = was_on
        kind = next((kind.__name__ for kind in KINDS if isinstance(error, kind)), "")
        kind = kind or ("Exception" if type(error).__module__ != "builtins" or type(error) is Exception else "other")
        has_cause = int(getattr(error, "__cause__", None) is not None)
        self.tell("error", kind, has_cause, holder, file_of(holder), str(error)[:2000])

    def explain(self, error, trace):
        # type: (Any, Any) -> None
        """Tells which of the errors led to this one, the last first, and which modules those passed through."""
        self.tell("text", str(error)[-20000:])
        for _ in range(32):
            for number, known in enumerate(self.errors):
                if known is error:
                    self.tell("cause", number + 1)
            frames = []
            while trace:
                if not trace.tb_frame.f_code.co_filename.startswith("<"):
                    frames.append(trace.tb_frame)
                trace = trace.tb_next
            self.describe(error, frames[-1].f_globals if frames else {})
            for home in homes_of_arguments(frames[-1]) if frames else ():
                self.tell("argument", file_of(home))
            for frame in frames:
                # Cython calls the body of a module "init NAME".
                called = int(frame.f_code.co_name.partition(" ")[0] not in ("<module>", "init"))
                self.tell("through", frame.f_globals.get("__name__"), frame.f_globals.get("__file__") or "", called)
            error = getattr(error, "__cause__", None) or getattr(error, "__context__", None)
            if error is None:
                break
            trace = error.__traceback__
