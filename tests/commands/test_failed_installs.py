"""`run` of the real pip and uv, where the installation fails."""

import io
import json
import tarfile

import pytest
from machine import WHYLOAD
from wheels import UV, Shop


def run(shop, *words):
    installer = [UV, "pip"] if shop.installer == "uv" else [shop.python, "-m", "pip"]
    where = ["-p", shop.python] if shop.installer == "uv" else []
    done = shop.start(WHYLOAD, "run", "--json", "--", *installer, "install", *where, *words)
    before, _, report = done.stderr.rpartition('{\n  "schema"')
    return done.returncode, before, json.loads('{"schema"' + report)["findings"]


def offer_source(shop, backend):
    project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    with tarfile.open(shop.index / "speedy-1.0.tar.gz", "w:gz") as archive:
        for name, text in ("pyproject.toml", project), ("backend.py", backend):
            member = tarfile.TarInfo(f"speedy-1.0/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))


@pytest.mark.parametrize("installer, named", [("pip", "Python 3.6 to 3.8, on Windows amd64"), ("uv", "cp36m")])
def test_the_pythons_that_have_a_wheel_are_named(tmp_path, installer, named):
    shop = Shop(tmp_path, installer)
    shop.offer("engine 2.5")
    for tag in "cp36-cp36m", "cp37-cp37m", "cp38-cp38":
        shop.offer("engine 2.1").rename(shop.index / f"engine-2.1-{tag}-win_amd64.whl")
    status, said, findings = run(shop, "engine==2.1")
    assert status == 1 and "engine==2.1" in said
    assert [finding["code"] for finding in findings] == ["wheel-missing"]
    assert named in json.dumps(findings)


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_a_build_that_cannot_see_an_installed_package(tmp_path, installer):
    shop = Shop(tmp_path, installer)
    shop.have("torch 2.8.0")
    offer_source(shop, "def get_requires_for_build_wheel(config_settings=None):\n    import torch\n")
    status, _, (finding,) = run(shop, "speedy")
    assert status and finding["code"] == "build-failed" and "--no-build-isolation" in json.dumps(finding)


def test_the_first_real_error_of_a_long_build(tmp_path):
    shop = Shop(tmp_path)
    lines = "['compiling'] * 9 + ['k.cu(7): error: identifier \"half3\" is undefined'] + ['x.c:1: error: later'] * 9000"
    offer_source(shop, f"print(*{lines}, sep='\\n')\nraise SystemExit(1)\n")
    _, _, (finding,) = run(shop, "speedy")
    assert finding["code"] == "build-failed" and "half3" in json.dumps(finding) and "later" not in json.dumps(finding)


def test_an_installation_that_works_is_passed_through(tmp_path):
    shop = Shop(tmp_path)
    shop.offer("engine 2.5")
    status, said, findings = run(shop, "engine")
    assert (status, findings) == (0, []) and "engine==2.5" in said and shop.imports("engine")
