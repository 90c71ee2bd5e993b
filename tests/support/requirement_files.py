"""A project's requirements file, through `whyload advise -o`, the installer and `whyload --all`."""

import json
import shutil
import time

from additions import run
from environments import base_python
from wheels import UV

MACHINES = {
    "GTX-1080": ("--gpu", "GTX 1080", "--driver", "570.86"),
    "A100": ("--gpu", "A100", "--driver", "535.183"),
    "RTX-5090": ("--gpu", "RTX 5090", "--driver", "580.65"),
}


def advised(whyload, prefix, file, machine, *options):
    """`outcome` is passes, refused, other index, or what is wrong with the written file."""
    shutil.rmtree(prefix, ignore_errors=True)
    assert run(UV, "venv", "-p", base_python("3.11"), prefix).returncode == 0
    if any("://" in line.partition("#")[0] for line in file.read_text().splitlines()):
        return {"outcome": "other index", "said": ""}
    chosen, where, start = prefix / "chosen.txt", ("--python", prefix, *MACHINES[machine]), time.monotonic()
    done = run(whyload, "advise", "-r", file, "-o", chosen, *where, *options)
    result = {"seconds": round(time.monotonic() - start), "said": done.stdout + done.stderr}
    if done.returncode:
        return result | {"outcome": "refused"}
    result["chosen"] = chosen.read_text()
    if "://" in result["chosen"]:
        return result | {"outcome": "other index"}
    done = run(UV, "pip", "install", "-p", prefix, "-r", chosen)
    if done.returncode:
        return result | {"outcome": "does not install", "errors": [done.stderr[-600:]]}
    report = json.loads(run(whyload, "--all", "--json", *where).stdout)
    errors = [f"{each['code']}: {each['message']}" for each in report["findings"] if each["severity"] == "error"]
    return result | {"outcome": "passes" if report["ok"] else "fails the check", "errors": errors}
