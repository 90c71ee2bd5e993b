"""`fix` and `undo` with pins."""

import os
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from machine import CHECKOUT, WHYLOAD, Machine, codes
from scenario_data import resolve
from wheels import UV, Shop


def imports(machine):
    return machine.really_load(["geo"]).returncode == 0


def test_nothing_changes_unasked(broken):
    before = broken.contents()
    for words in [], ["--dry-run"], ["--dry-run", "--yes"]:
        done = broken.whyload("fix", "geo", *words)
        assert done.returncode == 1 and "libzork.so.1" in done.stdout
    assert broken.contents() == before
    assert broken.report("undo")["undone"] == []


def test_fixes_are_undone_one_at_a_time(broken):
    broken.add("site/other.so", {"needs": ["libother.so"]})
    broken.add("home/other/lib/libother.so", {})
    assert broken.report("fix", "geo", "--yes")["applied"] and broken.report("fix", "other", "--yes")["ok"]
    assert broken.report("undo")["undone"]
    assert imports(broken) and broken.really_load(["other"]).returncode
    assert broken.report("undo")["undone"] and not imports(broken)


def test_a_pin_waits_for_its_import(broken):
    broken.whyload("fix", "geo", "--yes")
    assert list(broken.site.glob("__pycache__/_whyload_pins.*.pyc"))
    assert "libzork" not in broken.really_load(["json"]).stdout
    assert [entry["via"] for entry in broken.report("geo")["objects"] if entry["name"] == "libzork.so.1"] == ["pin"]


def test_any_path_stays_data(broken):
    folder = 'home/it\'s "a" \\ %41 $(x)\n\udcff é'
    broken.path("home/zork").rename(broken.path(folder))
    assert broken.whyload("fix", "geo", "--yes").returncode == 0 and imports(broken)
    assert broken.whyload("undo").returncode == 0
    command = broken.report("geo")["findings"][0]["fixes"][1]["command"]
    assert broken.start("bash", "-c", f"{command}; {broken.python} -c 'import geo'").returncode == 0


def test_a_vanished_file_gives_one_line(broken):
    broken.whyload("fix", "geo", "--yes")
    broken.path("home/zork/lib/libzork.so.1").unlink()
    assert broken.really_load(["json"]).stderr == ""
    assert broken.really_load(["geo"]).stderr.count("whyload: ") == 1
    assert "pin-inactive" in codes(broken.report("geo"), "warning")


def test_a_pin_steps_aside_for_another_release(broken):
    broken.add_package("geo 1.0", {"owns": ["geo.so"]})
    broken.whyload("fix", "geo", "--yes")
    broken.path("site/geo-1.0.dist-info").rename(broken.path("site/geo-2.0.dist-info"))
    assert not imports(broken)
    assert codes(broken.report("geo"), "warning") == ["pin-inactive"]


def test_a_fix_that_does_not_help_is_taken_back(broken):
    broken.add(
        "site/fine.py",
        "import os\nif os.path.getsize(os.path.dirname(__file__) + '/fine.py') and len(__import__('sys').meta_path) > 3: 1/0",
    )
    before = broken.contents()
    done = broken.whyload("fix", "fine", "geo", "--yes")
    assert done.returncode == 1 and "rolled back" in done.stdout and broken.contents() == before


def test_a_file_that_others_can_write_is_not_pinned(broken):
    broken.path("home/zork").chmod(0o777)
    done = broken.whyload("fix", "geo", "--yes")
    assert done.returncode == 1 and "another user can write" in done.stdout and not imports(broken)


def test_a_file_that_the_user_has_changed_is_kept(broken):
    broken.whyload("fix", "geo", "--yes")
    module = broken.path("site/_whyload_pins.py")
    module.write_text(module.read_text() + "# mine\n")
    assert broken.report("undo")["kept"] == [str(module)] and module.read_text().endswith("# mine\n")


def test_two_fixes_at_once(broken):
    before = broken.contents()
    command = [WHYLOAD, "fix", "geo", "--yes", "--python", broken.python]
    both = [
        subprocess.Popen(command, env=broken.env, cwd=broken.path("home"), stdout=subprocess.DEVNULL) for _ in range(2)
    ]
    assert [process.wait() for process in both] == [0, 0] and imports(broken)
    assert broken.whyload("undo").returncode == 0 and broken.contents() == before


