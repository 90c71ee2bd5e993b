"""Imports of real frameworks, healthy and broken."""

import pytest
from environments import environment
from judge import Real, changed, findings, predicted, record


@pytest.mark.parametrize(
    ("name", "module"), [("torch", "torch"), ("tensorflow", "tensorflow"), ("conda-torch", "torch")]
)
def test_healthy_frameworks(tmp_path, name, module):
    real = Real(name, tmp_path)
    done, mapped = real.load(module)
    report = real.report(module)
    objects = predicted(report)
    record(name, f"{len(mapped & set(objects))} of {len(mapped)} mapped objects")
    assert done.returncode == 0 and not findings(report, "error", "warning")
    assert len(mapped & set(objects)) >= 0.95 * len(mapped)
    assert {path for path, when in objects.items() if when == "import" and ".so" in path} <= mapped


def test_cuda_10_1_is_the_wrong_version_and_10_0_is_off_the_path(tmp_path):
    real = Real("tf-1.13", tmp_path, {"LD_LIBRARY_PATH": str(environment("cuda-10.1") / "lib")})
    assert "libcublas.so.10.0: cannot open" in real.load("tensorflow")[0].stderr
    first, driver = findings(real.report("tensorflow"))
    assert (first["code"], driver["code"]) == ("library-wrong-version", "driver-missing")
    assert set(first["libraries"]) == {"libcublas.so.10.0", "libcusolver.so.10.0", "libcudart.so.10.0"}
    (tmp_path / "cuda-10.0").symlink_to(environment("cuda-10.0"))
    first = findings(real.report("tensorflow"))[0]
    assert first["code"] == "library-off-path" and all(fix["verified"] for fix in first["fixes"])


@pytest.mark.parametrize(("name", "cuda", "cudnn"), [("tf-1.5", "9.0", "7"), ("tf-1.4", "8.0", "6")])
def test_old_tensorflow_names_its_cuda_and_cudnn(tmp_path, name, cuda, cudnn):
    real = Real(name, tmp_path)
    assert f"libcublas.so.{cuda}: cannot open" in real.load("tensorflow")[0].stderr
    messages = " ".join(finding["message"] for finding in findings(real.report("tensorflow")))
    assert f"CUDA {cuda}" in messages and f"cuDNN {cudnn}" in messages


@pytest.mark.parametrize("module", ["numpy", "torch"])
def test_without_the_blas_of_numpy(tmp_path, module):
    real = Real("torch", tmp_path)
    with changed(next(real.site.glob("numpy.libs/*openblas*"))):
        fails, errors = real.load(module)[0].returncode != 0, findings(real.report(module))
    assert [finding["code"] for finding in errors] == ["package-damaged"] * fails
