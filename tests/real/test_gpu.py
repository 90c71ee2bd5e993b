"""What real frameworks load at first use. There is no GPU here, so a real dlopen from the same caller is the judge."""

import csv
import json
import os
import re
import shutil
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import pytest
from environments import CACHE, base_python, conda_create, environment, run
from judge import GPU, Real, changed, findings
from machine import CHECKOUT, compile_library

# dlopen takes its caller from the return address, so it is entered with that of a `ret` inside the wanted caller.
DLOPEN_FROM = r"""
__asm__(".globl dlopen_from\ndlopen_from: push %rbx\n lea 1f(%rip), %rax\n push %rax\n push %rax\n push %rsi\n"
        "mov $2, %esi\n jmp dlopen@PLT\n1: pop %rax\n pop %rbx\n xor %eax, %eax\n ret");
"""
OPEN_FROM = """
import ctypes, os
def open_from(name, caller):
    for line in open('/proc/self/maps'):
        if line.endswith(os.path.realpath(caller) + '\\n') and 'x' in line.split()[1]:
            start = int(line.split('-')[0], 16)
            ret = start + ctypes.string_at(start, 1 << 12).index(b'\\xc3')
            return ctypes.CDLL(HELPER).dlopen_from(name.encode(), ctypes.c_void_p(ret))
"""

# The environment, the module, and a library that it needs only at first use or through another.
COMPLETE = [
    ("torch", "torch", "libcudnn_ops.so.9"),
    ("torch", "torch", "libnvrtc-builtins.so.13.*"),
    ("conda-torch", "torch", "libcudnn_cnn.so.9"),
    ("tensorflow", "tensorflow", "libcufft.so.11"),
    ("jax", "jax", "libcusolver.so.11"),
    ("cupy", "cupy", "libcurand.so.10"),
    ("cupy", "numba.cuda", "libnvvm.so.4"),
    ("onnxruntime", "onnxruntime", "libcurand.so.10"),
    ("torch-2.5", "bitsandbytes", "libbitsandbytes_cuda124.so"),
    ("torch", "triton", "libtriton.so"),
]


def only_error(report):
    (error,) = findings(report)
    return error


@pytest.mark.parametrize(("name", "module", "library"), COMPLETE)
def test_complete_and_with_one_library_removed(tmp_path, name, module, library):
    real = Real(name, tmp_path)
    assert not findings(real.report(module, *GPU))
    path = next(real.site.rglob(library), None) or real.prefix / "lib" / library
    with changed(path.resolve()):
        report = real.report(module, *GPU)
    assert path.name in only_error(report)["libraries"]
    if module == "bitsandbytes":  # it falls back to the nearest build, and so must whyload
        assert "libbitsandbytes_cuda121.so" in json.dumps(report["objects"])


@pytest.mark.parametrize(("name", "module", "library"), COMPLETE)
def test_with_one_library_shadowed(tmp_path, name, module, library):
    """A broken copy on LD_LIBRARY_PATH is named if the loader would search there first, and is harmless otherwise."""
    real = Real(name, tmp_path, {"LD_LIBRARY_PATH": str(tmp_path)})
    found = [entry for entry in real.report(module, *GPU)["objects"] if fnmatch(entry["name"], library + "*")][0]
    (tmp_path / found["name"]).write_text("")
    errors = [(error["code"], error["libraries"]) for error in findings(real.report(module, *GPU))]
    tries_a_shorter_name = fnmatch(found["name"], "libcudnn_*.so.9.*")
    assert errors == [("library-shadowed", [found["name"]])] * (found["via"] == "RUNPATH" and not tries_a_shorter_name)