@pytest.mark.parametrize("harm", ["signal=KILL", "error=ENOSPC"])
@pytest.mark.parametrize("call", ["write", "fsync", "rename", "mkdir"])
def test_a_kill_or_a_full_disk_at_each_write(broken, call, harm):
    before = broken.contents()
    for count in range(1, 40):
        done = broken.start(
            "strace",
            "-e",
            f"trace={call}",
            "-e",
            f"inject={call}:{harm}:when={count}",
            WHYLOAD,
            "fix",
            "geo",
            "--yes",
            "--python",
            broken.python,
            env={"ASAN_OPTIONS": "detect_leaks=0", "TMPDIR": str(broken.top.parent)},
        )
        if "INJECTED" not in done.stderr and "killed by SIGKILL" not in done.stderr:
            break
        alive = broken.really_load(["json"])
        assert (alive.returncode, alive.stderr) == (0, "")
        assert broken.whyload("undo").returncode == 0 and broken.contents() == before
    assert count > 1 and done.returncode == 0


def test_libdevice_gets_a_folder_of_links(tmp_path):
    machine = Machine(tmp_path).build({key: resolve("healthy-tensorflow")[key] for key in ("files", "packages")})
    machine.add("venv/lib/libdevice.10.bc", "BC")
    machine.add("empty/nvvm/libdevice/README", "")
    machine.env["XLA_FLAGS"] = f"--mine --xla_gpu_cuda_data_dir={tmp_path}/empty"
    before = machine.contents()
    assert machine.whyload("fix", "tensorflow", "--yes", "--gpu", "sm_86").returncode == 0
    flags = machine.start(machine.python, "-c", "import tensorflow, os; print(os.environ['XLA_FLAGS'])").stdout.split()
    assert flags[0] == "--mine" and os.path.exists(flags[-1].split("=")[1] + "/nvvm/libdevice/libdevice.10.bc")
    assert machine.whyload("undo").returncode == 0 and machine.contents() == before


@pytest.fixture
def read_only():
    """A machine whose Python its user cannot change, and that user's way to start whyload and Python on it."""
    with tempfile.TemporaryDirectory() as top:
        machine = Machine(Path(top)).build(resolve("_fails"))
        machine.path("site/geo.so").rename(machine.path("home/geo.so"))
        program, python, as_user = shutil.copy(WHYLOAD, top), os.path.realpath(sys.executable), []
        if os.geteuid() == 0:
            subprocess.run(["chown", "-Rh", "4242:4242", top], check=True)
            as_user = ["setpriv", "--reuid=4242", "--regid=4242", "--clear-groups"]
        yield machine, [*as_user, program, "--python", python], [*as_user, python]


def test_a_read_only_system_python_is_mended_in_the_users_own_folder(read_only):
    machine, whyload, python = read_only
    before = machine.contents()
    done = machine.start(*whyload, "fix", "--yes", "geo")
    assert done.returncode == 0 and "~/.local/lib" in done.stdout, done.stdout + done.stderr
    assert machine.start(*python, "-c", "import geo").returncode == 0
    assert machine.start(*whyload, "undo").returncode == 0
    assert machine.contents() == before


@pytest.mark.parametrize(("command", "call"), [("fix", "mkdir"), ("fix", "rename"), ("undo", "rmdir")])
def test_a_kill_leaves_no_empty_folders(read_only, command, call):
    machine, whyload, _ = read_only
    before, fix = machine.contents(), [*whyload, "fix", "--yes", "geo"]
    for count in range(1, 40):
        if command == "undo":
            machine.start(*fix, check=True)
        harm = ["strace", "-e", f"trace={call}", "-e", f"inject={call}:signal=KILL:when={count}"]
        words = fix if command == "fix" else [*whyload, "undo"]
        done = machine.start(*harm, *words, env={"ASAN_OPTIONS": "detect_leaks=0", "TMPDIR": "/nowhere"})
        assert machine.start(*whyload, "undo").returncode == 0 and machine.contents() == before
        if "killed by SIGKILL" not in done.stderr:
            break
    assert count > 2 and done.returncode == 0


@pytest.mark.parametrize("number", [path.parent.name for path in CHECKOUT.glob("tests/stored/*/pin")])
def test_each_stored_format_opens_and_takes_a_further_pin(broken, number):
    broken.add("site/other.so", {"needs": ["libother.so"]})
    broken.add("home/other/lib/libother.so", {})
    before = broken.contents()
    broken.unpack(f"{number}/pin")
    assert imports(broken) and broken.report("geo")["ok"]
    assert broken.report("fix", "other", "--yes")["ok"] and broken.really_load(["geo", "other"]).returncode == 0
    assert broken.report("undo")["ok"] and imports(broken)
    assert broken.report("undo")["ok"] and broken.contents() == before


