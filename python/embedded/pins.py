# Written by `whyload fix`, and removed by `whyload undo`.
# It loads the listed libraries by their full paths, just before the imports that need them.
import os
import sys

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

STORED = {"format": 2, "pins": []}  # type: Any
HERE = os.path.dirname(os.path.abspath(__file__))


def _decoded(stored):
    # type: (str) -> str
    """Stored text is percent-encoded bytes."""
    if "%" not in stored:
        return stored
    parts = stored.split("%")
    raw = bytearray(parts[0], "ascii")
    for part in parts[1:]:
        raw.append(int(part[:2], 16))
        raw.extend(bytearray(part[2:], "ascii"))
    return os.fsdecode(bytes(raw)) if hasattr(os, "fsdecode") else str(raw)


def _path(stored):
    # type: (str) -> str
    """A relative path starts here. On Windows, /x is on drive C:, /D:/x on D:, and /UNC:/x on a server."""
    path = _decoded(stored)
    if os.name == "nt" and path.startswith("/"):
        path = "/" + path[5:] if path.startswith("/UNC:/") else path[1:] if path[2:3] == ":" else "C:" + path
    return os.path.normpath(os.path.join(HERE, path))


def _load(path):
    # type: (str) -> None
    native = __import__("_ctypes")  # ctypes itself takes milliseconds to import
    if os.name == "nt":
        native.LoadLibrary(path, 8) if sys.version_info >= (3, 8) else native.LoadLibrary(path)
    else:
        native.dlopen(path, 0)


def _add_folder(folder):
    # type: (str) -> None
    getattr(os, "add_dll_directory", str)(folder)
    os.environ["PATH"] = folder + os.pathsep + os.environ.get("PATH", "")


def _add_cuda_data(folder):
    # type: (str) -> None
    os.stat(folder)
    # XLA splits its flags at spaces, unless the value is quoted.
    flag = "--xla_gpu_cuda_data_dir=" + ('"' + folder + '"' if " " in folder else folder)
    if not os.environ.get("XLA_FLAGS", "").endswith(flag):
        os.environ["XLA_FLAGS"] = (os.environ.get("XLA_FLAGS", "") + " " + flag).strip()


def _same(one, other):
    # type: (str, str) -> bool
    return one == other or os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def _lines(path):
    # type: (str) -> Any
    try:
        with open(path, "rb") as file:
            return [getattr(os, "fsdecode", str)(line).strip() for line in file]
    except EnvironmentError:
        return []


def _is_this_python(prefix):
    # type: (str) -> bool
    """`uv run --with` lays an environment of its own over the real one."""
    if _same(prefix, sys.prefix):
        return True
    settings = [line.partition("=") for line in _lines(os.path.join(sys.prefix, "pyvenv.cfg"))]
    return any(name.strip() == "extends-environment" and _same(value.strip(), prefix) for name, _, value in settings)


def _project(record):
    # type: (str) -> str
    return os.path.splitext(record)[0].split("-")[0].lower().replace(".", "_")


def _is_hidden(record):
    # type: (str) -> bool
    """Whether another version of the package comes earlier on the path."""
    folder, title = os.path.split(record)
    for entry in filter(os.path.isdir, sys.path):
        if _same(entry, folder):
            break
        names = os.listdir(entry) if os.access(entry, os.R_OK) else []
        if any(name.endswith((".dist-info", ".egg-info")) and _project(name) == _project(title) for name in names):
            return True
    return False


def _is_this_release(pin):
    # type: (Any) -> bool
    record = _path(pin["package"])
    if pin["version"]:  # the record's name does not give it
        stated = _lines(os.path.join(record, "PKG-INFO") if os.path.isdir(record) else record)
        if "Version: " + _decoded(pin["version"]) not in stated:
            return False
    return os.path.exists(record) and os.path.exists(_path(pin["build"])) and not _is_hidden(record)


def _fire(pin):
    # type: (Any) -> None
    try:
        if not _is_this_python(_path(pin["prefix"])) or (pin["package"] and not _is_this_release(pin)):
            return
        for folder in pin["folders"]:
            _add_folder(_path(folder))
        if pin["cuda_data"]:
            _add_cuda_data(_path(pin["cuda_data"]))
        for library in pin["libraries"]:
            _load(_path(library))
    except Exception as error:
        if sys.stderr:
            sys.stderr.write("whyload: a fix no longer applies (" + repr(str(error)) + "); see `whyload fix`\n")


def _is_being_imported(name):
    # type: (str) -> bool
    """As against only looked for, by importlib.util.find_spec or pkgutil."""
    frame = sys._getframe(1).f_back  # type: Any
    if sys.version_info[0] < 3:
        return not frame or frame.f_globals.get("__name__") != "pkgutil"
    while frame and not (frame.f_code.co_name == "_find_and_load_unlocked" and frame.f_locals.get("name") == name):
        frame = frame.f_back
    return frame is not None


class _Watcher(object):
    """Sees each import first, and finds no module itself."""

    def __init__(self, pins):
        # type: (Any) -> None
        self.waiting = [(pin, tuple(_decoded(name) + "." for name in pin["triggers"])) for pin in pins]

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> None
        # A package that a lazy loader has started is met at the first of its modules.
        due = [pin for pin, triggers in self.waiting if (name + ".").startswith(triggers)]
        if due and _is_being_imported(name):
            self.waiting = [each for each in self.waiting if each[0] not in due]
            for pin in due:
                _fire(pin)

    find_module = find_spec


def start():
    # type: () -> None
    """Called as Python starts, and again whenever the site directory is added anew."""
    pins, STORED["pins"] = STORED["pins"], []
    for pin in pins:
        if not pin["triggers"]:
            _fire(pin)
    if any(pin["triggers"] for pin in pins):
        sys.meta_path.insert(0, _Watcher(pins))


start()
