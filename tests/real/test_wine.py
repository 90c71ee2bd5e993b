"""Windows's search order: whyload against the real import, under Wine, with conda-forge's Pythons.

The Linux build examines the prefix's drive C with --root. So does whyload.exe, from inside: `make test-real`
builds it, unless WHYLOAD_EXE names one.
"""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass, field

import pytest
from wheel_trees import WINDOWS, conda_python
from wine import EXE, Wine

WINE = Wine("wine")
DRIVE = WINE.drive
FOLDERS = {
    "package": "case/package",
    "work": "case/work",
    "first": "case/on path",
    "second": "case/zweiter Ordner ü",
    "added": "case/added",
    "other": "case/other",
    "system": "windows/system32",
    "windows": "windows",
    "program": "{python}",
    "conda": "{python}/Library/bin",
}
ADD = "if hasattr(os, 'add_dll_directory'): os.add_dll_directory(r'C:\\case\\added')"

# The leaf gives its own path, and the extension prints that in place of making a module.
SOURCES = {
    "leaf": "extern char __ImageBase; void *who(void) { return &__ImageBase; }",
    "middle": "void *who(void); void *via(void) { return who(); }",
    "extension": """#include <windows.h>
        void *CALL(void);
        void PyInit_ext(void) {
            wchar_t wide[500]; char text[1500]; DWORD written;
            int count = WideCharToMultiByte(CP_UTF8, 0, wide, GetModuleFileNameW(CALL(), wide, 500), text, 1500, 0, 0);
            WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), text, count, &written, 0);
            ExitProcess(0);
        }""",
}


@dataclass
class Scenario:
    """`files` is a list of FOLDER, for a sound leaf.dll, or FOLDER:KIND."""

    files: str
    code: str = ""
    extension: str = "direct"
    variables: dict = field(default_factory=dict)


SCENARIOS = {
    "nowhere": Scenario(""),
    **{f"only-{folder}": Scenario(folder) for folder in FOLDERS},
    "package-before-program": Scenario("package program"),
    "package-before-system": Scenario("package system"),
    "program-against-system": Scenario("program system"),
    "system-before-path": Scenario("system first"),
    "windows-before-work": Scenario("windows work"),
    "work-before-path": Scenario("work first"),
    "path-in-order": Scenario("first second"),
    "added": Scenario("added", ADD),
    "added-against-system": Scenario("added system", ADD),
    "added-against-path": Scenario("added first", ADD),
    "program-before-added": Scenario("added program", ADD),
    "added-against-conda": Scenario("added conda", ADD),
    "path-set-by-code": Scenario("other", "os.environ['PATH'] = r'C:\\case\\other' + os.pathsep + os.environ['PATH']"),
    "set-dll-directory": Scenario("other", "ctypes.windll.kernel32.SetDllDirectoryW(r'C:\\case\\other')"),
    "first-loaded-wins": Scenario("other package", "ctypes.CDLL(r'C:\\case\\other\\leaf.dll')"),
    "ctypes-by-name": Scenario("first package", "ctypes.CDLL('leaf')"),
    "ctypes-standard-search": Scenario(
        "first package", "if sys.version_info >= (3, 8): ctypes.CDLL('leaf', winmode=0)"
    ),
    "other-case": Scenario("package:upper"),
    "other-processor": Scenario("package:narrow"),
    "other-processor-is-passed-over": Scenario("package:narrow system"),
    "junk-ends-the-search": Scenario("package:junk system"),
    "chain": Scenario("package:middle package", extension="chained"),
    "chain-broken": Scenario("package:middle", extension="chained"),
    "top-folder-serves-the-tree": Scenario("system:middle package", extension="chained"),
    "middle-folder-does-not": Scenario("other:middle other", "ctypes.CDLL(r'C:\\case\\other\\middle.dll')", "chained"),
    "forwarder": Scenario("package:forwarder package", extension="chained"),
    "conda-path-mode": Scenario("first", variables={"CONDA_DLL_SEARCH_MODIFICATION_ENABLE": "1"}),
}


def wine(*argv, **variables):
    path = ";".join("C:\\" + FOLDERS[name].replace("/", "\\") for name in ("first", "second"))
    return WINE.run(*argv, cwd=DRIVE / "case/work", answers="", WINEPATH=path, **variables)


@pytest.fixture(scope="module")
def binaries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dlls")

    def link(output, source, *words):
        subprocess.run(
            ["x86_64-w64-mingw32-gcc", "-shared", "-s", "-o", output, "-xc", "-", "-xnone", *words],
            input=source,
            text=True,
            cwd=folder,
            check=True,
        )

    link("leaf.dll", SOURCES["leaf"])
    link("middle.dll", SOURCES["middle"], "leaf.dll")
    link("direct.dll", SOURCES["extension"], "-DCALL=who", "leaf.dll")
    link("chained.dll", SOURCES["extension"], "-DCALL=via", "middle.dll")
    (folder / "forward.def").write_text("LIBRARY middle.dll\nEXPORTS\nvia=leaf.who\n")
    link("forwarder.dll", "", "forward.def")
    subprocess.run(
        [
            "clang",
            "--target=i686-pc-windows-msvc",
            "-fuse-ld=lld",
            "-nostdlib",
            "-shared",
            "-xc",
            "-",
            "-Wl,/noentry,/export:who",
            "-o",
            "narrow.dll",
        ],
        input=b"void who(void) {}",
        cwd=folder,
        check=True,
    )
    (folder / "junk.dll").write_text("not a library\n" * 100)
    return folder