def test_status_0_means_that_the_target_imports(broken):
    broken.add("site/after.py", "import geo\nopen('/nowhere')")
    broken.add("site/plain.py", "open('/nowhere')")
    before = broken.contents()
    for target in "after", "plain":
        done = broken.whyload("fix", target, "--yes")
        assert done.returncode == 1 and "/nowhere" in done.stdout and broken.contents() == before


@pytest.mark.parametrize(("statement", "word"), [("__builtin_trap()", "crash"), ("for (;;);", "hang")])
def test_a_pin_that_turns_an_error_into_a_crash_or_a_hang_is_taken_back(broken, statement, word):
    broken.add(
        "home/zork/lib/libzork.so.1", {"source": f"__attribute__((constructor)) void go(void) {{ {statement}; }}\n"}
    )
    before, done = (
        broken.contents(),
        broken.whyload("fix", "geo", "--yes", "--timeout", "2" if word == "hang" else "60"),
    )
    assert done.returncode == 1 and f"would now {word}" in done.stdout and broken.contents() == before


def mapped_after(machine, code):
    return "libzork" in machine.start(machine.python, "-c", f"{code}\nprint(open('/proc/self/maps').read())").stdout


@pytest.mark.parametrize("start", [None, "__path__ = __import__('pkgutil').extend_path(__path__, __name__)"])
def test_a_pin_leaves_the_siblings_in_a_namespace_alone(broken, start):
    broken.add("site/space/first/__init__.py", "from . import geo")
    broken.path("site/geo.so").rename(broken.path("site/space/first/geo.so"))
    broken.add("site/space/second/__init__.py", "")
    if start:
        broken.add("site/space/__init__.py", start)
    assert broken.report("fix", "space.first", "--yes")["ok"]
    assert mapped_after(broken, "import space.first") and not mapped_after(broken, "import space.second")


def test_looking_for_a_package_loads_nothing_and_a_lazy_import_still_works(broken):
    broken.add("site/outer/__init__.py", "from . import geo")
    broken.path("site/geo.so").rename(broken.path("site/outer/geo.so"))
    assert broken.report("fix", "outer", "--yes")["ok"]
    look = "import importlib.util as u, sys; spec = u.find_spec('outer'); assert type(spec.loader).__name__ == 'SourceFileLoader'"
    lazily = "\nspec.loader = u.LazyLoader(spec.loader); m = sys.modules['outer'] = u.module_from_spec(spec); spec.loader.exec_module(m); m.geo"
    assert not mapped_after(broken, look) and mapped_after(broken, look + lazily)


def test_a_pin_steps_aside_for_a_release_that_hides_or_replaces_its_own(broken):
    broken.add("site/geo.egg-info/PKG-INFO", "Name: geo\nVersion: 1.0\n")
    broken.add("site/geo.egg-info/top_level.txt", "geo\n")
    broken.add("home/later/geo.py", "")
    broken.add("home/later/geo-2.0.dist-info/METADATA", "")
    assert broken.report("fix", "geo", "--yes")["ok"] and imports(broken)
    assert "libzork" not in broken.really_load(["geo"], {"PYTHONPATH": str(broken.path("home/later"))}).stdout
    broken.add("site/geo.egg-info/PKG-INFO", "Name: geo\nVersion: 1.1\n")
    assert not imports(broken) and codes(broken.report("geo"), "warning") == ["pin-inactive"]


def test_a_pin_moves_with_its_environment_and_works_through_a_link(broken):
    broken.path("home/zork/lib").rename(broken.path("venv/lib/deep"))
    broken.path("venv/lib/deep/libzork.so.1").rename(broken.path("venv/lib/libzork.so.1"))
    broken.add_package("geo 1.0", {"owns": ["geo.so"]})
    broken.add("link", {"link": "venv"})
    before = {path.name for path in broken.site.iterdir()}
    assert broken.whyload("fix", "geo", "--yes", "--python", broken.path("link")).returncode == 0 and imports(broken)
    broken.python = str(broken.path("venv").rename(broken.path("moved")) / "bin/python")
    assert imports(broken) and broken.report("geo", "--strict")["ok"] and broken.report("undo")["ok"]
    assert {path.name for path in next(broken.top.glob("moved/lib/*/site-packages")).iterdir()} == before


