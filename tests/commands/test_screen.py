"""A failing check fits one screen, opens with whether it works, and ends with what to type."""

import textwrap

import pytest
from machine import Machine
from scenario_data import SCENARIOS, machine_for

SYMBOL = "_ZN3c104cuda29c10_cuda_check_implementationEiPKcS2_ib"


def rows_on_screen(text):
    return sum(max(1, len(textwrap.wrap(line, 80))) for line in text.splitlines())


@pytest.mark.parametrize("count", [1, 2, 5, 40])
def test_any_number_of_broken_packages_fits(tmp_path, count):
    machine = Machine(tmp_path)
    for number in range(count):
        machine.add(f"site/p{number}/__init__.py", "from . import core")
        machine.add(f"site/p{number}/core.so", {"needs": [f"libgone{number % 7}.so.1"]})
        machine.add_package(f"p{number} 1", {"lost": [f"p{number}/libgone{number % 7}.so.1"]})
    machine.add("site/fine.so", {})
    machine.add_package("fine 1", {"owns": ["fine.so"]})
    brief, full = machine.whyload("--all").stdout, machine.whyload("--all", "-v").stdout
    lines = brief.splitlines()
    assert rows_on_screen(brief) <= 24 and lines[0].endswith("will not import"), brief
    assert (" install " if count == 1 else "run: whyload fix --all") in lines[-1]
    assert "-v shows more" in brief and "needed by" not in brief and "needed by" in full
    assert full.count("error[") == len(machine.report("--all")["findings"])


@pytest.mark.parametrize("name", ["driver-too-old", "kernel-module-is-older", "the-stub-wins", "a-required-part-brings-the-library"])
def test_the_last_line_is_a_command(tmp_path, name):
    scenario = SCENARIOS[name]
    text = machine_for(tmp_path, name).whyload(scenario["check"], *scenario.get("options", "").split()).stdout
    last = text.splitlines()[-1]
    assert rows_on_screen(text) <= 24 and (last.startswith(" " * 10) or ": whyload " in last or "Start with: " in last)


def test_symbols_are_demangled_except_in_the_proof(tmp_path):
    machine = Machine(tmp_path)
    machine.add("site/ops.so", {"uses": [SYMBOL], "flags": ["-Wl,-z,now"]})
    brief = machine.whyload("ops").stdout
    assert "undefined symbol: c10::cuda::c10_cuda_check_implementation" in brief and SYMBOL not in brief
    assert f"undefined symbol: {SYMBOL}" in machine.whyload("ops", "-v").stdout
