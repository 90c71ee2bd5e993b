"""The planner, with the real uv: versions that have drifted apart, and one plan for the whole environment."""

import json
import os
import pty

import pytest
from wheels import Shop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def versions(shop, name, sources, requires=None):
    for version, source in sources.items():
        files = {f"{name}.py": f"VERSION = {version!r}\n{source}\n"}
        shop.offer(f"{name} {version}", files, (requires or {}).get(version, ()))


def drops_a_name(shop, importer="from toolkit import fetch"):
    had = [f"1.{minor}" for minor in range(7)] + ["1.7.0", "1.7.1"]
    lacks = ["1.7.2"] + [f"1.{minor}" for minor in range(8, 20)]
    versions(shop, "toolkit", dict.fromkeys(had, "def fetch(): pass") | dict.fromkeys(lacks, ""))
    versions(shop, "app", {"1.0": importer}, {"1.0": ["toolkit"]})


def errors(report):
    return [finding for finding in report["findings"] if finding["severity"] == "error"]


def moves(report):
    return {change["package"]: change["to"] for change in report["plan"]["changes"]}


def fix(shop, *words):
    return shop.report("fix", "--yes", "--install", *words)


# `eval` keeps each of these from a check, so that only the traceback can show it.
TRACEBACKS = {
    "name": ("eval(compile('from toolkit import fetch', '<text>', 'exec'))", "fetch"),
    "submodule": ("__import__(eval(\"'toolkit.old'\"))", "toolkit.old"),
    "attribute": ("import toolkit\neval('toolkit.fetch')", "fetch"),
    "attribute of an object": ("import toolkit\neval('toolkit.Store().fetch')", "fetch"),
    "signature": ("import toolkit\neval('toolkit.mark(1)')", "mark"),
    "version test": ("import toolkit\nif eval('True'): raise RuntimeError('toolkit 2.0 is too new')", "refuses"),
    "chained": ("import toolkit\ntry: eval('toolkit.fetch')\nexcept Exception as e: raise OSError('no') from e", "fetch"),
}


@pytest.mark.parametrize(("source", "wanted"), TRACEBACKS.values(), ids=TRACEBACKS)
def test_a_traceback_names_the_importer_the_provider_and_what_is_wanted(shop, source, wanted):
    shop.have("toolkit 2.0", {"toolkit/__init__.py": "def mark(kind, old): pass\nclass Store: pass"})
    shop.have("app 1.0", {"app.py": source}, ["toolkit"])
    (error,) = errors(shop.report("test", "app"))
    assert error["code"] == "package-mismatch" and error["certain"]
    assert all(word in error["message"] for word in ("app 1.0", "toolkit 2.0", wanted))
    assert error["fixes"][0]["command"].startswith("whyload fix")


@pytest.mark.parametrize("before", ["", "import ctypes\ntry: ctypes.CDLL(eval('\"libspare.so.1\"'))\nexcept OSError: pass"])
def test_a_package_that_fails_on_an_object_of_its_dependency(shop, before):
    sealed = "class Fetch:\n    __slots__ = ()\nfetch = Fetch()"
    versions(shop, "toolkit", {"1.0": "def fetch(): pass", "1.1": "def fetch(): pass", "2.0": sealed})
    source = f"import toolkit\n{before}\ndef export(function): function.exported = True\nexport(toolkit.fetch)"
    shop.offer("app 1.0", {"app.py": source}, ["toolkit"])
    shop.put("app", "toolkit")
    (error,) = errors(shop.report("test", "app"))
    assert before or error["fixes"][0]["command"].startswith("whyload fix")
    report = fix(shop, "app")
    assert report["ok"] and moves(report) == {"toolkit": "1.1"}


@pytest.mark.parametrize("source", ["open('/nowhere')", "toolkit.read()", "def own(): pass\nown(1)", "app = 1\napp.no"])
def test_an_error_that_no_version_explains_starts_no_search(shop, source):
    versions(shop, "toolkit", dict.fromkeys(["1.0", "2.0"], "def read(): open('/nowhere')"))
    shop.offer("app 1.0", {"app.py": f"import toolkit\n{source}"}, ["toolkit"])
    shop.put("app", "toolkit")
    report = fix(shop, "app")
    assert [error["code"] for error in errors(report)] == ["import-failed"]
    assert not report["plan"]["changes"] and not report["plan"]["obstacles"]


