"""snapshot, diff, --like and fleet."""

import json
import shutil

import pytest
from images import Image
from machine import CHECKOUT, SCHEMA, WHYLOAD, Machine, codes, refused
from scenario_data import machine_for

STORED = CHECKOUT / "tests/stored/1/snapshot"


def save(machine, path, *words, **options):
    done = machine.whyload("snapshot", *words, "-o", path, **options)
    assert done.returncode == 0, done.stderr
    SCHEMA.validate(json.loads(path.read_text()))
    return path


def ask(machine, *words, **options):
    done = machine.start(WHYLOAD, "--json", *words, **options)
    SCHEMA.validate(report := json.loads(done.stdout))
    assert done.returncode == (not report["ok"]), done.stderr
    return report


def decisive(report):
    flags = [each["decisive"] for each in report["differences"]]
    assert flags == sorted(flags, reverse=True)
    return [(each["kind"], each["name"]) for each in report["differences"] if each["decisive"]]


def test_a_snapshot_holds_no_secret_and_no_source(broken, tmp_path):
    broken.write("home/train.py", "import geo  # private remark\n")
    broken.write("home/.bashrc", "export LD_LIBRARY_PATH=$HOME/zork/lib # private remark\n")
    text = save(broken, tmp_path / "a.json", "train.py", env={"API_KEY": "hunter2222", "XLA_FLAGS": "--x"}).read_text()
    assert not any(words in text for words in ("hunter2222", "API_KEY", "private", "import geo"))
    assert json.loads(text)["variables"] == {"XLA_FLAGS": "--x"} and "library-off-path" in text
    assert refused(broken.whyload("snapshot", "geo", "-o", "/dev/null"), "not a file")


@pytest.mark.parametrize(
    ("scenario", "first"),
    [
        ("kernel-module-is-older", ("driver", "driver")),
        ("every-gpu-is-hidden", ("variable", "CUDA_VISIBLE_DEVICES")),
        ("the-stub-wins", ("variable", "LD_LIBRARY_PATH")),
        ("the-old-card-is-first-on-the-bus", ("gpu", "gpu")),
        ("a-wheel-was-never-installed", ("library", "libcudart.so.12")),
    ],
)
def test_the_difference_that_decides_comes_first(tmp_path, scenario, first):
    good, bad = machine_for(tmp_path / "good", "healthy-torch"), machine_for(tmp_path / "bad", scenario)
    bad.add_package("aaa 1.0", {})
    bad.env["CUDA_HOME"] = "/nowhere"
    files = save(good, tmp_path / "good.json", "torch"), save(bad, tmp_path / "bad.json", "torch")
    for sides in files, files[::-1]:
        found = decisive(report := ask(good, "diff", *sides))
        assert found[0] == first and len(report["differences"]) >= len(found) + 2
        assert not {("package", "aaa"), ("variable", "CUDA_HOME")} & set(found)
    assert "The difference that matters" in good.start(WHYLOAD, "diff", *files).stdout


def test_environments_and_images_are_sides_too(tmp_path):
    a, b = Machine(tmp_path / "a"), Machine(tmp_path / "b")
    for machine in a, b:
        machine.add("site/geo.so", {"needs": ["libbase.so"], "uses": ["newer"], "rpath": "$ORIGIN/base"})
        machine.add("site/base/libbase.so", {"defines": ["newer"]})
        machine.add_package("base 2.0", {})
    assert ask(a, "diff", a.top / "venv", b.python, "geo")["differences"] == []
    shutil.rmtree(b.site / "base-2.0.dist-info")
    b.add("site/base/libbase.so", {})
    b.add_package("base 1.0", {})
    assert decisive(ask(a, "diff", save(a, tmp_path / "a.json", "geo"), b.top / "venv"))[0] == ("package", "base")
    root = machine_for(tmp_path / "root", "no-gpu-is-no-error")
    image = Image(tmp_path / "image", root.top)
    before = image.save("docker-archive")
    image.add({f"{root.site.relative_to(root.top)}/nvidia/.wh.cuda_runtime": b""})
    assert decisive(ask(a, "diff", before, image.folder, "torch")) == [("library", "libcudart.so.12")]


def test_like_lends_gpus_and_driver(tmp_path):
    login = machine_for(tmp_path / "login", "no-gpu-is-no-error")
    good = save(machine_for(tmp_path / "node", "healthy-torch"), tmp_path / "good.json")
    old = save(login, tmp_path / "old.json", "--gpu", "A100", "--driver", "470.182.03")
    assert login.report("torch", "--like", good)["checked"][0]["gpu_checked"]
    assert codes(login.report("torch", "--like", good, "--like", old), "error") == ["driver-too-old"]
    assert not login.report("torch", env={"WHYLOAD_LIKE": f"{good}:{old}"})["ok"]
    assert login.report("torch", env={"WHYLOAD_LIKE": str(old), "SLURM_JOB_ID": "1"})["ok"]
    assert "RTX 3090 (as in good.json)" in login.whyload("torch", "--like", good).stdout
    assert refused(login.whyload("torch", "--like", __file__), "not a snapshot")


