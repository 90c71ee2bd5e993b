"""Real Windows and macOS wheels, examined with --root. Nothing in them runs."""

import json
import os
import shutil
import subprocess

import pytest
from wheel_trees import MACOS, WHEELS, WINDOWS, macos_venv, windows_venv

TENSORFLOW = "tensorflow==2.9.1 torch==1.12.1 numpy<1.24"
TOOLKIT = "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v11.6"
# Each import, and a binary that it must be seen to load.
WINDOWS_IMPORTS = {
    "numpy": "openblas",
    "scipy.linalg": "_fblas",
    "torch": "torch_cpu.dll",
    "onnxruntime": "pybind11_state",
    "cv2": "cv2.pyd",
}
MACOS_IMPORTS = {
    "numpy": "_multiarray_umath",
    "scipy.linalg": "_fblas",
    "torch": "libtorch_cpu.dylib",
    "onnxruntime": "pybind11_state",
    "cv2": "libavcodec",
}


def check(root, python, *words):
    done = subprocess.run(
        [os.environ["WHYLOAD"], "--json", "--root", root, "--python", python, *words],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def errors(report):
    return [finding for finding in report["findings"] if finding["severity"] == "error"]


def assert_loads(report, binary):
    assert errors(report) == []
    assert any(binary in (item["path"] or "") for item in report["objects"])


@pytest.mark.parametrize("module", WINDOWS_IMPORTS)
def test_windows_wheels(module):
    assert_loads(check(WINDOWS, windows_venv("wheels", WHEELS), module), WINDOWS_IMPORTS[module])


@pytest.mark.parametrize("module", MACOS_IMPORTS)
def test_macos_wheels(module):
    assert_loads(check(MACOS, macos_venv("wheels", WHEELS), module), MACOS_IMPORTS[module])


def test_xgboost_without_libomp():
    [finding] = errors(check(MACOS, macos_venv("xgboost", "--no-deps xgboost numpy scipy"), "xgboost"))
    assert (finding["code"], finding["libraries"]) == ("library-missing", ["libomp.dylib"])
    assert finding["fixes"][0]["command"] == "brew install libomp"


@pytest.fixture
def toolkit():
    """CUDA 11.6, where TensorFlow 2.9 looks for 11.2. Any sound DLL serves for one that is only opened."""
    python = windows_venv("tensorflow", TENSORFLOW)
    folder = WINDOWS / TOOLKIT
    (folder / "nvvm/libdevice").mkdir(parents=True, exist_ok=True)
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "nvvm/libdevice/libdevice.10.bc").write_bytes(b"BC\xc0\xde")
    (folder / "version.json").write_text('{"cuda": {"version": "11.6.2"}}')
    parts = [f"cudnn_{kind}_{use}64_8" for kind in ("ops", "cnn", "adv") for use in ("infer", "train")]
    for name in (
        "cudart64_110",
        "cublas64_11",
        "cublasLt64_11",
        "cufft64_10",
        "curand64_10",
        "cusolver64_11",
        "cusparse64_11",
        "cudnn64_8",
        *parts,
    ):
        shutil.copy(WINDOWS / "conda-3.10/vcruntime140.dll", folder / f"bin/{name}.dll")
    shutil.copy(WINDOWS / "conda-3.10/python.exe", folder / "bin/ptxas.exe")
    yield python, ["--gpu", "sm_75", "--driver", "516.01", "--env", "Path=C:\\" + TOOLKIT.replace("/", "\\") + "\\bin"]
    shutil.rmtree(WINDOWS / "Program Files")


@pytest.mark.parametrize("order", ["tensorflow torch", "torch tensorflow"])
def test_libdevice_in_another_toolkit(toolkit, order):
    python, options = toolkit
    flags = f'--xla_gpu_cuda_data_dir="C:/{TOOLKIT}"'
    found = errors(check(WINDOWS, python, *order.split(), *options))
    # PyPI's torch for Windows is built for the CPU.
    assert sorted(finding["code"] for finding in found) == ["cpu-only-build", "libdevice-missing"]
    command = "set XLA_FLAGS=" + flags.replace('"', '^"') + "& rem in cmd.exe"
    assert command in [fix["command"] for finding in found for fix in finding["fixes"]]
    mended = errors(check(WINDOWS, python, *order.split(), *options, "--env", f"XLA_FLAGS={flags}"))
    assert [finding["code"] for finding in mended] == ["cpu-only-build"]


def test_toolkit_that_is_not_on_path(toolkit):
    python, options = toolkit
    found = errors(check(WINDOWS, python, "tensorflow", *options[:-2]))
    assert [finding["code"] for finding in found] == ["library-off-path", "libdevice-missing"]
    assert [fix["verified"] for fix in found[0]["fixes"]] == [True, True]
