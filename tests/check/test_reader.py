"""Packages that whyload knows nothing of are judged by their own files."""

import os
import pty
import random
import subprocess

import pytest
from fatbins import container
from machine import WHYLOAD, Machine, codes, in_section
from scenario_data import machine_for

OPENS = "void *dlopen(const char *, int); void *open_any(const char *name) { return dlopen(name, 2); }\n"
STATIC_RUNTIME = ["libcuda.so.1", "cudaErrorCudartUnloading"]


def library(*objects, strings=(), needs=(), **how):
    code = in_section(".nv_fatbin", b"".join(container(kinds, **how) for kinds in objects)) if objects else ""
    return {"source": OPENS + code, "strings": [*STATIC_RUNTIME * bool(objects), *strings], "needs": list(needs)}


@pytest.fixture
def install(tmp_path):
    """Gives the package `boost` these files. Its import loads `core.so`, and no other."""

    def make(files, requires=()):
        machine = machine_for(tmp_path, "_driver")
        machine.add("site/boost/__init__.py", "from . import core" * ("core.so" in files))
        for name, spec in files.items():
            machine.add(f"site/boost/{name}", spec)
        machine.add_package("boost 1.0", {"requires": requires})
        return machine

    return make


def answer(machine, gpu, driver="580.65"):
    report = machine.report("boost", "--gpu", gpu, "--driver", driver)
    return report["checked"][0]["gpu"], codes(report, "error"), codes(report, "warning")


FITS = ("usable", [], [])
NO_CODE = ("unusable", ["gpu-arch-unsupported"], [])
GAP = ("unchecked", [], ["gpu-arch-unsupported"])


@pytest.mark.parametrize("name", ["core.so", "liblate.so"])
def test_architectures_of_a_file_that_loads_at_import_or_later(install, name):
    machine = install({name: library("70 80")})
    assert [answer(machine, gpu) for gpu in ("sm_61", "sm_86", "H100")] == [NO_CODE, FITS, NO_CODE]


@pytest.mark.parametrize(
    ("objects", "strings", "gpu", "expected"),
    [
        (["52 60 80 ptx80"] * 3 + ["35 50 60 80"] * 20, ["NCCL_DEBUG"], "sm_37", NO_CODE),
        (["52 60 80 ptx80"] * 3 + ["35 50 60 80"] * 20, [], "sm_37", GAP),
        (["35 50 60 80", "52 60 75 80"], [], "sm_37", GAP),
        (["70 80", "50 70 80 90"], ["NCCL_DEBUG"], "sm_90", NO_CODE),
        (["90a", "75 80 90", "75 80 90", "80 90"], [], "sm_75", FITS),
        (["75 empty", "80 90"], [], "sm_75", NO_CODE),
        (["75 empty", "80 90"], [], "sm_90", FITS),
        (["75 ptx75"], [], "sm_120", FITS),
    ],
)
def test_each_object_counts(install, objects, strings, gpu, expected):
    assert answer(install({"core.so": library(*objects, strings=strings)}), gpu) == expected


def test_the_order_of_general_objects_never_turns_a_gap_into_a_fit(install):
    objects, draw = ["35 50 80", "52 75 80", "52 75 80", "35 50 80 empty", "90a"], random.Random(1)
    machine = install({"core.so": library("80")})
    for _ in range(5):
        machine.add("site/boost/core.so", library(*draw.sample(objects, len(objects))))
        assert (answer(machine, "sm_37"), answer(machine, "sm_80")) == (GAP, FITS)


@pytest.mark.parametrize("packing", [None, "lz4", "zstd"])
@pytest.mark.parametrize(("toolkit", "old", "enough"), [(124, "470.256", "525.85"), (130, "570.86", "580.65")])
def test_a_static_runtime_needs_its_driver(install, packing, toolkit, old, enough):
    machine = install({"core.so": library("75 empty", "80", toolkit=toolkit, packing=packing)})
    assert answer(machine, "A100", old) == ("unusable", ["driver-too-old"], [])
    assert answer(machine, "A100", enough) == FITS
    assert answer(machine, "sm_75", enough) == NO_CODE


def test_a_static_runtime_with_no_kernels_is_dated_by_its_functions(install):
    machine = install({"core.so": library(strings=[*STATIC_RUNTIME, "cuLibraryLoadData"])})
    assert answer(machine, "A100", "470.256") == ("unusable", ["driver-too-old"], [])
    assert machine.report("boost", "--gpu", "A100", "--driver", "470")["findings"][0]["package"] == "boost"
    assert answer(machine, "A100") == ("unchecked", [], [])


def test_ptx_needs_a_driver_that_knows_it(install):
    machine = install({"core.so": library("80 ptx80", toolkit=124)})
    assert [answer(machine, "H100", driver) for driver in ("470.256", "535.183", "550.54")] == [
        ("unusable", ["driver-too-old"], []),
        NO_CODE,
        FITS,
    ]


def test_a_package_may_hold_a_file_for_each_gpu_and_toolkit(install):
    machine = install({"libold.so": library("70", toolkit=118), "libnew.so": library("90", toolkit=130)})
    assert [answer(machine, "V100", "470.256"), answer(machine, "H100"), answer(machine, "A100")] == [FITS, FITS, NO_CODE]


