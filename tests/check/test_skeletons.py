"""Verdicts on environments that are rebuilt from the skeletons of real wheels."""

import subprocess
import sys
from pathlib import Path

import pytest
from elf_writer import shared_object
from machine import CHECKOUT
from skeletons import Rebuilt
from stack_cases import CASES, cases_of, changed, differences, is_healthy, is_made_up, module_of, options

SEEN_THROUGH_OTHERS = {"cuda.pathfinder"}  # CuPy and Numba call it


def wrong_answers(machine, case):
    added = machine.provide(case.get("system", ""))
    machine.write("home/main.py", case.get("script", ""))
    variables = [f"--env={name}={machine.fill(value)}" for name, value in case.get("env", {}).items()]
    absent = [machine.path(f"usr/lib/{name}") for name in case.get("absent", "").split()]
    with changed(machine.site, case, machine.top / "aside", filter(Path.exists, absent)):
        report = machine.report(case["check"], *options(case), *variables)
    for path in added:
        path.unlink()
    return differences(case, report)


@pytest.mark.parametrize("stack", CASES)
def test_cases(tmp_path, stack):
    shared, wrong = Rebuilt(tmp_path / "shared").add_stack(stack), []
    for number, case in enumerate(cases_of(stack)):
        machine = Rebuilt(tmp_path / str(number)).add_stack(stack, case.get("edit")) if is_made_up(case) else shared
        if "beside" in case:
            machine.add_stack(case["beside"], case.get("edit"), case.get("only"))
        wrong += wrong_answers(machine, case)
    assert not wrong, "\n".join(wrong)


def test_every_package_file_has_a_healthy_and_a_broken_case():
    cases = [case for stack in CASES for case in cases_of(stack)]
    modules = {path.stem for path in (CHECKOUT / "data/packages").glob("*.yaml")} - SEEN_THROUGH_OTHERS
    assert not modules - {module_of(case) for case in cases if is_healthy(case)}
    assert not modules - {module_of(case) for case in cases if not is_healthy(case)}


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
