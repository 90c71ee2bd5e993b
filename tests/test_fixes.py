"""`fix`, `undo`, `test` and `run`: what starts programs or changes files."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pytest
from machine import CHECKOUT, SCHEMA, WHYLOAD, Machine, codes, library_bytes
from scenario_data import machine_for, resolve


@pytest.fixture
def broken(tmp_path):
    return machine_for(tmp_path, "_fails")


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
    assert done.returncode == 1 and "taken back" in done.stdout and broken.contents() == before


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


def test_the_stored_formats_still_open(broken):
    """tests/stored holds what each released format wrote."""
    for folder in (CHECKOUT / "tests/stored").iterdir():
        before = broken.contents()
        for path in folder.iterdir():
            broken.add("site/" + path.name.removesuffix(".txt"), path.read_text())
        assert imports(broken) and broken.report("geo")["ok"]
        assert broken.whyload("undo").returncode == 0 and broken.contents() == before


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


def offer_wheels(machine, *releases):
    """Gives the machine pip, and these releases in place of an index."""
    subprocess.run([machine.python, "-m", "ensurepip"], check=True, capture_output=True)
    for name, version, requires in releases:
        info = f"{name}-{version}.dist-info"
        with zipfile.ZipFile(machine.top / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", "")
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", "")
    machine.env.update(PIP_NO_INDEX="1", PIP_FIND_LINKS=str(machine.top), PIP_NO_CACHE_DIR="1")


@pytest.mark.parametrize(("since", "after_undo"), [(None, "1"), ("3", "3")])
def test_install_runs_pip_and_undo_takes_back_only_that(tmp_path, since, after_undo):
    machine = machine_for(tmp_path, "a-requirement-is-not-installed")
    offer_wheels(machine, ("helper_lib", "2.0", "Requires-Dist: base==2\n"), *(("base", v, "") for v in "123"))
    pip = [machine.python, "-m", "pip", "install"]
    machine.start(*pip, "base==1", check=True)
    assert "--install" in machine.whyload("fix", "calc", "--yes").stdout
    assert machine.report("fix", "calc", "--yes", "--install")["ok"]
    if since:
        machine.start(*pip, f"base=={since}", check=True)
    assert machine.whyload("undo").returncode == 0 and not list(machine.site.glob("*helper*"))
    assert [path.name for path in machine.site.glob("base-*")] == [f"base-{after_undo}.dist-info"]


@pytest.mark.parametrize(
    ("source", "state"),
    [("import os; os.abort()", "crashed"), ("import time; time.sleep(60)", "hung"), ("1/0", "failed")],
)
def test_test_turns_a_crash_or_a_hang_into_a_finding(tmp_path, source, state):
    machine = Machine(tmp_path)
    machine.add("site/odd.py", source)
    report = machine.report("test", "odd", "--timeout", "3" if state == "hung" else "60")
    assert codes(report, "error") == ["import-failed"] and report["steps"][0]["state"] == state


def test_test_settles_what_the_scan_could_not(tmp_path):
    machine = machine_for(tmp_path, "a-load-that-cannot-be-followed-makes-no-error")
    before = machine.contents()
    report = machine.report("test", "calc")
    assert not codes(report, "warning") and "libxup.so" in [entry["name"] for entry in report["objects"]]
    assert machine.contents() == before


def test_test_never_runs_the_script(broken):
    broken.add("home/train.py", "import geo\nopen('ran', 'w')")
    report = broken.report("test", "train.py", env={"LD_LIBRARY_PATH": "zork/lib"})
    assert report["steps"] == [{"step": "import geo", "state": "passed", "error": None}]
    assert not broken.path("home/ran").exists()


@pytest.mark.parametrize(
    ("status", "code"),
    [(100, "driver-unusable"), (802, "driver-unusable"), (803, "driver-mismatch"), (999, "driver-unusable")],
)
def test_a_driver_that_will_not_start(tmp_path, status, code):
    machine = Machine(tmp_path)
    machine.add("site/geo.so", {"needs": ["libcuda.so.1"], "rpath": "$ORIGIN"})
    machine.write(
        "site/libcuda.so.1", library_bytes("libcuda.so.1", {"source": f"int cuInit(int f) {{ return {status}; }}\n"})
    )
    assert codes(machine.report("test", "geo", "--gpu", "sm_86"), "error") == [code]


def test_run_passes_everything_through(broken):
    done = broken.start(WHYLOAD, "run", "--", "sh", "-c", "cat; echo err >&2; exit 7", input="in")
    assert (done.returncode, done.stdout, done.stderr) == (7, "in", "err\n")
    assert broken.start(WHYLOAD, "run", "--", "sh", "-c", "kill -TERM $$").returncode == -signal.SIGTERM
    assert broken.start(WHYLOAD, "run", "--", "/nowhere").returncode == 127
    waiting = subprocess.Popen(
        [WHYLOAD, "run", "--", "sh", "-c", "trap 'exit 9' TERM; echo; while :; do sleep 0.05; done"],
        stdout=subprocess.PIPE,
    )
    waiting.stdout.readline()
    time.sleep(0.05)
    waiting.terminate()
    assert waiting.wait() == 9


@pytest.mark.parametrize("name", ["_fails", "the-variable-beats-runpath"])
def test_run_explains_what_no_scan_can_see(tmp_path, name):
    machine = machine_for(tmp_path, name)
    done = machine.start(WHYLOAD, "run", "--json", "--", machine.python, "-c", "exec('oeg tropmi'[::-1])")
    assert done.returncode == 1
    report = json.loads(done.stderr[done.stderr.index("{\n") :])
    SCHEMA.validate(report)
    assert codes(report, "error") == resolve(name)["errors"]


def test_run_reports_a_gpu_library_that_was_passed_over_in_silence(broken):
    code = "import ctypes\ntry: ctypes.CDLL('libcublas.so.9.0')\nexcept OSError: pass"
    done = broken.start(WHYLOAD, "run", "--", broken.python, "-c", code)
    assert done.returncode == 0 and "libcublas.so.9.0" in done.stderr
    assert not broken.start(WHYLOAD, "run", "--", shutil.which("true")).stderr


def test_native_code_beside_a_script_is_really_tried(broken):
    broken.path("site/geo.so").rename(broken.path("home/geo.so"))
    broken.add("home/train.py", "import ctypes, geo\nctypes.CDLL('libm.so.6')")
    steps = broken.report("test", "train.py")["steps"]
    assert [(step["step"], step["state"]) for step in steps[1:]] == [
        ("import geo", "failed"),
        ("load libm.so.6", "not run"),
    ]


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


@pytest.mark.parametrize("code", ["import geo", "import ctypes; ctypes.CDLL('libzork.so.1')"])
def test_run_offers_a_fix_where_the_folder_must_not_be_exported(broken, code):
    broken.add("home/zork/lib/libtinfo.so.6", {})
    done = broken.start(WHYLOAD, "run", "--", broken.python, "-c", code)
    assert done.returncode == 1 and "would break other programs" in done.stderr
    assert ("whyload fix geo" in done.stderr) == ("geo" in code)


def test_a_fix_is_not_called_verified_while_the_import_still_fails(broken):
    broken.add("site/after.py", "import geo\nopen('/nowhere')")
    text = broken.whyload("fix", "after", "--yes").stdout
    assert "unverified" in text and "/nowhere" in text and "verified with" not in text


@pytest.mark.parametrize(
    ("script", "severity", "code"),
    [
        ("import json, absent", "error", "module-missing"),
        ("import os\nif os.getpid() % 2:\n    import geo", "warning", "undecided"),
    ],
)
def test_test_settles_only_what_it_has_tried(broken, script, severity, code):
    broken.add("home/train.py", script)
    assert codes(broken.report("test", "train.py"), severity) == [code]


def test_an_import_that_prints_a_lot_is_no_crash(tmp_path):
    machine = Machine(tmp_path)
    machine.add("site/loud.py", "import os\nfor _ in range(200): os.write(1, b'x' * 65536)")
    assert machine.report("test", "json", "loud")["ok"]


def test_run_keeps_the_status_where_children_are_ignored(broken):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    assert broken.start(WHYLOAD, "run", "--", "sh", "-c", "exit 7", preexec_fn=ignore).returncode == 7


def test_test_goes_on_under_nohup(tmp_path):
    machine = Machine(tmp_path)
    machine.add("site/slow.py", "import os, signal, time\nos.kill(os.getppid(), signal.SIGHUP)\ntime.sleep(0.2)")
    assert machine.start("nohup", WHYLOAD, "test", "slow", "--python", machine.python).returncode == 0
