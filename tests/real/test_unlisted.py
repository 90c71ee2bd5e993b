"""GPU packages that have no package file, against cuobjdump: on an old GPU, one that fits, and a newer one."""

import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from environments import CACHE, base_python, environment
from judge import Real, findings, record

LINES = Path(__file__).with_name("unlisted.txt").read_text().splitlines()
ONLY = os.environ.get("WHYLOAD_ONLY", "").split()
PACKAGES = [line.split() for line in LINES if not line.startswith("#") and (not ONLY or line.split("==")[0] in ONLY)]
GPUS = [35, 50, 60, 70, 75, 80, 86, 89, 90, 100, 120]
NVIDIAS_OWN = re.compile(r"lib(cu(blas|dart|fft|rand|solver|sparse|dnn|tensor)|nv(rtc|Jit|jpeg)|npp|nccl)")
# PyTorch has tests of its own, and would add gigabytes to each download.
LEFT_OUT = "torch; python_version < '0'\n"


def install(requirement, python):
    prefix = CACHE / f"unlisted-{requirement.partition('==')[0]}"
    if not (prefix / "done").exists():
        subprocess.run(["uv", "venv", "-q", "--clear", "--python", base_python(python), prefix], check=True)
        (prefix / "overrides.txt").write_text(LEFT_OUT)
        options = ["--python", prefix, "--only-binary", ":all:", "--overrides", prefix / "overrides.txt"]
        subprocess.run(["uv", "pip", "install", "-q", *options, requirement], check=True)
        (prefix / "done").touch()
    return prefix


def own_libraries(site, name):
    (listing,) = [p for p in site.glob("*.dist-info/RECORD") if p.parent.name.lower().startswith(name.replace("-", "_") + "-")]
    files = [site / line.split(",")[0] for line in listing.read_text().splitlines() if ".so" in line.split(",")[0]]
    return [path for path in files if not NVIDIAS_OWN.match(path.name)]


def dump(files, *options):
    tool = environment("cuobjdump") / "bin/cuobjdump"
    return "".join(subprocess.run([tool, *options, path], capture_output=True, text=True, errors="replace").stdout for path in files)


def code_in(files):
    """Each kind of code, as (capability, suffix, is PTX)."""
    found = re.findall(r"sm_(\d+)([af]?)\.(cubin|ptx)", dump(files, "-lelf", "-lptx"))
    return {(int(number), suffix, kind == "ptx") for number, suffix, kind in found}


def first_kernel_runs(files, kinds, fitting, gpu):
    """The list of all code includes the libraries that are linked in. The first kernel is the package's own."""
    first = re.search(r"Function (\w+)", dump(files, "-res-usage", "-arch", f"sm_{fitting}"))
    return not first or any(
        first[1] in dump(files, "-ptx" if ptx else "-res-usage", "-arch", f"sm_{built}{suffix}")
        for built, suffix, ptx in kinds
        if runs({(built, suffix, ptx)}, gpu)
    )


def runs(kinds, gpu):
    """NVIDIA's rule of compatibility."""
    return any(
        built == gpu if suffix == "a" else built <= gpu and (built // 10 == gpu // 10 or (ptx and not suffix))
        for built, suffix, ptx in kinds
    )


def three_gpus(kinds):
    native = [gpu for gpu in GPUS if runs({kind for kind in kinds if not kind[2]}, gpu)]
    fitting = native or [gpu for gpu in GPUS if runs(kinds, gpu)]
    older, newer = [gpu for gpu in GPUS if gpu < fitting[0]], [gpu for gpu in GPUS if gpu > fitting[-1]]
    return {"old": (older or GPUS[:1])[-1], "fitting": fitting[len(fitting) // 2], "new": (newer or GPUS[-1:])[0]}


def says(report):
    """Of the GPU code alone, so that a package which lacks a library here is judged too."""
    about_code = [f for f in findings(report, "error", "warning") if f["code"] == "gpu-arch-unsupported"]
    if any(f["severity"] == "error" for f in about_code):
        return "no code"
    use = report["checked"][0]["gpu"]
    broken = any(f["code"] != "gpu-arch-unsupported" for f in findings(report, "error", "warning"))
    return "runs" if use == "usable" or (broken and all(f["certain"] for f in about_code)) else use


def test_the_verdict_agrees_with_cuobjdump(tmp_path):
    tally = Counter()
    for requirement, python in PACKAGES:
        name = requirement.partition("==")[0]
        real = Real(name, tmp_path, prefix=install(requirement, python))
        files = own_libraries(real.site, name)
        kinds = code_in(files)
        assert kinds, f"cuobjdump finds no GPU code in {requirement}"
        for role, gpu in three_gpus(kinds).items():
            report = real.report("check", name, "--gpu", f"sm_{gpu}", "--driver", "580.65.06")
            expected, answer = "runs" if runs(kinds, gpu) else "no code", says(report)
            if answer == "no code" != expected and not first_kernel_runs(files, kinds, three_gpus(kinds)["fitting"], gpu):
                expected = "no code"
            tally.update(asked=1, agreed=answer == expected, false=answer == "no code" != expected)
            if answer != expected:
                record(f"{requirement} on sm_{gpu} ({role})", f"{answer}, and cuobjdump: {expected}")
        if not os.environ.get("WHYLOAD_KEEP"):
            shutil.rmtree(real.prefix)
    record("verdicts that agree with cuobjdump", f"{tally['agreed']} of {tally['asked']}; {tally['false']} false errors")
    assert tally["agreed"] >= 0.95 * tally["asked"] and not tally["false"]
