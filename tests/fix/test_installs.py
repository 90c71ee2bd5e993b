"""`fix --install` and its `undo`, with the real pip and uv."""

import os
import shutil
import signal
import stat

import pytest
import tomllib
from machine import WHYLOAD, library_bytes
from wheels import Shop, until


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture(params=["pip", "uv"])
def either(tmp_path, request):
    return Shop(tmp_path, request.param)


def native(name, **spec):
    """The files of a package whose extension needs a library of its own."""
    core = library_bytes("_core.so", {"needs": [f"lib{name}.so"], "rpath": "$ORIGIN", **spec})
    files = {
        "__init__.py": "from . import _core\n",
        "_core.so": core,
        f"lib{name}.so": library_bytes(f"lib{name}.so", {}),
    }
    return {f"{name}/{path}": content for path, content in files.items()}


def refused(shop, *words, saying):
    before, done = shop.contents(), shop.fix(*words)
    assert done.returncode == 1 and saying in " ".join(done.stdout.split()), done.stdout + done.stderr
    assert shop.contents() == before


def test_undo_restores_every_byte_with_the_index_gone(either):
    scripts = {"{info}/entry_points.txt": "[console_scripts]\nbase = base:main\n"}
    either.have("base 1.0", {"base/__init__.py": "VERSION = '1.0'\n", "base/old/__init__.py": "", **scripts})
    either.have("twin 1", {"shared/lib.txt": "twin's"})
    either.offer("base 1.0+cu128", {"base/__init__.py": "VERSION = 'new'\n", "shared/lib.txt": "base's"})
    either.lacking(["base==1.0+cu128"])
    either.start(either.python, "-m", "compileall", either.site / "base")
    before = either.contents()
    assert "--install" in either.whyload("fix", "app", "--yes").stdout and either.contents() == before
    done = either.fix("app")
    assert done.returncode == 0 and "move base from 1.0 to 1.0+cu128" in done.stdout and "undo --forget" in done.stdout
    assert (
        either.version("base") == "new" and not either.imports("base.old") and not either.path("venv/bin/base").exists()
    )
    either.start(either.python, "-m", "compileall", either.site / "base", either.site / "addon.py")
    shutil.rmtree(either.index)
    assert either.report("undo")["ok"] and either.contents() == before


def test_what_is_installed_is_what_the_installer_would_have_left(either, tmp_path_factory):
    by_hand = Shop(tmp_path_factory.mktemp("by-hand"), either.installer)
    files = {
        "addon.py": "def main(): print('ran')",
        "{info}/entry_points.txt": "[console_scripts]\naddon = addon:main\n",
    }
    for machine in either, by_hand:
        machine.lacking()
        machine.offer("addon 1", {**files, "addon-1.data/data/share/addon.txt": "data"})
    assert either.fix("app").returncode == 0
    by_hand.put("addon")
    ours, theirs = ({p.relative_to(m.top) for p in m.contents() if "_whyload" not in str(p)} for m in (either, by_hand))
    assert ours == theirs and either.start(either.path("venv/bin/addon")).stdout == "ran\n"


def test_what_need_not_move_is_held_and_what_must_stays_within_bounds(either):
    for title in "base 2", "base 3", "still 2":
        either.offer(title)
    either.have("base 1")
    either.have("still 1")
    either.have("user 1", requires=["base<3", "base<2; os_name == 'nt'", "base<2; extra == 'unused'"])
    either.lacking(["base>=2", "still"])
    assert either.fix("app").returncode == 0 and [either.version(name) for name in ("base", "still")] == ["2", "1"]


def test_an_older_release_that_moves_nothing_comes_before_the_newest(shop):
    shop.have("base 1")
    shop.offer("base 2")
    shop.lacking()
    shop.offer("addon 2", requires=["base>=2"])
    assert shop.fix("app").returncode == 0 and [shop.version(name) for name in ("addon", "base")] == ["1", "1"]


@pytest.mark.parametrize("through_extra", [False, True])
def test_the_trade_is_put_to_the_user(shop, through_extra):
    shop.have("base 1")
    shop.offer("base 2")
    shop.have("user 1", requires=["base<2; extra == 'gpu'" if through_extra else "base<2"])
    shop.have("top 1", requires=["user[gpu]"])
    shop.lacking(["base>=2"])
    refused(shop, "app", saying="move base from 1 to 2, and user 1 requires base<2")


BYSTANDERS = {
    "imports it": {"by.py": "import base\nassert base.VERSION == '1'"},
    "through another": {"by.py": "import mid\nassert mid.VERSION == '1'", "mid.py": "from base import VERSION"},
    "in a subpackage": {"by/__init__.py": "", "by/part/__init__.py": "import base\nassert base.VERSION == '1'"},
    "by a string": {"by.py": "name = 'base'\nload = __builtins__['__imp' + 'ort__']\nassert load(name).VERSION == '1'"},
    "in a namespace": {"space/by/__init__.py": "import os, base\nif base.VERSION != '1': os.abort()"},
    "tries the newcomer": {"by.py": "try: import addon\nexcept ImportError: pass\nelse: addon.gone"},
}


