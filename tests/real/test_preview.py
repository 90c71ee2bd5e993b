"""`preview` against really installing, with wheels from PyPI."""

import os
import shutil
import subprocess

import pytest
from environments import CACHE, base_python
from judge import WHYLOAD, Real, findings, record
from wheels import UV

# What is there already, and what is then asked for.
INSTALLATIONS = [
    *(("", name) for name in ("numpy", "pillow", "lxml", "pyzmq", "cryptography", "h5py", "shapely", "pyzbar")),
    ("", "opencv-python"),
    ("", "sounddevice"),
    ("numpy==1.26.4", "scipy"),
    ("numpy==2.1.3", "numpy==1.26.4"),
    ("pillow==10.0.1", "pillow>=11"),
    ("pandas==2.1.4", "numpy==2.1.3"),
    ("cftime==1.6.3 numpy==1.26.4", "numpy>=2"),
    ("numpy==2.1.3", "pyarrow==12.0.1"),
    ("", "onnxruntime==1.16.3 numpy>=2"),
    ("", "opencv-python-headless==4.8.1.78 numpy>=2"),
    ("opencv-python-headless==4.10.0.84", "opencv-contrib-python-headless==4.11.0.86"),
    ("cffi==1.17.1", "pynacl bcrypt"),
]


def gist(report):
    return sorted((f["key"], f["severity"], f["message"]) for f in findings(report, "error", "warning", "note"))


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_preview_gives_the_findings_of_the_real_installation(tmp_path, installer):
    env = {**os.environ, "PATH": f"{UV.parent}:/usr/bin:/bin", "UV_CACHE_DIR": str(CACHE / "uv-preview")}
    env = {name: value for name, value in env.items() if not name.startswith(("CUDA", "LD_", "PYTHON"))}
    broken, wrong = 0, []
    for number, (before, wanted) in enumerate(INSTALLATIONS):
        prefix = tmp_path / str(number)
        seed = ["--seed"] if installer == "pip" else []
        subprocess.run([UV, "venv", "-q", *seed, "-p", base_python("3.11"), prefix], env=env, check=True)
        real = Real("", tmp_path, env, prefix)
        install = [real.python, "-m", "pip", "install"] if seed else [UV, "pip", "install", "-p", real.python]
        assert not before or not real.start(*install, *before.split()).returncode
        previewed = real.report("preview", *wanted.split())
        assert not real.start(*install, *wanted.split()).returncode
        after = (
            real.report("--all")
            if real.start(WHYLOAD, "--all", "--python", prefix).returncode < 2
            else {"findings": []}
        )
        broken += bool(findings(after, "error", "warning"))
        wrong += [(wanted, gist(previewed), gist(after))] if gist(previewed) != gist(after) else []
        shutil.rmtree(prefix)
    record(installer, f"{len(INSTALLATIONS) - len(wrong)} of {len(INSTALLATIONS)} agree; {broken} have a problem")
    assert not wrong and broken >= 5
