"""`make bench`: whyload against the real import and against its peers, as ratios within one run."""

import os
import re
import statistics
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from aged import UV, Aged, cases
from environments import CACHE, environment
from images import Image, system_with
from judge import WHYLOAD
from machine import Machine
from scaling import SHAPES
from scenario_data import machine_for

ONE_CORE = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]


def seconds(command, env=None):
    start = time.perf_counter()
    subprocess.run(command, env=env, cwd="/", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def medians(*commands, rounds):
    """The commands take turns, so that a busy spell slows all alike. A first round fills the page cache."""
    times = [[seconds(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def footprint(command):
    peak = subprocess.run(["time", "-f%M", *command], capture_output=True, text=True, cwd="/").stderr.split()[-1]
    with tempfile.NamedTemporaryFile("r") as counts:
        seconds(["strace", "-fc", "-o", counts.name, "-Ucalls,name", "-e%file,%desc", *command])
        return f"{int(peak) / 1024:.0f} MB, {counts.read().split()[-2]} file-system calls"


def sources_read(command):
    with tempfile.NamedTemporaryFile("r") as calls:
        seconds(["strace", "-f", "-o", calls.name, "-eopenat", *command])
        return sorted(set(re.findall(r'"(/[^"]*\.py)"', calls.read())))


def compare(peer, theirs, rounds, **ours):
    other, *mine = medians(theirs, *ours.values(), rounds=rounds)
    for title, own in zip(ours, mine, strict=True):
        print(f"  {title:20} {own * 1000:6.1f} ms {other / own:5.2f} times as fast as {peer} ({other * 1000:.1f} ms)")


def frameworks():
    for name, module, extension in [
        ("torch", "torch", "torch/lib/libtorch_python.so"),
        ("tensorflow", "tensorflow", "tensorflow/python/_pywrap_tensorflow_internal.so"),
        ("conda-torch", "torch", None),
    ]:
        python = environment(name) / "bin/python"
        check, real = [WHYLOAD, module, "--python", python], [python, "-c", f"import {module}"]
        print(f"{name}: {footprint(check)}; the import: {footprint(real)}")
        cat = ["cat", *sources_read(check)]
        print(f"  it reads {len(cat) - 1} Python files, at three calls each")
        compare("the import", real, 3, test=[WHYLOAD, "test", module, "--python", python])
        compare("the import", real, 9, check=check, check_on_one_core=[*ONE_CORE, *check], cat_of_its_sources=cat)
        if extension:
            path = next(environment(name).glob(f"lib/*/site-packages/{extension}"))
            tree = [WHYLOAD, "tree", path]
            compare("ldd -r", ["ldd", "-r", path], 11, check_of_extension=[WHYLOAD, path])
            compare("libtree -vv", ["libtree", "-vv", path], 31, tree=tree, tree_no_symbols=[*tree, "--no-symbols"])


def everything():
    """The corpus, with what it requires."""
    python, torch = environment("corpus") / "bin/python", environment("torch") / "bin/python"
    print(f"--all over {len(list(python.parent.parent.glob('lib/*/site-packages/*.dist-info')))} packages:")
    compare("import torch", [torch, "-c", "import torch"], 5, all=[WHYLOAD, "--all", "--python", python])


def images():
    shutil.rmtree(work := CACHE / "image", ignore_errors=True)
    image = Image(work / "oci", system_with(environment("torch"), work / "root"))
    size = int(subprocess.check_output(["du", "-sb", work / "root"]).split()[0])
    layer, check = max(image.folder.glob("blobs/*/*"), key=os.path.getsize), [WHYLOAD, "torch", "--root", image.folder]
    print(f"an image of {size / 1e9:.1f} GB, in a gzip layer of {layer.stat().st_size / 1e9:.1f}: {footprint(check)}")
    (work / "out").mkdir()
    theirs = seconds(["tar", "-xzf", layer, "-C", work / "out"])
    shutil.rmtree(work / "out")
    ours = seconds(check)
    print(f"  check {ours:.1f} s, {theirs / ours:.2f} times as fast as tar ({theirs:.1f} s)")
    shutil.rmtree(work)


def growth():
    print("ten times as many, from 200 to 2,000:")
    for title, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            commands = []
            for count in 200, 2000:
                machine = Machine(Path(folder, str(count)))
                status, *words = outcome if isinstance(outcome := shape(machine, count), tuple) else (outcome, "main")
                settings = [f"--env={name}={value}" for name, value in machine.env.items()]
                commands.append([WHYLOAD, "--python", machine.python, "--env-from=empty", *settings, *words])
                assert subprocess.run(commands[-1], capture_output=True, cwd="/").returncode == status, title
            few, many = medians(*commands, rounds=3)
        print(f"  {title:36} {few * 1000:6.1f} ms {many * 1000:7.1f} ms {many / few:5.1f} times the time")


def preload_rule():
    with tempfile.TemporaryDirectory() as folder:
        plain, pinned = (machine_for(Path(folder, name), "_fails") for name in ("plain", "pinned"))
        assert pinned.report("fix", "geo", "--yes")["applied"]
        print("the start of Python:")
        compare("with none", [plain.python, "-c", ""], 101, with_a_rule=[pinned.python, "-c", ""])


def long_log():
    steps = "".join(f"2026-12-01 10:00:00 INFO epoch 1, step {n}: loss = 0.{n * 7919}\n" for n in range(10_000))
    with tempfile.NamedTemporaryFile("w") as log:
        log.writelines([steps] * ((256 << 20) // len(steps)))
        print("ImportError: libcublas.so.10.0: cannot open shared object file", file=log, flush=True)
        explain = [WHYLOAD, "explain", log.name]
        print(f"a log of 256 MB: {footprint(explain)}")
        compare("grep", ["grep", "-F", "cannot open shared object", log.name], 5, explain=explain)


def cures():
    """Each is run twice, so that the wheels are cached. By hand is one call of the installer and one import."""
    ratios, moves = [], []
    for case in cases("held-out")[:30]:
        for _ in range(2):
            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                result = Aged(case, folder, WHYLOAD).judge(by_hand=True)
            if not result.get("cured"):
                break
        else:
            ratios.append(result["seconds"] / result["by_hand"]), moves.append(result["moves"])
            print(f"  {case['id']:32} {result['seconds']:5.1f} s, {ratios[-1]:4.1f} times by hand, {moves[-1]} moved")
    print(f"fix: a median of {statistics.median(ratios):.1f} times by hand and {statistics.median(moves):g} moved")


def installs():
    """Into an empty environment, twice so that the wheels are cached."""
    for name, module in ("flask", "flask"), ("pandas", "pandas"), ("scikit-learn", "sklearn"):
        for _ in range(2):
            with tempfile.TemporaryDirectory(dir=CACHE) as one, tempfile.TemporaryDirectory(dir=CACHE) as other:
                theirs, ours = (Aged({"module": module, "pins": "six"}, folder, WHYLOAD) for folder in (one, other))
                by_hand = theirs.run(UV, "pip", "install", name).seconds + theirs.imports().seconds
                done = ours.whyload("install", "--yes", name)
                assert done.returncode == 0, done.stdout
        print(f"  install {name:16} {done.seconds:5.1f} s, {done.seconds / by_hand:4.1f} times uv and one import")


PARTS = {part.__name__: part for part in (frameworks, everything, images, growth, preload_rule, long_log, cures, installs)}
CACHE.mkdir(parents=True, exist_ok=True)
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
