"""Records the skeletons of the real wheels in a stack of tests/skeletons/stacks.toml, which it installs with uv.

python3 tools/skeleton STACK…
"""

import argparse
import json
import re
import sys
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parents[2] / "tests/support"))

from environment import Environment  # noqa: E402
from imports import Imports  # noqa: E402
from real_stacks import installed  # noqa: E402
from record import listing, skeleton  # noqa: E402
from skeletons import SKELETONS, STACKS  # noqa: E402

WIDTH = 120


def key_text(key):
    return key if re.fullmatch(r"[\w-]+", key, re.A) else json.dumps(key)


def value_text(value, room=WIDTH):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key_text(key)} = {value_text(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    items = [value_text(item) for item in value]
    line = f"[{', '.join(items)}]"
    return line if len(line) <= room else "[\n" + "".join(f"  {item},\n" for item in items) + "]"


def fields(table, prefix=""):
    """One fact to a line, so that two versions of a wheel can be compared."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from fields(value, f"{prefix}{key_text(key)}.")
        else:
            yield f"{prefix}{key_text(key)} = {value_text(value, WIDTH - len(prefix + key) - 3)}\n"


def document(facts):
    text = "# Recorded by tools/skeleton.\n" + "".join(
        fields({k: v for k, v in facts.items() if not isinstance(v, dict)})
    )
    for kind, files in facts.items():
        for path, table in files.items() if isinstance(files, dict) else ():
            text += f"\n[{kind}.{key_text(path)}]\n" + "".join(fields(table))
    return text


def record(name, python):
    """A wheel that many stacks share is kept as the first one recorded it."""
    environment = Environment(python, STACKS[name])
    imports = Imports(environment, STACKS[name]["imports"].split())
    for wheel in environment.chosen:
        path = SKELETONS / f"wheels/{wheel.title}.toml"
        if not path.exists() or f'stack = "{name}"\n' in path.read_text():
            path.write_text(document({"stack": name} | skeleton(environment, imports, wheel)))
    (SKELETONS / f"stacks/{name}.toml").write_text(document(listing(environment)))
    for module, error in imports.observed["failures"].items():
        print(f"{name}: `import {module}` stopped early, and so does its record: {error}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stacks", nargs="+", choices=STACKS, metavar="STACK")
    parser.add_argument("--python", type=Path, help="an environment that holds the stack already")
    arguments = parser.parse_args()
    for name in arguments.stacks:
        record(name, arguments.python or installed(name))


main()
