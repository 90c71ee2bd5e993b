"""Random small environments, with `fix` and `undo` killed at random points, and the user at work in between.

A round is one history of the user's and one `undo`. Each `fix` serves several, from copies of what it left.
WHYLOAD_ROUNDS sets how many there are at most: a `fix` that leaves nothing to undo gets only one.
"""

import base64
import csv
import hashlib
import operator
import os
import random
import re
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from machine import WHYLOAD, library_bytes
from wheels import Shop

NAMES = ["p0", "p1", "p2", "p3", "p4"]
ROUNDS_A_FIX = 20
NEVER = ("mount", 1)  # a call that whyload does not make
FIRST = int(os.environ.get("WHYLOAD_FIRST_ROUND", "0")) // ROUNDS_A_FIX
FIXES = int(os.environ.get("WHYLOAD_ROUNDS", "100")) // ROUNDS_A_FIX
# Each import has a process of its own, so that none leans on another.
IMPORTABLE = """
import os, sys
for name in sys.argv[1:]:
    if not os.fork():
        try: __import__(name)
        except Exception: os._exit(1)
        os._exit(0)
    if not os.wait()[1]: print(name)
"""


def some_release(pick, name, version):
    """It uses earlier packages, declared or not, and may share a file with any other."""
    source, requires = [f"VERSION = {version}"], []
    for other in pick.sample(NAMES[: NAMES.index(name)], pick.randint(0, min(2, NAMES.index(name)))):
        bound = pick.choice(["", "", "", ">=2", "<=2", "<3", "!=1"])
        requires += [other + bound] * (pick.random() < 0.7)
        source += [f"import {other}"] + [f"assert {other}.VERSION {bound}"] * bool(bound)
    files = {f"{name}/__init__.py": "\n".join(source), f"{name}/part{pick.randint(0, 1)}/__init__.py": f"# {version}"}
    if pick.random() < 0.3:
        files[f"shared/{pick.choice('ab')}.txt"] = name
    if pick.random() < 0.3:
        files["{info}/entry_points.txt"] = f"[console_scripts]\n{pick.choice([name, 'tool'])} = {name}:main\n"
    return files, requires


def some_environment(pick, top):
    shop = Shop(top, pick.choice(["pip"] + ["uv"] * 5))
    for name in NAMES:
        for version in 1, 2, 3:
            shop.offer(f"{name} {version}", *some_release(pick, name, version))
    installed = [f"{name}=={pick.choice([1, 1, 2, 3])}" for name in NAMES if pick.random() < 0.75]
    core = library_bytes("_core.so", {"needs": ["libzork.so.1"], "rpath": "$ORIGIN"})
    files = {"app/__init__.py": "import addon\nfrom . import _core", "app/_core.so": core}
    fault = pick.choice(["none", "none", "off the path", "lost"])
    if fault == "off the path":
        shop.add("home/zork/lib/libzork.so.1", {})
    else:
        files["app/libzork.so.1"] = library_bytes("libzork.so.1", {})
    wanted = pick.sample(NAMES, 2)
    shop.offer("app 1", files, ["addon"])
    shop.offer(
        "addon 1", {"addon.py": f"import {', '.join(wanted)}"}, [n + pick.choice(["", ">=2", "==2"]) for n in wanted]
    )
    shop.put("app", *installed)
    if fault == "lost":
        shop.path("site/app/libzork.so.1").unlink()
    return shop


def importable(shop):
    return set(shop.start(shop.python, "-c", IMPORTABLE, "app", *NAMES).stdout.split())


def killed_somewhere(pick, shop, points, *words):
    call, most = pick.choice(points)
    harm = ["strace", "-e", f"trace={call}", "-e", f"inject={call}:signal=KILL:when={pick.randint(1, most)}"]
    env = {"ASAN_OPTIONS": "detect_leaks=0", "TMPDIR": str(shop.top)}
    done = shop.start(*harm, WHYLOAD, "--python", shop.python, *words, env=env)
    return None if "killed by SIGKILL" in done.stderr else done.returncode


def digest(data):
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def records(shop):
    """For each .dist-info with a list of files: their paths and digests."""
    return {
        record.parent.name.removesuffix(".dist-info"): {
            os.path.normpath(shop.site / row[0]): row[1] for row in csv.reader(record.read_text().splitlines())
        }
        for record in shop.site.glob("*.dist-info/RECORD")
    }


def faults(shop):
    """Files that are missing or of another version, strays, and packages that are there twice."""
    found, listed = set(), records(shop)
    for title, files in listed.items():
        for path, wanted in files.items():
            # Of a file that two packages share, only one can be right.
            if wanted and "/shared/" not in path and not path.endswith("/tool"):
                data = Path(path).read_bytes() if os.path.exists(path) else None
                if data is None or digest(re.sub(rb"\n# mine \d+", b"", data)) != wanted:
                    found.add((title, path))
    everything = {path for files in listed.values() for path in files}
    for path in map(str, [*shop.site.glob("p?/**/*.py"), *shop.site.glob("*.dist-info/*")]):
        if path not in everything and not path.endswith("/mine.py"):
            found.add(("stray", path))
    return found | {("twice", name) for name, n in Counter(title.split("-")[0] for title in listed).items() if n > 1}


def unmet(shop, titles):
    versions = dict(title.split("-") for title in records(shop))
    signs = {"": lambda *_: True, ">=": operator.ge, "<=": operator.le, "<": operator.lt, "!=": operator.ne}
    texts = [(shop.site / f"{title}.dist-info/METADATA").read_text() for title in titles]
    wants = [want for text in texts for want in re.findall(r"Requires-Dist: (\w+)([<>=!]*)(\d*)", text)]
    return {w for w in wants if w[0] not in versions or not signs.get(w[1], operator.eq)(versions[w[0]], w[2])}


