"""Real stacks in which one thing has moved. Each gets one cause, one plan and one undo, with the real import as the judge."""

import json
import tempfile
from pathlib import Path

import pytest
from aged import UV, Aged
from environments import CACHE
from judge import WHYLOAD

A100 = "--gpu", "A100", "--driver", "580.65"


class Stack(Aged):
    def __init__(self, folder):
        super().__init__({"module": None, "pins": "six"}, folder, WHYLOAD)

    def install(self, words):
        done = self.run(UV, "pip", "install", *words.split())
        assert done.returncode == 0, done.stderr

    def runs(self, statement):
        return self.run(self.python, "-c", statement).returncode == 0

    def errors(self, *words):
        return [f for f in json.loads(self.whyload("--json", *words).stdout)["findings"] if f["severity"] == "error"]

    def fix(self, *words):
        """The new version of each package that the plan changes."""
        done = self.whyload("fix", "--install", "--yes", "--json", *words)
        print(f"{done.stderr}{done.seconds:.0f} s")
        plan = json.loads(done.stdout)["plan"]
        assert done.returncode == 0 and plan["verified"]
        return {change["package"]: change["to"] for change in plan["changes"]}

    def undoes_to(self, installed):
        return self.whyload("undo", "--yes").returncode == 0 and self.installed() == installed


@pytest.fixture
def stack():
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        yield Stack(folder)


def test_torch_upgraded_under_vllm(stack):
    stack.install("vllm==0.11.0 transformers<5")
    stack.install("torch==2.16.0")
    (error,) = stack.errors("vllm", *A100)
    assert error["code"] == "package-mismatch" and not stack.runs("from vllm import LLM")
    before, changes = stack.installed(), stack.fix("vllm", *A100)
    assert changes["torch"] == "2.8.0" and "vllm" not in changes
    assert stack.runs("from vllm import LLM") and not stack.errors("torch", "--gpu", "A100", "--driver", "550.54")
    assert stack.undoes_to(before)


def test_torch_put_back_over_the_wheels_of_a_later_cuda(stack):
    for version in "2.8.0", "2.16.0", "2.8.0":
        stack.install(f"torch=={version}")
    machine = "--gpu", "A100", "--driver", "550.54"
    cudnn_is_for_12 = (
        "import ctypes, torch; assert ctypes.CDLL('libcudnn.so.9').cudnnGetCudartVersion() // 1000 == 12"
    )
    assert stack.errors("torch", *machine) and not stack.runs(cudnn_is_for_12)
    before, changes = stack.installed(), stack.fix("torch", *machine)
    assert "torch" not in changes and stack.runs(cudnn_is_for_12) and stack.undoes_to(before)


def test_torch_upgraded_under_xformers(stack):
    stack.install("xformers==0.0.32.post1")
    stack.install("torch==2.16.0")
    has_kernels = "import xformers.ops, xformers._cpp_lib as lib; assert lib._cpp_library_load_exception is None"
    assert [error["code"] for error in stack.errors("xformers", *A100)] == ["package-mismatch"]
    before, changes = stack.installed(), stack.fix("xformers", *A100)
    assert changes["torch"] == "2.8.0" and stack.runs(has_kernels) and stack.undoes_to(before)


def test_numpy_upgraded_under_five_old_wheels(stack):
    stack.install("pandas==2.0.3 scikit-learn==1.3.0 scipy==1.11.4 opencv-python-headless==4.8.1.78 faiss-cpu==1.7.4")
    stack.install("--upgrade numpy")
    assert len(stack.errors("--all")) == 1
    before, changes = stack.installed(), stack.fix("--all")
    assert list(changes) == ["numpy"] and stack.runs("import pandas, sklearn, scipy.sparse, cv2, faiss")
    assert stack.undoes_to(before)


def test_both_twins_in_a_uv_project(stack):
    manifest = Path(stack.folder, "pyproject.toml")
    manifest.write_text(
        '[project]\nname = "speech"\nversion = "1"\nrequires-python = "==3.11.*"\n'
        'dependencies = ["faster-whisper==1.2.1", "onnxruntime-gpu==1.32.0"]\n'
    )
    stack.python = stack.folder / ".venv/bin/python"
    del stack.env["VIRTUAL_ENV"]
    written = manifest.read_text()
    # Whichever twin uv writes last wins.
    assert not stack.run(UV, "sync").returncode and not stack.run(UV, "sync", "--reinstall-package=onnxruntime").returncode
    has_cuda = "import faster_whisper, onnxruntime as o; assert 'CUDAExecutionProvider' in o.get_available_providers()"
    assert not stack.runs(has_cuda)
    assert stack.fix("onnxruntime", *A100)["onnxruntime"] is None
    assert not stack.run(UV, "run", "python", "-c", has_cuda).returncode
    assert not stack.whyload("undo", "--yes").returncode and manifest.read_text() == written
