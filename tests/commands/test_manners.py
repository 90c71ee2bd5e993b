"""What people expect of any tool: few words when all is well, completions, annotations, notebooks, notices."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from machine import CHECKOUT, WHYLOAD
from scenario_data import machine_for


@pytest.mark.parametrize("name", ["healthy-torch", "no-gpu-is-no-error"])
@pytest.mark.parametrize("words", ["", "torch", "--all"])
def test_a_healthy_answer_takes_three_lines(tmp_path, name, words):
    machine = machine_for(tmp_path, name)
    for package in "a", "b":
        machine.add(
            f"site/{package}/core.so",
            {"needs": ["libcudart.so.12"] * (package == "a"), "rpath": "$ORIGIN/../nvidia/cuda_runtime/lib"},
        )
        machine.add(f"site/{package}/__init__.py", "from . import core")
        machine.add_package(f"{package} 1", {})
    done = machine.whyload(*words.split(), "--strict")
    assert done.returncode == 0 and len(done.stdout.splitlines()) <= 3
    assert ("GPU not checked" in done.stdout) == (name == "no-gpu-is-no-error")


def test_so_does_a_healthy_trial(broken):
    assert len(broken.whyload("test", "ssl", "json", "zlib").stdout.splitlines()) <= 3


def test_help_fits_a_terminal():
    assert max(map(len, subprocess.check_output([WHYLOAD, "--help"], text=True).splitlines())) < 80


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("pre", "preview"), ("fleet --sl", "--slurm"), ("--ma", "--markdown"), ("advise j", "jax"), ("list --for", "")],
)
def test_bash_and_fish_complete(tmp_path, typed, offered):
    words = f"whyload {typed}".split()
    bash = f"COMP_WORDS=({' '.join(words)}) COMP_CWORD={len(words) - 1}; _whyload; echo $COMPREPLY"
    for shell, code in ("bash", bash), ("fish", f"complete -C 'whyload {typed}' | cut -f1"):
        script = f"source {CHECKOUT}/completions/whyload.{shell}; {code}"
        env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
        assert subprocess.check_output([shell, "-c", script], text=True, cwd=tmp_path, env=env).strip() == offered


def test_annotations_under_github_actions(broken):
    broken.write("home/a,b/::error::##[x]%.py", "\nimport ctypes\nctypes.CDLL('libgone.so.1')\n")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": f"{broken.top}/home"}
    lines = broken.whyload("a,b/::error::##[x]%.py", env=env).stdout.splitlines()
    (command,) = [line for line in lines if line.strip().startswith("::") or "##[" in line]
    assert re.match(r"::error title=whyload library-missing,file=a%2Cb/%3A%3Aerror\S+%25.py,line=3::.*%0Afix", command)
    assert broken.report("geo", env=env)["findings"] and "::" not in broken.whyload("geo").stdout


def test_the_executable_carries_its_notices():
    titles = re.findall("^==== (.*) ====", subprocess.check_output([WHYLOAD, "--notices"], text=True), re.M)
    assert {"json-c", "expat", "libyaml", "zlib", "zstd", "libarchive", "squashfuse"} <= set(titles)


CELLS = """
import sys
from jupyter_client.manager import start_new_kernel
manager, client = start_new_kernel(kernel_name="own")
for cell in sys.argv[1:]:
    print("@cell")
    show = lambda message: print(message["content"].get("text") or message["content"].get("ename", ""), end="")
    client.execute_interactive(cell, output_hook=show, timeout=100, stop_on_error=False)
manager.shutdown_kernel(now=True)
"""


def test_a_real_kernel_explains_a_failed_import(broken):
    shutil.copytree(CHECKOUT / "python/whyload", broken.site / "whyload")
    broken.add("venv/bin/whyload", {"link": WHYLOAD})
    broken.write("site/system.pth", "".join(f"{folder}\n" for folder in sys.path if folder.endswith("-packages")))
    argv = f'["{broken.python}", "-m", "ipykernel", "-f", "{{connection_file}}"]'
    broken.write("home/.local/share/jupyter/kernels/own/kernel.json", f'{{"argv": {argv}, "display_name": "own"}}')
    late = "import os; os.environ['LD_LIBRARY_PATH'] = os.path.expanduser('~/zork/lib'); import geo"
    cells = "%load_ext whyload", "import geo", "1 / 0", "open('absent')", late, "%unload_ext whyload", "import geo"
    shown = broken.start(broken.python, "-c", CELLS, *cells).stdout.split("@cell\n")[1:]
    assert ["library-off-path" in text for text in shown] == [False, True, False, False, True, False, False]
    assert shown[1].startswith("ImportError") and "whyload" not in shown[2] + shown[3]
