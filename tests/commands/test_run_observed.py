"""`run` as it works on Windows and macOS, through Python and not through the loader."""

import json

import pytest
from machine import SCHEMA, WHYLOAD, codes

HIDDEN = "exec('oeg tropmi'[::-1])"


def run(machine, *command, words=(), env=None):
    return machine.start(WHYLOAD, "run", *words, "--", *command, env={"WHYLOAD_WATCHER": "0", **(env or {})})


def report_of(done):
    SCHEMA.validate(report := json.loads(done.stderr[done.stderr.index("{\n") :]))
    return report


@pytest.mark.parametrize("way", ["plain", "isolated", "by a script"])
def test_a_failed_import_is_explained(broken, way):
    before, flags = broken.contents(), ["-I", "-B"] * (way == "isolated")
    command = ["sh", "-c", '"$@"', "sh"] * (way == "by a script") + [broken.python, *flags, "-c", HIDDEN]
    done = run(broken, *command, words=["--json"])
    assert done.returncode == 1 and codes(report_of(done), "error") == ["library-off-path"]
    assert report_of(done)["findings"][0]["fixes"][0]["command"].startswith("whyload fix geo")
    assert done.stderr.startswith(broken.start(*command).stderr) and broken.contents() == before


def test_a_missing_module_and_a_crash(broken):
    done = run(broken, broken.python, "-c", "__import__('tnesba'[::-1])", words=["--json"])
    assert codes(report_of(done), "error") == ["module-missing"]
    broken.add("site/boom.so", {"source": "__attribute__((constructor)) static void f(void) { __builtin_trap(); }"})
    done = run(broken, broken.python, "-c", "__import__('moob'[::-1])")
    assert done.returncode < 0 and "boom" in done.stderr


def test_a_plug_in_that_is_loaded_by_its_path_is_not_missing(broken):
    broken.write("home/nodes/node/__init__.py", "from . import part\n")
    broken.write("home/nodes/node/part.py", "import geo\n")
    code = (
        "import importlib.util as u, sys\n"
        f"spec = u.spec_from_file_location('node', '{broken.top}/home/nodes/node/__init__.py')\n"
        "sys.modules['node'] = u.module_from_spec(spec)\n"
        "spec.loader.exec_module(sys.modules['node'])"
    )
    assert codes(report_of(run(broken, broken.python, "-c", code, words=["--json"])), "error") == ["library-off-path"]


def test_the_program_sees_no_difference(broken):
    broken.write("home/extra/sitecustomize.py", "MARK = 1\n")
    code = "import sys, sitecustomize; print(sys.path, sitecustomize.MARK); raise ValueError('mine')"
    env = {"PYTHONPATH": f"{broken.top}/home/extra"}
    plain, watched = broken.start(broken.python, "-c", code, env=env), run(broken, broken.python, "-c", code, env=env)
    assert (watched.returncode, watched.stdout, watched.stderr) == (1, plain.stdout, plain.stderr)


def test_a_failure_that_was_caught_is_only_named(broken):
    code = f"try:\n {HIDDEN}\nexcept ImportError:\n pass"
    done = run(broken, broken.python, "-c", code)
    assert done.returncode == 0 and "went on without geo" in done.stderr
    assert "libzork.so.1" in run(broken, broken.python, "-c", code, words=["-v"]).stderr
