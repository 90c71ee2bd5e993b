"""Runs in the environment's Python: imports modules for real, and writes down what imports and opens what."""

import builtins
import ctypes
import importlib._bootstrap as bootstrap
import json
import os
import sys

events, seen, loading = [], set(), []


def log(**event):
    """An event belongs to the module whose top level is running."""
    frame, calls = sys._getframe(2), []
    while frame:
        code = frame.f_code
        if not code.co_filename.startswith("<") and code.co_filename != __file__:
            calls.append((code.co_filename, frame.f_lineno, code.co_name))
            if code.co_name == "<module>":
                events.append({**event, "calls": calls[::-1], "flags": sys.getdlopenflags()})
                return events[-1]
        frame = frame.f_back
    return event


def find_and_load(name, *rest, real=bootstrap._find_and_load):
    event = log(imports=name)
    loading.append(name)
    try:
        module = real(name, *rest)
    finally:
        loading.pop()
    event["done"] = True
    return module


def import_again(name, globals=None, locals=None, fromlist=(), level=0, real=builtins.__import__):
    """Of the imports of a module that is loaded already, one is enough for each pair of packages."""
    importer = globals.get("__name__", "") if isinstance(globals, dict) else ""
    pair = importer.partition(".")[0], name.partition(".")[0]
    if not level and pair[0] != pair[1] and pair not in seen and name in sys.modules:
        seen.add(pair)
        log(imports=name, done=True)
    return real(name, globals, locals, fromlist, level)


def open_library(self, name, mode=ctypes.DEFAULT_MODE, *rest, real=ctypes.CDLL.__init__, **options):
    real(self, name, mode, *rest, **options)
    if name:
        log(opens=os.fspath(name), shared=bool(mode & os.RTLD_GLOBAL), done=True)


def audit(event, arguments):
    if event == "import" and arguments[1] and arguments[0] not in loading:  # an extension that is loaded by its path
        log(opens=arguments[1], shared=False, done=True)


def main(output, *modules):
    bootstrap._find_and_load, builtins.__import__, ctypes.CDLL.__init__ = find_and_load, import_again, open_library
    sys.addaudithook(audit)
    failures = {}
    for module in modules:
        try:
            __import__(module)
        except BaseException as error:
            failures[module] = f"{type(error).__name__}: {error}"
    specs = {
        name: vars(module).get("__spec__") for name, module in list(sys.modules.items()) if hasattr(module, "__dict__")
    }
    files = {name: getattr(spec, "origin", None) for name, spec in specs.items()}
    with open("/proc/self/maps") as file:
        mapped = sorted({line[line.index("/") : -1] for line in file if "/" in line})
    with open(output, "w") as file:
        json.dump({"events": events, "files": files, "mapped": mapped, "failures": failures}, file)
    os._exit(0)


if __name__ == "__main__":
    del sys.path[0]
    main(*sys.argv[1:])
