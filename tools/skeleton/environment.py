"""An installed stack: its wheels, and which of their files and names whyload reads."""

import functools
import importlib.metadata
import json
import os
import re
from pathlib import Path
from types import SimpleNamespace

import native
import source
from machine import CHECKOUT
from real_stacks import site_of
from skeletons import STACKS

# Wheels that get a skeleton without being asked for. Any other is listed by name and version alone.
ALWAYS = re.compile(r"(nvidia-(?!ml-py)|cuda-(bindings|pathfinder|core|toolkit)|jax).*|numpy|torch|triton")
CONTAINS = r"""contains: \{"?([^:"]+)"?: ("[^"]*"|'[^']*'|[^}]+)\}"""
READ = {pattern: words.split() for stack in STACKS.values() for pattern, words in stack.get("read", {}).items()}


def key_of(name):
    return re.sub(r"[-_.]+", "-", name).lower()


@functools.cache
def package_text(top):
    """The package files for a top-level module, without their comments and tests."""
    text = "".join(path.read_text() for path in (CHECKOUT / "data/packages").glob(f"{top}.*yaml"))
    return re.sub(r"^tests:\n(  .*\n|\n)*|#.*", "", text, flags=re.M)


@functools.cache
def package_words(top):
    """Its names, and its paths as patterns from the site directory."""
    words = set(re.findall(r"[\w./*+-]*\w[\w./*+-]*", re.sub(r"\{[\w.]+\}", "*", package_text(top))))
    paths = [os.path.normpath(f"{top}/{word}") for word in words if re.search(r"\.(py|json|h|bc|txt|xml|icd)$", word)]
    return sorted(word for word in words if re.fullmatch(r"\w+\*?", word)), paths


class Wheel:
    def __init__(self, distribution, site):
        self.distribution, self.key = distribution, key_of(distribution.name)
        self.title = f"{self.key}-{distribution.version}"
        listed = (line.rsplit(",", 2)[0] for line in (distribution.read_text("RECORD") or "").splitlines())
        self.files = {
            os.path.normpath(path) for path in listed if not path.endswith(".pyc") and ".dist-info/" not in path
        }
        self.site = site

    @functools.cached_property
    def natives(self):
        candidates = (path for path in sorted(self.files) if re.search(r"\.so(\.|$)|bin/[\w-]+$", path))
        return [path for path in candidates if (self.site / path).is_file() and native.is_elf(self.site / path)]


class CondaLibraries(Wheel):
    """A conda package of libraries, taken for a wheel that installs into the environment's lib directory."""

    def __init__(self, record, site):
        facts = json.loads(record.read_text())
        self.key, self.site = key_of(facts["name"]), site
        self.title = f"{facts['name']}-{facts['version']}-{facts['build']}"
        self.distribution = SimpleNamespace(
            name=facts["name"], version=facts["version"], requires=[], read_text=lambda _: ""
        )
        self.files = {f"../../{path[4:]}" for path in facts["files"] if re.fullmatch(r"lib/[^/]+", path)}


class Environment:
    def __init__(self, python, stack):
        self.python, self.stack = python.parent.resolve() / python.name, stack
        self.site = site_of(python)
        self.wheels = [Wheel(found, self.site) for found in importlib.metadata.distributions(path=[str(self.site)])]
        for name in stack.get("record", "").split():
            records = self.site.parents[2].glob(f"conda-meta/{name}-[0-9]*.json")
            self.wheels += [CondaLibraries(record, self.site) for record in records]
        self.wheels.sort(key=lambda wheel: wheel.key)
        self.owners = {path: wheel for wheel in self.wheels for path in wheel.files}
        self.by_name = {Path(path).name: path for wheel in self.wheels for path in wheel.natives}
        self.elf = functools.cache(lambda path: native.Elf(self.site / path))
        self.relative = functools.cache(lambda path: os.path.relpath(path, self.site))
        self.chosen = self.choose()

    def library(self, name):
        return self.elf(self.by_name[name]) if name in self.by_name else None

    def choose(self):
        """The wheels that the stack names, and those whose libraries these need."""
        words = " ".join(self.stack.get(key, "") for key in ("install", "record", "conda")).split()
        named = {key_of(re.match(r"[\w.-]*", word)[0]) for word in words} - set(self.stack.get("omit", "").split())
        chosen = [wheel for wheel in self.wheels if wheel.key in named or ALWAYS.fullmatch(wheel.key)]
        for wheel in chosen:
            needs = {need for path in wheel.natives for need in self.elf(path).tagged(1)}
            for need in sorted(needs & self.by_name.keys() - {Path(path).name for path in wheel.natives}):
                if self.owners[self.by_name[need]] not in chosen:
                    chosen.append(self.owners[self.by_name[need]])
        return sorted(chosen, key=lambda wheel: wheel.key)

    def is_read(self, path):
        return source.matches(path, [*READ, *package_words(path.partition("/")[0])[1]])

    def is_opened(self, path):
        top = path.partition("/")[0]
        return source.matches(path, [f"{top}/{word}" for word in re.findall(r"[\w./*-]+\.so\b", package_text(top))])

    def hooked(self, path):
        return re.findall(r"at: *call (?:[\w.]+\.)?(\w+)", package_text(path.partition("/")[0]))

    def words_for(self, path):
        """The names whose values and literals are wanted from this file."""
        top = path.partition("/")[0]
        asked = [word for pattern in READ if source.matches(path, [pattern]) for word in READ[pattern]]
        return asked + (package_words(top)[0] if source.matches(path, package_words(top)[1]) else self.hooked(path))

    def texts_for(self, path):
        """What the package files look for in this file, or in one that a placeholder names."""
        found = re.findall(CONTAINS, package_text(re.split(r"[/.]", path)[0]))
        names = [(re.sub(r"\{[\w.]+\}", "*", file), text.strip("\"'")) for file, text in found]
        return [text for name, text in names if source.matches(path, [f"*{name.lstrip('.')}"]) and "\\" not in text]
