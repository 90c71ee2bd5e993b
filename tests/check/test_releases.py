"""`advise` from the table of releases, on each kind of machine."""

import csv
import json
import subprocess

import pytest
from machine import CHECKOUT, WHYLOAD
from scenario_data import machine_for
from windows_and_macos import Mac, Windows


def advise(machine, *words):
    command = [WHYLOAD, "advise", "torch", "--json", "--root", machine.root, "--python", machine.python, *words]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def mac(top, system, cpus="arm64"):
    machine = Mac(top, system, cpus)
    machine.write("/System/Library/dyld/dyld_shared_cache_arm64e")
    return machine


def test_every_row_says_where_it_comes_from():
    lines = [line for line in (CHECKOUT / "data/releases.tsv").read_text().splitlines() if line[0] != "#"]
    for row in csv.DictReader(lines, delimiter="\t"):
        on_default_index = row["index"] == "-" or row["index"].startswith("default:")
        assert row["toolkit"] != "-" and row["origin"] != "-"
        assert (f"-{row['version']}-" in row["origin"]) == on_default_index, row


@pytest.mark.parametrize("system, version", [("13.6", "2.8.0"), ("14.5", "2.14.1")])
def test_a_mac_gets_the_last_version_that_uses_its_gpu(tmp_path, system, version):
    advice = advise(mac(tmp_path, system))
    assert advice["ok"] and f"torch=={version}" in json.dumps(advice["recommended"])
    assert "macOS 15.0 or later" in json.dumps(advice)


def test_rosetta_is_told_to_change_python(tmp_path):
    advice = advise(mac(tmp_path, "15.1", "x86_64"))
    assert not advice["ok"] and "Rosetta" in json.dumps(advice)


def test_a_radeon_on_windows(tmp_path):
    advice = advise(Windows(tmp_path, "312"), "--gpu", "RX 9070")
    assert advice["ok"] and "torch[device-gfx1201]" in json.dumps(advice)


def test_a_build_from_the_configured_index_is_always_offered(tmp_path):
    machine = machine_for(tmp_path, "no-gpu-is-no-error")
    report = machine.report("check", "torch", "--gpu", "A100", "--driver", "470.182.03")
    commands = [fix["command"] for fix in report["findings"][0]["fixes"] if "torch==" in (fix["command"] or "")]
    assert any("+cu118" in command for command in commands) and any("index" not in command for command in commands)
