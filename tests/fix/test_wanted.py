"""`install` and `advise` with what real requirements hold: packages without a wheel, and members of a framework."""

import io
import os
import pty
import tarfile

import pytest
from machine import SERIES, WHYLOAD, library_bytes
from test_gpu_plans import OLD_DRIVER, offer_torch
from test_plans import errors, moves
from wheels import Shop

BACKEND = """
import os, shutil
open({mark!r}, "w")
def build_wheel(directory, *_, **__):
    {step}
    return os.path.basename(shutil.copy({wheel!r}, directory))
"""
AS_PIP_26 = """
import logging
plain = logging.LogRecord.getMessage
logging.LogRecord.getMessage = lambda record: plain(record).replace("found for paths==1.*", "found for paths==1.* (from app)")
"""


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture(params=["pip", "uv"])
def either(tmp_path, request):
    return Shop(tmp_path, request.param)


def offer_source(shop, title, step="pass"):
    """Its build leaves the file `built`, and needs nothing from the index."""
    wheel, top = shop.offer(title, folder=shop.top), title.replace(" ", "-")
    files = {
        "pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
        "backend.py": BACKEND.format(mark=str(shop.top / "built"), wheel=str(wheel), step=step),
    }
    with tarfile.open(shop.index / f"{top}.tar.gz", "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"{top}/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))


def test_a_package_without_a_wheel_is_built_only_when_that_is_asked_for(either):
    offer_source(either, "words 1")
    offer_source(either, "paths 1")
    either.offer("app 1", {"app.py": "import paths"}, ["paths"])
    either.write("home/needs.txt", "words\napp\n")
    before = either.contents()
    (error,) = errors(either.report("install", "--yes", "-r", "needs.txt"))
    assert error["code"] == "wheel-missing" and not either.path("built").exists()
    (fix,) = error["fixes"]
    assert " install --build -r needs.txt --python " in fix["command"]
    assert either.report("install", "--yes", "--build", "-r", "needs.txt")["ok"] and either.imports("words", "app")
    assert either.report("undo")["ok"] and either.contents() == before


def test_a_dependency_without_a_wheel_is_named_in_plain_words(either):
    offer_source(either, "paths 1")
    either.offer("app 1", requires=["paths"])
    (error,) = errors(either.report("advise", "app"))
    assert error["message"].startswith("paths, which another package requires, has no wheel for Python")


@pytest.mark.parametrize("answer", ["y", "n"])
def test_on_a_terminal_a_build_is_asked_about(shop, answer):
    offer_source(shop, "words 1")
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\ny\n".encode())
    said = shop.launch("install", "words", stdin=theirs).communicate()[0]
    os.close(ours)
    os.close(theirs)
    assert said.count("Build it from source") == 1
    assert shop.path("built").exists() == shop.imports("words") == (answer == "y")


def test_pip_may_say_which_package_wants_the_one_without_a_wheel(tmp_path):
    shop = Shop(tmp_path, "pip")
    offer_source(shop, "paths 1")
    shop.offer("app 1", requires=["paths==1.*"])
    with open(shop.site / "pip/__init__.py", "a") as file:
        file.write(AS_PIP_26)
    assert errors(shop.report("advise", "app"))[0]["fixes"][0]["command"].startswith("whyload advise app --build")


def test_run_knows_the_python_of_a_virtual_environments_pip(shop):
    said = "ERROR: Could not find a version that satisfies the requirement engine==1 (from versions: 2)"
    shop.write("venv/bin/pip", f"#!/bin/sh\necho '{said}' >&2\nexit 1\n").chmod(0o755)
    done = shop.start(WHYLOAD, "run", "--", shop.path("venv/bin/pip"), "install", "engine==1")
    assert f"Python {SERIES.removeprefix('python')} " in " ".join(done.stderr.split())


def test_a_failed_build_gives_its_cause(either):
    offer_source(either, "words 1", "exit('words.c:1:10: fatal error: Python.h: No such file or directory')")
    before, report = either.contents(), either.report("install", "--yes", "--build", "words")
    (obstacle,) = report["plan"]["obstacles"]
    assert not report["ok"] and obstacle.startswith("a build from source failed") and "Python" in obstacle
    assert either.contents() == before


def test_a_package_that_compiles_for_the_gpu_is_never_built(shop):
    offer_source(shop, "flash_attn 2.8.3")
    assert not shop.report("advise", "--build", "flash-attn", *OLD_DRIVER)["ok"] and not shop.path("built").exists()


def test_the_pythons_that_have_a_wheel_are_named(either):
    for tag in "cp38", "cp39":
        wheel = either.offer("engine 1")
        wheel.rename(wheel.with_name(f"engine-1-{tag}-none-any.whl"))
    offer_source(either, "engine 1")
    (error,) = errors(either.report("advise", "engine==1"))
    assert error["message"].startswith("engine==1 has no wheel") and "3.8 and 3.9" in error["fixes"][0]["summary"]


def test_a_later_version_without_a_wheel_is_said_to_be_held_back(either):
    either.offer("words 1")
    offer_source(either, "words 2")
    (line,) = either.report("advise", "words")["plan"]["held_back"]
    assert line.startswith("words 1 in place of 2: no later version has a wheel")


