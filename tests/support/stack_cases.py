"""The cases of tests/skeletons/cases.toml, which hold alike for a rebuilt stack and for its real wheels."""

import contextlib
import json
import os
import re
import tomllib

from machine import CHECKOUT, codes
from skeletons import SKELETONS, STACKS

CASES = tomllib.loads((SKELETONS / "cases.toml").read_text())
FITTING = {"gpu": "A100", "driver": "580.65.06"}


def cases_of(stack):
    first = STACKS[stack]["imports"].split()[0]
    return [FITTING | {"check": "main.py" if "script" in case else first} | case for case in CASES[stack]]


def module_of(case):
    """The name of the package file that the case is about."""
    name = re.search(r"(?:import|from) ([\w.]+)", case["script"])[1] if "script" in case else case["check"]
    return name if (CHECKOUT / f"data/packages/{name}.yaml").exists() else name.partition(".")[0]


def is_healthy(case):
    return case.get("healthy", not case.get("errors") and not case.get("warnings"))


def is_made_up(case):
    """No real wheel is so, or none that could be had."""
    return "edit" in case or "beside" in case


def options(case):
    return [word for key in FITTING if case[key] for word in (f"--{key}", case[key])]


def files_of(site, distribution):
    (info,) = (
        path for path in site.glob("*.dist-info") if path.name.lower().startswith(distribution.replace("-", "_") + "-")
    )
    listed = [line.split(",")[0] for line in (info / "RECORD").read_text().splitlines()]
    tops = {name.split("/")[0] for name in listed} - {"..", "__pycache__"}
    others = "".join((other / "RECORD").read_text() for other in site.glob("*.dist-info") if other != info)
    tops = {top for top in tops if f"\n{top}/" not in f"\n{others}" and top != "nvidia"}
    rest = [name for name in listed if name.split("/")[0] not in tops and f"\n{name}," not in f"\n{others}"]
    return [site / name for name in [*tops, *rest]]


@contextlib.contextmanager
def changed(site, case, aside, more=()):
    """Moves out what the case does without, and back. `aside` is a directory on the same file system."""
    paths = [path for pattern in case.get("remove", "").split() for path in site.glob(pattern)]
    assert paths or "remove" not in case, case
    paths += [path for name in case.get("uninstall", "").split() for path in files_of(site, name) if path.exists()]
    moves = [(path, aside / str(number)) for number, path in enumerate([*paths, *more])]
    aside.mkdir(exist_ok=True)
    try:
        for path, place in moves:
            path.rename(place)
        yield
    finally:
        for path, place in moves:
            if os.path.lexists(place):
                place.rename(path)


def differences(case, report):
    found = [finding for finding in report["findings"] if finding["severity"] != "note"]
    wrong = [f"no {text!r}" for text in case.get("mentions", []) if text not in json.dumps(found)]
    for severity in "error", "warning":
        wanted = sorted(case.get(f"{severity}s", "").split())
        if wanted != ["*"] and sorted(set(codes(report, severity))) != wanted:
            wrong.append(f"{severity}s {codes(report, severity)}")
    if "verdict" in case and report["checked"][0].get("gpu") != case["verdict"]:
        wrong.append(f"verdict {report['checked'][0].get('gpu')}")
    return [f"{case}: {', '.join(wrong)}: {[finding['message'] for finding in found]}"] if wrong else []
