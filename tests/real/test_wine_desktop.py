"""whyload.exe on a desktop, under Wine: batch files against Wine's cmd, registered Pythons, and the whole journey.

`make test-real` builds the executable, unless WHYLOAD_EXE names one.
"""

import json
import shutil
import subprocess

import journey
import pytest
from batch_files import CASES, PYTHONS, lay_out
from wheel_trees import WINDOWS, conda_python
from wine import EXE, Wine

WINE = Wine("desktop")
DRIVE_D = WINE.prefix / "drive_d"
# It tells which copy of itself was started, and with which script.
STAND_IN = r"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
    while (*++words && **words == '-') continue;
    printf("started|%s|%s\n", _pgmptr, _fullpath(0, *words, 0));
}"""
pytestmark = pytest.mark.skipif(not EXE, reason="whyload.exe has not been built")


def wine(*words, cwd=DRIVE_D, **options):
    done = WINE.run(*words, cwd=cwd, **options)
    done.stdout += done.stderr
    return done


@pytest.fixture(scope="module")
def python():
    """An ordinary installation. Wine gets a drive D: and Microsoft's own C++ runtime."""
    source = conda_python(WINDOWS, "3.11")
    with WINE:
        DRIVE_D.mkdir(exist_ok=True)
        (WINE.prefix / "dosdevices/d:").unlink(missing_ok=True)
        (WINE.prefix / "dosdevices/d:").symlink_to(DRIVE_D)
        WINE.take_runtime(source)
        yield source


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
    lay_out(app := WINE.drive / "My App", script, lambda place: {"python.exe": stand_in})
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