def test_versions_without_a_wheel_between_two_that_have_one_are_known_for_that(either):
    for version in 1, 4:
        either.offer(f"words {version}")
    for version in 2, 3:
        offer_source(either, f"words {version}")
    (line,) = either.report("advise", "words<4")["plan"]["held_back"]
    assert line.startswith("words 1 in place of 3: no later version has a wheel")
    (error,) = errors(either.report("advise", "words>1,<4"))
    assert error["message"].startswith("words>1,<4 has no wheel")


def test_a_member_of_the_framework_comes_in_the_version_that_was_built_for_it(shop):
    offer_torch(shop, "2.8.0", "12.8")
    shop.put("torch")
    for version in "0.6.0", "0.7.0", "1.0.0":
        shop.offer(f"torchcodec {version}")
    shop.offer("player 1", requires=["torchcodec"])
    report = shop.report("advise", "player")
    assert moves(report) == {"player": "1", "torchcodec": "0.7.0"} and "later torch" in report["plan"]["held_back"][0]


def test_a_refusal_shows_only_what_fails_and_offers_no_reinstall(shop):
    core = library_bytes("_core.so", {"uses": ["gone"]})
    shop.offer("kernels 1", {"kernels/__init__.py": "from . import _core", "kernels/_core.so": core})
    shop.offer("harmless 1")
    done = shop.whyload("advise", "kernels", "harmless")
    assert "symbol-missing" in done.stdout and "harmless" not in done.stdout and "reinstall" not in done.stdout
    assert "nothing is installed" in " ".join(done.stdout.split())


def test_advise_fails_where_an_error_is_left_that_no_version_avoids(shop):
    files = {"kernels/__init__.py": "", "kernels/_core.so": library_bytes("_core.so", {"needs": ["libgone.so.1"]})}
    shop.offer("kernels 1", files)
    (error,) = errors(shop.report("advise", "kernels", "-o", "chosen.txt"))
    assert error["code"] == "library-missing" and shop.whyload("advise", "kernels").returncode == 1
    assert shop.path("home/chosen.txt").read_text() == "kernels==1\n"


def test_a_framework_that_is_held_back_twice_has_both_reasons(shop):
    for version, cuda in ("2.8.0", "12.8"), ("2.10.0", "12.8"), ("2.16.0", "13.0"):
        offer_torch(shop, version, cuda)
    shop.offer("addon 1", requires=["torch!=2.10.0"])
    (line,) = shop.report("advise", "torch", "addon", *OLD_DRIVER)["plan"]["held_back"]
    assert line.startswith("torch 2.8.0 in place of 2.16.0") and "driver" in line and "other packages" in line


def test_a_framework_goes_back_to_the_cudnn_that_another_package_requires(shop):
    names = "cudart.so.12", "cublas.so.12", "cublasLt.so.12", "cufft.so.11", "cusolver.so.11", "cusparse.so.12", "cudnn.so.9"
    core = "_pywrap_tensorflow_internal.so"
    libraries = {f"nvidia/cudnn/lib/lib{name}": library_bytes(f"lib{name}", {}) for name in names}
    for version in "9.5.1.17", "9.90.0.1":
        shop.offer(f"nvidia-cudnn-cu12 {version}", libraries)
    for version, cudnn in ("2.90.0", "9.3"), ("2.91.0", "9.90"):
        info = f"build_info = {{'cuda_version': '12.5', 'cudnn_version': '{cudnn}', 'is_cuda_build': True}}"
        files = {
            "__init__.py": "import tensorflow.python._pywrap_tensorflow_internal",
            "python/platform/build_info.py": info,
            f"python/{core}": library_bytes(core, {"rpath": "$ORIGIN/../../nvidia/cudnn/lib"}),
        }
        shop.offer(f"tensorflow {version}", {f"tensorflow/{path}": text for path, text in files.items()})
    shop.offer("strict 1", requires=["nvidia-cudnn-cu12==9.5.1.17"])
    assert moves(shop.report("advise", "tensorflow", "strict", *OLD_DRIVER))["tensorflow"] == "2.90.0"
    shop.put("tensorflow", "nvidia-cudnn-cu12==9.5.1.17")
    (error,) = [each for each in errors(shop.report("tensorflow", *OLD_DRIVER)) if each["code"] == "cudnn-mismatch"]
    assert error["fixes"][0]["command"].endswith(" 'nvidia-cudnn-cu12>=9.90,<10'")


def test_a_lazy_package_that_is_taken_along_keeps_its_parts(shop):
    shop.have("base 1")
    shop.have("models 1", {"models/__init__.py": "", "models/core/__init__.py": "", "models/old/__init__.py": ""})
    shop.offer("models 2", {"models/__init__.py": "", "models/core/__init__.py": "import quant"})
    shop.offer("quant 1")
    shop.offer("quant 2", {"quant.py": "from base import later"})
    shop.offer("tuner 1", requires=["models>=2", "quant"])
    assert moves(shop.report("install", "--yes", "tuner")) == {"tuner": "1", "models": "2", "quant": "1"}
    assert shop.imports("models.core")


def test_many_new_packages_do_not_hide_the_one_that_moves(shop):
    shop.have("base 1")
    shop.offer("base 2")
    for number in range(10):
        shop.offer(f"part{number} 1")
    shop.offer("app 1", requires=["base>=2", *(f"part{number}" for number in range(10))])
    lines = [line.strip() for line in shop.whyload("advise", "app").stdout.splitlines()]
    assert "move base from 1 to 2" in lines and sum("add " in line for line in lines) == 1