@pytest.mark.parametrize("importer", ["from toolkit import fetch", "import toolkit\neval('toolkit.fetch')"])
def test_the_provider_moves_back_to_the_newest_version_that_works(shop, importer):
    drops_a_name(shop, importer)
    shop.put("app", "toolkit==1.19")
    before, report = shop.contents(), fix(shop, "app")
    assert report["ok"] and report["plan"]["verified"] and moves(report) == {"toolkit": "1.7.1"}
    assert "fetch" in report["plan"]["changes"][0]["why"] and shop.version("toolkit") == "1.7.1"
    assert shop.report("undo")["ok"] and shop.contents() == before


def test_a_dry_run_changes_nothing_and_its_command_does_the_same(shop):
    versions(shop, "toolkit", {"1.0": "", "1.1": "", "1.2": "fetch = 1", "1.3": "fetch = 1"})
    versions(shop, "app", {"1.0": "from toolkit import fetch"}, {"1.0": ["toolkit"]})
    shop.put("app", "toolkit==1.0")
    before, report = shop.contents(), fix(shop, "app", "--dry-run")
    assert not report["ok"] and moves(report) == {"toolkit": "1.2"} and shop.contents() == before
    assert shop.start("bash", "-ec", "\n".join(report["plan"]["commands"])).returncode == 0 and shop.imports("app")


def test_each_failure_teaches_the_next_constraint_and_a_dependent_moves_along(shop):
    versions(shop, "toolkit", {"1.0": "def mark(old): pass", "2.0": "def mark(kind, old): pass"})
    versions(shop, "hub", {"1.0": "cache = 1", "2.0": ""})
    versions(shop, "user", {"1.0": "import hub", "2.0": "import hub"}, {"1.0": ["hub"], "2.0": ["hub>=2"]})
    versions(shop, "app", {"1.0": "import toolkit, hub\ntoolkit.mark(1)\neval('hub.cache')"}, {"1.0": ["toolkit", "hub"]})
    shop.put("app", "toolkit", "hub", "user")
    done = shop.fix("app", "--json")
    assert moves(json.loads(done.stdout)) == {"toolkit": "1.0", "hub": "1.0", "user": "1.0"}
    assert done.returncode == 0 and done.stderr.count("verified") == 1 and "so far" not in done.stderr


def needs_the_new_one_without_saying_so(shop):
    versions(shop, "toolkit", {"1.0": "fetch = 1", "2.0": "download = 1"})
    sources = {"1.0": "from toolkit import fetch", "1.1": "from toolkit import download"}
    versions(shop, "app", sources, {"1.0": ["toolkit"], "1.1": ["toolkit>=2"]})
    versions(shop, "neighbour", {"1.0": "from toolkit import download"}, {"1.0": ["toolkit"]})
    shop.put("app==1.0", "neighbour", "toolkit==2.0")


def test_on_a_terminal_there_is_one_question_and_it_is_about_the_plan_that_works(shop):
    needs_the_new_one_without_saying_so(shop)
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    said = shop.launch("fix", "app", stdin=theirs).communicate(timeout=60)[0]
    os.close(ours), os.close(theirs)
    assert said.count("[y/N]") == 1 and "move app from 1.0 to 1.1" in said and "rolled back" not in said
    assert shop.imports("app", "neighbour")


def test_a_package_that_is_to_be_kept_stays(shop):
    needs_the_new_one_without_saying_so(shop)
    before, report = shop.contents(), fix(shop, "app", "--keep", "App")
    assert not report["ok"] and shop.contents() == before
    assert shop.whyload("fix", "app", "--keep", "absent").returncode == 2
    assert moves(fix(shop, "app", "--keep", "toolkit")) == {"app": "1.1"}


def test_with_no_plan_the_two_requirements_are_named(shop):
    drops_a_name(shop)
    versions(shop, "neighbour", {"1.0": "import toolkit"}, {"1.0": ["toolkit>=1.10"]})
    shop.put("app", "neighbour", "toolkit==1.19")
    before, report = shop.contents(), fix(shop, "app")
    assert not report["ok"] and shop.contents() == before
    assert "but neighbour 1.0 requires toolkit>=1.10" in report["plan"]["obstacles"][0]


def test_one_package_that_moved_is_one_error_and_the_first_command_cures_it(shop):
    versions(shop, "core", {"1.0": "ONE = 1", "2.0": "TWO = 2"})
    for name in "vision", "audio":
        sources = {"1.0": "from core import ONE", "2.0": "from core import TWO"}
        versions(shop, name, sources, {"1.0": ["core==1.0"], "2.0": ["core==2.0"]})
    versions(shop, "server", {"1.0": "import vision, audio"}, {"1.0": ["core==1.0", "vision==1.0", "audio==1.0"]})
    shop.put("server", "vision==1.0", "audio==1.0", "core==2.0")
    (error,) = errors(shop.report("server"))
    assert all(word in error["message"] for word in ("core 2.0", "vision", "audio"))
    assert shop.start("bash", "-ec", error["fixes"][0]["command"]).returncode == 0 and shop.imports("server")


