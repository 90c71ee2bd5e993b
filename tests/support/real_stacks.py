"""Installs the stacks of tests/skeletons/stacks.toml from real wheels, one after another in the same environment."""

import os
import shutil

from environments import CACHE, base_python, conda_create, run
from skeletons import SKELETONS, STACKS
from wheels import UV


def site_of(python):
    (site,) = {path.resolve() for path in python.parents[1].glob("lib/python3*/site-packages")}
    return site


def with_driver_stub(directory):
    """Environment variables under which extensions that link NVIDIA's driver load, though they find no GPU."""
    if not os.path.lexists(f"{directory}/libcuda.so.1"):
        os.symlink("/usr/local/cuda/lib64/stubs/libcuda.so", f"{directory}/libcuda.so.1")
    return {"PATH": "/usr/bin:/bin", "HOME": str(directory), "LD_LIBRARY_PATH": str(directory)}


def installed(name):
    """Gives the interpreter. What the last stack shares with this one stays in place."""
    stack = STACKS[name]
    prefix = CACHE / ("stack-conda" if "conda" in stack else "stack")
    python, pins = prefix / "bin/python", [] if stack.get("unpinned") else ["-c", SKELETONS / "pins.txt"]
    if "conda" in stack:
        shutil.rmtree(prefix, ignore_errors=True)
        conda_create(prefix, stack["conda_needs"].split())
    elif not python.exists():
        run(UV, "venv", "-q", "-p", base_python("3.11"), prefix)
    run(UV, "pip", "install", "-q", "-p", python, "--exact", *pins, *stack["install"].split())
    if "conda" in stack:
        # The package index has only the source of these. conda-forge's build is laid over the wheels.
        run(
            "micromamba",
            "install",
            "-qy",
            "-p",
            prefix,
            "-c",
            "conda-forge",
            "--override-channels",
            "--no-deps",
            *stack["conda"].split(),
            MAMBA_ROOT_PREFIX=str(CACHE / "mamba"),
            CONDA_PKGS_DIRS=str(CACHE / "mamba/pkgs"),
            CONDA_OVERRIDE_CUDA="13.0",
        )
    return python
