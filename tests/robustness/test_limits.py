"""Input at and past each limit in docs/limits.md, under caps on memory and processor time.

Most of it hides a real fault, or the cure of one, behind the limit, so that reading less than all gives a wrong answer.
"""

import copy
import json
import os
import resource
import shutil
import struct
import tempfile
from pathlib import Path

import pytest
from layouts import elf_hash, shared_object
from machine import SERIES, WHYLOAD, Machine, codes
from scenario_data import machine_for
from windows_and_macos import Mac, Windows, pe_file

SANITIZED = b"__asan_init" in Path(WHYLOAD).read_bytes()
TOO_LARGE = (64 << 20) + 1
UNKNOWN = {"library-missing", "undecided"}
CURE = "export LD_LIBRARY_PATH=/cure\n"


def cap():
    """The time is a guard against a hang, many times what any of these takes."""
    resource.setrlimit(resource.RLIMIT_CPU, (100 if SANITIZED else 20,) * 2)
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (512 << 20,) * 2)


class Capped(Machine):
    def start(self, *command, **options):
        return super().start(*command, preexec_fn=cap, **options)

    def answer(self, *words):
        """The codes of the errors and warnings, and all of their text."""
        report = self.report(*words)
        return {*codes(report, "error"), *codes(report, "warning")}, json.dumps(report["findings"])

    def refusal(self, *words):
        done = self.whyload(*words)
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1), done.stderr
        return done.stderr

    def write_too_large(self, name, start):
        os.truncate(self.write(name, start), TOO_LARGE)


def has_room(folder):
    room = os.access(folder, os.W_OK) and os.statvfs(folder)
    return room and room.f_bavail * room.f_frsize > 256 << 20 and room.f_favail > 300000


