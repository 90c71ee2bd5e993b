# The sitecustomize module through which `whyload run` watches a Python where the loader cannot be heard: see
# src/trial/observed.c. Each process keeps a log beside this file. No error here may reach the program.
import atexit
import os
import sys

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

FOLDER = os.path.dirname(os.path.abspath(__file__))
LINE_LIMIT = 200000
# A load may end the process, so all that came before it is written first.
URGENT = ("extension", "library", "cffi", "opened", "refused")


class Log(object):
    """It holds no descriptor, which the program might close and use again."""

    def __init__(self):
        # type: () -> None
        threads = sys.modules.get("_thread") or __import__("thread")  # type: Any
        self.owner = lambda: (os.getpid(), threads.get_ident())  # type: Any
        self.first, self.count = self.owner(), 0
        self.lines = []  # type: list[bytes]
        self.path = os.path.join(FOLDER, "%012d-%d.log" % (len(os.listdir(FOLDER)), os.getpid()))

    def write(self, mark, fields):
        # type: (str, Any) -> None
        self.count += 1
        if self.owner() != self.first or (self.count > LINE_LIMIT and mark == "@seen"):
            return
        try:
            encode = getattr(os, "fsencode", str)  # type: Any
            texts = [field if isinstance(field, bytes) else encode(str(field)) for field in (mark,) + fields]
            self.lines.append(b"\t".join(b" ".join(text.replace(b"\t", b" ").splitlines()) for text in texts) + b"\n")
            if mark != "@seen" or fields[0] in URGENT:
                with open(self.path, "ab") as file:
                    file.write(b"".join(self.lines))
                del self.lines[:]
        except Exception:
            del self.lines[:]


def read(name):
    # type: (str) -> bytes
    with open(os.path.join(FOLDER, name), "rb") as file:
        return file.read()


def without_our_frames(trace):
    # type: (Any) -> Any
    """Python leaves its importer out of a traceback only where no other code lies between."""
    kept = []
    while trace:
        if not trace.tb_frame.f_code.co_filename.startswith(("<whyload>", "<frozen importlib")):
            kept.append(trace)
        trace = trace.tb_next
    for earlier in reversed(kept):
        earlier.tb_next, trace = trace, earlier
    return trace


def watch():
    # type: () -> None
    log, names, show = Log(), read("variables").decode().split(), sys.excepthook
    scope = {}  # type: Any
    exec(compile(read("observer"), "<whyload>", "exec"), scope)
    observer = scope["Observer"](lambda *fields: log.write("@seen", fields), names)
    log.write("@whyload", ("program", sys.executable, os.getcwd()))
    for name in names:
        if name in os.environ and not (sys.flags.ignore_environment and name.startswith("PYTHON")):
            log.write("@whyload", ("variable", name, os.environ[name]))
    if sys.flags.no_user_site:
        log.write("@whyload", ("variable", "PYTHONNOUSERSITE", "1"))

    def show_plainly(kind, error, trace):
        # type: (Any, Any, Any) -> None
        if sys.hexversion >= 0x3070000:
            trace = error.__traceback__ = without_our_frames(trace)
        show(kind, error, trace)

    def finish():
        # type: () -> None
        error = getattr(sys, "last_value", None)
        if isinstance(error, Exception) and not hasattr(sys, "ps1"):
            observer.explain(error, getattr(sys, "last_traceback", None))
            log.write("@whyload", ("failed", type(error).__name__ + ": " + str(error)[:20000]))
        log.write("@whyload", ("ended",))

    sys.excepthook = show_plainly
    atexit.register(finish)
    observer.start()
    observer.on = True


def run_the_real_one():
    # type: () -> None
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


sys.path[:] = [entry for entry in sys.path if os.path.normcase(os.path.abspath(entry)) != os.path.normcase(FOLDER)]
try:
    run_the_real_one()
finally:
    try:  # noqa: SIM105
        watch()
    except Exception:
        pass
