# Written by `whyload fix`, and removed by `whyload undo`.
# It loads the listed libraries by their full paths, just before the imports that need them.
import os
import sys

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

STORED = {"format": 1, "pins": []}  # type: Any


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


def _text(stored):
    # type: (str) -> str
    """A stored path as this system spells it. On Windows, /x is on drive C:, /D:/x on D:, and /UNC:/x on a server."""
    path = _decoded(stored)
    if os.name != "nt" or not path.startswith("/"):
        return path
    path = "/" + path[5:] if path.startswith("/UNC:/") else path[1:] if path[2:3] == ":" else "C:" + path
    return path.replace("/", "\\")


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


def _fire(pin):
    # type: (Any) -> None
    try:
        for folder in pin["folders"]:
            _add_folder(_text(folder))
        if pin["cuda_data"]:
            _add_cuda_data(_text(pin["cuda_data"]))
        for library in pin["libraries"]:
            _load(_text(library))
    except Exception as error:
        if sys.stderr:
            sys.stderr.write("whyload: a fix no longer applies (" + repr(str(error)) + "); see `whyload undo`\n")


def _applies(pin):
    # type: (Any) -> bool
    prefix = _text(pin["prefix"])
    mine = prefix == sys.prefix or len({os.path.normcase(os.path.realpath(path)) for path in (prefix, sys.prefix)}) == 1
    return mine and (not pin["package"] or os.path.exists(_text(pin["package"])))


class _Watcher(object):
    """Sees each import first, and finds no module itself."""

    def __init__(self, pins):
        # type: (Any) -> None
        self.pins = pins

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> None
        for pin in [pin for pin in self.pins if name in pin["triggers"]]:
            self.pins = [other for other in self.pins if other is not pin]
            if _applies(pin):
                _fire(pin)

    find_module = find_spec


def _start():
    # type: () -> None
    for pin in STORED["pins"]:
        if not pin["triggers"] and _applies(pin):
            _fire(pin)
    sys.meta_path.insert(0, _Watcher([pin for pin in STORED["pins"] if pin["triggers"]]))


_start()
