"""Today's version of packages drawn at random, most of them pure Python, with the real import as the judge.

Each is installed alone. Its first module is tried, and one other at random. To measure whyload on packages that it was
not tuned on, draw sweep.txt again.
"""

import csv
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from drawn import Drawn
from environments import base_python
from judge import Real, findings, record

LISTED = [line for line in Path(__file__).with_name("sweep.txt").read_text().splitlines() if line[0] != "#"]
NAMES = os.environ.get("WHYLOAD_ONLY", "").split() or LISTED
NOT_FOR_USERS = re.compile(r"_|(tests?|testing|conftest|setup|examples?|docs?|benchmarks?|scripts)$")
# An import may start a server or wait for one.
CONFINED = ("timeout", "60", "bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent")
TIMED_OUT = 124


def why_not(name):
    """Other groups have the packages that bring gigabytes with them."""
    command = ["uv", "pip", "compile", "-q", "--only-binary", ":all:", "--python", base_python("3.12"), "-"]
    done = subprocess.run(command, input=name, capture_output=True, text=True)
    return "no wheel" if done.returncode else "large" if re.search(r"(?m)^(nvidia-|tensorflow==)", done.stdout) else ""


def modules_of(site, name):
    def key(text):
        return re.sub(r"[-_.]+", "_", text.lower())

    records = [path / "RECORD" for path in site.glob("*.dist-info") if key(path.stem.rpartition("-")[0]) == key(name)]
    files = [row[0] for path in records for row in csv.reader(path.read_text().splitlines()) if row]
    found = {tuple(file[:-3].removesuffix("/__init__").split("/")) for file in files if file.endswith(".py")}
    public = [parts for parts in found if all(part.isidentifier() and not NOT_FOR_USERS.match(part) for part in parts)]
    modules = [".".join(parts) for parts in sorted(public, key=lambda parts: (len(parts), parts))]
    return modules[:1] + random.Random(name).sample(modules[1:], min(1, len(modules[1:])))


def judged(name, home):
    if reason := why_not(name):
        yield reason, name
        return
    package = Drawn("sweep", "pypi", name)
    real = Real(name, home, {"PATH": f"{package.prefix}/bin:/usr/bin:/bin"}, package.install(), CONFINED)
    for module in modules_of(real.site, name):
        done, report = real.start(real.python, "-c", f"import {module}"), real.report("check", module)
        said = [(finding["code"], finding["message"]) for finding in findings(report, "error", "warning")][:1]
        if done.returncode == TIMED_OUT:
            outcome = "slow"
        elif done.returncode:
            outcome = "named" if findings(report) else "fails, warned" if said else "fails, missed"
        else:
            outcome = "false error" if findings(report) else "works, warned" if said else "works"
        yield outcome, name, module, said, done.stderr.strip().rpartition("\n")[2][:170]
    shutil.rmtree(package.prefix)


def test_sweep(tmp_path):
    results = [result for name in NAMES for result in judged(name, tmp_path)]
    count = Counter(result[0] for result in results)
    record("sweep", dict(count))
    record("misses", "".join(f"\n  {result}" for result in sorted(results) if "," in result[0] or "false" in result[0]))
    assert count["works"] and not count["false error"]
    assert count["works, warned"] <= 0.02 * count["works"]
    assert count["named"] >= 0.85 * (count["named"] + count["fails, warned"] + count["fails, missed"])
