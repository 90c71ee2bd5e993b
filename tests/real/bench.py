"""`make bench`: whyload against the real import and against its peers, as ratios within one run."""

import json
import re
import shlex
import subprocess
import tempfile

from environments import environment
from judge import WHYLOAD


def seconds(*command, runs=10):
    """The best time, with the files in the page cache."""
    with tempfile.NamedTemporaryFile() as results:
        subprocess.run(
            [
                "hyperfine",
                "-N",
                "-i",
                "--style=none",
                "-w1",
                f"-r{runs}",
                "--export-json",
                results.name,
                shlex.join(map(str, command)),
            ],
            check=True,
            capture_output=True,
            cwd="/",
        )
        return json.load(results)["results"][0]["min"]


def footprint(*command):
    peak = subprocess.run(["time", "-f%M", *command], capture_output=True, text=True, cwd="/").stderr.split()[-1]
    calls = subprocess.run(["strace", "-c", "-e%file,%desc", *command], capture_output=True, text=True, cwd="/").stderr
    return f"{int(peak) // 1024} MB, {re.split(' +', calls.splitlines()[-1].strip())[3]} file-system calls"


def compare(title, ours, peer, theirs, runs=10):
    mine, other = seconds(*ours), seconds(*theirs, runs=runs)
    print(f"{title:28} {mine * 1000:6.1f} ms  {other / mine:5.1f} times as fast as {peer} ({other * 1000:.1f} ms)")


for name, module, extension in [
    ("torch", "torch", "torch/lib/libtorch_python.so"),
    ("tensorflow", "tensorflow", "tensorflow/python/_pywrap_tensorflow_internal.so"),
    ("conda-torch", "torch", None),
]:
    python = environment(name) / "bin/python"
    check = [WHYLOAD, module, "--python", python]
    compare(f"check {name}", check, "the import", [python, "-c", f"import {module}"], runs=3)
    print(f"{'':28} {footprint(*check)}")
    if extension:
        path = next(environment(name).glob(f"lib/*/site-packages/{extension}"))
        compare("  tree of its extension", [WHYLOAD, "tree", path], "libtree", ["libtree", "-vv", path])
        compare("  check of its extension", [WHYLOAD, path], "ldd -r", ["ldd", "-r", path])
