"""The right cause when popular packages are broken on purpose."""

import os
import random
import shutil
from collections import Counter
from pathlib import Path

from judge import WHYLOAD, changed, findings, record
from machine import compile_library
from test_corpus import packages

MUTATIONS = int(os.environ.get("WHYLOAD_MUTATIONS", 200))


def mutate(kind, path, home):
    """What takes the file's place, the variables to set, and the codes that name the cause."""
    if kind == "move":
        (home / "lib").mkdir(exist_ok=True)
        shutil.copy(path, home / "lib")
    if kind in ("delete", "move"):
        return None, {}, {"package-damaged"}
    if kind == "truncate":
        return path.read_bytes()[:2000], {}, {"library-unusable"}
    older = compile_library("", path.name).read_bytes()
    if kind == "replace":
        return older, {}, {"symbol-missing", "symbol-version-missing", "package-damaged"}
    (home / "shadow.so").write_bytes(older)
    return path.read_bytes(), {"LD_PRELOAD": str(home / "shadow.so")}, {"library-shadowed"}


def test_mutations(tmp_path):
    victims = []
    for real, module in packages(tmp_path):
        objects = real.report(module)["objects"]
        needed = [
            Path(os.path.normpath(o["path"]))
            for o in objects
            if o["when"] == "import" and o["via"] in ("RPATH", "RUNPATH")
        ]
        needed = [path for path in needed if real.site in path.parents and path.stat().st_size < 40 << 20]
        victims += [(real, module, needed)] if needed else []
    rng, count, wrong = random.Random(1), Counter(), []
    while count["broken"] < MUTATIONS:
        real, module, needed = rng.choice(victims)
        kind, path = rng.choice(["delete", "move", "truncate", "replace", "shadow"]), rng.choice(needed)
        content, env, causes = mutate(kind, path, tmp_path)
        with changed(path, content):
            fails, errors = real.load(module, env=env)[0].returncode != 0, findings(real.report(module, env=env))
            for fix in errors[0]["fixes"] if fails and errors else []:
                if not fix["verified"]:
                    continue
                command = fix["command"].replace("whyload fix", f"{WHYLOAD} fix --yes")
                mended = real.start("bash", "-c", f"{command} && {real.python} -c 'import {module}'", env=env)
                assert real.whyload("undo").returncode == 0 and mended.returncode == 0, (module, kind, path)
                count["fixed"] += 1
        shutil.rmtree(tmp_path / "lib", ignore_errors=True)
        assert fails or not errors, (module, kind, path)
        count.update(broken=fails, harmless=not fails)
        if fails and not (errors and errors[0]["code"] in causes):
            wrong.append((module, kind, path.name, errors and errors[0]["code"]))
    record("mutations", (dict(count), wrong))
    assert len(wrong) <= 0.02 * count["broken"]