@pytest.mark.parametrize("fate", ["moved", "no longer fits"])
def test_fix_replaces_a_pin_that_has_gone_stale(broken, fate):
    broken.add("site/geo.so", {"needs": ["libzork.so.1"], "uses": ["zap"]})
    broken.add("home/zork/lib/libzork.so.1", {"defines": ["zap"]})
    assert broken.report("fix", "geo", "--yes")["ok"]
    broken.path("home/zork").rename(broken.path("home/elsewhere"))
    if fate != "moved":
        broken.add("home/zork/lib/libzork.so.1", {})
    assert not imports(broken) and broken.report("fix", "geo", "--yes", "--strict")["ok"]
    assert broken.really_load(["geo"]).stderr == ""


def test_a_pin_is_made_and_works_under_uv_run_with(tmp_path):
    shop = Shop(tmp_path).build(resolve("_fails"))
    shop.offer("extra 1")
    layered = [UV, "run", "--no-project", "--python", shop.python, "--with", "extra"]
    assert shop.start(*layered, "python", "-c", "import extra, geo").returncode == 1
    assert "library-off-path" in shop.start(*layered, WHYLOAD, "geo").stdout
    assert shop.start(*layered, WHYLOAD, "fix", "--yes", "geo").returncode == 0
    assert shop.start(*layered, "python", "-c", "import extra, geo").returncode == 0 and imports(shop)


def test_the_entry_point_alone_starts_the_pins(broken):
    """As on a Python that skips the import lines of .pth files. tests/real has a real 3.15."""
    assert broken.report("fix", "geo", "--yes")["ok"]
    broken.path("site/00-whyload.pth").unlink()
    start = f"import pkgutil; pkgutil.resolve_name({broken.path('site/00-whyload.start').read_text().strip()!r})()"
    assert not imports(broken) and mapped_after(broken, f"{start}; import geo")


def test_a_strict_umask_hides_the_pin_from_no_one(broken):
    assert broken.whyload("fix", "geo", "--yes", umask=0o077).returncode == 0
    assert all(path.stat().st_mode & 0o004 for path in broken.site.rglob("*whyload*"))


def by_access_list(machine):
    entries = (1, 6, 0), (2, 6, 65534), (4, 4, 0), (16, 6, 0), (32, 4, 0)
    value = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(machine.path("home/zork/lib/libzork.so.1"), "system.posix_acl_access", value)
    except OSError:
        pytest.skip("this file system has no access lists")


def by_a_link_on_the_way(machine):
    machine.path("home/zork/lib/libzork.so.1").rename(machine.path("safe.so"))
    machine.add("open/link", {"link": "../safe.so"})
    machine.add("home/zork/lib/libzork.so.1", {"link": "{top}/open/link"})
    machine.path("open").chmod(0o777)


def by_what_it_needs(machine):
    machine.add("home/zork/lib/libzork.so.1", {"needs": ["libdeep.so"], "rpath": "$ORIGIN"})
    machine.add("home/zork/lib/libdeep.so", {})
    machine.path("home/zork/lib/libdeep.so").chmod(0o666)


def by_the_sticky_bit(machine):
    machine.path("home/zork/lib/libzork.so.1").chmod(0o1777)


@pytest.mark.parametrize("open_up", [by_access_list, by_a_link_on_the_way, by_what_it_needs, by_the_sticky_bit])
def test_no_other_way_of_writing_is_overlooked(broken, open_up):
    open_up(broken)
    done = broken.whyload("fix", "geo", "--yes")
    assert done.returncode == 1 and "another user can write" in done.stdout and not imports(broken)


def test_work_on_the_gpu_that_needs_one_of_the_users_variables_does_not_undo_a_right_fix(broken):
    """As rocBLAS ends the process on a Radeon without its override. A device on the CPU stands in for the GPU."""
    work = "import os; os.environ.get('HSA_OVERRIDE_GFX_VERSION') or os.abort()"
    tests = f'tests: {{name: work, run: "{work}"}}'
    broken.write("data/maps.yaml", f"format: 1\ntitle: Maps\ntraits: cpu-device\nbuilds: {{vendor: intel}}\n{tests}\n")
    broken.build({"files": {"site/maps/__init__.py": "import geo"}, "packages": {"maps 1.0": {}}})
    broken.env |= {"WHYLOAD_DATA": str(broken.top / "data"), "OCL_ICD_FILENAMES": "libdevice.so"}
    report = broken.report("fix", "--yes", "maps", env={"HSA_OVERRIDE_GFX_VERSION": "10.3.0"})
    assert report["ok"] and report["applied"] and not broken.report("test", "maps")["ok"]
