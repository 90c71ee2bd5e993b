"""`undo` after the user has worked in the environment: a package goes back whole or not at all."""

import json
import os
import pty
import shutil
from pathlib import Path

import pytest
from wheels import Shop


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    """The fix has added addon and helper, and moved base from 1, which the user had patched, to 2."""
    shop = Shop(tmp_path_factory.mktemp("fixed"))
    shop.have("ground 1")
    shop.have("base 1", {"base/__init__.py": "from .old import *\n", "base/old.py": "VERSION = '1'\n"}, ["ground<2"])
    edit(shop, "base/old.py", "# patched before")
    shop.offer("base 2", {"base/__init__.py": "from .new import *\n", "base/new.py": "VERSION = '2'\n"})
    for title in "base 3", "helper 1", "ground 2":
        shop.offer(title)
    shop.lacking(["base==2", "helper"])
    assert shop.fix("app").returncode == 0
    shop.path("venv").rename(shop.path("fixed"))
    return shop


@pytest.fixture
def shop(fixed):
    shutil.copytree(fixed.path("fixed"), fixed.path("venv"), symlinks=True)
    yield fixed
    shutil.rmtree(fixed.path("venv"))


def edit(shop, name, line):
    path = shop.site / name
    text = path.read_text()
    path.unlink()
    path.write_text(f"{text}{line}\n")
    return path


def refused(shop, saying):
    before, done = shop.contents(), shop.whyload("undo")
    return done.returncode == 2 and saying in done.stderr and shop.contents() == before


def test_an_edited_package_stays_whole_and_its_old_files_are_saved(shop):
    edited = edit(shop, "base/__init__.py", "# patched after")
    dry, report = shop.report("undo", "--dry-run"), shop.report("undo")
    assert report["kept"] == dry["kept"] == [f"base 2, since you edited {edited}"]
    assert sorted(report["undone"]) == ["remove addon 1", "remove helper 1"]
    assert shop.version("base") == "2" and "patched after" in edited.read_text()
    assert "patched before" in Path(report["saved"], "before-the-fix/base/old.py").read_text()
    assert shop.report("undo", "--forget", "--yes")["freed"] and not list(shop.site.glob("*whyload*"))


def test_an_edited_newcomer_stays_unless_that_leaves_it_broken(shop):
    edit(shop, "addon.py", "# mine")
    assert refused(shop, "addon 1, which stays, requires base==2")


def test_a_later_version_is_left_and_not_claimed(shop):
    shop.put("base==3")
    shop.have("later 1", {"later.py": "import helper"}, ["helper"])
    report = shop.report("undo")
    assert report["undone"] == ["remove addon 1"] and report["kept"] == ["helper 1, which later needs"]
    assert report["left"] == ["base 3, which you installed after the fix"]
    assert shop.imports("later") and [path.name for path in shop.site.glob("base-*")] == ["base-3.dist-info"]


def test_an_editable_install_of_the_same_version_is_left(shop):
    checkout = shop.write("home/checkout/base.py", "VERSION = 'mine'\n").parent
    shop.put("--reinstall", shop.offer("base 2", {"__editable__.base.pth": f"{checkout}\n"}, folder=checkout))
    shop.write("site/base-2.dist-info/direct_url.json", json.dumps({"url": checkout.as_uri(), "dir_info": {}}))
    assert shop.report("undo")["ok"] and shop.version("base") == "mine"
    assert shop.path("site/base-2.dist-info/METADATA").exists()


def test_a_removed_package_stays_away(shop):
    assert shop.start("uv", "pip", "uninstall", "-p", shop.python, "base").returncode == 0
    assert "you removed it" in shop.report("undo")["left"][0] and not shop.imports("base")


def test_it_is_refused_where_a_later_package_needs_the_new_version(shop):
    shop.have("newer 1", requires=["base>=2"])
    assert refused(shop, "newer 1, installed since, requires base>=2")


def test_it_is_refused_where_the_old_version_would_no_longer_work(shop):
    shop.put("ground==2")
    assert refused(shop, "base 1 would come back and requires ground<2")


@pytest.mark.parametrize("answer", [None, "n", "y"])
def test_forget_asks_first_on_a_terminal(shop, answer):
    before, (keyboard, terminal) = shop.contents(), pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    done = shop.whyload("undo", "--forget", **({"stdin": terminal} if answer else {}))
    os.close(keyboard), os.close(terminal)
    assert (done.returncode == 0) == (answer != "n") == (shop.contents() != before)
    assert ("Go ahead?" in done.stdout) == bool(answer) and shop.imports("app")