def assert_real_dlopen_agrees(real, module):
    later = [entry for entry in real.report(module, *GPU)["objects"] if entry["when"] == "later"]
    own = [
        entry
        for entry in later
        if entry["name"] != "libcuda.so.1" and re.search("libtensorflow_framework|libctranslate2", entry["needed_by"])
    ]
    code = f"HELPER = {str(compile_library(DLOPEN_FROM))!r}\n{OPEN_FROM}"
    code += "".join(f"open_from({entry['name']!r}, {entry['needed_by']!r})\n" for entry in own)
    done, mapped = real.load(module, code)
    assert own and done.returncode == 0, done.stderr
    for entry in own:
        found = {path for path in mapped if Path(path).name.startswith(entry["name"].split(".")[0] + ".so")}
        assert found == ({os.path.realpath(entry["path"])} if entry["path"] else set())


@pytest.mark.parametrize("name", ["tensorflow", "tf-2.16", "conda-tf-2.14", "tf-1.14", "whisper"])
def test_later_loads_agree_with_a_real_dlopen(tmp_path, name):
    assert_real_dlopen_agrees(Real(name, tmp_path), "ctranslate2" if name == "whisper" else "tensorflow")


def test_tensorflow_1_14_with_cuda_10_1_and_the_link_workaround(tmp_path):
    toolkit = environment("cuda-10.1") / "lib"
    real = Real("tf-1.14", tmp_path, {"LD_LIBRARY_PATH": f"{toolkit}:{tmp_path}"})
    gpu = ("--gpu", "GTX 1060", "--driver", "418.87")
    error = only_error(real.report("tensorflow", *gpu))
    assert error["code"] == "library-wrong-version" and len(error["libraries"]) == 6
    for name in error["libraries"]:
        (tmp_path / name).symlink_to(next(toolkit.glob(name.replace("10.0", "10.*"))))
    report = real.report("tensorflow", *gpu)
    assert not findings(report) and "library-mislabelled" in [
        finding["code"] for finding in findings(report, "warning")
    ]


def test_conda_keeps_libdevice_where_xla_does_not_look(tmp_path):
    error = only_error(Real("conda-tf-2.14", tmp_path).report("tensorflow", *GPU))
    assert (
        error["code"] == "libdevice-missing"
        and "lib/libdevice.10.bc" in json.dumps(error)
        and error["fixes"][0]["verified"]
    )


def test_tensorflow_2_16_opens_cuda_from_a_library_whose_run_path_lacks_it(tmp_path):
    error = only_error(Real("tf-2.16", tmp_path).report("tensorflow", *GPU))
    assert error["code"] == "library-off-path" and "libtensorflow_framework" in json.dumps(error["evidence"])
    assert "libcudnn.so.8" in error["libraries"] and "libcudart.so.12" not in error["libraries"]


def test_torch_2_5_on_a_newer_gpu(tmp_path):
    error = only_error(Real("torch-2.5", tmp_path).report("torch", "--gpu", "sm_120", "--driver", "580.65.06"))
    assert error["code"] == "gpu-arch-unsupported" and "cu128" in error["fixes"][0]["command"]


def test_torchvision_for_the_next_torch(tmp_path):
    real = Real("torch-2.5", tmp_path, {"PYTHONPATH": str(tmp_path / "later")})
    run(real.python, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "later", "torchvision==0.21.0")
    assert "torchvision::nms does not exist" in real.load("torchvision")[0].stderr
    report = real.report("torchvision", *GPU)
    assert only_error(report)["code"] == "package-mismatch"
    assert [target["verdict"] for target in report["checked"]] == ["will not work"]


def test_faster_whisper_never_searches_the_wheels(tmp_path):
    error = only_error(Real("whisper", tmp_path).report("faster_whisper", *GPU))
    assert (error["code"], error["libraries"]) == ("library-off-path", ["libcublas.so.12"])


def test_onnxruntime_over_onnxruntime_gpu(tmp_path):
    run(base_python("3.12"), "-m", "venv", tmp_path / "venv")
    real = Real("", tmp_path, prefix=tmp_path / "venv")
    for package in "onnxruntime-gpu", "onnxruntime":
        run(real.python, "-m", "pip", "install", "-q", "--no-cache-dir", package)
    assert (
        "CUDA"
        not in real.start(real.python, "-c", "import onnxruntime as o; print(o.get_available_providers())").stdout
    )
    assert only_error(real.report("onnxruntime", *GPU))["code"] == "packages-collide"
    shutil.rmtree(real.prefix)


