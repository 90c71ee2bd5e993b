"""Rebuilds environments of real wheels from their skeletons. tests/skeletons/README.md describes the files."""

import base64
import fnmatch
import functools
import hashlib
import json
import os
import re
import sys
import tomllib
from collections import defaultdict

from elf_writer import shared_object
from machine import CHECKOUT, SERIES, Machine

SKELETONS = CHECKOUT / "tests/skeletons"
STACKS = tomllib.loads((SKELETONS / "stacks.toml").read_text())
ABI = f"{sys.version_info.major}{sys.version_info.minor}"
# The machine has every library that the wheels leave to it, except these, which a stack or a case must ask for.
NOT_ON_MACHINE = re.compile(r"lib(cu(?!ps)|nv|nccl|av|sw|mpi|torch|c10|python|sycl|ze_|onnx|mlx)|ld-linux")


@functools.cache
def recorded(name):
    """Skeletons are recorded under one Python, and rebuilt for the Python that runs the tests."""
    text = (SKELETONS / f"{name}.toml").read_text()
    own = re.search(r'^tags = \[\s*"cp(\d+)-cp', text, re.M)
    return tomllib.loads(re.sub(rf"\b(cpython-|cp){own[1]}\b", rf"\g<1>{ABI}", text) if own else text)


def edited(wheel, edit):
    natives = wheel.get("natives", {})
    changes = {path: facts for pattern, facts in edit.items() for path in fnmatch.filter(natives, pattern)}
    natives = {
        changes.get(path, {}).get("path", path): facts | changes.get(path, {}) for path, facts in natives.items()
    }
    return wheel | {"natives": natives}


def step_lines(step, path, is_module):
    if "open" in step:
        target = os.path.relpath(step["open"], os.path.dirname(path) or ".")
        name = f"os.path.join(os.path.dirname(__file__), {target!r})" if "/" in step["open"] else repr(step["open"])
        lines = [f"ctypes.CDLL({name}{', ctypes.RTLD_GLOBAL' * step.get('global', False)})"]
    else:
        module = step["import"]
        while module and not is_module(module):  # the other wheel's skeleton may end higher up
            module = module.rpartition(".")[0]
        lines = [f"import {module}" if module else "pass"]
        if step.get("global"):
            lines = ["sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW)", *lines, "sys.setdlopenflags(os.RTLD_NOW)"]
    return ["try:", *indented(lines), "except Exception:", "    pass"] if step.get("caught") else lines


def indented(lines):
    return [f"    {line}" for line in lines]


def literal_line(fact):
    if isinstance(fact, str):
        return repr(fact)
    return fact.get("test") or (f"{fact['set']} = {fact['to']}" if "set" in fact else f"{fact['call']}({fact['with']})")


def module_text(path, facts, is_module):
    """A function does its recorded steps and returns. Its literals follow, where they can be read and never run."""
    steps = facts.get("steps", [])
    lines = ["import ctypes, os, sys", *(f"{name} = {value}" for name, value in facts.get("values", {}).items())]
    lines += [f"# {text}" for text in facts.get("holds", [])]
    lines += [f"{name} = object()" for name in facts.get("names", [])]
    for name, literals in facts.get("functions", {}).items():
        body = [line for step in steps if step.get("in") == name for line in step_lines(step, path, is_module)]
        lines += [f"def {name}(*given, **named):", *indented([*body, "return", *map(literal_line, literals)])]
    for step in steps:
        call = f"{step.get('in')}()"
        lines += step_lines(step, path, is_module) if "in" not in step else [call] * (call not in lines)
    # The names of a stand-in are not those of the real module, so it must not be taken to lack any.
    return "\n".join([*lines, "globals().update(vars(sys))", ""])


def wheel_files(wheel, defines, is_module):
    for path in wheel.get("files", []):
        yield path, module_text(path, {}, is_module) if path.endswith(".py") else path
    for path, facts in wheel.get("modules", {}).items():
        yield path, module_text(path, facts, is_module)
    for path, values in wheel.get("headers", {}).items():
        yield path, "".join(f"#define {name} {value}\n" for name, value in values.items())
    for path, values in wheel.get("json", {}).items():
        yield path, json.dumps(values, indent=2)
    for path, facts in wheel.get("natives", {}).items():
        yield path, shared_object(facts, sorted(defines[os.path.basename(path)]))


