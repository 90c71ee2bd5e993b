"""`install` and `advise` on real packages.

WHYLOAD_ADDITIONS limits how many packages are added to each stack. WHYLOAD_REQUIREMENTS names a directory of projects'
requirements files; they are not ours to keep here.
"""

import os
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from additions import STACKS, build, clone, with_pip, with_whyload
from environments import CACHE
from judge import WHYLOAD, record
from requirement_files import MACHINES, advised


@pytest.fixture
def top(monkeypatch):
    """Wheels are linked from uv's cache, so all of it lies on one file system."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setenv("UV_CACHE_DIR", f"{folder}/uv")
        yield Path(folder)


def broken(results):
    return [package for package, result in results.items() if result["failures"].keys() - {"new"}]


@pytest.mark.parametrize("installer", STACKS)
def test_one_more_package_breaks_nothing(top, installer):
    stack, base, prefix = STACKS[installer], top / "base", top / "env"
    build(base, stack)
    packages = stack.additions.split()[: int(os.environ.get("WHYLOAD_ADDITIONS", 100))]
    ours = {package: with_whyload(WHYLOAD, clone(base, prefix), stack, package) for package in packages}
    plain = {package: with_pip(clone(base, prefix), package) for package in packages}
    refused = [package for package, result in ours.items() if not result["changed"]]
    record(f"additions, {installer}", {"tried": len(packages), "refused": refused, "pip breaks": broken(plain)})
    assert {package: result["failures"] for package, result in ours.items() if result["failures"]} == {}
    assert all(result["restored"] for result in ours.values()) and len(refused) <= len(packages) / 3


@pytest.mark.parametrize("machine", MACHINES)
def test_the_file_that_advise_writes_installs_and_passes(top, machine):
    if "WHYLOAD_REQUIREMENTS" not in os.environ:
        pytest.skip("WHYLOAD_REQUIREMENTS is not set")
    files = sorted(Path(os.environ["WHYLOAD_REQUIREMENTS"]).resolve().glob("*.txt"))
    outcomes = {file.stem: advised(WHYLOAD, top / "env", file, machine)["outcome"] for file in files}
    record(f"requirements, {machine}", (dict(Counter(outcomes.values())), outcomes))
    assert "passes" in outcomes.values() and set(outcomes.values()) <= {"passes", "refused", "other index"}
