"""Wine, set up so that real Windows wheels run in it."""

import os
import shutil
import subprocess
from pathlib import Path

from environments import CACHE

EXE = os.environ.get("WHYLOAD_EXE") or max(Path(__file__).parents[2].glob("dist/whyload-*-windows-x64.exe"), default="")
RUNTIME = (
    "msvcp140 msvcp140_1 msvcp140_2 msvcp140_atomic_wait msvcp140_codecvt_ids vcruntime140 vcruntime140_1 "
    "vcruntime140_threads vcomp140 concrt140"
).split()


class Wine:
    """One Windows in the cache, which runs inside a `with` block."""

    def __init__(self, name):
        self.prefix = CACHE / "foreign" / name
        self.drive = self.prefix / "drive_c"
        self.system = self.drive / "windows/system32"

    def __enter__(self):
        self.prefix.mkdir(parents=True, exist_ok=True)
        # Wine's services would keep a test's pipes open, so they are started first, with none, and stay to the end.
        self.quietly("wineserver", "-p")
        self.quietly("wine", "winecfg", "-v", "win10").check_returncode()
        return self

    def __exit__(self, *_):
        self.quietly("wineserver", "-k")
        self.quietly("wineserver", "-w")

    def quietly(self, *words):
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.run(words, env=self.variables(), timeout=600, check=False, **quiet)

    def take_runtime(self, source):
        """Microsoft's own C++ runtime, in place of Wine's."""
        for name in RUNTIME:
            (self.system / f"{name}.dll").unlink(missing_ok=True)
            shutil.copyfile(source / f"{name}.dll", self.system / f"{name}.dll")

    def variables(self, without=()):
        native = ",".join(name for name in ("ucrtbase", *RUNTIME) if name not in without)
        overrides = ["mscoree,mshtml=", "winemenubuilder.exe,winedbg.exe=d", f"{native}=n,b"]
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.prefix),
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "LANG": "C.UTF-8",
            "WINEDLLOVERRIDES": ";".join(overrides + [f"{name}=n" for name in without]),
            "KMP_AFFINITY": "disabled",  # Wine lacks what Intel's OpenMP asks about processors
        }

    def run(self, *words, cwd=None, answers="\n", without=(), **variables):
        """Wine's own stand-ins for the DLLs in `without` are not used."""
        env, streams = self.variables(without) | variables, {"input": answers, "capture_output": True}
        options = {"cwd": cwd or self.prefix, "env": env, "encoding": "utf-8", "errors": "replace", "timeout": 1800}
        return subprocess.run(["wine", *map(str, words)], check=False, **streams, **options)
