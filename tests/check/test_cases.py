"""Checks that need more than a scenario's table can say."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from machine import WHYLOAD, Machine, codes, library_bytes
from scenario_data import machine_for


def test_a_notebook(chain):
    cells = [
        {"cell_type": "markdown", "source": ["import nothing"]},
        {"cell_type": "code", "source": ["%time x\n", "import geo"]},
    ]
    chain.write("home/work.ipynb", json.dumps({"cells": cells}))
    assert codes(chain.report("work.ipynb"), "error") == ["library-off-path"]


def test_a_later_glibc_refuses_an_executable_stack(tmp_path):
    machine = Machine(tmp_path, rooted=True)
    machine.add("site/geo.so", {"flags": ["-Wl,-z,execstack"]})
    loader = next(Path(tmp_path).rglob("ld-linux*"))
    before, _, after = loader.read_bytes().partition(b"release version 2.")
    for minor, errors in (b"40", []), (b"41", ["exec-stack"]):
        loader.write_bytes(before + b"release version 2." + minor + after[2:])
        assert codes(machine.report("geo"), "error") == errors


def test_a_gpu_of_unknown_model_is_not_called_fit(tmp_path):
    machine = machine_for(tmp_path, "healthy-torch")
    assert "It can use the" in machine.whyload("torch").stdout
    shutil.rmtree(machine.path("proc/driver"))
    machine.add("etc/nv_tegra_release", "# R39 (release), REVISION: 1.0\n")
    assert "give --gpu" in machine.whyload("torch").stdout.splitlines()[0]


def test_a_static_pie_is_a_program(tmp_path):
    command = ["cc", "-static-pie", "-xc", "-", "-o", tmp_path / "tool"]
    subprocess.run(command, input="int main(void) { return 0; }", text=True, check=True)
    assert [subprocess.call(words) for words in ([tmp_path / "tool"], [WHYLOAD, tmp_path / "tool"])] == [0, 0]


def test_threads_do_not_change_the_answer(tmp_path):
    machine, symbols = Machine(tmp_path), [f"s{n}" for n in range(4500)]
    machine.add("site/big/libpart.so", {"source": "".join(f"char {name};" for name in symbols[:-1])})
    uses = "".join(f"extern char {name}; char *p{name} = &{name};" for name in symbols)
    machine.add("site/big/_core.so", {"source": uses, "needs": ["libpart.so"], "rpath": "$ORIGIN"})
    machine.write("site/big/__init__.py", "".join(f"from big import p{n}\n" for n in range(300)))
    for n in range(300):
        machine.write(f"site/big/p{n}/__init__.py", "import json\nfrom .part import x\n")
        machine.write(f"site/big/p{n}/part.py", "x = 1\n" + "from .. import _core\n" * (n == 299))
    alone = machine.report("big", preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]))
    assert "undefined symbol: s4499" in machine.really_load(["big"]).stderr
    assert codes(alone, "error") == ["symbol-missing"] and "s4499" in json.dumps(alone["findings"])
    assert all(machine.report("big") == alone for _ in range(5))


def test_a_static_program_needs_no_loader(tmp_path):
    (tmp_path / "libx.so").write_bytes(library_bytes("libx.so", {}))
    command = ["cc", "-static", "-nostdlib", "-xc", "-", "-o", tmp_path / "tool"]
    subprocess.run(command, input="void _start(void) {}", text=True, check=True)
    for words, status in ("/tool", 0), ("tree /tool", 0), ("/tool /libx.so", 1), ("/libx.so", 2):
        assert subprocess.run([WHYLOAD, "--root", tmp_path, *words.split()], capture_output=True).returncode == status


@pytest.mark.parametrize("code", ["library-missing", "package-damaged", "library-off-path"])
def test_hundreds_of_broken_packages_each_get_their_cause(tmp_path, code):
    """Work that grew with the square of their number took a minute, and the what-ifs run out on the way."""
    machine, count = Machine(tmp_path), 400
    extension, library = library_bytes("x.so", {"needs": ["libq000.so.1"]}), library_bytes("libq000.so.1", {})
    for number in range(count):
        name, path = f"q{number:03}", f"q{number:03}/lib/libq{number:03}.so.1"
        machine.write(f"site/{name}/__init__.py", "from . import x")
        machine.write(f"site/{name}/x.so", extension.replace(b"q000", name.encode()))
        if code == "library-off-path":
            machine.write(f"site/{path}", library.replace(b"q000", name.encode()))
        machine.add_package(f"{name} 1.0", {"lost": [path] if code == "package-damaged" else []})
    machine.write("home/all.py", "".join(f"import q{number:03}\n" for number in range(count)))
    assert codes(machine.report("all.py"), "error") == [code] * count


@pytest.mark.parametrize(
    ("origin", "words"),
    [
        ({"url": "file:///src/geo", "dir_info": {}}, "'geo @ file:///src/geo'"),
        ({"url": "file:///src/geo", "dir_info": {"editable": True}}, "-e file:///src/geo"),
        ({"url": "file:///geo.git", "vcs_info": {"vcs": "git", "commit_id": "1f"}}, "'geo @ git+file:///geo.git@1f'"),
    ],
)
def test_a_local_package_is_never_taken_from_the_index(tmp_path, origin, words):
    machine = Machine(tmp_path)
    machine.add("site/geo/__init__.py", "from . import _core")
    machine.add_package("geo 1.0", {"lost": ["geo/_core.so"]})
    machine.add("site/geo-1.0.dist-info/direct_url.json", json.dumps(origin))
    assert machine.report("geo")["findings"][0]["fixes"][0]["command"].endswith(words)
    assert "plan" not in machine.whyload("fix", "geo", "--install", "--dry-run").stdout.split()
