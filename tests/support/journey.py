"""The desktop user's journey with real wheels: put whyload into a broken application's directory and double-click it.

tests/real/test_wine_desktop.py walks it under Wine. As a program, given whyload's path, it walks it on this system with
this Python: in the portable layout on Windows, and in a venv elsewhere.
"""

import compileall
import hashlib
import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from dataclasses import dataclass
from pathlib import Path

NAME = "Мои 程序 ComfyUI"
MAIN = """import importlib.util, os, sys
{imports}
for name in sorted(os.listdir(folder := os.path.join(os.path.dirname(__file__), "custom_nodes"))):
    spec = importlib.util.spec_from_file_location(name, os.path.join(folder, name, "__init__.py"))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
print("all nodes loaded")
"""


@dataclass
class Stack:
    """`installed` goes in with no regard for requirements. `offered` is what the index has besides."""

    installed: str
    offered: str
    main: str
    nodes: dict


SHORT = Stack(
    "pip==25.2 numpy==2.2.6 opencv-python-headless==4.9.0.80",
    "numpy==1.26.4 opencv-python-headless==4.11.0.86 piexif==1.1.3",
    "import numpy",
    {"filters": "import cv2", "save-exif": "import piexif"},
)
FULL = Stack(
    f"{SHORT.installed} torch==2.8.0 torchvision==0.22.1 pillow==11.3.0 filelock fsspec jinja2 markupsafe mpmath==1.3.0 "
    "networkx sympy typing_extensions setuptools",
    f"{SHORT.offered} torchvision==0.23.0",
    "import torch",
    {**SHORT.nodes, "upscale": "import torchvision"},
)


def pip(*words):
    subprocess.run([sys.executable, "-m", "pip", "-q", *map(str, words)], check=True)


def download(stack, wheels, *platform):
    """Gives the wheels that are to be installed."""
    for folder, names in (wheels / "installed", stack.installed), (wheels / "offered", stack.offered):
        if not (folder / ".complete").exists():
            pip("download", "--no-deps", "--only-binary", ":all:", *platform, "-d", folder, *names.split())
            (folder / ".complete").touch()
    return sorted(wheels.glob("installed/*.whl"))


def unpack(wheels, site):
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            # Import libraries are most of torch, and nothing here compiles.
            archive.extractall(site, [name for name in archive.namelist() if not name.endswith((".lib", ".h"))])
    compileall.compile_dir(site / "pip", quiet=2)
    for record in site.glob("*.dist-info/RECORD"):
        lines = record.read_text().splitlines()
        record.with_name("INSTALLER").write_text("pip\n")
        lines.append(f"{record.parent.name}/INSTALLER,,")
        record.write_text("".join(f"{line}\n" for line in lines if (site / line.split(",")[0]).exists()))


def embed(source, home, series):
    """python.org's embeddable layout, from an ordinary installation of this Python's version. Gives site-packages."""
    home.mkdir(parents=True)
    for pattern in (
        "python.exe",
        "python3*.dll",
        "vcruntime*.dll",
        "zlib.dll",
        "DLLs/*.pyd",
        "DLLs/*.dll",
        "Library/bin/*.dll",
    ):
        for file in source.glob(pattern):
            shutil.copy(file, home)
    with zipfile.PyZipFile(home / f"python{series}.zip", "w") as archive:
        for path in (source / "Lib").iterdir():
            wanted = path.name not in ("test", "idlelib", "tkinter", "lib2to3", "turtledemo")
            if wanted and (path.suffix == ".py" or (path / "__init__.py").exists()):
                archive.writepy(path)
    (home / f"python{series}._pth").write_bytes(f"../ComfyUI\r\npython{series}.zip\r\n.\r\nimport site\r\n".encode())
    return home / "Lib/site-packages"


