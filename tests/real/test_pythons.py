"""Each kind of interpreter and environment: whyload must pick the files that the real import picks."""

import os
import shutil
from pathlib import Path

import pytest
from environments import base_python, run
from judge import WHYLOAD, Real, findings, predicted
from machine import compile_library
from wheels import UV

VERSIONS = ["2.7", *(f"3.{minor}" for minor in range(6, 16))]
MARKER = "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), 'libmarker.so'))\n"


def plant(folder, name):
    """A package that loads a library of its own, so the map shows which copy was imported."""
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / name / "__init__.py").write_text(MARKER)
    shutil.copy(compile_library(""), folder / name / "libmarker.so")


def assert_agrees(real, modules):
    done, mapped = real.load(", ".join(modules))
    report = real.report(*modules)
    assert done.returncode == 0 and not findings(report, "error", "warning")
    assert {path for path in mapped if "marker" in path or "_ssl" in path or "sqlite" in path} <= set(predicted(report))
    assert {path for path, when in predicted(report).items() if when == "import" and ".so" in path} <= mapped


def user_site(real):
    return Path(real.start(real.python, "-c", "import site; print(site.getusersitepackages())").stdout.strip())


@pytest.mark.parametrize("version", VERSIONS)
def test_user_site_pth_files_and_eggs(tmp_path, version):
    real = Real("", tmp_path, {"PYTHONPATH": str(tmp_path / "first")}, base_python(version).parents[1])
    site = user_site(real)
    for folder, name in (site, "own"), (site, "twice"), (tmp_path / "first", "twice"), (site / "old-1.0.egg", "egged"):
        plant(folder, name)
    (site / "easy-install.pth").write_text("./old-1.0.egg\n")
    assert_agrees(real, ["ssl", "sqlite3", "own", "twice", "egged"])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_pin_works_and_is_undone(tmp_path, version):
    prefix, hidden = tmp_path / "python", tmp_path / "zork/lib"
    run("cp", "-a", base_python(version).parents[1], prefix)
    real = Real("", tmp_path, prefix=prefix)
    hidden.mkdir(parents=True)
    shutil.copy(compile_library("", "libzork.so.1"), hidden / "libzork.so.1")
    (real.site / "geo.py").write_text("import ctypes\nctypes.CDLL('libzork.so.1')\n")
    assert real.load("geo")[0].returncode
    done = real.whyload("fix", "--yes", "geo")
    mended = real.load("geo")[0]
    assert (done.returncode, mended.returncode, mended.stderr) == (0, 0, ""), done.stdout + done.stderr
    assert real.whyload("undo").returncode == 0 and not list(real.site.rglob("*whyload*"))
    assert real.load("geo")[0].returncode
    shutil.rmtree(prefix)


def test_debians_python(tmp_path):
    real = Real("torch", tmp_path)
    real.python = Path("/usr/bin/python3")
    plant(user_site(real), "own")
    assert_agrees(real, ["ssl", "sqlite3", "own", "pytest"])


def test_uv_with_an_editable_install(tmp_path):
    plant(tmp_path / "project/code", "edited")
    (tmp_path / "project/setup.py").write_text(
        "import setuptools\nsetuptools.setup(name='edited', package_dir={'edited': 'code/edited'}, packages=['edited'])"
    )
    run(UV, "venv", "-q", "--python", base_python("3.12"), tmp_path / "venv")
    run(
        base_python("3.12"),
        "-m",
        "pip",
        "--python",
        tmp_path / "venv/bin/python",
        "install",
        "-qe",
        tmp_path / "project",
    )
    real = Real("", tmp_path, prefix=tmp_path / "venv")
    assert_agrees(real, ["ssl", "edited"])
    assert real.report("advise", "torch")["recommended"]["command"].startswith("uv pip install")


def test_a_pyenv_shim(tmp_path):
    root = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    if not (root / "shims/python").exists():
        pytest.skip("pyenv is not installed")
    real = Real("torch", tmp_path, {"PATH": f"{root}/shims:/usr/bin:/bin"})
    (tmp_path / ".python-version").write_text(base_python("3.9").parents[1].name)
    assert real.start("python", "-V").stdout.strip() in real.start(WHYLOAD, "ssl").stdout
