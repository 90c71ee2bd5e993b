"""Real failures under real installers. The first command that whyload prints is run exactly as it stands."""

import csv
import functools
import http.server
import json
import os
import random
import shutil
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from environments import CACHE, base_python, conda_create, environment
from judge import WHYLOAD, record
from machine import CHECKOUT, compile_library
from wheels import UV, Shop

MODULES = {
    "pyyaml": "yaml._yaml",
    "lxml": "lxml.etree",
    "pillow": "PIL.Image",
    "pyzmq": "zmq",
    "cffi": "_cffi_backend",
    "h5py": "h5py",
    "shapely": "shapely",
    "regex": "regex",
    "bcrypt": "bcrypt",
    "psutil": "psutil",
    "numexpr": "numexpr",
    "cftime": "cftime",
    "contourpy": "contourpy",
}
# What is installed, what is then done to it, and what is imported.
FAILURES = [
    *((name, "delete", MODULES[name]) for name in ("pyyaml", "pillow", "shapely", "regex", "psutil", "h5py")),
    *((name, "truncate", MODULES[name]) for name in ("lxml", "pyzmq", "cffi", "bcrypt", "numexpr")),
    *((name, "shadow", MODULES[name]) for name in ("pillow", "h5py")),
    *((name, "without numpy", MODULES[name]) for name in ("contourpy", "cftime")),
    ("pynacl", "without cffi", "nacl.secret"),
    ("python-dateutil", "without six", "dateutil.parser"),
    ("regex", "hidden", "regex"),
    ("cftime==1.6.3", "numpy 2", "cftime"),
    ("pandas==2.1.4", "numpy 2", "pandas"),
    ("pyzbar", "system", "pyzbar.pyzbar"),
    ("opencv-python-headless opencv-contrib-python-headless", "without opencv-contrib-python-headless", "cv2.data"),
]


class User:
    """An active environment, and a shell that keeps what is set in it."""

    def __init__(self, top, installer):
        self.top, self.installer, self.prefix = top, installer, top / "env"
        self.python = self.prefix / "bin/python"
        (top / "bin").mkdir(parents=True)
        (top / "bin/whyload").symlink_to(WHYLOAD)
        known = {"uv": UV, "pip": None, "micromamba": shutil.which("micromamba")}
        program = known[installer] if installer in known else environment("installers") / "bin" / installer
        if program:
            (top / "bin" / installer).symlink_to(program)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("CUDA", "LD_", "PYTHON"))}
        self.env |= {
            "HOME": str(top),
            "PATH": f"{self.prefix}/bin:{top}/bin:/usr/bin:/bin",
            "UV_CACHE_DIR": str(top.parent / "uv"),
        }
        self.env |= {"MAMBA_ROOT_PREFIX": str(CACHE / "mamba"), "CONDA_PKGS_DIRS": str(CACHE / "mamba/pkgs")}
        self.env |= {
            "CONDA_CHANNELS": "conda-forge",
            "CONDA_ALWAYS_YES": "true",
            "MAMBA_ALWAYS_YES": "true",
            "UV_PYTHON_DOWNLOADS": "never",
        }

    def shell(self, text, must=False):
        done = subprocess.run(
            ["bash", "-ec", text], env=self.env, cwd=self.top, input="y\n" * 9, capture_output=True, text=True
        )
        assert not (must and done.returncode), text + done.stderr[-800:]
        return done

    def create(self, packages):
        if self.installer in ("pip", "uv"):
            self.shell(f"{UV} venv -p {base_python('3.11')} env; {UV} pip install -p env {packages}", True)
        else:
            conda_create(self.prefix, ["python=3.11", *packages.split()])
        if self.installer == "pip":
            self.shell("python -m ensurepip; sed -i '/^uv = /d' env/pyvenv.cfg", True)

    def fails(self, module, after=""):
        return self.shell(f"{after}\npython -B -c 'import {module}'").returncode != 0

    def first_command(self, module):
        report = json.loads(self.shell(f"whyload --json {module} || true").stdout)
        fixes = [fix for finding in report["findings"] if finding["severity"] != "note" for fix in finding["fixes"]]
        return fixes[0]["command"] if fixes else None

    def importable(self):
        site = next(self.prefix.glob("lib/python3.11/site-packages"))
        names = {path.parent.name for path in site.glob("*/__init__.py")} - {"pip", "setuptools", "wheel"}
        return {name for name in names if not self.fails(name)}

    def native_files(self, module):
        code = f"import {module}; print(open('/proc/self/maps').read())"
        mapped = {
            line[line.index("/") :]
            for line in self.shell(f'python -B -c "{code}"').stdout.splitlines()
            if ".so" in line
        }
        return sorted(
            path for path in map(Path, mapped) if self.prefix in path.parents and "lib-dynload" not in str(path)
        )

    def harm(self, how, module):
        conda = self.installer not in ("pip", "uv")
        if how in ("delete", "truncate"):
            victim = random.Random(module).choice([p for p in self.native_files(module) if "-packages" in str(p)])
            start = victim.read_bytes()[:3000]
            victim.unlink()
            if how == "truncate":
                victim.write_bytes(start)
        elif how == "shadow":
            (self.top / "old").mkdir()
            for name in ("libz.so.1", *(path.name for path in self.native_files(module) if path.name[:3] == "lib")):
                shutil.copyfile(compile_library("", name), self.top / "old" / name)
            self.env["LD_LIBRARY_PATH"] = f"{self.top}/old"
        elif how == "hidden":
            (self.top / "other" / module).mkdir(parents=True)
            (self.top / "other" / module / "__init__.py").write_text("from . import _compiled\nimport _gone\n")
            self.env["PYTHONPATH"] = f"{self.top}/other"
        elif how == "numpy 2":
            self.shell(
                f"{self.installer} install --no-deps -c conda-forge -p ./env numpy=2.1"
                if conda
                else f"{UV} pip install -p env numpy==2.1.3",
                True,
            )
        elif how.startswith("without"):
            self.shell(
                f"{self.installer} remove --force -p ./env {how.split()[1]}"
                if conda
                else f"{UV} pip uninstall -p env {how.split()[1]}",
                True,
            )