def test_pip_tensorflow_in_a_conda_environment(tmp_path):
    """The wheel does not look in the environment's lib, but the RPATH of conda's python does, so that is no error."""
    prefix = CACHE / "conda-pip-tensorflow"
    if not prefix.exists():
        conda_create(prefix, ["python=3.6"])
        for folder, pattern, into in (
            ("cuda-10.0", "lib/libcu*", "lib"),
            ("tf-1.14", "lib/*/site-packages/*", "lib/python3.6/site-packages"),
        ):
            run("cp", "-aln", *environment(folder).glob(pattern), prefix / into)
    real = Real("", tmp_path, prefix=prefix)
    assert not findings(real.report("tensorflow", "--gpu", "sm_61", "--driver", "418.87"))
    assert_real_dlopen_agrees(real, "tensorflow")


def test_pycuda_built_from_source(tmp_path):
    toolkit, prefix = Path("/usr/local/cuda"), CACHE / "pycuda"
    if not (toolkit / "bin/nvcc").exists():
        pytest.skip("PyCUDA is compiled against a toolkit in /usr/local/cuda")
    if not list(prefix.glob("lib/*/site-packages/pycuda")):
        run(base_python("3.12"), "-m", "venv", prefix)
        run(prefix / "bin/pip", "install", "-q", "pycuda", "numpy", PATH=f"{toolkit}/bin:{os.environ['PATH']}")
    real = Real("", tmp_path, prefix=prefix)
    assert only_error(real.report("pycuda.driver", *GPU))["libraries"] == ["libcurand.so.10"]
    done = subprocess.run(
        [os.environ.get("WHYLOAD", CHECKOUT / "build/whyload"), "pycuda.driver", "--python", real.python, *GPU]
    )
    assert done.returncode == 0


def table(name):
    lines = (CHECKOUT / f"data/{name}.tsv").read_text().splitlines()
    return list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))


@pytest.mark.parametrize(
    ("name", "cuda"),
    [("cuda-10.0", "10.0"), ("cuda-10.1", "10.1"), ("conda-tf-2.14", "11.8"), ("jax", "12.9"), ("cupy", "13.5")],
)
def test_the_sonames_in_the_tables(name, cuda):
    (row,) = [row for row in table("cuda") if row["version"] == cuda]
    present = {path.name for path in environment(name).rglob("lib[cn][uv]*.so.*")}
    assert {
        f"lib{stem}.so.{row[stem]}" for stem in ("cudart", "cublas", "cufft", "cusolver", "cusparse", "nvrtc")
    } <= present


@pytest.mark.parametrize(
    "name", ["torch", "torch-2.5", "tensorflow", "tf-2.16", "tf-1.13", "tf-1.4", "jax", "cupy", "onnxruntime"]
)
def test_the_releases_in_the_tables(tmp_path, name):
    real = Real(name, tmp_path)
    build = real.report("list")["frameworks"][0]
    series = ".".join(build["version"].split(".")[:2]) + "."
    rows = [row for row in table("releases") if row["project"] == build["module"] and row["version"].startswith(series)]
    if not rows:
        pytest.skip(f"{build['module']} {build['version']} is newer than the tables")
    rows = [row for row in rows if row["vendor"] == "NVIDIA" and row["toolkit"].startswith(build["cuda"])]
    assert rows
    if build["module"] == "torch":
        flags = real.start(real.python, "-c", "import torch; print(torch._C._cuda_getArchFlags())").stdout
        assert re.findall(r"sm_(\d+)", flags) == [
            arch.replace(".", "").removesuffix("+PTX") for arch in rows[-1]["archs"].split()
        ]