def test_the_stored_sample_opens_whole(tmp_path):
    machine = machine_for(tmp_path, "no-gpu-is-no-error")
    assert decisive(ask(machine, "diff", STORED / "good.json", STORED / "old-driver.json")) == [("driver", "driver")]
    assert not machine.report("torch", "--like", STORED / "old-driver.json")["ok"]
    odd = ask(machine, "fleet", "--from", STORED)["groups"][1]
    assert odd["findings"] == json.loads((STORED / "old-driver.json").read_text())["findings"]
    machine.write("later.json", (STORED / "good.json").read_text().replace('"snapshot": 1', '"snapshot": 2'))
    assert refused(machine.start(WHYLOAD, "diff", tmp_path / "later.json", STORED / "good.json"), "later whyload")


def test_saved_snapshots_are_grouped(tmp_path):
    machine, good = Machine(tmp_path), (STORED / "good.json").read_text()
    for number in range(50):
        machine.write(f"nodes/g{number:02}.json", "\ufeff" + good.replace("RTX 3090", f"RTX 3090 {number % 2}"))
    assert ask(machine, "fleet", "--from", tmp_path / "nodes")["ok"]
    shutil.copy(STORED / "old-driver.json", tmp_path / "nodes/g07.json")
    machine.write("nodes/g08.json", good[:900])
    machine.write("nodes/g\x1b09.json", "[]")
    report = ask(machine, "fleet", "--from", tmp_path / "nodes")
    assert [(len(group["nodes"]), group["ok"]) for group in report["groups"]] == [(48, True), (1, False)]
    assert [each["name"] for each in report["groups"][1]["differences"] if each["kind"] != "library"] == ["driver"]
    assert [each["node"] for each in report["unreached"]] == ["g\x1b09", "g08"]
    text = machine.start(WHYLOAD, "fleet", "--from", tmp_path / "nodes").stdout
    assert "48 nodes" in text and "470.182.03" in text and "\x1b" not in text


SSH = """#!/bin/sh
while [ "$1" != -- ]; do shift; done
case $2 in
good*) echo 'Welcome {to} it'; export LD_LIBRARY_PATH=$HOME/zork/lib ;;
slow) exec sleep 600 ;;
down) echo 'ssh: connect to host down port 22: No route to host' >&2; exit 255 ;;
garbled) sh -c "$3" | head -c 500; exit ;;
esac
exec sh -c "$3"
"""


def test_no_node_holds_up_another(broken):
    """tests/real/test_cluster.py has a real sshd."""
    broken.write("bin/ssh", SSH).chmod(0o755)
    (scratch := broken.path("scratch")).mkdir()
    env = {"PATH": f"{broken.top}/bin:/usr/bin:/bin", "VIRTUAL_ENV": f"{broken.top}/venv", "TMPDIR": str(scratch)}
    report = ask(broken, "fleet", "geo", "--ssh", "slow,good1,down,bad,garbled,good2", "--timeout", "5", env=env)
    assert [group["nodes"] for group in report["groups"]] == [["good1", "good2"], ["bad"]]
    assert decisive(report["groups"][1])[0] == ("variable", "LD_LIBRARY_PATH")
    why = {each["node"]: each["why"] for each in report["unreached"]}
    assert "No route" in why["down"] and "5 s" in why["slow"] and "truncated" in why["garbled"]
    assert not list(scratch.iterdir())


def test_a_snapshot_answers_only_for_what_it_checked(tmp_path):
    machine, good = Machine(tmp_path), json.loads((STORED / "good.json").read_text())
    machine.write("nodes/a.json", json.dumps(good | {"targets": []}))
    assert ask(machine, "fleet", "torch", "--from", tmp_path / "nodes")["ok"]
    assert "did not check jax" in ask(machine, "fleet", "jax", "--from", tmp_path / "nodes")["unreached"][0]["why"]
    assert refused(machine.start(WHYLOAD, "diff", STORED / "good.json", STORED / "good.json", "jax"), "did not check")
    assert machine.start(WHYLOAD, "snapshot", "-o", tmp_path / "nodes/b.json", env={"PATH": "/nowhere"}).returncode == 0
    assert "no Python" in ask(machine, "fleet", "--from", tmp_path / "nodes")["unreached"][0]["why"]


def test_the_number_of_gpus_is_a_difference(tmp_path):
    machine, good = Machine(tmp_path), json.loads((STORED / "good.json").read_text())
    gpu = good["machine"]["gpus"][0]
    sides = [machine.write(f"{n}.json", json.dumps(good | {"machine": {"gpus": [gpu] * n}})) for n in (8, 7)]
    assert [(each["a"][:3], each["b"][:3]) for each in ask(machine, "diff", *sides)["differences"]] == [("8 x", "7 x")]


def test_a_private_file_stays_private(broken):
    broken.write("mine.json", "").chmod(0o600)
    assert save(broken, broken.path("mine.json"), "geo").stat().st_mode & 0o777 == 0o600
