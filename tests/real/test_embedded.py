"""The embeddable layout of Python on Windows, which most applications ship, answers as the ordinary one does.

With WHYLOAD set to the program that `make test-threads` builds, this is also a run under ThreadSanitizer.
"""

import json
import os
import shutil
import subprocess
import zipfile

import pytest
from environments import run
from machine import WHYLOAD
from wheel_trees import WINDOWS, conda_python
from wheels import UV

ROUNDS = int(os.environ.get("WHYLOAD_ROUNDS", 20))
WHEELS = (
    "numpy==2.2.6 scipy==1.15.3 pandas==2.3.3 av==14.2.0 shapely==2.1.1 pyarrow==21.0.0 torch==2.8.0 "
    "torchvision==0.23.0 opencv-python-headless==4.11.0.86 numba polars lightgbm onnx onnxruntime pywin32 psutil "
    "scikit-learn scikit-image matplotlib h5py lxml cryptography pydantic aiohttp regex tokenizers safetensors "
    "sentencepiece soundfile grpcio pyzmq pyyaml tiktoken zstandard sqlalchemy "
    "torchaudio==2.8.0 transformers diffusers accelerate peft timm kornia einops spandrel torchsde gguf librosa "
    "ctranslate2 openvino gradio fastapi uvicorn glfw pyopengl pyglet pygame sounddevice rtree pymupdf "
    "pycryptodome numexpr netcdf4 pyproj duckdb trimesh imageio-ffmpeg gitpython colour-science pymatting statsmodels "
    "faiss-cpu watchdog alembic"
)
MODULES = (
    "numpy scipy.linalg scipy.sparse scipy.stats pandas av shapely pyarrow torch torchvision cv2 numba polars lightgbm "
    "onnx onnxruntime win32api psutil sklearn.ensemble skimage.io matplotlib.pyplot h5py lxml.etree "
    "cryptography.fernet pydantic aiohttp regex tokenizers safetensors sentencepiece soundfile grpc zmq yaml tiktoken "
    "zstandard sqlalchemy PIL.Image sympy requests"
).split()
OTHERS = (
    "torchaudio transformers diffusers accelerate peft timm kornia einops spandrel torchsde gguf librosa.core "
    "ctranslate2 openvino gradio fastapi uvicorn glfw OpenGL.GL pyglet pygame sounddevice soxr rtree pymupdf "
    "Crypto.Cipher.AES numexpr netCDF4 pyproj duckdb trimesh imageio_ffmpeg git colour pymatting statsmodels.api "
    "faiss watchdog.observers alembic llvmlite.binding"
).split()


def copy(files, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)


def lay_out(root):
    source, ordinary, embedded = conda_python(WINDOWS, "3.11"), root / "Python311", root / "App/python_embeded"
    copy(
        [*source.glob("msvcp140*.dll"), *source.glob("vco*140.dll"), *source.glob("concrt140.dll")],
        root / "Windows/System32",
    )
    for home, extensions in (ordinary, ordinary / "DLLs"), (embedded, embedded):
        copy(
            [source / "python.exe", source / "zlib.dll", *source.glob("python3*.dll"), *source.glob("vcrun*.dll")], home
        )
        copy([*source.glob("DLLs/*.pyd"), *source.glob("Library/bin/*.dll")], extensions)
        (extensions / "_tkinter.pyd").unlink()  # micromamba damages it when it installs for another system
        install = [UV, "pip", "install", "-q", "--only-binary", ":all:", *WHEELS.split()]
        run(
            *install, "--python-platform", "windows", "--python-version", "3.11", "--target", home / "Lib/site-packages"
        )
    unwanted = shutil.ignore_patterns("site-packages", "test", "__pycache__")
    shutil.copytree(source / "Lib", ordinary / "Lib", ignore=unwanted, dirs_exist_ok=True)
    with zipfile.ZipFile(embedded / "python311.zip", "w") as archive:
        for path in (ordinary / "Lib").rglob("*.py"):
            if "site-packages" not in path.parts:
                archive.writestr(f"{path.relative_to(ordinary / 'Lib')}c", b"bytecode, which whyload never reads")
    (embedded / "python311._pth").write_bytes(b"python311.zip\r\n.\r\nimport site\r\n")


@pytest.fixture(scope="module")
def root():
    folder = WINDOWS.with_name("embedded")
    stamp = folder / ".wheels"
    if not stamp.exists() or stamp.read_text() != WHEELS:
        shutil.rmtree(folder, ignore_errors=True)
        lay_out(folder)
        stamp.write_text(WHEELS)
    return folder


def answer(root, home, module):
    """The problems, and the packages' binaries that the import loads."""
    command = [WHYLOAD, "--json", "--root", root, "--python", f"C:\\{home}\\python.exe", module]
    command += ["--env", "PATH=C:\\Windows\\System32"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode in (0, 1) and not done.stderr, done.stderr
    report = json.loads(done.stdout)
    paths = [item["path"] or "" for item in report["objects"] if item["when"] == "import"]
    return (
        [(found["severity"], found["code"]) for found in report["findings"] if found["severity"] != "note"],
        {path.partition("site-packages")[2] for path in paths} - {""},
    )


@pytest.mark.parametrize("module", MODULES + OTHERS)
def test_the_same_answer_in_both_layouts(root, module):
    expected = answer(root, "Python311", module)
    assert "error" not in dict(expected[0])
    for _ in range(ROUNDS if module in MODULES else 1):
        assert answer(root, "App\\python_embeded", module) == expected
