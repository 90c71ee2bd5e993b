"""`fix --install` and `undo` in a conda environment, with pip's packages inside it."""

import os
import shutil

import pytest
from channels import MICROMAMBA, CondaShop
from machine import library_bytes

PROGRAM = os.environ.get("WHYLOAD_CONDA", MICROMAMBA)
pytestmark = pytest.mark.skipif(not PROGRAM, reason="micromamba is not on PATH")


@pytest.fixture
def shop(tmp_path):
    """`app` lacks `addon`, which needs the next `base`."""
    shop = CondaShop(tmp_path, PROGRAM)
    shop.publish("app 1", {"app.py": "import addon\n"}, ["addon"])
    shop.publish("addon 1", {"addon.py": "import base\n", "common.txt": "addon's"}, ["base >=2"])
    shop.publish("base 1", {"base/__init__.py": "VERSION = '1'\n", "base/old/__init__.py": ""})
    shop.publish("base 2", {"base/__init__.py": "VERSION = '2'\n", "base/new/__init__.py": ""})
    shop.publish("later 1", depends=["base >=2,<3.0a0"])
    shop.conda_put("base=1")
    shop.conda_put("app")
    return shop


def test_undo_restores_every_byte_with_the_channel_and_the_cache_gone(shop):
    shop.have("twin 1", {"common.txt": "twin's"})
    before, done = shop.contents(), shop.fix("app")
    assert done.returncode == 0 and shop.version("base") == "2", done.stdout + done.stderr
    shutil.rmtree(shop.channel)
    shutil.rmtree(shop.path("cache"))
    assert shop.report("undo")["ok"] and shop.contents() == before


def test_undo_is_refused_where_a_later_conda_package_needs_the_new_version(shop):
    assert shop.fix("app").returncode == 0
    shop.conda_put("later")
    before, done = shop.contents(), shop.whyload("undo")
    assert done.returncode == 2 and "later 1, installed since, requires base" in done.stderr
    assert shop.contents() == before


def test_a_wheel_that_needs_the_old_version_stops_conda(shop):
    shop.have("user 1", requires=["base<2"])
    before, done = shop.contents(), shop.fix("app")
    assert done.returncode == 1 and "user 1 requires base<2" in " ".join(done.stdout.split())
    assert shop.contents() == before


def test_conda_moves_its_own_package_for_a_wheel_that_needs_it(shop):
    shop.have("tool 1", {"tool.py": "import part\n"}, ["part"])
    shop.offer("part 1", {"part.py": "import base.new\n"}, ["base>=2"])
    shop.offer("base 2")
    before, done = shop.contents(), shop.fix("tool")
    assert done.returncode == 0 and shop.path("venv/conda-meta/base-2-0.json").exists(), done.stdout + done.stderr
    assert shop.report("undo")["ok"] and shop.contents() == before


def test_undo_of_a_repair_brings_back_the_users_edit(shop):
    core = library_bytes("_core.so", {"needs": ["libgeo.so"], "rpath": "$ORIGIN"})
    files = {"__init__.py": "from . import _core\n", "_core.so": core, "libgeo.so": library_bytes("libgeo.so", {})}
    shop.publish("geo 1", {f"geo/{name}": data for name, data in (files | {"settings.py": ""}).items()})
    shop.conda_put("geo")
    for name in "libgeo.so", "settings.py":
        shop.path(f"site/geo/{name}").unlink()
    shop.write("site/geo/settings.py", "LEVEL = 2\n")
    before, done = shop.contents(), shop.fix("geo")
    assert done.returncode == 0 and shop.imports("geo"), done.stdout + done.stderr
    assert shop.report("undo")["ok"] and shop.contents() == before


def test_a_kill_while_conda_works_loses_nothing(shop):
    """The wrapper kills whyload once conda has linked the packages, and before whyload has listed them."""
    lines = ["#!/bin/sh", f'{PROGRAM} "$@" || exit', 'case "$*" in install\\ -p*\\ -y) kill -9 $PPID;; esac']
    shop.env["CONDA_EXE"] = str(shop.write("micromamba", "\n".join(lines)))
    shop.path("micromamba").chmod(0o755)
    before = shop.contents()
    assert shop.fix("app", env={"TMPDIR": str(shop.top)}).returncode == -9 and shop.version("base") == "2"
    assert shop.report("undo")["saved"] and shop.report("undo", "--forget", "--yes")["ok"]
    history = shop.path("venv/conda-meta/history")
    assert shop.contents() | {history: None} == before | {history: None}
