"""whyload.exe on a desktop, under Wine: batch files against Wine's cmd, registered Pythons, and the whole journey.

`make dist` builds the executable, or WHYLOAD_EXE names it.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import journey
import pytest
from batch_files import CASES, PYTHONS, lay_out
from environments import CACHE
from wheel_trees import WINDOWS, conda_python

TOP = CACHE / "foreign/desktop"
PREFIX, DRIVE_D = TOP / "wine", TOP / "d"
EXE = os.environ.get("WHYLOAD_EXE") or max(Path(__file__).parents[2].glob("dist/whyload-*-windows-x64.exe"), default="")
RUNTIME = "msvcp140 msvcp140_1 msvcp140_2 msvcp140_atomic_wait vcruntime140 vcruntime140_1 vcomp140 concrt140".split()
WINE = {
    "PATH": os.environ["PATH"],
    "HOME": str(PREFIX),
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "LANG": "C.UTF-8",
    "WINEDLLOVERRIDES": f"mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d;ucrtbase,{','.join(RUNTIME)}=n,b",
    "KMP_AFFINITY": "disabled",  # Wine lacks what Intel's OpenMP asks about processors
}
# It tells which copy of itself was started, and with which script.
STAND_IN = r"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
    while (*++words && **words == '-') continue;
    printf("started|%s|%s\n", _pgmptr, _fullpath(0, *words, 0));
}"""
pytestmark = pytest.mark.skipif(not EXE, reason="whyload.exe has not been built")


def wine(*words, cwd=DRIVE_D, answers="\n", **variables):
    streams = {"input": answers, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    options = {"cwd": cwd, "env": WINE | variables, "encoding": "utf-8", "errors": "replace", "timeout": 900}
    return subprocess.run(["wine", *map(str, words)], **streams, **options)


@pytest.fixture(scope="module")
def python():
    """An ordinary installation. Wine gets a drive D: and Microsoft's own C++ runtime."""
    source = conda_python(WINDOWS, "3.11")
    for folder in PREFIX, DRIVE_D:
        folder.mkdir(parents=True, exist_ok=True)
    quiet = {"env": WINE, "stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Wine's services would keep a test's pipes open, so they are started first, with none.
    subprocess.run(["wineserver", "-p120"], check=False, **quiet)
    subprocess.run(["wine", "winecfg", "-v", "win10"], timeout=300, check=True, **quiet)
    if not (PREFIX / "dosdevices/d:").exists():
        (PREFIX / "dosdevices/d:").symlink_to(DRIVE_D)
        for name in RUNTIME:
            (PREFIX / f"drive_c/windows/system32/{name}.dll").unlink(missing_ok=True)
            shutil.copy(source / f"{name}.dll", PREFIX / "drive_c/windows/system32")
    return source


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    path = tmp_path_factory.mktemp("stand-in") / "python.exe"
    subprocess.run(["x86_64-w64-mingw32-gcc", "-o", path, "-xc", "-"], input=STAND_IN, text=True, check=True)
    return path.read_bytes()


@pytest.mark.parametrize("name", CASES)
def test_cmd_starts_what_the_batch_cases_say(python, stand_in, name):
    script, place, target = CASES[name]
    if name == "guard":
        pytest.skip("Wine 8 runs what follows && whether or not the command before it succeeded")
    lay_out(app := PREFIX / "drive_c/My App", script, lambda place: {"python.exe": stand_in})
    said = wine("cmd", "/c", ".\\start.bat", cwd=app).stdout.lower().replace("\\.\\", "\\").replace("\\", "/")
    started = [line.split("|")[1:] for line in said.splitlines() if line.startswith("started|")]
    assert started == [[f"c:/my app/{PYTHONS[place]}/python.exe".lower(), f"c:/my app/{target}"]], said


def test_a_registered_python_is_found(python):
    key, path = r"HKCU\Software\Python\PythonCore\3.11\InstallPath", "Z:" + str(python).replace("/", "\\")
    assert "found no Python" in wine(EXE, "json").stdout
    wine("reg", "add", key, "/ve", "/d", path, "/f")
    try:
        (DRIVE_D / "by-py.bat").write_text("py -3.11 -m json\n")
        assert f"{path}\\python.exe" in wine(EXE, "list").stdout
        for target in "json", "by-py.bat":
            assert json.loads(wine(EXE, "--json", target).stdout)["checked"][0]["python"] == f"{path}\\python.exe"
    finally:
        wine("reg", "delete", r"HKCU\Software\Python", "/f")


@pytest.mark.parametrize("length", ["short", "full"])
def test_the_journey(python, length):
    stack, app, wheels = getattr(journey, length.upper()), DRIVE_D / journey.NAME, DRIVE_D / f"wheels-{length}"
    shutil.rmtree(app, ignore_errors=True)
    site = journey.embed(python, app / "python_embeded", "311")
    shutil.copy(python / "ucrtbase.dll", app / "python_embeded")
    journey.unpack(journey.download(stack, wheels, "--platform", "win_amd64", "--python-version", "3.11"), site)
    journey.write_application(app, stack)
    shutil.copy(EXE, app / "whyload.exe")

    def start(line, answers, **variables):
        """Wine would quote an argument anew, so the line reaches cmd through a variable, in which `&` is only text."""
        command, sign, remark = line.partition(" & rem ")
        label = f"{sign}{remark}".split()
        return wine("cmd", "/c", "%LINE%", *label, cwd=app, answers=answers, LINE=command, **variables)

    journey.walk(app, stack, f"D:/{wheels.name}", start, windows=True)
    shutil.rmtree(app)