@pytest.fixture(scope="module", params=["3.7", "3.10"])
def python(request):
    """The folder of the interpreter, on drive C."""
    source = conda_python(WINDOWS, request.param)
    with WINE:
        if not (DRIVE / source.name).exists():
            shutil.copytree(source, DRIVE / source.name, copy_function=os.link)
        yield source.name


@pytest.fixture
def arrange(binaries, python):
    placed = []

    def place(scenario):
        shutil.rmtree(DRIVE / "case", ignore_errors=True)
        for folder in FOLDERS.values():
            (DRIVE / folder.format(python=python)).mkdir(parents=True, exist_ok=True)
        for item in scenario.files.split():
            folder, _, kind = item.partition(":")
            name = {"upper": "LEAF.DLL", "middle": "middle.dll", "forwarder": "middle.dll"}.get(kind, "leaf.dll")
            source = "leaf.dll" if kind in ("", "upper") else f"{kind}.dll"
            placed.append(DRIVE / FOLDERS[folder].format(python=python) / name)
            shutil.copy(binaries / source, placed[-1])
        shutil.copy(binaries / f"{scenario.extension}.dll", DRIVE / "case/package/ext.pyd")
        (DRIVE / "case/package/__init__.py").write_text("")
        (DRIVE / "case/main.py").write_text(f"import ctypes, os, sys\n{scenario.code}\nimport package.ext\n")

    yield place
    for path in placed:
        path.unlink()


def from_linux(python, variables):
    path = ";".join("C:\\" + FOLDERS[name].replace("/", "\\") for name in ("first", "second"))
    settings = [f"--env={name}={value}" for name, value in {"Path": path, **variables}.items()]
    return subprocess.run(
        [
            os.environ["WHYLOAD"],
            "--json",
            "--root",
            DRIVE,
            "--cwd",
            "C:\\case\\work",
            *settings,
            "--python",
            f"C:\\{python}",
            "C:\\case\\main.py",
        ],
        capture_output=True,
        text=True,
        check=False,
    )


def from_inside(python, variables):
    if not EXE:
        pytest.skip("whyload.exe has not been built")
    return wine(EXE, "--json", "--python", f"C:\\{python}", "C:\\case\\main.py", **variables)


@pytest.mark.parametrize("ask", [from_linux, from_inside])
@pytest.mark.parametrize("name", SCENARIOS)
def test_search_order(arrange, python, name, ask):
    scenario = SCENARIOS[name]
    arrange(scenario)
    answer = ask(python, scenario.variables)
    real = wine(f"C:\\{python}\\python.exe", "-B", "C:\\case\\main.py", **scenario.variables)
    assert real.returncode == 0 or "Error" in real.stderr, real.stderr
    assert answer.returncode == (real.returncode != 0), answer.stdout + answer.stderr + real.stderr
    if real.returncode == 0:
        paths = {(item["path"] or "").lower() for item in json.loads(answer.stdout)["objects"]}
        assert {path for path in paths if path.endswith("leaf.dll")} == {real.stdout.lower()}


def test_fix_and_undo(arrange, python):
    if not EXE or python.endswith("3.7"):
        pytest.skip("needs whyload.exe, and a Python that ignores PATH")
    arrange(Scenario("first"))
    (DRIVE / "case/package/__init__.py").write_text("import ctypes\nctypes.CDLL('leaf.dll')\n")
    (DRIVE / "case/main.py").write_text("import package\n")
    run = (f"C:\\{python}\\python.exe", "-B", "C:\\case\\main.py")
    assert wine(*run).returncode == 1
    fixed = wine(EXE, "fix", "--yes", "--python", f"C:\\{python}", "C:\\case\\main.py")
    mended = wine(*run)
    undone = wine(EXE, "undo", "--yes", "--python", f"C:\\{python}")
    assert (fixed.returncode, mended.returncode) == (0, 0), fixed.stdout + fixed.stderr + mended.stderr
    assert (undone.returncode, wine(*run).returncode) == (0, 1), undone.stdout + undone.stderr


def test_standard_library(arrange, python):
    """Not activated, so that some of these fail on 3.7."""
    arrange(Scenario(""))
    for module in ("ssl", "sqlite3", "bz2", "lzma", "ctypes", "asyncio", "multiprocessing", "tkinter", "pty", "uuid"):
        if module == "tkinter" and python.endswith("3.10"):
            continue  # Under Wine the real import never ends, so there is no judge.
        real = wine(f"C:\\{python}\\python.exe", "-B", "-c", f"import {module}")
        answer = subprocess.run(
            [os.environ["WHYLOAD"], "--root", DRIVE, "--python", f"C:\\{python}", module],
            capture_output=True,
            text=True,
            check=False,
        )
        assert answer.returncode == (real.returncode != 0), answer.stdout + real.stderr


def test_path_of_this_terminal_only(arrange, python):
    if not EXE or not python.endswith("3.7"):
        pytest.skip("needs whyload.exe, and a Python that searches PATH")
    arrange(Scenario("first"))
    assert [
        finding["code"]
        for finding in json.loads(from_inside(python, {}).stdout)["findings"]
        if finding["severity"] != "note"
    ] == ["env-differs"]
    wine(
        "reg",
        "add",
        "HKCU\\Environment",
        "/v",
        "Path",
        "/t",
        "REG_EXPAND_SZ",
        "/d",
        "%SystemDrive%\\case\\on path",
        "/f",
    )
    try:
        assert "env-differs" not in from_inside(python, {}).stdout
    finally:
        wine("reg", "delete", "HKCU\\Environment", "/v", "Path", "/f")
