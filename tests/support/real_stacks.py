"""Installs the stacks of tests/skeletons/stacks.toml from real wheels, one after another in the same environment."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from environments import CACHE, base_python, conda_create, run
from skeletons import SKELETONS, STACKS
from wheels import UV


def site_of(python):
    (site,) = {path.resolve() for path in python.parents[1].glob("lib/python3*/site-packages")}
    return site


def with_driver_stub(stack, python, directory):
    """Environment variables under which extensions that link NVIDIA's driver load, though they find no GPU."""
    if not os.path.lexists(f"{directory}/libcuda.so.1"):
        os.symlink("/usr/local/cuda/lib64/stubs/libcuda.so", f"{directory}/libcuda.so.1")
    env = {name: value.format(site=site_of(python)) for name, value in stack.get("real_env", {}).items()}
    libraries = ":".join(filter(None, [str(directory), env.get("LD_LIBRARY_PATH")]))
    return env | {"PATH": "/usr/bin:/bin", "HOME": str(directory), "LD_LIBRARY_PATH": libraries}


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
    for spec in stack.get("conda", "").split():
        lay_over(prefix, spec)
    return python


def lay_over(prefix, spec):
    """Adds one of conda-forge's builds without what it requires, which the wheels provide."""
    search = ["micromamba", "search", "--json", "-c", "conda-forge", "--override-channels", spec]
    address = json.loads(subprocess.check_output(search))["result"]["pkgs"][0]["url"]
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        # Only an explicit list keeps micromamba from solving; --no-deps does not.
        Path(work, "list.txt").write_text(f"@EXPLICIT\n{address}\n")
        conda_create(f"{work}/alone", ["--file", f"{work}/list.txt"])
        run("cp", "-alf", f"{work}/alone/.", prefix)
