# What `whyload test` runs in the examined interpreter. Its arguments are the source of observer.py, the variables to
# tell of, the scripts that must not run, `--`, and then a pair for each step.
import sys

START, sys.path[:] = sys.path[:], filter(None, sys.path)  # a script in the working directory may be called os.py

import os  # noqa: E402

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

REPORT = os.dup(1)  # some packages silence the original
os.environ.pop("LD_DEBUG", None)  # the loader has read it, and no other program is to


def write(mark, fields):
    # type: (str, Any) -> None
    encode = getattr(os, "fsencode", str)  # type: Any
    texts = (field if isinstance(field, bytes) else encode(str(field)) for field in fields)
    line = b"\t".join(text.replace(b"\n", b" ").replace(b"\t", b" ") for text in texts)
    os.write(REPORT, b"\n" + encode(mark) + b"\t" + line + b"\n")


def say(*fields):
    # type: (*str) -> None
    write("@whyload", fields)


def load(name):
    # type: (str) -> Any
    __import__(name)
    return sys.modules[name]


def take_name(kind, module, name):
    # type: (str, str, str) -> None
    if kind == "from":
        exec("from " + module + " import " + name, {})
    else:
        getattr(load(module), name, None)  # code of the script that has not run may be what puts it there


def open_library(name):
    # type: (str) -> Any
    try:
        return own_module("ctypes").CDLL(name)
    except OSError:
        if os.name != "nt" or sys.hexversion < 0x3080000:
            raise
        # Native code searches PATH too, which ctypes does only if asked.
        return own_module("ctypes").CDLL(name, winmode=8 if "\\" in name else 0)


def start_driver(name):
    # type: (str) -> None
    status = open_library(name).cuInit(0)
    if status:
        raise RuntimeError("CUDA error " + str(status))


KERNEL = 'extern "C" __global__ void fill(int *p) { *p = 1; }\n'
EXTENSION = "#include <Python.h>\nint fill(void) { return Py_IsInitialized(); }\n"


def scratch_file(name, text):
    # type: (str, str) -> str
    """In the directory that is thrown away after the trial."""
    path = os.path.join(os.environ["WHYLOAD_SCRATCH"], name)
    with open(path, "w") as file:
        file.write(text)
    return path


def build_python():
    # type: () -> None
    include, source = own_module("sysconfig").get_paths()["include"], scratch_file("fill.c", EXTENSION)
    command = os.environ.get("CC", "gcc").split() + ["-shared", "-fPIC", "-I", include, source, "-o", source + ".so"]
    own_module("subprocess").check_call(command)


def run_test(source, target):
    # type: (str, str) -> None
    """One from a package's file."""
    scope = {"KERNEL": KERNEL, "EXTENSION": EXTENSION, "scratch_file": scratch_file, "__name__": "whyload_test"}  # type: Any
    scope["target"] = target if target.startswith(("sm_", "gfx")) else None
    try:
        name = scratch_file("whyload_test_%d.py" % abs(hash(source)), source)  # JIT compilers read a function's file
    except (KeyError, EnvironmentError, UnicodeError):
        name = "<test>"
    exec(compile(source, name, "exec"), scope)


def report_objects():
    # type: () -> None
    if os.path.exists("/proc/self/maps"):
        with open("/proc/self/maps") as maps:
            for path in sorted({line[line.index("/") : -1] for line in maps if "/" in line and "x" in line.split()[1]}):
                say("object", path)


def own_module(name):
    # type: (str) -> Any
    """One of Python's, whatever the user's directories hold."""
    path, sys.path[:] = sys.path[:], filter(None, START)
    try:
        return load(name)
    finally:
        sys.path[:] = path


class ScriptGuard(object):
    """A script may have the name of a module, and then an import would run it."""

    def __init__(self, scripts):
        # type: (Any) -> None
        self.scripts = [os.path.realpath(script) for script in scripts]

    def refuse(self, path):
        # type: (str) -> None
        if os.path.realpath(path) in self.scripts:
            raise ImportError("this would run " + path + " as a module, and whyload runs no script; rename it")

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> None
        for folder in [] if name in sys.builtin_module_names else path or sys.path:
            stem = os.path.join(folder, name.rpartition(".")[2])
            for file in os.path.join(stem, "__init__.py"), stem + ".py":
                if os.path.isfile(file):
                    return self.refuse(file)

    find_module = find_spec

    def audit(self, event, arguments):
        # type: (str, Any) -> None
        if event == "exec" and hasattr(arguments[0], "co_filename"):
            self.refuse(arguments[0].co_filename)