@pytest.mark.parametrize(("holder", "expected"), [("boost-libs", NO_CODE), ("libboost", NO_CODE), ("other", ("unchecked", [], []))])
def test_libraries_in_a_distribution_of_their_own(install, holder, expected):
    machine = install({}, requires=[holder])
    machine.add("site/native/libmodel.so", library("70"))
    machine.add_package(f"{holder} 1.0", {"owns": ["native"]})
    assert answer(machine, "A100") == expected


def test_a_small_helper_does_not_speak_for_the_package(install):
    assert answer(install({"core.so": library(*["70 80"] * 9), "libhelp.so": library("90")}), "H100") == GAP


def test_a_library_that_is_opened_by_name(install):
    machine = install({"core.so": library("80", strings=["libcublas.so.12", "libcublas.so", "libnccl.so.2"])})
    assert answer(machine, "A100") == ("unchecked", [], ["library-missing"])
    machine.add("usr/lib/libcublas.so.12", {})
    assert answer(machine, "A100") == FITS


def test_gpu_code_that_cannot_load_is_not_called_usable(install):
    machine = install({"core.so": {}, "cpu/libmodel.so": {}, "gpu/libmodel.so": library("80", needs=["libcudart.so.12"])})
    assert answer(machine, "A100") == ("unchecked", [], ["library-missing"])


def test_a_plugin_with_nothing_but_gpu_code_that_cannot_load(install):
    machine = install({"libmodel.so": library("80", needs=["libcudart.so.11.0"], toolkit=118)})
    assert answer(machine, "A100") == ("unusable", ["library-missing"], [])
    assert "nvidia-cuda-runtime-cu11" in machine.whyload("boost", "--gpu", "A100").stdout


def test_kernels_of_another_vendor(install):
    assert answer(install({"core.so": library("80")}), "MI300X") == NO_CODE


def test_amds_kernels_in_a_library_that_loads_later(install):
    machine = install({"liblate.so": {"code": ["gfx90a", "gfx942"]}})
    reports = [machine.report("boost", "--gpu", gpu) for gpu in ("gfx942", "gfx1100")]
    assert [report["checked"][0]["gpu"] for report in reports] == ["usable", "unusable"]


def test_damaged_gpu_code_is_not_judged(install):
    source = in_section(".nv_fatbin", container("70") + b"\xff" * 32)
    assert answer(install({"core.so": {"source": source}}), "A100") == ("unchecked", [], ["undecided"])


@pytest.mark.parametrize(
    ("files", "use", "words"),
    [
        ({"core.so": {}}, "none", "no problems found. It has no GPU code"),
        ({"core.so": library(strings=["libOpenCL.so.1"])}, "unchecked", "GPU support not checked"),
        ({"core.so": library(strings=["libcuda.so.1"])}, "unchecked", "GPU support not checked"),
        ({"runtime/ops_cuda.py": ""}, "unchecked", "GPU support not checked"),
        ({"core.so": library("86")}, "usable", "It can use the NVIDIA GeForce RTX 3090"),
    ],
)
def test_the_line_says_what_was_looked_at(install, files, use, words):
    machine = install(files)
    assert machine.report("boost")["checked"][0]["gpu"] == use
    assert words in machine.whyload("boost").stdout.splitlines()[0]


def test_a_package_on_a_framework_is_usable_unless_it_compiles_its_own_kernels(tmp_path):
    machine = machine_for(tmp_path, "healthy-torch")
    machine.add("site/boost/__init__.py", "import torch")
    machine.add_package("boost 1.0", {})
    assert "RTX 3090 through PyTorch" in machine.whyload("boost").stdout
    machine.add("site/boost/attention.cu", "")
    machine.add_package("boost 1.0", {})
    assert machine.report("boost")["checked"][0]["gpu"] == "unchecked"


def test_a_bare_check_takes_in_any_package_with_kernels(tmp_path):
    machine = machine_for(tmp_path, "healthy-torch")
    machine.add("site/boost/__init__.py", "")
    machine.add("site/boost/liblate.so", library("70"))
    machine.add_package("boost 1.0", {})
    assert [target["gpu"] for target in machine.report()["checked"]] == ["usable", "unusable"]


def test_nvrtc_finds_builtins_that_are_linked_beside_it(install):
    names = ["libnvrtc-a1f1e7d6.so.12.6.85", "libnvrtc-builtins-a1d5fce3.so.12.6.85"]
    files = {names[0]: {"strings": ["libnvrtc-builtins.so.12.6"]}, names[1]: {}}
    machine = install({**files, "core.so": {**library("80", needs=names), "rpath": "$ORIGIN"}})
    assert answer(machine, "A100") == FITS
    machine.add("site/boost/core.so", {**library("80", needs=names[:1]), "rpath": "$ORIGIN"})
    assert answer(machine, "A100")[0] == "unusable"


@pytest.mark.parametrize(("typed", "status"), [(b"y\n", 1), (b"\n", 0)])
def test_a_terminal_is_offered_the_import(tmp_path, typed, status):
    machine = Machine(tmp_path)
    machine.add("site/boost.py", "import os\nos.environ['NO_SUCH_VARIABLE'].upper()")
    assert machine.whyload("boost").stdout.endswith(f"to run it: whyload test boost --python {machine.python}\n")
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    command, env = [WHYLOAD, "boost", "--python", machine.python], {**machine.env, "NO_COLOR": "1"}
    assert subprocess.call(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env, timeout=60) == status
    assert b"Run it now?" in os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
