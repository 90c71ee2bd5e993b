"""Public reports from Windows, rebuilt on Wine's drive C. The real import must fail as its thread says."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import pytest
import tomllib
from environments import run
from journey import MAIN
from judge import WHYLOAD, changed, findings
from wheel_trees import WINDOWS, conda_python
from wheels import UV
from wine import EXE, Wine

CASES = tomllib.loads(Path(__file__).with_name("windows_reports.toml").read_text())
WINE = Wine("reports")
DRIVE, SYSTEM = WINE.drive, WINE.system


def install(site, version, names, dependencies=False):
    target = ["-q", "--only-binary", ":all:", "--python-version", version, "--target", site, *names.split()]
    if dependencies:
        run(UV, "pip", "install", "--python-platform", "windows", *target)
    else:
        alone = "--no-compile", "--no-deps", "--ignore-requires-python"
        run(sys.executable, "-m", "pip", "install", *alone, "--platform", "win_amd64", *target)


def lay_out_python(home, version, layout):
    source = conda_python(WINDOWS, version)
    unwanted = shutil.ignore_patterns("site-packages", "test", "__pycache__", "_wmi.pyd")
    if layout == "conda":
        shutil.copytree(source, home, ignore=unwanted, copy_function=os.link)
        return
    for name in "Lib", "DLLs":
        shutil.copytree(source / name, home / name, ignore=unwanted, copy_function=os.link)
    for pattern in "python.exe", "python3*.dll", "vcruntime140.dll", "zlib.dll", "ucrtbase.dll":
        for file in source.glob(pattern):
            os.link(file, home / file.name)
    for file in source.glob("Library/bin/*.dll"):
        if not (source / file.name).exists():
            os.link(file, home / "DLLs" / file.name)
    if layout == "portable":
        (home / f"python{version.replace('.', '')}._pth").write_text("../ComfyUI\nLib\nDLLs\n.\nimport site\n")


def lay_out(top, case):
    version, site = case["python"], top / "python/Lib/site-packages"
    lay_out_python(top / "python", version, case.get("layout"))
    site.mkdir()
    for key in {"wheels", "alone"} & case.keys():
        install(site, version, case[key], dependencies=key == "wheels")
    if "source" in case:
        run(sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--no-deps", "--target", site, case["source"])
    if "user" in case:
        install(own := top / f"Python{version.replace('.', '')}/site-packages", version, case["user"])
        (own / "Library").rename(top / "Library")
    if "beside" in case:
        install(top, version, case["beside"])
    if "checkout" in case:
        shutil.copytree(site / case["checkout"], top / case["checkout"], ignore=shutil.ignore_patterns("*.pyd"))
    if "old_runtime" in case:
        install(top / "old", "3.11", "PyQt5-Qt5==5.15.2")
    for archive in list(top.rglob("*.lib")):
        archive.unlink()
    main = case.get("code", MAIN.format(imports=""))
    for name, text in ({case.get("start", "main.py"): main} | case.get("files", {})).items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text + "\n")


@pytest.fixture(scope="module")
def windows():
    with WINE:
        WINE.take_runtime(conda_python(WINDOWS, "3.11"))
        yield


@contextmanager
def rebuilt(name):
    """Gives the case's directory as Windows spells it, its environment variables, and a way to run a program there."""
    case, top = CASES[name], DRIVE / "reports" / name
    recipe = repr({key: value for key, value in case.items() if key not in ("says", "codes", "mentions", "missed")})
    if not (top / ".recipe").exists() or (top / ".recipe").read_text() != recipe:
        shutil.rmtree(top, ignore_errors=True)
        lay_out(top, case)
        (top / ".recipe").write_text(recipe)
    there, lacked = f"C:\\reports\\{name}", case.get("lacks", "").split()
    variables = {"PYTHONUSERBASE": there}
    if case.get("layout") == "conda":
        variables["CONDA_PREFIX"] = f"{there}\\python"
    with ExitStack() as stack:
        for dll in lacked:
            stack.enter_context(changed(SYSTEM / f"{dll}.dll"))
        if "old_runtime" in case:
            stack.enter_context(changed(SYSTEM / "msvcp140.dll", next(top.glob("old/**/msvcp140.dll")).read_bytes()))
        yield there, variables, partial(WINE.run, cwd=top, without=lacked, **variables)


def is_right(name, report):
    """The case's name is in every path, and must not pass for a mention."""
    case, first = CASES[name], findings(report)[:1]
    said = json.dumps([[each[key] for key in ("message", "evidence", "fixes")] for each in first]).replace(name, "")
    mentioned = all(any(word in said.lower() for word in words.split("|")) for words in case["mentions"])
    return bool(first) and first[0]["code"] in case["codes"].split("|") and mentioned


@pytest.mark.parametrize("name", CASES)
def test_check_names_the_cause_first(windows, name):
    case, start = CASES[name], CASES[name].get("start", "main.py")
    with rebuilt(name) as (there, variables, wine):
        if "says" in case:
            real = wine(f"{there}\\python\\python.exe", "-B", start)
            assert real.returncode and any(part in real.stderr for part in case["says"].split("|")), real.stderr
        command = [WHYLOAD, "--json", "--root", DRIVE, "--cwd", there, "--python", f"{there}\\python", start]
        command += [f"--env={key}={value}" for key, value in (variables | {"PATH": r"C:\windows\system32"}).items()]
        command += ["--gpu", "RTX 3060", "--driver", "537.58"] * ("driver" in case)
        text = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False).stdout
    assert "/reports/" not in text.replace(str(DRIVE), "")
    assert is_right(name, json.loads(text)) == ("check" not in case.get("missed", "")), text


@pytest.mark.skipif(not EXE, reason="whyload.exe has not been built")
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "says" in case])
def test_the_real_import_names_the_cause_first(windows, name):
    with rebuilt(name) as (there, _, wine):
        text = wine(EXE, "test", "--json", "--python", f"{there}\\python", CASES[name].get("start", "main.py")).stdout
    assert is_right(name, json.loads(text)) == ("test" not in CASES[name].get("missed", "")), text