def attempt(top, installer, packages, how, module):
    """None where this does not fail, and otherwise what came of the advice."""
    user = User(top, installer)
    if ("opencv" in packages or "==" in packages) and installer not in ("pip", "uv"):
        return None
    user.create(packages)
    user.harm(how, module)
    try:
        if not user.fails(module):
            return None
        worked, command = user.importable(), user.first_command(module)
        if not command or "apt-get" in command:
            return "no command" if not command else None
        failed = user.fails(module, after=command.replace("whyload fix", "whyload fix --yes"))
        return "breaks another" if worked - user.importable() else f"still fails: {command}" if failed else "mended"
    finally:
        shutil.rmtree(user.prefix)


def test_the_first_fix_mends(tmp_path):
    cases = [(installer, *failure) for installer in ("pip", "uv", "micromamba") for failure in FAILURES]
    cases += [(installer, *FAILURES[index]) for installer in ("conda", "mamba") for index in (0, 6, 11, 13)]
    outcomes = {case: attempt(tmp_path / str(number), *case) for number, case in enumerate(cases)}
    count = Counter(outcome.partition(":")[0] for outcome in outcomes.values() if outcome)
    record("first fixes", (dict(count), [item for item in outcomes.items() if item[1] not in (None, "mended")]))
    assert count.total() >= 60 and count["mended"] >= 0.95 * count.total() and not count["breaks another"]


PROJECTS = {
    "uv": ("uv init -q --bare -p {python} .; uv add pynacl", ".venv", "uv sync"),
    "poetry": (
        "poetry init -n --python '>=3.11,<3.12'; poetry config --local virtualenvs.in-project true; "
        "poetry env use {python}; poetry add pynacl",
        ".venv",
        "poetry sync --no-root",
    ),
    "pixi": (
        "pixi init .; sed -i '1a conda-pypi-map = {{}}' pixi.toml; pixi add python=3.11 pynacl",
        ".pixi/envs/default",
        "pixi install",
    ),
}


