"""tools/structure finds each kind of breach."""

import shutil
import subprocess
import sys

import pytest
from machine import CHECKOUT


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("loader/new.c", '#include "process/run.h"', "a later stage"),
        ("diagnose/new.c", '#include "packages/model.h"', "can read the scan"),
        ("report/new.c", '#include "result/cause.h"', "it has the result"),
        ("remedy/new.c", 'const char *name = "libtorch_cpu.so";', "names the package"),
        ("remedy/nvidia/new.c", "int is_numpy;", "names the package numpy"),
        ("packages/new.c", 'const char *name = "onnxruntime-gpu";', "names the package onnxruntime"),
        ("machine/new.c", "int cuda_major;", "names cuda outside"),
        ("trial/new.c", "finding->severity = SEVERITY_NOTE;", "only finding_revise"),
        ("python/new.c", "#include <unistd.h>", "only host/"),
        ("machine/nvidia/new.c", "int cuda_major; /* as torch has it */", ""),
    ],
)
def test_a_breach(tmp_path, name, text, says):
    for folder in "src", "data":
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    (tmp_path / "src" / name).write_text(text + "\n")
    done = subprocess.run([sys.executable, CHECKOUT / "tools/structure", tmp_path], capture_output=True, text=True)
    assert done.returncode == bool(says) and says in done.stderr