def forbid(scripts):
    # type: (Any) -> None
    guard = ScriptGuard(scripts)
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(guard.audit)
    else:
        sys.meta_path.insert(0, guard)


def run_step(kind, what, value):
    # type: (str, str, str) -> None
    if kind == "path":
        sys.path[:] = [what] + [entry for entry in sys.path if entry]
    elif kind in ("import", "part"):
        load(what)
    elif kind in ("from", "attribute"):
        take_name(kind, *what.split())
    elif kind == "set":
        os.environ[what] = value
    elif kind == "compile":
        with open(what, "rb") as source:
            compile(source.read(), what, "exec", 0, True)
    elif kind == "folder":
        if hasattr(os, "add_dll_directory"):
            os.add_dll_directory(what)
        else:
            own_module("ctypes").windll.kernel32.SetDllDirectoryW(what)
    elif kind == "ctypes":
        own_module("ctypes").CDLL(what)
    elif kind in ("open", "later"):
        open_library(what)
    elif kind == "driver":
        start_driver(what)
    elif value:
        run_test(value, what.split()[1])
    else:
        build_python()


def print_error():
    # type: () -> None
    """It imports more as it prints, and may meet a module of the user's that has a standard one's name."""
    kind, error, trace = sys.exc_info()
    # A test's own frame would be taken for the user's code.
    problem = (kind, error, trace if below_test(trace) is False else below_test(trace))  # type: Any
    path = sys.path[:]
    sys.path[:] = filter(None, START)
    try:
        load("traceback").print_exception(*problem)
        sys.stderr.flush()
    except Exception:
        sys.__excepthook__(*problem)
    sys.path[:] = path


def last_error_line(error):
    # type: (BaseException) -> str
    """Some packages raise a whole traceback, with the loader's error somewhere inside."""
    text, kind = str(error), type(error).__name__ + ": "
    inner = [line for line in text.splitlines() if "Error: " in line or "error was: " in line]
    line = (inner[-1] if inner else text.strip().partition("\n")[0]).strip()[:2000]
    return line if line.startswith(kind) else kind + line


def below_test(trace):
    # type: (Any) -> Any
    """The part of a traceback that a package's test has called, or False if there is no test in it."""
    while trace and trace.tb_frame.f_globals.get("__name__") != "whyload_test":
        trace = trace.tb_next
    return trace.tb_next if trace else False


def is_our_mistake(error, trace):
    # type: (BaseException, Any) -> bool
    """This version lacks what its test calls, which says nothing of the GPU."""
    trace = below_test(trace)
    while trace and trace.tb_frame.f_code.co_filename.startswith(("<frozen importlib", "<string>")):
        trace = trace.tb_next
    absent = isinstance(error, ImportError) and str(error).startswith(("No module named", "cannot import name"))
    return trace is None and (absent or isinstance(error, (AttributeError, TypeError)))


def main():
    # type: () -> None
    split = sys.argv.index("--")
    scripts, steps = sys.argv[3:split], list(zip(sys.argv[split + 1 :: 2], sys.argv[split + 2 :: 2]))
    values = [os.environ.pop("WHYLOAD_VALUE_%d" % number, "") for number in range(len(steps))]
    scope = {}  # type: Any
    exec(sys.argv[1], scope)
    observer = scope["Observer"](lambda *fields: write("@seen", fields), sys.argv[2].split())
    del sys.argv[1:]
    sys.path[:] = START
    if scripts:
        forbid(scripts)
    observer.start()
    for number, (kind, what) in enumerate(steps):
        say("start", str(number))
        needed = observer.on = kind in ("import", "from", "attribute", "open", "ctypes")
        try:
            run_step(kind, what, values[number])
        except BaseException as error:
            if is_our_mistake(error, sys.exc_info()[2]):
                say("skipped", str(number))
                continue
            observer.explain(error, sys.exc_info()[2])
            observer.on = False
            print_error()
            say("failed", str(number), last_error_line(error))
            if needed or kind in ("compile", "driver"):
                break
        else:
            say("passed", str(number))
    observer.on = False
    report_objects()
    os._exit(0)  # some frameworks hang or crash while shutting down, which is not what is being tested


main()