class Rebuilt(Machine):
    """A machine of its own, so that no toolkit or library of this one changes the answer."""

    def __init__(self, top):
        super().__init__(top, rooted=True)
        self.defines = defaultdict(set)
        for module in "ctypes/__init__.py", "ctypes/util.py":
            self.write(f"usr/lib/{SERIES}/{module}", "globals().update({})\n")
        for program in "gcc", "g++", "c++", "ninja":
            write(f"{top}/usr/bin/{program}", shared_object({"program": True}))
        for header in "Python.h", "pyconfig.h":
            self.write(f"usr/include/{SERIES}/{header}", "")
        self.write("usr/include/stdlib.h", "")

    def provide(self, libraries):
        """Gives the files that it has added. They define what the installed wheels use."""
        absent = [name for name in libraries.split() if not self.path(f"usr/lib/{name}").exists()]
        return [
            self.write(f"usr/lib/{name}", shared_object({"soname": name}, sorted(self.defines[name])))
            for name in absent
        ]

    def add_toolkit(self, version):
        banner = f"Cuda compilation tools, release {version}, V{version}.88"
        for program in "nvcc", "ptxas":
            write(f"{self.top}/usr/local/cuda/bin/{program}", shared_object({"program": True, "strings": [banner]}))
        for header in "cuda_runtime.h", "cusparse.h", "cublas_v2.h", "cusolverDn.h":
            self.write(f"usr/local/cuda/include/{header}", "")
        self.write("usr/local/cuda/lib64/libcudart.so", shared_object({}))
        self.write("usr/local/cuda/version.json", json.dumps({"cuda": {"version": version}}))

    def add_stack(self, name, edit=None, only=None):
        """`edit` gives other facts for the native files that match each pattern. `only` names one wheel."""
        listing = recorded(f"stacks/{name}")
        wheels = [edited(recorded(f"wheels/{title}"), edit or {}) for title in listing["wheels"]]
        self.add_wheels([wheel for wheel in wheels if only in (None, wheel["name"].replace("-", "_"))])
        for line in listing["others"]:
            self.install(dict(zip(("name", "version"), line.split("=="), strict=True)), [])
        self.provide(STACKS[name].get("system", ""))
        for path in self.path("venv/lib").glob("*.so*") if "conda" in STACKS[name] else ():
            self.add(f"usr/lib/{path.name}", {"link": f"/venv/lib/{path.name}"})  # conda's Python has an RPATH
        if "toolkit" in STACKS[name]:
            self.add_toolkit(STACKS[name]["toolkit"])
        return self

    def add_wheels(self, wheels):
        modules = set()
        for wheel in wheels:
            for facts in wheel.get("natives", {}).values():
                for library, words in facts.get("uses", {}).items():
                    self.defines[library].update(words.split())
            for path in [*wheel.get("files", []), *wheel.get("modules", {}), *wheel.get("natives", {})]:
                modules.add(path.partition(".")[0].removesuffix("/__init__").replace("/", "."))
        for wheel in wheels:
            self.install(wheel, wheel_files(wheel, self.defines, modules.__contains__))
        natives = {os.path.basename(path): facts for wheel in wheels for path, facts in wheel["natives"].items()}
        needs = {need for facts in natives.values() for need in facts.get("needs", "").split()}
        needs -= {*natives, *(facts.get("soname") for facts in natives.values())}
        self.provide(" ".join(name for name in needs if not NOT_ON_MACHINE.match(name)))

    def install(self, wheel, files):
        info, record = f"{wheel['name'].replace('-', '_')}-{wheel['version']}.dist-info", ""
        head = f"Metadata-Version: 2.1\nName: {wheel['name']}\nVersion: {wheel['version']}\n"
        metadata = {
            f"{info}/METADATA": head + "".join(f"Requires-Dist: {line}\n" for line in wheel.get("requires", []))
        }
        if "tags" in wheel:
            metadata[f"{info}/WHEEL"] = "Wheel-Version: 1.0\n" + "".join(f"Tag: {tag}\n" for tag in wheel["tags"])
        for name, content in [*files, *metadata.items()]:
            data = content if isinstance(content, bytes) else content.encode()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record += f"{name},sha256={digest},{len(data)}\n"
            write(os.path.normpath(f"{self.site}/{name}"), data)
        write(f"{self.site}/{info}/RECORD", f"{record}{info}/RECORD,,\n".encode())


def write(path, data):
    """Thousands of files are written in a run, and pathlib would double the time."""
    try:
        file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o755)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path))
        return write(path, data)
    os.write(file, data)
    os.close(file)