@pytest.mark.parametrize("files", BYSTANDERS.values(), ids=BYSTANDERS)
def test_a_bystander_that_declares_nothing_is_not_broken(shop, files):
    shop.have("base 1")
    shop.offer("base 2")
    shop.have("by 1", files)
    shop.have("far 1", {"far.py": f"open({str(shop.top / 'imported')!r}, 'w')"})
    shop.lacking(["base>=2"])
    refused(shop, "app", saying="worked before, and would now fail")
    assert not shop.path("imported").exists()


def test_an_editable_project_is_a_bystander_and_is_never_replaced(shop):
    shop.write("home/project/mine/__init__.py", "import base\nassert base.VERSION == '1'")
    shop.write("home/project/train.py", "open('ran', 'w')")
    shop.put(shop.offer("mine 1", {"mine.pth": f"{shop.top}/home/project\n"}, folder=shop.top))
    shop.have("base 1")
    shop.offer("base 2")
    shop.offer("mine 2")
    shop.lacking(["base>=2"])
    refused(shop, "app", saying="mine worked before")
    shop.offer("addon 1", requires=["mine>=2"])
    refused(shop, "app", saying="did not come from a package index")


def test_a_change_that_mends_nothing_is_taken_back(shop):
    shop.lacking(source="import addon\naddon.set_up()\n")
    refused(shop, "app", saying="the import still fails: AttributeError")


@pytest.mark.parametrize("copy_exists", [True, False])
def test_a_step_stays_only_if_the_next_mends_the_rest(shop, copy_exists):
    shop.lacking()
    shop.offer("addon 1", {"addon.so": library_bytes("addon.so", {"needs": ["libzork.so.1"]})})
    if not copy_exists:
        return refused(shop, "app", saying="the import still fails")
    shop.add("home/zork/lib/libzork.so.1", {})
    before = shop.contents()
    assert len(shop.report("fix", "app", "--yes", "--install")["applied"]) == 2 and shop.imports("app")
    assert shop.report("undo")["ok"] and shop.contents() == before


def test_a_repair_is_undone_too_and_takes_no_namesake(either):
    either.have("geo 1", native("geo"))
    either.path("site/geo/libgeo.so").unlink()
    before = either.contents()
    assert either.fix("geo").returncode == 0 and either.imports("geo")
    assert either.report("undo")["ok"] and either.contents() == before
    either.offer("geo 1", native("geo") | {"geo/__init__.py": "STRANGER = True"})
    refused(either, "geo", saying="is not the wheel that was installed here")


def test_an_older_numpy_comes_before_a_later_target(shop):
    for_numpy_1 = {"strings": ["module compiled against ABI version", "numpy.core._multiarray_umath"]}
    check = "from . import _core\nimport numpy\nassert numpy.VERSION < '2'\n"
    shop.offer("numpy 1.26")
    shop.have("numpy 2.0")
    shop.have("eye 4.8", native("eye", **for_numpy_1) | {"eye/__init__.py": check}, ["numpy"])
    shop.offer("eye 4.9", native("eye", **for_numpy_1) | {"eye/__init__.py": check}, ["numpy"])
    shop.offer("eye 5.0", native("eye"), ["numpy"])
    assert shop.fix("eye").returncode == 0 and shop.version("numpy") == "1.26" and shop.report("undo")["ok"]
    assert shop.fix("eye", "--keep", "numpy").returncode == 0 and shop.path("site/eye-5.0.dist-info").exists()


def test_undo_follows_a_copied_environment(shop):
    shop.have("base 1")
    shop.offer("base 2")
    shop.lacking(["base==2"])
    assert shop.fix("app").returncode == 0
    copy = shutil.copytree(shop.path("venv"), shop.path("copy"), symlinks=True, copy_function=shutil.copy)
    assert shop.whyload("undo", "--python", copy).returncode == 0 and shop.version("base") == "2"
    assert shop.start(copy / "bin/python", "-c", "import base; print(base.VERSION)").stdout == "1\n"


def test_others_can_read_what_was_installed_under_a_strict_umask(either):
    either.lacking()
    assert either.fix("app", umask=0o077).returncode == 0
    assert all(path.stat().st_mode & stat.S_IROTH for path in either.site.rglob("addon*"))


