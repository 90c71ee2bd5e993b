"""Batch files and portable applications, on a Windows machine of stand-ins."""

import json
import random
import subprocess

import pytest
from batch_files import CASES, PYTHONS, SYSTEM, lay_out
from machine import SCHEMA, WHYLOAD, codes
from windows_and_macos import Windows, pe_file


def stand_in(place):
    program = {"python.exe": pe_file(needs={"python310.dll": ["Py_Initialize"]}, program=True)}
    return program | ({} if "venv" in place else {"python310.dll": pe_file(["Py_Initialize"]), "Lib/os.py": b""})


@pytest.fixture
def app(tmp_path):
    Windows(tmp_path)
    lay_out(tmp_path / "My App", "", stand_in)
    return tmp_path / "My App"


def whyload(app, *words, cwd="C:\\"):
    command = [WHYLOAD, "--json", "--root", app.parent, "--cwd", cwd, "--env", "PATH=C:\\Python", *words]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    SCHEMA.validate(report := json.loads(done.stdout))
    return report | {"notices": done.stderr}


def check(app, script, encoding="utf-8"):
    (app / "start.bat").write_bytes(script.replace("\n", "\r\n").encode(encoding))
    return whyload(app, "C:\\My App\\start.bat")


def started(report):
    return [(each["python"].lower(), each["subject"]) for each in report["checked"]]


def python_in(place):
    return f"c:\\my app\\{PYTHONS[place]}\\python.exe".replace("/", "\\").lower()


@pytest.mark.parametrize("name", CASES)
def test_the_python_and_the_script(app, name):
    script, python, target = CASES[name]
    report = check(app, script)
    assert started(report) == [(python_in(python), target.rpartition("/")[2])] and not report["findings"]


def test_the_variables_and_options_count(app):
    (app / "main.py").write_text("import inner\n")
    report = check(app, f"@echo off\n{SYSTEM} main.py")
    assert codes(report, "error") == ["module-missing"]
    assert [(row["path"], row["line"]) for row in report["findings"][0]["evidence"]][-1] == ("C:\\My App\\start.bat", 2)
    assert check(app, f"set PYTHONPATH=%~dp0code\n{SYSTEM} main.py")["ok"]
    assert not check(app, f"set PYTHONPATH=%~dp0code\n{SYSTEM} -E main.py")["ok"]
    assert not check(app, f"setlocal\nset PYTHONPATH=code\nendlocal\n{SYSTEM} main.py")["ok"]


@pytest.mark.parametrize(
    "lines",
    [
        "for /f %%i in ('where inner') do set PYTHONPATH=%%i",
        'for /f "tokens=1,2 delims==" %%a in (settings.txt) do (\n  set %%a=%%b\n)',
        "set /p PYTHONPATH=Where? ",
        f'{SYSTEM} -c "import inner"\nif errorlevel 1 {SYSTEM} -m pip install inner',
        "if %RANDOM% == 1 set PYTHONPATH=code",
        "set PYTHONPATH=caf\u00e9",
    ],
)
def test_what_is_not_modelled_is_no_error(app, lines):
    (app / "main.py").write_text("import inner\n")
    report = check(app, f"{lines}\n{SYSTEM} main.py", "cp850")
    assert report["ok"] and "undecided" in codes(report, "warning")


def test_the_probes_of_a_start_script_are_no_steps(app):
    probes = 'absent\\python -c ""\nabsent\\python -mpip --help\n'
    (app / "system/python/pythonw.exe").touch()
    assert started(check(app, probes + 'start "" system\\python\\pythonw main.py')) == [(python_in("system"), "main.py")]


def test_a_menu_and_a_loop(app):
    menu = f':menu\nset /p A=?\nif "%A%"=="1" goto one\ngoto menu\n:one\n{SYSTEM} main.py\ngoto menu'
    assert started(check(app, menu)) == [(python_in("system"), "main.py")]
    assert "starts no Python" in check(app, ":again\ngoto again")["error"]
    assert "too deeply" in check(app, "call start.bat")["error"]
    assert "UTF-16" in check(app, "echo", "utf-16")["error"]
    assert "cannot follow" in check(app, "set /p PY=?\n%PY%\\python main.py")["error"]


def test_no_mixture_of_lines_crashes(app):
    rng, lines = random.Random(5), [line for script, *_ in CASES.values() for line in script.splitlines()]
    for _ in range(40):
        pieces = [line[: rng.choice([None, rng.randrange(len(line))])] for line in rng.sample(lines, 12)]
        assert "ok" in check(app, "".join(piece + rng.choice(["\n", " & ", "(", ")"]) for piece in pieces))


def test_a_directory_is_checked_as_its_start_script_starts_it(app):
    (app / "start.bat").write_text(f"{SYSTEM} other.py")
    assert started(whyload(app, "My App")) == [(python_in("system"), "other.py")]
    (app / "start.bat").unlink()
    report = whyload(app, "My App")
    assert started(report) == [(python_in("venv"), "main.py")] and "python_embeded" in report["notices"]


def test_the_python_is_found_from_inside_the_application(app):
    for place in "venv", "system":
        (app / place).rename(app / f"no {place[::-1]}")
    for cwd in "C:\\My App", "C:\\My App\\code", "C:\\My App\\python_embeded":
        assert started(whyload(app, "os", cwd=cwd)) == [(python_in("embedded"), "os")]
    assert started(whyload(app, "os")) == [("c:\\python\\python.exe", "os")]


def test_the_stores_stub_is_no_python(app):
    (stubs := app.parent / "Microsoft/WindowsApps").mkdir(parents=True)
    (stubs / "python.exe").touch()
    report = whyload(app, "os", "--env", "PATH=C:\\Microsoft\\WindowsApps;C:\\Python")
    assert started(report) == [("c:\\python\\python.exe", "os")]
