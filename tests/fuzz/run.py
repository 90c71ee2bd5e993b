"""`make fuzz ARGS="SECONDS [PARSER...]"`: each parser under libFuzzer, from seeds that the tests' own builders make."""

import os
import struct
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from foreign_machines import macho_file, pe_file  # noqa: E402
from layouts import shared_object  # noqa: E402
from machine import CHECKOUT, library_bytes  # noqa: E402
from scenario_data import TABLES  # noqa: E402


def scenario_texts(*endings):
    files = [item for table in TABLES.values() for item in table.get("files", {}).items()]
    return [text.encode() for name, text in files if name.endswith(endings) and isinstance(text, str)]


SEEDS = {
    "elf": [
        shared_object("liba.so", ["libb.so"], {29: ["$ORIGIN"]}, ["a"], ["b"], "V1", ("libb.so", "V1"))[:1024],
        library_bytes("liba.so", {"versions": {"V1": ["a"]}, "uses": ["b"]}),
    ],
    "pe": [pe_file(["a"], needs={"b.dll": ["b"]}, delayed={"c.dll": ["c"]}, version="1.2.3.4")],
    "macho": [
        macho_file(cpus, needs=["/b"], rpaths=["/c"], exports=["a"], uses=[("b", 1)])
        for cpus in ("arm64", "x86_64 arm64")
    ],
    "fatbin": [struct.pack("<IHHQHHIQ", 0xBA55ED50, 1, 16, 64, 2, 0, 64, 0).ljust(80, b"\0")],
    "cache": [Path("/etc/ld.so.cache").read_bytes()[:8192]],
    "python": scenario_texts(".py"),
    "shell": scenario_texts("rc", ".profile"),
    "log": (CHECKOUT / "tests/explain/messages.jsonl").read_bytes().splitlines(),
}

seconds, folder, failed = sys.argv[1] if sys.argv[1:] else "10", CHECKOUT / "build/fuzz", []
for parser in sys.argv[2:] or SEEDS:
    (folder / parser).mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[parser]):
        (folder / parser / f"seed-{number}").write_bytes(seed)
    command = [
        folder / "fuzz",
        parser,
        f"-max_total_time={seconds}",
        "-timeout=20",
        "-rss_limit_mb=2048",
        "-max_len=16384",
    ]
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, "WHYLOAD_FUZZ": parser},
        capture_output=True,
        text=True,
        errors="replace",
    )
    print(parser + ":", done.stderr[-3000:] if done.returncode else done.stderr.splitlines()[-1])
    failed += [parser] * bool(done.returncode)
sys.exit(bool(failed))