def test_bin_may_lie_on_another_disk(shop):
    shop.have("base 1", {"base.py": "", "{info}/entry_points.txt": "[console_scripts]\nbase = base:main\n"})
    shop.offer("base 2", {"base.py": "", "{info}/entry_points.txt": "[console_scripts]\nbase = base:other\n"})
    shop.lacking(["base==2"])
    before = shop.contents()
    refusing = [
        "strace",
        "-o",
        os.devnull,
        "-P",
        shop.path("venv/bin/base"),
        "-e",
        "inject=rename:error=EXDEV:when=1+3",
    ]
    words = [WHYLOAD, "--python", shop.python]
    assert (
        shop.start(
            *refusing, *words, "fix", "--yes", "--install", "app", env={"ASAN_OPTIONS": "detect_leaks=0"}
        ).returncode
        == 0
    )
    assert b"other" in shop.path("venv/bin/base").read_bytes()
    assert shop.report("undo")["ok"] and shop.contents() == before


# Not while it is only staged.
SLOW = "import sys, time\nif __file__.startswith(sys.prefix):\n    open('ready', 'w')\n    time.sleep(60)\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_takes_the_step_back_and_goes_no_further(shop, number):
    shop.lacking()
    shop.offer("addon 1", {"addon.py": SLOW})
    shop.have("other 1", {"other.py": "import extra"}, ["extra"])
    shop.offer("extra 1")
    before, fix = shop.contents(), shop.launch("fix", "--yes", "--install", "app", "other")
    until(shop.path("home/ready").exists)
    os.killpg(fix.pid, number)
    said = fix.communicate()[0]
    assert fix.returncode == -number and "interrupted; the environment is as it was" in said
    assert shop.contents() == before


@pytest.mark.parametrize("command", ["undo", "fix geo"])
def test_after_a_kill_a_check_changes_nothing_and_fix_or_undo_rolls_back(shop, command):
    shop.add("site/geo.so", {"needs": ["libzork.so.1"]})
    shop.add("home/zork/lib/libzork.so.1", {})
    assert shop.fix("geo").returncode == 0
    shop.lacking()
    shop.offer("addon 1", {"addon.py": SLOW})
    before, fix = shop.contents(), shop.launch("fix", "--yes", "--install", "app")
    until(shop.path("home/ready").exists)
    assert "is changing" in shop.whyload("app").stderr and shop.path("site/addon.py").exists()
    waiting = shop.launch("fix", "app")
    assert "waiting for another" in waiting.stdout.readline()
    for process in waiting, fix:
        process.kill()
        process.communicate()
    killed = shop.contents()
    for check in "app", "list", "run -- true":
        assert "to roll that back, run: whyload undo" in shop.whyload(*check.split()).stderr
    assert shop.contents() == killed
    assert shop.whyload(*command.split()).returncode == 0 and shop.contents() == before


def test_an_installation_in_format_1_still_undoes(either):
    """It set nothing aside, so the installer is asked for the old release."""
    either.offer("base 1.0")
    either.have("base 1.0+cu128")
    either.have("addon 1")
    either.unpack("1/installation")
    assert either.report("undo")["ok"] and either.version("base") == "1.0" and not either.imports("addon")
    assert not list(either.site.glob("*whyload*"))


@pytest.mark.parametrize("number", [2, 3])
def test_a_stored_installation_still_undoes(shop, number):
    shop.unpack(f"{number}/installation")
    assert shop.version("base") == "2" and shop.report("undo")["ok"] and shop.version("base") == "1"
    assert sorted(path.name for path in shop.site.iterdir()) == ["base-1.dist-info", "base.py"]


def test_a_framework_moves_with_its_family(shop):
    torch = {"torch/__init__.py": "", "torch/version.py": "\n__version__ = '2.5.1'\ncuda = '12.4'\n"}
    shop.have("torch 2.5.1", torch)
    for title in "torchvision 0.20.1", "torchaudio 2.5.1", "torchcodec 0.1.1":
        shop.have(title)
    best = shop.report("advise", "torch", "--gpu", "sm_90", "--driver", "595.45")["recommended"]
    assert best["command"].endswith("torch==2.16.0 torchaudio==2.11.1 torchcodec==0.17.0 torchvision==0.29.2")


def test_an_index_for_a_uv_project_serves_only_the_framework(shop):
    shop.write("pyproject.toml", "[project]\nname = 'study'\nversion = '1'\n")
    shop.write("uv.lock", "")
    shop.env["UV_PROJECT_ENVIRONMENT"] = "venv"
    best = shop.report("advise", "torch", "--gpu", "sm_70", "--driver", "535.104")["recommended"]
    shop.path("uv.lock").unlink()
    edits = best["command"].splitlines()[:-1]
    assert shop.start("bash", "-ec", "\n".join(edits), env={"UV_PYTHON": shop.python}).returncode == 0
    settings = tomllib.loads(shop.path("pyproject.toml").read_text())["tool"]["uv"]
    assert [index["explicit"] for index in settings["index"]] == [True] and list(settings["sources"]) == ["torch"]
