"""The real wheels behind tests/skeletons give the answers that their skeletons give, and take the package files' calls."""

import json
import re
import subprocess
import sys
import textwrap

import pytest
from machine import CHECKOUT, WHYLOAD
from real_stacks import installed, site_of, with_driver_stub
from skeletons import STACKS
from stack_cases import CASES, cases_of, changed, differences, is_healthy, is_made_up, module_of, options

# With no GPU a call stops at its first tensor. With the CPU put in, it goes on into the package, which checks its arguments.
CALLER = """
import json, os, sys, tempfile
def scratch_file(name, text):
    with open(os.path.join(tempfile.mkdtemp(dir="."), name), "w") as file:
        file.write(text)
    return os.path.abspath(file.name)
for name, code in json.loads(sys.argv[1]):
    on_cpu = code.replace('device="cuda"', 'device="cpu"').replace(".cuda()", "")
    for variant, text in {"": code, " on the CPU": on_cpu}.items() if on_cpu != code else [("", code)]:
        try:
            exec(text, {"scratch_file": scratch_file, "target": None})
            outcome = "ran"
        except BaseException as error:
            outcome = type(error).__name__ + ": " + " ".join(str(error).split())[:150]
        print("call", name + variant + ":", outcome, flush=True)
"""
WRONG_CALL = re.compile(r": (Attribute|Type|Name|Syntax|ModuleNotFound)Error: ")


def machine_has(library):
    return not subprocess.run(
        [sys.executable, "-c", f"import ctypes; ctypes.CDLL({library!r})"], capture_output=True
    ).returncode


def fits_this_machine(case):
    wanted, absent = case.get("system", "").split(), case.get("absent", "").split()
    return not is_made_up(case) and all(map(machine_has, wanted)) and not any(map(machine_has, absent))


def wrong_answers(stack, python, home):
    site, wrong = site_of(python), []
    for case in cases_of(stack):
        if not fits_this_machine(case):
            print("left out on this machine:", case["check"])
            continue
        env = {"PATH": "/usr/bin:/bin", "HOME": home} | {
            name: value.format(site=site) for name, value in case.get("env", {}).items()
        }
        (home / "main.py").write_text(case.get("script", ""))
        with changed(site, case, python.parents[1] / "aside"):
            done = subprocess.run(
                [WHYLOAD, case["check"], "--json", "--strict", "--python", python, *options(case)],
                env=env,
                cwd=home,
                capture_output=True,
                text=True,
            )
        wrong += differences(case, json.loads(done.stdout))
        if done.returncode and not case.get("errors") and not case.get("warnings") and not wrong:
            wrong.append(f"{case}: fails --strict")
    return wrong


def applies(keys, site, module):
    """Calls that need a compiler or a Mac are left out. Of the conditions, only those on what is installed count."""
    names, files = re.findall(r"installed: ([\w-]+)", keys), re.findall(r'file: "(.*?)\{ext\}"', keys)
    patterns = [f"{name.replace('-', '_')}-*.dist-info" for name in names] + [f"{module}/{file}.so" for file in files]
    return not re.search("needs: (compile|mps)", keys) and all(any(site.glob(pattern)) for pattern in patterns)


def calls_of(module, site):
    text = (CHECKOUT / f"data/packages/{module}.yaml").read_text()
    found = re.findall(r"^  - name: (.*)\n((?:    \w+: .*\n)*?)    run: \|\n((?:      .*\n)+)", text, re.M)
    return [(f"{module} {name}", textwrap.dedent(code)) for name, keys, code in found if applies(keys, site, module)]


def call_outcomes(stack, python, home):
    modules = dict.fromkeys(module_of(case) for case in cases_of(stack) if "beside" not in case)
    calls = [call for module in modules for call in calls_of(module, site_of(python))]
    done = subprocess.run(
        [python, "-c", CALLER, json.dumps(calls)],
        env=with_driver_stub(STACKS[stack], python, home),
        cwd=home,
        capture_output=True,
        text=True,
        timeout=600,
    )
    lines = [line for line in done.stdout.splitlines() if line.startswith("call ")]
    return lines + [f"ended with status {done.returncode}: {done.stderr[-200:]}"] * bool(done.returncode)


@pytest.mark.parametrize("stack", CASES)
def test_stack(tmp_path, stack):
    python = installed(stack)
    wrong = wrong_answers(stack, python, tmp_path)
    assert not wrong, "\n".join(wrong)
    outcomes = call_outcomes(stack, python, tmp_path) if STACKS[stack].get("calls", True) else []
    print(*outcomes, sep="\n")
    # A CPU build, or one without its libraries, may lack the call.
    if any(is_healthy(case) and case["gpu"] and fits_this_machine(case) for case in cases_of(stack)):
        assert not list(filter(WRONG_CALL.search, outcomes))