@pytest.fixture(scope="module")
def original():
    """In memory where that is possible, since most of the time would go on writing files."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if has_room("/dev/shm") else None) as folder:
        made = Capped(Path(folder, "original"), rooted=True)
        made.add("site/fine.so", {})
        made.add("site/broken.so", {"needs": ["libgone.so.1"]})
        made.add("cure/libgone.so.1", {})
        made.write(f"usr/lib/{SERIES}/ctypes.py", "")
        yield made


@pytest.fixture
def machine(original):
    """`fine` imports. `broken` does so only with /cure on the library path."""
    made = copy.copy(original)
    made.top = shutil.copytree(original.top, original.top.with_name("copy"), symlinks=True)
    made.site = made.top / original.site.relative_to(original.top)
    yield made
    shutil.rmtree(made.top)


def library(name, needs=(), paths=None, defines=(), uses=(), wanted=None):
    """As large as it has to be."""
    data = bytearray(shared_object(name, needs, paths or {}, defines, uses, None, wanted))
    struct.pack_into("<2Q", data, 96, len(data), len(data))
    return bytes(data)


def numbered(pattern, count):
    return "".join(pattern.format(i, i + 1) for i in range(count))


def each(cases):
    """Cases by name. Each is a function, so that its text is not kept."""
    return pytest.mark.parametrize("make", cases.values(), ids=cases)


# Files and folders


@pytest.mark.parametrize("name", ["a.py", "a.ipynb"])
def test_a_target_that_is_too_large(machine, name):
    machine.write_too_large(f"home/{name}", "import broken\n")
    assert "larger than whyload reads" in machine.refusal(name)


@pytest.mark.parametrize(
    ("name", "start", "target"),
    [("site/a.py", "import broken\n", "a"), ("site/a.pth", "import broken\n", "fine"), ("venv/pyvenv.cfg", "", "fine")],
)
def test_a_file_that_is_too_large(machine, name, start, target):
    machine.write_too_large(name, start)
    found, text = machine.answer(target)
    assert found == {"undecided"} and Path(name).name in text


def test_a_folder_with_too_many_entries(machine):
    """Hard links are much the quickest to make."""
    folder = os.open(machine.site, os.O_DIRECTORY)
    for i in range(200001):
        if i % 30000:
            os.link(str(i - i % 30000), str(i), src_dir_fd=folder, dst_dir_fd=folder)
        else:
            machine.write(f"site/{i}", "")
    os.close(folder)
    found, text = machine.answer("broken", "fine")
    assert found == {"library-missing", "undecided"} and "site-packages is larger" in text


def test_links_in_one_path(machine):
    for i in range(41):
        machine.add(f"home/{i}.py", {"link": f"{i + 1}.py"})
    machine.write("home/41.py", "import broken")
    assert machine.answer("1.py")[0] == {"library-missing"}
    assert "links" in machine.refusal("0.py")


@pytest.mark.parametrize(
    "name", ["site/a.pth", "site/broken-1.dist-info/RECORD", "etc/ld.so.cache", "etc/ld.so.conf", "home/.bashrc"]
)
def test_a_pipe_in_place_of_a_file(machine, name):
    machine.write(name, "").unlink()
    os.mkfifo(machine.path(name))
    assert machine.answer("broken")[0] == {"library-missing"}


def test_an_endless_device_is_not_read(tmp_path):
    machine = Capped(tmp_path)
    machine.add("home/zero.py", {"link": "/dev/zero"})
    assert "device" in machine.refusal("zero.py")
    assert "cannot be read" in machine.refusal("os", "--env-from", "file:zero.py")


# Python

LOOPS = "import ctypes\nr = [" + "1," * 60 + "]\n" + "".join(f"{' ' * i}for a in r:\n" for i in range(5)) + "     "


@each(
    {
        "steps": lambda: LOOPS + f"t = '{'a' * 1000000}'\nimport broken",
        "memory": lambda: f"s = '{'a' * 4000}'\n{LOOPS}t = s + s\nimport broken",
        "statements": lambda: "x\n" * 1000001 + "import broken",
        "blocks": lambda: "".join(f"{' ' * i}if 1:\n" for i in range(1000)) + " " * 1000 + "import broken",
        "brackets": lambda: "(" * 50 + "__import__('broken')" + ")" * 50,
        "calls": lambda: numbered("def f{}():\n import os\n f{}()\n", 30) + "def f30():\n import broken\nf0()",
        "list": lambda: "import sys\n" + "sys.path.append('/a')\n" * 1100 + "sys.path.append('/cure')\nimport there",
    }
)
def test_python_past_a_limit(machine, make):
    machine.write("cure/there.py", "")
    machine.write("home/a.py", make())
    assert machine.answer("a.py")[0] - {"library-missing"} == {"undecided"}


def test_a_chain_of_imports(machine):
    for i in range(1000):
        machine.write(f"site/m{i}.py", f"import m{i + 1}" if i < 999 else "import broken")
    assert machine.answer("m500")[0] == {"library-missing"}
    found, text = machine.answer("m0")
    assert found == {"undecided"} and "too deeply" in text


def test_a_loop_with_too_many_turns(machine):
    machine.add("site/pkg/core.so", {"needs": ["libgone.so.1"]})
    for turns, severity in (1024, "error"), (1025, "warning"):
        machine.write("site/pkg/__init__.py", f"for name in {['os'] * (turns - 1) + ['pkg.core']}: __import__(name)")
        assert codes(machine.report("pkg"), severity) == ["library-missing"]


def test_too_many_modules(machine):
    machine.write("site/a.pth", "import os\n" * 50000)
    found, text = machine.answer("broken")
    assert found == {"undecided"} and "more modules" in text


def test_modules_that_all_import_each_other(machine):
    for i in range(200):
        machine.write(f"site/m{i}.py", numbered("import m{}\n", 200) + "import broken")
    assert machine.answer("m0")[0] == {"library-missing"}


def test_many_missing_modules(machine):
    machine.write("home/a.py", numbered("import m{}\n", 30000))
    assert machine.answer("a.py")[0] == {"module-missing"}


NOTEBOOK = '{"cells": [{"cell_type": "code", "outputs": [%s], "source": "import broken"}]}'


@each(
    {
        "elif": lambda: ("home/a.py", "if u: pass\n" + "elif u: pass\n" * 50000 + "import broken"),
        "wide notebook": lambda: ("home/a.ipynb", NOTEBOOK % ("{}," * 200000 + "0," * 1000000 + "0")),
        "pth": lambda: ("site/a.pth", numbered("d{}\n", 100000)),
        "pyvenv.cfg": lambda: ("venv/pyvenv.cfg", "a = b\n" * 500000 + "home = /usr/bin\n"),
        "METADATA": lambda: ("site/broken-1.dist-info/METADATA", numbered("Requires-Dist: p{}\n", 200000)),
        "conda's record": lambda: ("usr/conda-meta/a-1-0.json", '{"a": [%s0], "files": [".so"]}' % ("{}," * 5000000)),
        "ld.so.conf": lambda: ("etc/ld.so.conf", "include /etc/ld.so.conf\n" * 1000),
    }
)
def test_large_files_within_the_limits(machine, make):
    name, text = make()
    machine.write(name, text)
    assert machine.answer(name[5:] if name.startswith("home/") else "broken")[0] == {"library-missing"}


@each({"wide": lambda: "{}," * 5000000 + "0", "deep": lambda: "[" * 300 + "]" * 300})
def test_a_notebook_past_a_limit(machine, make):
    machine.write("home/a.ipynb", NOTEBOOK % make())
    assert "more than whyload reads" in machine.refusal("a.ipynb")


def test_a_notebook_that_is_cut_short(machine):
    whole = NOTEBOOK % '{"text": ["}]}"]}'
    for size in range(0, len(whole), 2):
        machine.write("home/a.ipynb", whole[:size])
        assert "not a Jupyter notebook" in machine.refusal("a.ipynb")


def test_a_long_record_and_many_lost_libraries(machine):
    lost = [f"lib{i}.so" for i in range(300)]
    machine.write("site/many.so", library("many.so", lost, defines=["PyInit_many"]))
    machine.add_package("many 1", {"owns": ["many.so"], "lost": [*(f"{i}/a.py" for i in range(500000)), *lost]})
    report = machine.report("many")
    assert codes(report, "error") == ["package-damaged"] and report["findings"][0]["libraries"] == lost


# Binaries


def with_versions(count):
    """A library that needs one version, with copies of that entry chained on at the end of the file."""
    data = bytearray(library("libx.so", ["libc.so.6"], uses=["a"], wanted=("libc.so.6", "V1")))
    first = data.index(struct.pack("<I2H", elf_hash("V1"), 0, 3))
    entry = data[first : first + 12]
    struct.pack_into("<I", data, first + 12, len(data) - first)
    data += (entry + struct.pack("<I", 16)) * (count - 2) + entry + bytes(4)
    struct.pack_into("<2Q", data, 96, len(data), len(data))
    return bytes(data)


@each(
    {
        "libraries": lambda: library("libx.so", ["libc.so.6"] * 4097),
        "versions": lambda: with_versions(8193),
        "name": lambda: library("libx.so", ["a" * 4097]),
        "segments": lambda: library("libx.so")[:56] + struct.pack("<H", 513) + bytes(40000),
    }
)
def test_elf_past_a_limit(machine, make):
    machine.write("home/libx.so", make())
    found, text = machine.answer("./libx.so")
    assert found == {"library-unusable"} and "than whyload reads" in text


def test_elf_at_the_limits(machine):
    machine.write("home/libx.so", library("libx.so", ["libc.so.6"] * 4096))
    machine.write("home/liby.so", with_versions(8192))
    assert machine.answer("./libx.so")[0] == set()
    assert machine.answer("./liby.so")[0] == {"symbol-version-missing"}


@pytest.mark.parametrize(
    ("system", "options"),
    [
        (Windows, {"needs": {f"{i}.dll": ["a"] for i in range(4097)}}),
        (Windows, {"needs": {"a" * 4097: ["a"]}}),
        (Mac, {"needs": ["a" * 4097]}),
        (Mac, {"rpaths": ["a"] * 8193}),
    ],
)
def test_pe_and_macho_past_a_limit(tmp_path, system, options):
    machine = system(tmp_path)
    machine.package(**options)
    report = machine.check()
    assert report.codes == ["error library-unusable"] and "than whyload reads" in report.text


def test_exports_that_forward_in_a_circle(tmp_path):
    machine = Windows(tmp_path)
    machine.package(needs={"a.dll": ["f"]})
    machine.write("pkg/a.dll", pe_file(["f=a.f"]))
    assert machine.check().codes == ["error symbol-missing"]


def test_a_chain_of_libraries_on_macos(tmp_path):
    machine = Mac(tmp_path)
    machine.package(needs=["/0"])
    for i in range(520):
        machine.library(f"/{i}", needs=[f"/{i + 1}"])
    assert machine.check().codes == ["warning undecided"]


def test_a_chain_of_libraries(machine):
    for i in range(2000):
        machine.write(f"usr/lib/lib{i}.so", library(f"lib{i}.so", [f"lib{i + 1}.so"]))
    found, text = machine.answer("/usr/lib/lib0.so")
    assert found == {"library-missing"} and "lib2000.so" in text
    assert "deeper than whyload shows" in machine.whyload("tree", "/usr/lib/lib0.so").stdout


@pytest.mark.skipif(SANITIZED, reason="it needs the cap on memory")
def test_a_search_that_outgrows_memory(machine):
    needs, folders = [f"lib{i}.so" for i in range(4000)], [f"/{i}" for i in range(9000)]
    machine.write("home/libx.so", library("libx.so", needs, {29: folders}))
    assert "out of memory" in machine.refusal("./libx.so")


def test_a_long_library_path(machine):
    assert machine.answer("broken", f"--env=LD_LIBRARY_PATH={numbered('/{}:', 18000)}/cure")[0] <= {"env-differs"}


def test_a_cache_of_many_namesakes(machine):
    count, strings = 500000, b"libgone.so.1\0/cure/libgone.so.1\0"
    entries = [struct.pack("<4IQ", flags, 48 + 24 * count, 61 + 24 * count, 0, 0) for flags in (0, 0x303, 0xA03)]
    header = b"glibc-ld.so.cache1.1" + struct.pack("<2IB19x", count, len(strings), 2)
    machine.write("etc/ld.so.cache", header + entries[0] * (count - 2) + entries[1] + entries[2] + strings)
    assert machine.answer("broken")[0] == set()


def test_more_kinds_of_gpu_code_than_are_kept(tmp_path):
    machine = machine_for(tmp_path, "healthy-torch")
    machine.add("site/flash.so", {"code": [*(f"sm_{i}" for i in range(200, 500)), "sm_86"]})
    assert codes(machine.report("torch", "flash", preexec_fn=cap), "error") == []


def test_a_name_that_demangles_without_end(machine):
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    symbol = "_Z1f1A1BIS_S_E" + "".join(f"S0_IS{digit}_S{digit}_E" for digit in digits[1:])
    machine.write("home/libx.so", library("libx.so", uses=[symbol]))
    found, text = machine.answer("./libx.so")
    assert found == {"symbol-missing"} and f"uses {symbol}" in text


# The search for causes


def test_too_many_folders_to_search(machine):
    for i in range(3600):
        machine.path(f"opt/a{i // 60}/cuda{i % 60}/lib").mkdir(parents=True)
    found, text = machine.answer("broken")
    assert found == {"library-missing"} and "more directories than whyload searches" in text


def test_too_many_what_ifs(machine):
    for i in range(60):
        machine.write(f"opt/p{i}/lib/libv{i}.so", library(f"libv{i}.so"))
        machine.write(f"home/libu{i}.so", library(f"libu{i}.so", [f"libv{i}.so"]))
    report = machine.report(*(f"./libu{i}.so" for i in range(60)))
    assert codes(report, "error") == ["library-off-path"] * 60
    assert not any(fix["verified"] for fix in report["findings"][-1]["fixes"])


def test_more_failures_than_are_kept(machine):
    machine.write("home/a.py", "import ctypes\n" + "try: ctypes.CDLL('libq.so')\nexcept OSError: pass\n" * 5000)
    assert machine.answer("a.py", "broken")[0] == {"library-missing"}


# Launchers


@each(
    {
        "words": lambda: ": a b c d e f g h i\n" * 50000 + CURE,
        "depth": lambda: "{ " * 70 + CURE + "}\n" * 70,
        "quotations": lambda: "A=" + '"$(echo ' * 20 + ')"' * 20 + "\n" + CURE,
        "value": lambda: "A=/aaaaaaaaa:\n" + "A=$A$A\n" * 14 + "export LD_LIBRARY_PATH=$A/cure",
        "variables": lambda: numbered("V{}=a\n", 100000) + CURE,
        "variables in one command": lambda: "export" + numbered(" V{}=a", 200000) + "\n" + CURE,
        "appending": lambda: "A=aaaaaaaaaa\n" + "A=$A$A\n" * 13 + "A+=$A\n" * 5000 + CURE,
        "turns": lambda: f"for a in {'/cure ' * 201}; do export LD_LIBRARY_PATH=$a; done",
        "loops within loops": lambda: "for a in x y\n" * 60 + "done\n" * 60 + CURE,
        "a long body": lambda: f"for a in {'x ' * 199}; do\n" * 3 + "#" * 1000000 + "\ndone" * 3 + "\n" + CURE,
        "a long function": lambda: "f() {\n" + "#" * 1000000 + "\n}\n" + "f\n" * 100000 + CURE,
        "sourcing itself": lambda: "#" * 10000000 + "\n. ~/.bashrc\n" + CURE,
        "a pattern": lambda: f"case {'a' * 100000} in *{'a' * 50000}b) ;; esac\n" + CURE,
    }
)
def test_shell_past_a_limit(machine, make):
    machine.write("home/.bashrc", make())
    found, text = machine.answer("broken", "--env-from", "terminal")
    assert found == UNKNOWN and ".bashrc" in text


def test_a_shell_file_that_is_too_large(machine):
    machine.write_too_large("home/.bashrc", CURE)
    assert machine.answer("broken", "--env-from", "terminal")[0] == UNKNOWN


def test_a_long_shell_file_is_read_to_its_end(machine):
    machine.write("home/.bashrc", numbered('f{0}() {{ [ -n "$1" ] && echo {0}; }}\nV{0}=$HOME\n', 1500) + CURE)
    assert machine.answer("broken", "--env-from", "terminal")[0] == {"env-differs"}


@each(
    {
        "lines": lambda: "A=b\n" * 10000 + CURE,
        "memory": lambda: "A=b\n" + "A=$A$A\n" * 9000 + CURE,
        "braces": lambda: f"A={'${' * 60000}\n" * 200 + CURE,
    }
)
def test_assignments_past_a_limit(machine, make):
    machine.write("home/.env", make())
    assert machine.answer("broken", "--env-from", "file:.env")[0] == UNKNOWN


PYCHARM = '<configuration type="PythonConfigurationType"><env name="LD_LIBRARY_PATH" value="/cure"/></configuration>'


@each(
    {
        "elements": lambda: f"<p>{'<a/>' * 200000}{PYCHARM}</p>",
        "depth": lambda: "<a>" * 3000000 + PYCHARM,
        "defaults": lambda: f'<!DOCTYPE p [<!ATTLIST a x CDATA "{"a" * 1000000}">]><p>{"<a/>" * 100000}{PYCHARM}</p>',
    }
)
def test_xml_past_a_limit(machine, make):
    machine.write("home/.idea/workspace.xml", make())
    assert machine.answer("broken", "--env-from", "ide:.")[0] == UNKNOWN


@each({"depth": lambda: "[" * 300 + "]" * 300, "values": lambda: "[" + "{}," * 5000000 + "0]"})
def test_json_past_a_limit(machine, make):
    machine.write("home/.vscode/settings.json", make())
    assert "than whyload reads" in machine.refusal("broken", "--env-from", "ide:.")


def test_a_log_of_one_line_that_keeps_almost_matching(machine):
    log = "cannot open shared object " * 200000 + "libcudnn.so.6: cannot open shared object file"
    assert codes(machine.report("explain", "--text-only", "-", input=log), "error") == ["library-missing"]