def edits(shop):
    files = (path for path in shop.path("venv").rglob("*.py") if path.is_file())
    backups = (path for path in shop.site.glob("_whyload_undo/*/[0-9]*") if path.is_file())
    return {token for path in [*files, *backups] for token in re.findall(rb"# mine \d+", path.read_bytes())}


class User:
    """Installs and removes as pip does, without the time that pip takes."""

    def __init__(self, pick, shop):
        self.pick, self.shop, self.installed, self.removed = pick, shop, {}, set()

    def edit(self):
        path = self.pick.choice(sorted([*self.shop.site.glob("p?/**/*.py"), *self.shop.site.glob("a*.py")]) or [None])
        if path:
            path = path.with_name("mine.py") if self.pick.random() < 0.2 else path
            text = path.read_text() if path.exists() else ""
            path.unlink(missing_ok=True)  # it may be a hard link into uv's cache
            path.write_text(f"{text}\n# mine {self.pick.getrandbits(40)}")

    def remove(self, name=None):
        name = name or self.pick.choice([*NAMES, "addon"])
        for title, files in records(self.shop).items():
            if title.split("-")[0] == name:
                for path in filter(os.path.exists, files):
                    os.unlink(path)
                shutil.rmtree(self.shop.site / f"{title}.dist-info")
                self.removed.add(name)
        self.installed.pop(name, None)

    def install(self):
        name, version = self.pick.choice([*NAMES, "later"]), self.pick.randint(1, 3)
        self.remove(name)
        self.removed.discard(name)
        with zipfile.ZipFile(self.shop.top / f"wheels/{name}-{version}-py3-none-any.whl") as wheel:
            for member in wheel.namelist():
                (self.shop.site / member).unlink(missing_ok=True)
            wheel.extractall(self.shop.site)
        self.installed[name] = f"{name}-{version}"

    def works(self):
        count = self.pick.choice([0, 1, 1, 2, 3, 5])
        for _ in range(count):
            self.pick.choice([self.edit, self.edit, self.remove, self.install, self.install])()
        return count


def one_round(pick, shop, start):
    user, half_made = User(pick, shop), list(shop.site.glob("_whyload_undo/*/moving.json"))
    worked = user.works()
    points = [("rename", 25), ("unlink", 50), ("rmdir", 10), ("mkdir", 6)]
    seen, mine, broken = shop.contents(), edits(shop), faults(shop)
    # One that was there before the fix gets back what it had then.
    later = set(user.installed.values()) - start["titles"]
    lacking = unmet(shop, later)
    status = killed_somewhere(pick, shop, points, "undo")
    killed = status is None
    if killed:
        status = shop.whyload("undo").returncode
    now, listed = shop.contents(), records(shop)
    assert edits(shop) >= mine
    if status == 2:
        assert worked and now == seen
        return "refused"
    assert status in (0, 1) and (worked or (status == 0 and now == start["contents"]))
    for title in user.installed.values():
        files = [path for path in map(shop.site.joinpath, listed[title]) if path in seen]
        assert [now.get(path) for path in files] == [seen[path] for path in files]
    # Of a swap that was cut off, the missing files must come back.
    assert faults(shop) <= start["faults"] | (set() if half_made and not worked else broken)
    if not half_made:
        assert unmet(shop, later) <= lacking
        assert not user.removed & {title.split("-")[0] for title in listed}
    return "killed" if killed else "undone"


@pytest.mark.parametrize("seed", range(FIRST, FIRST + FIXES))
def test_nothing_is_lost_and_undo_restores_every_byte(tmp_path, seed, record_property):
    pick = random.Random(seed)
    shop = some_environment(pick, tmp_path)
    User(pick, shop).edit()
    start = {"contents": shop.contents(), "faults": faults(shop), "titles": set(records(shop))}
    worked = importable(shop)
    points = [("rename", 12), ("rename", 40), ("rename", 40), ("mkdir", 30), NEVER, NEVER]
    status = killed_somewhere(pick, shop, points, "fix", "--yes", "--install", "app")
    left = shop.contents()
    if status is None:
        shop.whyload(*pick.choice([["app"], ["list"], ["test", "p0"]]))
        assert shop.contents() == left
    else:
        now = importable(shop)
        assert now >= worked and status == (0 if "app" in now else 1) and (not status or left == start["contents"])
    for version in 1, 2, 3:
        shop.offer(f"later {version}", requires=[pick.choice([*NAMES, "addon"]) + pick.choice(["", ">=1", ">=2"])])
    shop.index.rename(tmp_path / "wheels")
    for folder in shop.site.glob("pip*"):
        shutil.rmtree(folder)
    start["contents"] = {p: v for p, v in start["contents"].items() if "site-packages/pip" not in str(p)}
    start["faults"] = {fault for fault in start["faults"] if not fault[0].startswith("pip")}
    shop.path("venv").rename(tmp_path / "left")
    outcomes = Counter()
    for _ in range(ROUNDS_A_FIX if any("_whyload_undo/" in str(path) for path in left) else 1):
        shutil.copytree(tmp_path / "left", shop.path("venv"), symlinks=True)
        outcomes[one_round(pick, shop, start)] += 1
        shutil.rmtree(shop.path("venv"))
    record_property("fix", "killed" if status is None else status)
    record_property("undo", dict(outcomes))
    shutil.rmtree(tmp_path)
