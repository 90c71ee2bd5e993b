"""Verdicts on environments that are rebuilt from the skeletons of real wheels."""

import subprocess
import sys

import pytest
from elf_writer import shared_object
from skeletons import Rebuilt
from stack_cases import CASES, cases_of, changed, differences, options


@pytest.mark.parametrize("stack", CASES)
def test_cases(tmp_path, stack):
    machine, wrong = Rebuilt(tmp_path / "machine").add_stack(stack), []
    for case in cases_of(stack):
        with changed(machine.site, case, tmp_path / "aside"):
            variables = [f"--env={name}={machine.fill(value)}" for name, value in case.get("env", {}).items()]
            wrong += differences(case, machine.report(case["check"], *options(case), *variables))
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("defined", "says"),
    [("twice@V1", ""), ("twice@V2", "version `V1' not found"), ("other@V1", "undefined symbol: twice")],
)
def test_the_real_loader_links_rebuilt_files(tmp_path, defined, says):
    user = {"needs": "libmaths.so.1", "runpath": "$ORIGIN", "uses": {"libmaths.so.1": "twice@V1"}, "defines": "start"}
    (tmp_path / "user.so").write_bytes(shared_object(user))
    (tmp_path / "libmaths.so.1").write_bytes(shared_object({"soname": "libmaths.so.1"}, [defined]))
    code = f"import ctypes; assert ctypes.CDLL({str(tmp_path / 'user.so')!r}).start() == 0"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert says in done.stderr and bool(done.returncode) == bool(says), done.stderr