def write_application(app, stack):
    files = {
        "run_nvidia_gpu.bat": ".\\python_embeded\\python.exe -s ComfyUI\\main.py\npause\n",
        "ComfyUI/main.py": MAIN.format(imports=stack.main),
        "ComfyUI/custom_nodes/save-exif/requirements.txt": "numpy\npiexif\n" + "torch==2.1.0\n" * (stack is FULL),
    }
    for name, code in {"plain": "import json", **stack.nodes}.items():
        files[f"ComfyUI/custom_nodes/{name}/__init__.py"] = "from . import nodes\n"
        files[f"ComfyUI/custom_nodes/{name}/nodes.py"] = code + "\n"
    for name, text in files.items():
        (app / name).parent.mkdir(parents=True, exist_ok=True)
        (app / name).write_text(text, newline="\r\n")


def contents(app):
    files = [path for path in app.rglob("*") if path.is_file() and path.name != "whyload-report.txt"]
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}


def printed_commands(text):
    found = re.findall(
        r"(?:^\s+|run: |with: )((?:\.[\\/]|\"?[A-Z]:\\|'?/).* (?:fix|undo|explain|install)\b.*)$", text, re.M
    )
    return list(dict.fromkeys(found))


def walk(app, stack, wheels, start, windows):
    """`start(line, answers, **variables)` runs a line of the system's shell in `app`. `wheels` is as that spells it."""
    whyload, launch = (
        (".\\whyload.exe", "run_nvidia_gpu.bat") if windows else ("./whyload", "venv/bin/python ComfyUI/main.py")
    )
    index = {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": f"{wheels}/installed {wheels}/offered",
        "PYTHONDONTWRITEBYTECODE": "1",
    }

    def say(line, answers="\n", **variables):
        done = start(line, answers, **index | variables)
        print(f"$ {line}\n{done.stdout}", flush=True)
        return done

    # On Linux too, `run` is to work as it does on Windows and macOS.
    watched = say(f"{whyload} run -- {launch}", PYTHONDONTWRITEBYTECODE="", WHYLOAD_WATCHER="0").stdout
    assert "all nodes loaded" not in watched and "error[package-mismatch]" in watched
    before = contents(app)
    fixed = say(whyload, "y\n\n", WHYLOAD_WINDOW="1")
    assert all(re.search(rf"custom_nodes.{name}.* will not", fixed.stdout) for name in stack.nodes)
    assert not re.search(r"custom_nodes.plain.* will not", fixed.stdout)
    assert fixed.returncode == 0 and fixed.stdout.count("[y/N]") == 1 and "Press Enter" in fixed.stdout
    assert "package-mismatch" in (app / "whyload-report.txt").read_text(encoding="utf-8")
    assert "all nodes loaded" in say(launch).stdout
    assert len(list(app.rglob("torch-2.8.0*.dist-info"))) == (stack is FULL)
    assert say(f"{whyload} undo", "y\n").returncode == 0
    after = {path: digest for path, digest in contents(app).items() if path in before or path.suffix != ".pyc"}
    assert after == before, {*after.items()} ^ {*before.items()}
    commands = printed_commands(say(f"{whyload} -v .").stdout + fixed.stdout)
    assert any("pip" in line for line in commands)
    for line in commands:
        assert say(line, "n\n").returncode == 0 or " fix" in line


def main(program):
    top, windows = Path("journey").resolve(), os.name == "nt"
    app, series = top / NAME, "{}{}".format(*sys.version_info)
    if windows:
        site = embed(Path(sys.base_prefix), app / "python_embeded", series)
    else:
        venv.create(app / "venv", symlinks=True)
        site = next(app.glob("venv/lib/*/site-packages"))
    # PyTorch has no version 2.8.0 for a Mac with an Intel processor, and on Linux it needs gigabytes of CUDA.
    stack = FULL if windows or (sys.platform == "darwin" and os.uname().machine == "arm64") else SHORT
    unpack(download(stack, top / "wheels"), site)
    write_application(app, stack)
    shutil.copy(program, app / ("whyload.exe" if windows else "whyload"))
    (app / ("whyload.exe" if windows else "whyload")).chmod(0o755)

    def start(line, answers, **variables):
        streams = {"input": answers, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        env = os.environ | variables
        return subprocess.run(line, shell=True, cwd=app, env=env, encoding="utf-8", errors="replace", **streams)

    sys.stdout.reconfigure(encoding="utf-8")
    walk(app, stack, (top / "wheels").as_uri(), start, windows)


if __name__ == "__main__":
    main(sys.argv[1])