def project(top, tool):
    user, (start, folder, _) = User(top, tool), PROJECTS[tool]
    user.env["PIXI_TLS_ROOT_CERTS"], user.env["PIXI_HOME"] = "system", f"{top}/../pixi"
    user.shell(start.format(python=base_python("3.11")), True)
    user.prefix = top / folder
    user.env["PATH"] = f"{user.prefix}/bin:{user.env['PATH']}"
    return user


@pytest.mark.parametrize("tool", PROJECTS)
def test_in_a_project_the_fix_outlasts_a_sync(tmp_path, tool):
    user = project(tmp_path / "study", tool)
    user.harm("truncate", "nacl.secret")
    assert user.fails("nacl.secret") and not user.fails("nacl.secret", after=user.first_command("nacl.secret"))
    assert user.fails("yaml") and not user.fails("yaml", after=f"{user.first_command('yaml')}\n{PROJECTS[tool][2]}")


@pytest.mark.parametrize("tool", PROJECTS)
def test_a_project_is_given_the_index_of_a_variant(tmp_path, tool):
    """A local server stands for PyTorch's own."""
    user = project(tmp_path / "study", tool)
    best = json.loads(user.shell("whyload advise torch --json --gpu sm_70 --driver 535.104").stdout)["recommended"]
    address = next(word for word in best["command"].replace('"', " ").split() if word.startswith("https://"))
    version = f"{best['version']}+{address.rpartition('/')[2]}"
    (tmp_path / "index/torch").mkdir(parents=True)
    Shop(tmp_path / "shop").offer(f"torch {version}", folder=tmp_path / "index/torch")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "index")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        user.shell(best["command"].replace(address, f"http://127.0.0.1:{server.server_port}"), True)
        server.shutdown()
    assert user.shell("python -c 'import torch; print(torch.VERSION)'").stdout.strip() == version


PLATFORMS = {
    "linux": "x86_64-manylinux_2_39",
    "arm": "aarch64-manylinux_2_39",
    "windows": "x86_64-pc-windows-msvc",
    "macos": "aarch64-apple-darwin",
}


def resolves(requirement, python, platform):
    target = PLATFORMS[platform]
    if python.startswith("2") or int(python[2:]) < 7:
        # uv knows no Python as old as these.
        name = requirement.partition("[")[0]
        tags = (
            ["win_amd64"]
            if platform == "windows"
            else ["manylinux2014_x86_64", "manylinux2010_x86_64", "manylinux1_x86_64"]
        )
        command = [
            base_python("3.12"),
            "-m",
            "pip",
            "install",
            "--dry-run",
            "--no-deps",
            "--target=none",
            "--only-binary=:all:",
            name,
        ]
        command += [f"--python-version={python}", *(f"--platform={tag}" for tag in tags)]
    else:
        command = [
            UV,
            "pip",
            "compile",
            "-",
            "--python-version",
            python,
            "--python-platform",
            target,
            "-p",
            base_python("3.12"),
        ]
    env = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": "15.0"}
    done = subprocess.run(command, input=requirement, capture_output=True, text=True, env=env)
    return done.returncode == 0 or " ".join(done.stderr.split())[-260:]


def test_every_release_resolves():
    """On each platform, with the newest Python that the row allows. Only PyPI is asked, so a variant is not."""
    lines = [line for line in (CHECKOUT / "data/releases.tsv").read_text().splitlines() if line[0] != "#"]
    jobs = {
        (row["requirement"].partition("+")[0].replace(" ", "\n"), row["python"].partition("-")[2], platform)
        for row in csv.DictReader(lines, delimiter="\t")
        for platform in row["platforms"].split()
        if row["index"] == "-" or (row["index"].startswith("default") and platform != "windows")
    }
    with ThreadPoolExecutor(4) as pool:
        answers = dict(zip(jobs, pool.map(lambda job: resolves(*job), jobs), strict=True))
    record("releases", len(answers))
    failures = sorted(f"{job}: {answer}" for job, answer in answers.items() if answer is not True)
    assert not failures, "\n".join(failures)
