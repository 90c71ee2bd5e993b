"""The command line, bad input, and the commands that only look."""

import json
import os
import pty
import shutil
import subprocess

import pytest
from machine import CHECKOUT, WHYLOAD, Machine, codes, refused
from scenario_data import machine_for


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("--frobnicate", "no option"),
        ("geo --env X", "NAME=VALUE"),
        ("geo --cwd", "needs a value"),
        ("geo --yes", "does not go with check"),
        ("geo --gpu Voodoo", "sm_86"),
        ("geo --driver 12.4", "550.54.14"),
        ("geo --root /nowhere", "not a directory"),
        ("geo --python /nowhere/python", "/nowhere/python"),
        ("geo --env-from kernel:none", "kernel"),
        ("geo --env-from moon", "no such source"),
        ("./absent.py", "no such file"),
        ("scikit-learn", "the name that you import"),
        ("tree", "needs a module"),
        ("advise", "name what to install"),
        ("check --all geo", "takes no target"),
    ],
)
def test_wrong_usage(chain, words, says):
    assert refused(chain.whyload(*words.split()), says)


def test_help_and_version(chain):
    assert chain.whyload("--version").stdout.startswith("whyload 0.")
    assert "--install" in chain.whyload("fix", "--help").stdout
    assert max(map(len, chain.whyload("--help").stdout.splitlines())) <= 80


def test_strict_makes_warnings_fail_and_notes_need_verbose(tmp_path):
    machine = machine_for(tmp_path / "a", "two-openmp-runtimes")
    assert (machine.whyload("geo").returncode, machine.whyload("geo", "--strict").returncode) == (0, 1)
    machine = machine_for(tmp_path / "b", "caught")
    assert "note[" in machine.whyload("calc", "-v").stdout and "note[" not in machine.whyload("calc").stdout


def test_tree_of_a_program_agrees_with_ldd(chain):
    program = shutil.which("bash")
    listed = subprocess.run(["ldd", program], capture_output=True, text=True, env={}).stdout.split()
    report = json.loads(chain.start(WHYLOAD, "tree", program, "--json").stdout)
    real = {os.path.realpath(path) for path in [program, *listed] if path.startswith("/")}
    assert {os.path.realpath(entry["path"]) for entry in report["objects"]} == real


def test_tree_and_why_show_the_rules(chain):
    tree = chain.whyload("tree", "geo").stdout
    assert "liba.so [RUNPATH]" in tree and "libb.so => not found" in tree
    report = chain.report("why", "libb", "geo")
    assert report["wanted"][0]["needed_by"].endswith("liba.so")
    assert "ld.so.cache" in [attempt["via"] for attempt in report["wanted"][0]["tried"]]
    assert report["copies"][0]["path"].endswith("geo/libs/libb.so")
    assert "is not found" in chain.whyload("why", "libb.so", "geo").stdout


def on_terminal(machine, **env):
    ours, theirs = pty.openpty()
    subprocess.run([WHYLOAD, "geo", "--python", machine.python], stdout=theirs, env={**machine.env, **env})
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return terminal.read(1 << 16).decode()


def test_colour_and_wrapping(chain):
    assert "\x1b[" in on_terminal(chain)
    plain = on_terminal(chain, NO_COLOR="1")
    assert "\x1b" not in plain
    assert all(len(line) <= 80 or "/" in line for line in plain.splitlines())


