"""AMD's and Intel's real wheels, as far as they can be tried with no GPU of theirs."""

import re
import subprocess

import pytest
from environments import CACHE, base_python, environment, run
from judge import WHYLOAD, Real, changed, findings, record
from wheels import UV

WHEELS = ["jax-rocm60-plugin", "jax-rocm7-plugin", "jax-rocm10-plugin", "cupy-rocm-7-0", "onnxruntime-rocm"]
PLATFORM = ["-p", base_python("3.12"), "--python-platform", "x86_64-manylinux_2_39"]


def unpacked(wheel):
    folder = CACHE / "rocm" / wheel
    if not folder.exists():
        run(UV, "pip", "install", "-q", "--no-cache", "--no-deps", *PLATFORM, "--target", folder, wheel)
    return folder


def by_llvm(library, work):
    """The tool takes one bundle at a time, so the section is cut at each page that starts one."""
    run("objcopy", "-O", "binary", "-j", ".hip_fatbin", library, work / "section")
    section, targets = (work / "section").read_bytes(), set()
    starts = [at for at in range(0, len(section), 4096) if section.startswith((b"CCOB", b"__CLANG_OFFLOAD"), at)]
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        if section.startswith(b"CCOB", start) and section[start + 4] > 1:  # the tool refuses the padding
            end = start + int.from_bytes(section[start + 8 : start + 12], "little")
        (work / "bundle").write_bytes(section[start:end])
        tool = next(environment("llvm").glob("bin/clang-offload-bundler*"))
        listed = subprocess.check_output([tool, "--list", "--type=o", f"--input={work}/bundle"], text=True)
        targets |= set(re.findall(r"amdhsa--(\S+)", listed))
    return targets


@pytest.mark.parametrize("wheel", WHEELS)
def test_targets_agree_with_llvm(wheel, tmp_path):
    compared = 0
    for library in unpacked(wheel).rglob("*.so"):
        if theirs := by_llvm(library, tmp_path):
            ours = subprocess.check_output([WHYLOAD.replace("/whyload", "/list_targets"), library], text=True)
            assert set(ours.split()) == theirs
            compared += 1
    record(wheel, compared)
    assert compared


def has_device(real, env):
    return real.load("dpctl", "assert dpctl.get_devices()", env=env)[0].returncode == 0


@pytest.fixture
def dpctl(tmp_path):
    return Real("dpctl", tmp_path)


def test_dpctl_is_told_of_its_driver(dpctl):
    (finding,) = findings(dpctl.report("dpctl"))
    name, value = finding["fixes"][0]["command"].removeprefix("export ").split("=")
    assert not has_device(dpctl, {}) and has_device(dpctl, {name: value})
    for command in "check", "test":
        assert dpctl.whyload(command, "dpctl", "--strict", env={name: value}).returncode == 0


@pytest.mark.parametrize(
    "library", ["libsycl.so.9", "libur_loader.so.0", "libintelocl.so", "libOpenCL.so.1", "libtbb.so.12"]
)
@pytest.mark.parametrize("content", [None, b"\x7fELF"], ids=["gone", "cut short"])
def test_dpctl_broken(dpctl, library, content):
    env = {"OCL_ICD_FILENAMES": f"{dpctl.prefix}/lib/libintelocl.so"}
    with changed(dpctl.prefix / "lib" / library, content):
        errors = findings(dpctl.report("dpctl", env=env))
        assert has_device(dpctl, env) or library in str(errors[0])
