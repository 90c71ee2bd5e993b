"""Each way of installing gives a whyload that works outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from scenario_data import machine_for

ROOT = Path(__file__).resolve().parents[2]


def run(*words, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_python(folder):
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin/python"


def assert_works(prefix):
    options = {"cwd": "/", "env": {"PATH": f"{prefix}/bin"}}
    assert run("whyload", "--version", **options).startswith("whyload ")
    assert json.loads(run("whyload", "--json", "--python", sys.executable, "ssl", **options))["ok"]
    with tempfile.TemporaryDirectory() as directory:
        broken = machine_for(Path(directory), "_fails")
        fixed = broken.start(prefix / "bin/whyload", "fix", "geo", "--yes", "--python", broken.python)
        assert fixed.returncode == 0 and broken.start(broken.python, "-c", "import geo").returncode == 0
    for path in "man/man1/whyload.1", "bash-completion/completions/whyload", "zsh/site-functions/_whyload":
        assert (prefix / "share" / path).is_file()
    assert (prefix / "share/fish/vendor_completions.d/whyload.fish").is_file()
    assert next(prefix.rglob("NOTICES.txt")).read_text() == run("whyload", "--notices", **options)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository that holds the working tree, so that changes not yet committed are tested too."""
    copy = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for words in ["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m."]:
        run("git", *words, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built from the pinned sources of the libraries, as on a machine that has only a C compiler."""
    folder = tmp_path_factory.mktemp("wheel")
    run(
        new_python(folder / "venv"),
        "-m",
        "pip",
        "wheel",
        "-w",
        folder,
        source,
        env={**os.environ, "CMAKE_ARGS": "-DWHYLOAD_SYSTEM_LIBRARIES=OFF"},
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """It has the wheel, and a module that no other interpreter has."""
    prefix = tmp_path_factory.mktemp("installed")
    run(new_python(prefix), "-m", "pip", "install", wheel)
    (next(prefix.glob("lib/*/site-packages")) / "only_here.py").write_text("import ssl\n")
    return prefix / "bin/python"


def test_pip_install_of_the_folder(source, tmp_path):
    run(new_python(tmp_path), "-m", "pip", "install", ".", cwd=source)
    assert_works(tmp_path)


def test_pip_install_from_git(source, tmp_path):
    run(new_python(tmp_path), "-m", "pip", "install", f"git+{source.as_uri()}")
    assert_works(tmp_path)


def test_cmake_install(source, tmp_path):
    run("cmake", "-S", source, "-B", tmp_path / "build")
    run("cmake", "--build", tmp_path / "build", "--parallel", os.cpu_count())
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "prefix")
    assert_works(tmp_path / "prefix")


def test_wheel(python):
    assert_works(python.parents[1])
    assert (python.parent / "whyload").read_bytes().startswith(b"\x7fELF")


def test_wheel_in_a_target_folder(python, wheel, tmp_path):
    run(python, "-m", "pip", "install", "--target", tmp_path, wheel)
    found = run(python, "-c", "import whyload; print(whyload.executable())", cwd=tmp_path)
    assert found.strip() == str(tmp_path / "bin/whyload")


def test_module_examines_its_own_interpreter_unless_told_otherwise(python):
    assert json.loads(run(python, "-m", "whyload", "--json", "only_here", cwd="/", env={}))["ok"]
    other = [python, "-m", "whyload", "--python", sys.executable, "only_here"]
    assert subprocess.run(other, capture_output=True, check=False).returncode == 1


@pytest.mark.parametrize("arguments", [["--root", "/"], ["--env-from=kernel:gpu"], ["--env-from", "ide:."]])
def test_module_leaves_the_choice_to_a_root_or_a_launcher(python, arguments):
    assert "--python" not in run(python, "-c", f"import whyload; print(whyload.command({arguments}))")


def test_output_follows_a_replaced_stdout_as_in_a_notebook(python):
    cell = """
import contextlib, io, whyload
with contextlib.redirect_stdout(io.StringIO()) as shown:
    status = whyload.main(["not_installed"])
print(status, "module-missing" in shown.getvalue())
"""
    assert run(python, "-c", cell) == "1 True\n"
