"""What whyload.exe asks Windows itself: the display adapters and Smart App Control, as entered in Wine's registry."""

import json
import shutil

import pytest
from windows_and_macos import Windows, pe_file
from wine import EXE, Wine

pytestmark = pytest.mark.skipif(not EXE, reason="needs whyload.exe")

WINE = Wine("cards")
CONTROL = r"HKLM\SYSTEM\CurrentControlSet"
DISPLAY = "{4d36e968-e325-11ce-bfc1-08002be10318}"
BUILDS = {
    "cuda": "__version__ = '2.5.1+cu124'\ncuda = '12.4'",
    "cpu": "__version__ = '2.8.0+cpu'\ncuda = None\nhip = None",
    "rocm": "__version__ = '2.9.1+rocm7.0'\ncuda = None\nhip = '7.0.1'",
}


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    windows = Windows(tmp_path_factory.mktemp("windows"), "311")
    windows.write("torch/__init__.py", "from torch._C import *\n")
    windows.write("torch/_C.pyd", pe_file(["PyInit__C"]))
    with WINE:
        shutil.copytree(windows.root / "Python", WINE.drive / "cards", dirs_exist_ok=True)
        (WINE.system / "nvcuda.dll").write_bytes(pe_file(version="32.0.15.7688"))
        yield WINE.drive / "cards/Lib/site-packages"


@pytest.fixture
def register():
    keys = []

    def add(key, **values):
        keys.append(f"{CONTROL}\\{key}")
        for name, value in values.items():
            kind = "REG_DWORD" if isinstance(value, int) else "REG_SZ"
            assert not WINE.run("reg", "add", keys[-1], "/f", "/v", name, "/t", kind, "/d", value).returncode

    yield add
    for key in keys:
        WINE.run("reg", "delete", key, "/f")


def check(site, build, *options):
    (site / "torch/version.py").write_text(f"\n{BUILDS[build]}\n")
    report = json.loads(WINE.run(EXE, "torch", "--json", "--python", r"C:\cards\python.exe", *options).stdout)
    findings = [finding for finding in report["findings"] if finding["severity"] != "note"]
    return [(each["severity"], each["code"], each["message"], each["fixes"][0]["summary"]) for each in findings]


@pytest.mark.parametrize(
    ("device", "name", "passing"),
    [
        ("VEN_10DE&DEV_2C05", "NVIDIA GeForce RTX 5070 Ti", []),
        ("VEN_10DE&DEV_1C03", "NVIDIA GeForce GTX 1060 6GB", ["cuda"]),
    ],
)
def test_a_card_gets_the_verdict_of_its_name(machine, register, device, name, passing):
    named = {build: check(machine, build, "--gpu", name) for build in BUILDS}
    register(f"Enum\\PCI\\{device}\\1", ClassGUID=DISPLAY, DeviceDesc=name, Driver=f"{DISPLAY}\\0042")
    register(f"Control\\Class\\{DISPLAY}\\0042", DriverVersion="32.0.15.7688")
    assert {build: check(machine, build) for build in BUILDS} == named
    assert [build for build in BUILDS if not named[build]] == passing


def test_a_radeon_beside_nvidias_driver(machine, register):
    assert [finding[:2] for finding in check(machine, "rocm")] == [("warning", "undecided")]
    name, device = "AMD Radeon RX 9070 XT", "VEN_1002&DEV_7550"
    register(f"Enum\\PCI\\{device}\\1", ClassGUID=DISPLAY, DeviceDesc=name, Driver=f"{DISPLAY}\\0043")
    register(f"Control\\Class\\{DISPLAY}\\0043", DriverVersion="32.0.21013.1000")
    assert check(machine, "rocm") == check(machine, "rocm", "--gpu", name) == []
    listing = WINE.run(EXE, "list", "--python", r"C:\cards\python.exe").stdout
    assert "gfx1201" in listing and "32.0.21013.1000" in listing


@pytest.mark.parametrize(("state", "warnings"), [(1, 1), (2, 0)])
def test_smart_app_control(machine, register, state, warnings):
    register(r"Control\CI\Policy", VerifiedAndReputablePolicyState=state)
    assert sum("Smart App Control" in finding[2] for finding in check(machine, "cuda")) == warnings
