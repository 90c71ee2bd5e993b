from pathlib import Path

import tomllib
from machine import Machine

PATHS = sorted((Path(__file__).parents[1] / "scenarios").glob("*.toml"))
FILES = [tomllib.loads(path.read_text("utf-8")) for path in PATHS]
TABLES = {name: table for tables in FILES for name, table in tables.items()}
assert len(TABLES) == sum(map(len, FILES)), "two files have a table of the same name"


def resolve(name):
    """A scenario with all that it takes `from` others."""
    merged = {}
    for table in [*map(resolve, TABLES[name].get("from", [])), TABLES[name]]:
        for key, value in table.items():
            merged[key] = {**merged.get(key, {}), **value} if isinstance(value, dict) else value
    return merged


SCENARIOS = {name: resolve(name) for name in TABLES if not name.startswith("_")}


def machine_for(top, name):
    scenario = resolve(name)
    return Machine(top, scenario.get("rooted", False)).build(scenario)
