"""Real Python environments, installed on first use and kept outside the checkout.

Run it with names to install them ahead of `make test-real` or `make bench`, or with none to make room.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("WHYLOAD_REAL_CACHE", Path.home() / ".cache/whyload-real"))
BUDGET = int(os.environ.get("WHYLOAD_REAL_GB", 25)) * 10**9
LARGEST = 10 * 10**9  # of the environments, with what its installer downloads
IN_USE = {}  # the test that last asked for each
LISTING = Path(__file__).parents[1] / "real/corpus.txt"
LINES = [line for line in LISTING.read_text().splitlines() if not line.startswith("#")]
CORPUS = [line for line in LINES if not line.startswith("conda:")]
CONDA_CORPUS = [line.removeprefix("conda:") for line in LINES if line.startswith("conda:")]


@dataclass(frozen=True)
class Recipe:
    """A conda environment if `conda` names packages, else a venv; `pip` is installed into either."""

    python: str = ""
    pip: str = ""
    conda: str = ""


RECIPES = {
    "tf-1.13": Recipe("3.6", "tensorflow-gpu==1.13.1"),
    "cuda-10.1": Recipe(conda="cudatoolkit=10.1 cudnn=7"),
    "cuda-10.0": Recipe(conda="cudatoolkit=10.0 cudnn=7"),
    "torch": Recipe("3.12", "torch numpy"),
    "tensorflow": Recipe("3.12", "tensorflow[and-cuda] numpy<2.6"),  # 2.22 does not import with a later one
    "tf-1.5": Recipe("3.6", "tensorflow-gpu==1.5.0"),
    "tf-1.4": Recipe("2.7", "tensorflow-gpu==1.4.1"),
    "conda-torch": Recipe(conda="python=3.13 pytorch=*=cuda* numpy"),
    "tf-1.14": Recipe("3.6", "tensorflow-gpu==1.14.0"),
    "tf-2.16": Recipe("3.11", "tensorflow[and-cuda]==2.16.1"),
    "conda-tf-2.14": Recipe(conda="tensorflow-base=2.14.0=cuda118*"),
    "torch-2.5": Recipe("3.11", "torch==2.5.1 torchvision==0.20.1 bitsandbytes"),
    "jax": Recipe("3.12", "jax[cuda12]"),
    "cupy": Recipe("3.12", "cupy-cuda13x[ctk] numba-cuda[cu13]"),
    "onnxruntime": Recipe("3.12", "onnxruntime-gpu[cuda,cudnn]"),
    "whisper": Recipe("3.12", "faster-whisper nvidia-cublas-cu12"),
    "nvjitlink-12.1": Recipe("3.11", "nvidia-nvjitlink-cu12==12.1.105"),
    "jupyter": Recipe("3.11", "ipykernel"),
    "dpctl": Recipe("3.12", "dpctl intel-opencl-rt"),
    "apptainer": Recipe(conda="apptainer"),
    "llvm": Recipe(conda="clang-tools=21"),
    "cuobjdump": Recipe(conda="cuda-cuobjdump=12.9"),
    **{
        f"nvcc-{v}": Recipe(conda=f"cuda-nvcc-impl cuda-cudart-dev cuda-version={v}")
        for v in ("12.1", "12.4", "12.9", "13.2")
    },
    **{f"gcc-{v}": Recipe(conda=f"gxx={v}") for v in (9, 13, 15)},
    "torch-2.5-bare": Recipe("3.11", "torch==2.5.1 setuptools"),
    "installers": Recipe(conda="python=3.12 conda mamba pixi poetry"),
    "powershell": Recipe(conda="powershell"),
    "env-doctor": Recipe("3.12", "env-doctor==0.3.5"),
    "corpus": Recipe("3.12", " ".join(line.split()[0] for line in CORPUS)),
    "conda-corpus": Recipe(conda="python=3.12 " + " ".join(line.split()[0] for line in CONDA_CORPUS)),
}


def run(*argv, **env):
    subprocess.run([str(word) for word in argv], check=True, env={**os.environ, **env}, stdout=sys.stderr)


def conda_create(prefix, packages):
    run(
        "micromamba",
        "create",
        "-qy",
        "-p",
        prefix,
        "-c",
        "conda-forge",
        "--override-channels",
        *packages,
        MAMBA_ROOT_PREFIX=str(CACHE / "mamba"),
        CONDA_PKGS_DIRS=str(CACHE / "mamba/pkgs"),
        CONDA_OVERRIDE_CUDA="13.0",
    )


def base_python(version):
    """pyenv's build of that version, or else conda-forge's."""
    root = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    prefix = next(root.glob(f"versions/{version}.*"), CACHE / f"python-{version}")
    if not prefix.exists():
        conda_create(prefix, [f"python={version}", "pip"])
    return prefix / "bin/python"


def install(prefix, recipe):
    python = prefix / "bin/python"
    if recipe.conda:
        conda_create(prefix, recipe.conda.split())
    elif recipe.python == "2.7":
        tools = CACHE / "virtualenv-2.7"
        run(base_python("2.7"), "-m", "pip", "install", "-qU", "--target", tools, "virtualenv<20")
        run(base_python("2.7"), tools / "virtualenv.py", "-q", prefix)
    else:
        run(base_python(recipe.python), "-m", "venv", prefix)
    if recipe.python == "3.6":  # the pip that comes with it predates manylinux2014
        run(python, "-m", "pip", "install", "-qU", "pip")
    if recipe.pip:
        run(python, "-m", "pip", "install", "-q", "--no-cache-dir", "--prefer-binary", *recipe.pip.split())


def make_room():
    """Deletes what has gone unused for longest, until one more environment fits the budget."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
    folders = [path for path in CACHE.glob("*") if path.is_dir() and not path.name.startswith("python-")]
    idle = [path for path in folders if not test or IN_USE.get(path.name) != test]
    for folder in sorted(idle, key=lambda path: (path.name in RECIPES, path.stat().st_mtime)):
        if int(subprocess.check_output(["du", "-sb", CACHE]).split()[0]) <= BUDGET - LARGEST:
            return
        if folder.name in RECIPES or not test or folder.name in ("mamba", "uv"):
            (CACHE / f"{folder.name}.recipe").unlink(missing_ok=True)
            shutil.rmtree(folder)


def environment(name):
    """The folder of the environment `name`."""
    prefix, stamp, recipe = CACHE / name, CACHE / f"{name}.recipe", RECIPES[name]
    CACHE.mkdir(parents=True, exist_ok=True)
    IN_USE[name] = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != repr(recipe):
            print(f"installing {name} into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            make_room()
            install(prefix, recipe)
            stamp.write_text(repr(recipe))
    os.utime(prefix)
    return prefix


if __name__ == "__main__":
    make_room()
    for wanted in sys.argv[1:]:
        print(environment(wanted))