def test_of_two_modules_the_one_that_can_be_fixed_is(shop):
    shop.lacking()
    shop.have("other 1", {"other.py": "open('/nowhere')"})
    assert moves(fix(shop, "app", "other")) == {"addon": "1"} and shop.imports("app")


def test_an_index_that_cannot_be_reached_ends_the_search(shop):
    drops_a_name(shop)
    shop.put("app", "toolkit==1.19")
    shop.write("home/.config/uv/uv.toml", "offline = true\nno-cache = true\n")
    before, report = shop.contents(), fix(shop, "app")
    assert not report["ok"] and report["plan"]["obstacles"] and shop.contents() == before


def test_install_holds_back_what_would_break_another_package_and_says_why(shop):
    drops_a_name(shop)
    versions(shop, "addon", dict.fromkeys(["1.0", "2.0"], "import toolkit"), {"1.0": ["toolkit"], "2.0": ["toolkit>=1.10"]})
    shop.put("app", "toolkit==1.6")
    before, report = shop.contents(), shop.report("install", "--yes", "addon")
    assert report["ok"] and moves(report) == {"addon": "1.0"} and shop.imports("app", "addon")
    assert "addon 1.0 in place of 2.0" in report["plan"]["held_back"][0] and "toolkit 1.6" in report["plan"]["held_back"][0]
    assert shop.report("undo")["ok"] and shop.contents() == before


def test_install_takes_the_newest_version_and_moves_what_that_needs(shop):
    shop.have("base 1")
    shop.offer("base 2")
    shop.offer("addon 1", requires=["base"])
    shop.offer("addon 2", requires=["base>=2"])
    assert moves(shop.report("install", "--dry-run", "--keep", "base", "addon")) == {"addon": "1"}
    assert moves(shop.report("install", "--yes", "addon")) == {"addon": "2", "base": "2"}
    again = shop.report("install", "--yes", "addon")
    assert again["ok"] and not moves(again)


def test_install_of_an_old_version_brings_dependencies_that_it_works_with(shop):
    drops_a_name(shop)
    shop.write("home/requirements.txt", "app==1.0  # ours\nnothing; os_name == 'none'\n")
    assert moves(shop.report("install", "--yes", "-r", "requirements.txt")) == {"app": "1.0", "toolkit": "1.7.1"}


def test_install_changes_nothing_where_nothing_fits(shop):
    wheel = shop.offer("engine 2.1")
    wheel.rename(wheel.with_name("engine-2.1-cp37-cp37m-any.whl"))
    shop.offer("engine 2.5")
    shop.offer("broken 1", {"broken.py": "open('/nowhere')"})
    before = shop.contents()
    (error,) = errors(shop.report("install", "--yes", "engine==2.1"))
    assert error["code"] == "wheel-missing" and "2.5" in error["fixes"][0]["summary"]
    (error,) = errors(shop.report("install", "--yes", "broken"))
    assert error["code"] == "import-failed"
    assert shop.whyload("install", "engine").returncode == 1 and shop.contents() == before


def test_advise_writes_a_file_that_installs_and_runs_no_code(shop):
    drops_a_name(shop, f"open({str(shop.top / 'ran')!r}, 'w')\nfrom toolkit import fetch")
    shop.have("base 1")
    shop.offer("extra 1", requires=["base; extra == 'more'"])
    before = shop.contents()
    assert shop.whyload("advise", "app", "extra[more]", "-o", "chosen.txt").returncode == 0
    assert shop.contents() == before and not shop.path("ran").exists()
    assert shop.path("home/chosen.txt").read_text().split() == ["app==1.0", "base==1", "extra==1", "toolkit==1.7.1"]


def test_advise_writes_a_file_for_a_framework_with_no_index(shop):
    done = shop.whyload("advise", "torch", "--gpu", "sm_61", "--driver", "535.104", "-o", "chosen.txt")
    lines = shop.path("home/chosen.txt").read_text().splitlines()
    assert done.returncode == 0 and lines[0].startswith("--extra-index-url") and lines[1].startswith("torch==")


def test_a_package_that_another_has_half_overwritten_fails_for_the_collision(shop):
    shop.offer("maps 2", {"geo/__init__.py": "from . import types", "geo/types.py": "import geo.core\ngeo.core.NEW", "geo/core.py": "NEW = 1"})
    shop.offer("maps-headless 1", {"geo/core.py": "OLD = 1 # and no more"})
    shop.put("maps")
    shop.put("maps-headless")
    assert [error["code"] for error in errors(shop.report("test", "geo"))] == ["packages-collide"]