def test_bare_check_list_and_advise(tmp_path):
    machine = machine_for(tmp_path, "healthy-torch")
    assert len(machine.whyload().stdout.splitlines()) == 3
    report = machine.report("list")
    assert report["gpus"] == [
        {"name": "NVIDIA GeForce RTX 3090", "compute_capability": "8.6", "maker": "NVIDIA", "target": "sm_86"}
    ]
    assert (report["driver"]["kernel_module"], report["driver"]["cuda"]) == ("550.54.14", "12.4")
    assert ("cuDNN", "9.1.0.70", "wheel") in [(i["product"], i["version"], i["source"]) for i in report["installed"]]
    assert report["frameworks"][0]["cuda"] == "12.4"
    assert "not an installed toolkit" in machine.whyload("list").stdout
    advice = machine.report("advise", "torch")
    assert advice["recommended"]["cuda"].startswith("12.") and "driver 580 or later" in advice["newest"]["needs"]
    assert advice["alternatives"][-1]["needs_root"]
    assert "is the newest that runs here" in machine.whyload("advise", "torch").stdout


@pytest.mark.parametrize("package", ["tensorflow", "torch", "jax", "cupy", "onnxruntime"])
@pytest.mark.parametrize(
    ("gpu", "driver", "least", "most"), [("GTX1060", "580.65.06", 9, 12.9), ("sm_120", "575.57.08", 12, 12.9)]
)
def test_advice_suits_the_driver_and_the_gpu(tmp_path, package, gpu, driver, least, most):
    advice = Machine(tmp_path, rooted=True).report("advise", package, "--gpu", gpu, "--driver", driver)
    assert least <= float(advice["recommended"]["cuda"]) <= most
    assert advice["recommended"]["command"].startswith("/venv/bin/python -m pip install ")


def test_env_compares_the_launchers(tmp_path):
    machine = machine_for(tmp_path, "fails-from-the-desktop")
    machine.add("home/.zorkrc", "export LD_LIBRARY_PATH=$(echo ~/zork/lib)\n")
    machine.add("home/.vscode/settings.json", '{"python.defaultInterpreterPath": "/gone/python"}')
    kernel = subprocess.Popen(
        [machine.python, "-c", "input()", "ipykernel"],
        stdin=subprocess.PIPE,
        env={"LD_LIBRARY_PATH": f"{tmp_path}/home/zork/lib"},
    )
    report, text = machine.report("env", "geo"), machine.whyload("env", "geo").stdout
    kernel.communicate(b"\n")
    rows = {row["source"]: row for row in report["launchers"]}
    assert rows["terminal"]["ok"] and not rows["desktop"]["ok"] and rows[f"pid:{kernel.pid} Jupyter kernel"]["ok"]
    assert rows["terminal"]["variables"][0]["value"] == f"{tmp_path}/home/zork/lib"
    assert "/gone/python" in rows[f"ide:{tmp_path}/home"]["problem"]
    assert set(codes(report, "error")) == {"env-differs"} and ".zorkrc:1, which makes the difference" in text


def test_explain_proves_the_cause_on_this_machine(chain):
    log = chain.really_load(["geo"]).stderr
    report = json.loads(chain.start(WHYLOAD, "explain", "--json", "-", input=log).stdout)
    assert codes(report, "error") == ["library-off-path"] and report["findings"][0]["fixes"][0]["verified"]
    assert not chain.report("explain", "--text-only", log)["checked"]
    assert chain.report("explain", "exec-stack")["page"] == (CHECKOUT / "docs/codes/exec-stack.md").read_text()


def test_tree_checks_symbols_unless_told_not_to(tmp_path):
    machine = Machine(tmp_path)
    machine.add("site/calc.so", {"uses": ["gone"]})
    whole, quick = machine.whyload("tree", "calc"), machine.whyload("tree", "calc", "--no-symbols")
    assert whole.returncode == 1 and "undefined symbol: gone" in whole.stdout
    assert quick.returncode == 0 and "symbols not checked" in quick.stdout and "calc.so =>" in quick.stdout
    assert refused(machine.whyload("check", "calc", "--no-symbols"), "does not go with check")


def test_a_launcher_that_cannot_be_read_is_not_passed_over(chain):
    chain.add("site/fine.py", "")
    chain.add("home/.vscode/settings.json", "{")
    assert codes(chain.report("env", "fine"), "warning") == ["undecided"]
